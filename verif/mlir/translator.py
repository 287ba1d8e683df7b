"""Walks MLIR blocks, and gives each op to the function that is registered as its meaning."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

from verif.core import clock
from verif.core import terms as t
from verif.core.arrays import read, splat, tabulate
from verif.core.builder import Builder
from verif.core.errors import Unsupported
from verif.core.logic import equal, less
from verif.core.memory import Buffer, View
from verif.core.nests import Body
from verif.core.program import Site
from verif.core.terms import Term, Terms
from verif.mlir.bindings import get_indexing_maps, ir, where
from verif.mlir.types import DYNAMIC, type_of

#: A Term (scalar, tensor or vector) or a View (memref). MLIR's verifier has already checked which.
Value = Any
Handler = Callable[["Translator", ir.Operation, list[Value]], Value | Sequence[Value] | None]
H = TypeVar("H", bound=Handler)


class Meaning(NamedTuple):
    handler: Handler
    #: The op's own attributes that the handler takes into account, or that cannot change what it does.
    attributes: frozenset[str]


MEANINGS: dict[str, Meaning] = {}
#: Stands for every op that has indexing maps, in the sense of `linalg`.
STRUCTURED = "linalg structured ops"


def meaning(*names: str, attributes: str = "") -> Callable[[H], H]:
    """Register a function from an op and its operands' values to its results. It may raise `Unsupported`."""

    def register(handler: H) -> H:
        MEANINGS.update(dict.fromkeys(names, Meaning(handler, frozenset([*attributes.split(), "operandSegmentSizes"]))))
        return handler

    return register


class Translator(Builder):
    def __init__(self, function: ir.Operation, fallback: Handler, escaping: set[Any]) -> None:
        super().__init__()
        self.function = function
        self.values: dict[ir.Value, Value] = {}
        #: The meaning of an op that has none.
        self._fallback = fallback
        #: The allocating ops whose buffers outside code gets to see, and the op behind each buffer.
        self.escaping = escaping
        self.allocations: dict[Buffer, Any] = {}
        #: The counters of the enclosing linalg op, the mask of the enclosing `vector.mask`, the calls being inlined.
        self.point: Terms = ()
        self.mask: Term | None = None
        self.calls: list[ir.Operation] = [function]
        #: Whether the function frees memory anywhere, so that buffers need to track it.
        self.frees = False
        self.globals: dict[str, View] = {}
        self.refusal = ""

    def block(self, block: ir.Block, arguments: Iterable[Value] = ()) -> list[Value]:
        """Translate a block, and give the operands of its terminator."""
        return [self.values[operand] for operand in self.block_until_end(block, arguments).operands]

    def block_until_end(self, block: ir.Block, arguments: Iterable[Value] = ()) -> ir.Operation:
        """Translate a block, and give its terminator."""
        self.values.update(zip(block.arguments, arguments))
        site = self.site
        *body, last = block.operations
        for view in body:
            self.operation(view.operation)
        self.site = site
        return last.operation

    def region(self, region: ir.Region, arguments: Iterable[Value] = ()) -> list[Value]:
        if len(region.blocks) > 1:
            raise Unsupported("regions of several blocks are not modelled")
        return self.block(region.blocks[0], arguments) if len(region.blocks) else []

    def visit(self, op: ir.Operation) -> Site:
        """Make `op` the one that obligations are charged to."""
        clock.tick()
        self.site = Site(op.name, where(op.location))
        return self.site

    def operation(self, op: ir.Operation) -> None:
        site = self.visit(op)
        operands = [self.values[operand] for operand in op.operands]
        known = MEANINGS.get(site.op) or (MEANINGS[STRUCTURED] if get_indexing_maps(op) is not None else None)
        state = self.scope, dict(self.memory), self.marks(), self.parallel, self.point, self.mask, self.calls
        try:
            if known is None:
                raise Unsupported("it is not modelled")
            for attribute in op.attributes:
                if attribute not in known.attributes and _is_inherent(op, attribute):
                    raise Unsupported(f"its attribute `{attribute}` is not modelled")
            made = known.handler(self, op, operands)
        except Unsupported as error:
            self.scope, self.memory, marks, self.parallel, self.point, self.mask, self.calls = state
            self.rewind(marks)
            self.site, self.refusal = site, str(error)
            made = self._fallback(self, op, operands)
        for result, value in zip(op.results, [made] if isinstance(made, Term | View) else made or ()):
            if not isinstance(value, Term) or value.shape is not None:
                self.site = site
                value = self.conform(value, result.type)
                if isinstance(value, Term):
                    self.program.origins.setdefault(value, site)
            self.values[result] = value

    def conform(self, value: Value, mlir: ir.Type) -> Value:
        """A shaped value with the static sizes of a type, which it is undefined for it not to have."""
        wanted = type_of(mlir).shape
        if wanted is None:
            raise Unsupported(f"{self.site}: the type {mlir} is not modelled")
        shape = tuple([size if static == DYNAMIC else t.const(static) for size, static in zip(value.dims, wanted)])
        if shape == value.dims:
            return value
        self.same_shape(value.dims, shape)
        return self.view(value, shape, lambda index: index)

    def same_shape(self, found: Sequence[Term], wanted: Sequence[Term]) -> None:
        for size, other in zip(found, wanted):
            self.require(equal(size, other), "a size of {} does not match {}", size, other)

    def view(self, source: Value, shape: Terms, locate: Callable[[Any], Sequence[Term]], uses: Terms = ()) -> Value:
        """A tensor or memref that is `source` at `locate(index)`. `uses` are the other terms that `locate` uses."""
        if isinstance(source, View):
            return source.through(shape, locate)
        return tabulate(shape, source.sort, lambda index: read(source, locate(index)), (source, *uses))

    def controls(self, values: Iterable[Term], what: str) -> Terms:
        return tuple([self.control(value, what) for value in values])

    def mixed(self, static: Iterable[int], dynamic: Iterable[Term], what: str) -> Terms:
        """A list of indices that is part attribute and part operands."""
        rest = iter(dynamic)
        return tuple([self.control(next(rest), what) if n == DYNAMIC else t.const(n) for n in static])

    def divides(self, dividend: Term, divisor: Term) -> tuple[Term, Term]:
        self.require(less(0, divisor), "the divisor is {}", divisor)
        return self.ideal(dividend), self.ideal(divisor)

    def carry(
        self,
        loop: Callable[[Builder, Sequence[Term], Sequence[Term], Body], Terms],
        counts: Sequence[Term],
        inits: Sequence[Value],
        types: Iterable[ir.Type],
        body: Callable[[Terms, list[Value]], Sequence[Value]],
    ) -> list[Value]:
        """Build a `loop` that carries MLIR values. A memref can be carried only as itself."""
        kinds = [type_of(mlir) for mlir in types]

        def boxed(values: Sequence[Value]) -> list[Term]:
            if any(kind.memref and value is not init for kind, value, init in zip(kinds, values, inits)):
                raise Unsupported("a loop that swaps the memref it carries is not modelled")
            pairs = [(kind, value) for kind, value in zip(kinds, values) if not kind.memref]
            return [splat(value, (), kind.sort) if kind.shape is None else value for kind, value in pairs]

        def unboxed(arrays: Terms) -> list[Value]:
            rest = iter(arrays)
            return [
                init if kind.memref else read(next(rest), ()) if kind.shape is None else next(rest)
                for kind, init in zip(kinds, inits)
            ]

        return unboxed(loop(self, counts, boxed(inits), lambda point, carried: boxed(body(point, unboxed(carried)))))

    def lookup(self, op: ir.Operation, symbol: ir.Attribute) -> ir.Operation | None:
        """The op that a symbol names, as seen from `op`."""
        table = op
        while table is not None and table.name != "builtin.module":
            table = table.parent
        for name in [symbol.value] if isinstance(symbol.value, str) else symbol.value:
            symbols: Any = ir.SymbolTable(table) if table is not None else ()
            table = symbols[name].operation if name in symbols else None
        return table


def shaped(value: Value) -> Value:
    if isinstance(value, Term) and value.shape is None:
        raise Unsupported(f"values of type {value.sort} are not modelled")
    return value


def segments(op: ir.Operation, operands: list[Value]) -> list[list[Value]]:
    """The operands, in the groups that the op declares."""
    rest = iter(operands)
    return [[next(rest) for _ in range(count)] for count in op.attributes["operandSegmentSizes"]]


_inherent: dict[tuple[str, str], bool] = {}


def _is_inherent(op: ir.Operation, attribute: str) -> bool:
    """Whether an attribute is the op's own. Others are discardable, and have no say in its meaning."""
    if (op.name, attribute) not in _inherent:
        text = op.get_asm(print_generic_op_form=True, use_local_scope=True, skip_regions=True, large_elements_limit=0)
        properties = text.partition(" <{")[2].rpartition("}>")[0]
        _inherent[op.name, attribute] = bool(re.search(rf"(^|, ){re.escape(attribute)}( =|,|$)", properties))
    return _inherent[op.name, attribute]
