"""Walks MLIR blocks, and gives each op to the function that is registered as its meaning."""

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
from verif.core.sorts import Sort
from verif.core.terms import Term, Terms
from verif.mlir.attributes import hidden_properties, is_inherent
from verif.mlir.bindings import get_indexing_maps, ir, where
from verif.mlir.boxes import box, unbox
from verif.mlir.buffers import Buffers, Hindsight, either
from verif.mlir.types import DYNAMIC, type_of

#: A Term (scalar, tensor or vector) or a View (memref). MLIR's verifier has already checked which.
Value = Any
Handler = Callable[["Translator", ir.Operation, list[Value]], Value | Sequence[Value] | None]
#: `nest` or `parallel`.
Loop = Callable[[Builder, Sequence[Term], Sequence[Term], Body], Terms]
H = TypeVar("H", bound=Handler)


class Meaning(NamedTuple):
    handler: Handler
    #: The op's own attributes that the handler takes into account, or that cannot change what it does.
    attributes: frozenset[str]


MEANINGS: dict[str, Meaning] = {}
#: Stands for every op that has indexing maps, in the sense of `linalg`.
STRUCTURED = "linalg structured ops"
#: These are known to reach buffers that they do not name. That any other does is found out by translating it.
_WIDE = frozenset(("func.call", "memref.get_global"))


def meaning(*names: str, attributes: str = "") -> Callable[[H], H]:
    """Register a function from an op and its operands' values to its results. It may raise `Unsupported`."""

    def register(handler: H) -> H:
        MEANINGS.update(dict.fromkeys(names, Meaning(handler, frozenset([*attributes.split(), "operandSegmentSizes"]))))
        return handler

    return register


class Translator(Buffers):
    def __init__(self, function: ir.Operation, fallback: Handler, hindsight: Hindsight) -> None:
        super().__init__(hindsight)
        self.function = function
        #: The meaning of an op that has none, and why the current op has none.
        self._fallback = fallback
        self.refusal = ""
        #: The counters of the enclosing linalg op, the mask of the enclosing `vector.mask`, the calls being inlined.
        self.point: Terms = ()
        self.mask: Term | None = None
        self.calls: list[ir.Operation] = [function]
        #: How many frames were open when the current op began.
        self._depth = 0
        self._memrefs: dict[ir.Operation, set[ir.Value]] = {}
        self._symbols: dict[ir.Operation, ir.SymbolTable] = {}

    def block(self, block: ir.Block, arguments: Iterable[Value] = ()) -> list[Value]:
        """Translate a block, and give the operands of its terminator."""
        return [self.values[operand] for operand in self.block_until_end(block, arguments).operands]

    def block_until_end(self, block: ir.Block, arguments: Iterable[Value] = ()) -> ir.Operation:
        """Translate a block, and give its terminator."""
        *body, last = block.operations
        self._run(block, body, arguments)
        return last.operation

    def whole_block(self, block: ir.Block, arguments: Iterable[Value]) -> None:
        """Translate a block, with its terminator as one more op."""
        self._run(block, block.operations, arguments)

    def _run(self, block: ir.Block, ops: Iterable[ir.OpView], arguments: Iterable[Value]) -> None:
        for argument, value in zip(block.arguments, arguments):
            self.values[argument] = self._opened(value, argument)
        site, depth, older = self.site, self._depth, len(self.memory)
        for view in ops:
            self.operation(view.operation)
        self.site, self._depth = site, depth
        if any(frame.counter for frame in self.scope[depth:]):
            self.abandon(older)
            self.end_stack(list(self.memory)[older:])

    def region(self, region: ir.Region, arguments: Iterable[Value] = ()) -> list[Value]:
        """A region of at most one block, whose terminator its op prescribes. `flow.follow` takes any other."""
        return self.block(region.blocks[0], arguments) if len(region.blocks) else []

    def visit(self, op: ir.Operation) -> Site:
        """Make `op` the one that obligations are charged to."""
        clock.tick()
        self.site = Site(op.name, where(op.location))
        return self.site

    def operation(self, op: ir.Operation) -> None:
        """An op sees only the buffers that it names, so that its cost does not grow with the others."""
        outer = self.memory
        if len(outer) == 1 or op.name in _WIDE or not (op.name in MEANINGS or op.name.startswith("linalg.")):
            return self._operation(op)
        if op in self.hindsight.wide:
            return self._operation(op)
        views = [self.values.get(value) for value in self._memrefs_in(op)]
        named = {self.world, *[b for view in views if isinstance(view, View) for b in self.reached(view) if b in outer]}
        self.memory = {buffer: outer[buffer] for buffer in self.in_order(named)}
        self.narrowed.append(op)
        try:
            self._operation(op)
        finally:
            self.narrowed.pop()
        outer.update(self.memory)
        self.memory = outer

    def _memrefs_in(self, op: ir.Operation) -> set[ir.Value]:
        """The memrefs that an op uses, in its regions too."""
        if op not in self._memrefs:
            own = {operand for operand in op.operands if type_of(operand.type).memref}
            inner = (each.operation for region in op.regions for block in region for each in block)
            self._memrefs[op] = own.union(*map(self._memrefs_in, inner))
        return self._memrefs[op]

    def _operation(self, op: ir.Operation) -> None:
        site, self._depth = self.visit(op), len(self.scope)
        operands = [self.values[operand] for operand in op.operands]
        known = MEANINGS.get(site.op) or (MEANINGS[STRUCTURED] if get_indexing_maps(op) is not None else None)
        state = self.scope, dict(self.memory), self.marks(), self.parallel, self.point, self.mask, self.calls
        try:
            if known is None:
                raise Unsupported("it is not modelled")
            for attribute in (*op.attributes, *hidden_properties(op)):
                if attribute not in known.attributes and is_inherent(op, attribute):
                    raise Unsupported(f"its attribute `{attribute}` is not modelled")
            if site.op != "func.call" and any(map(_is_pointer, operands)):
                raise Unsupported("the memory behind its memref is not known")
            made = known.handler(self, op, operands)
        except Unsupported as error:
            self.scope, self.memory, marks, self.parallel, self.point, self.mask, self.calls = state
            self.rewind(marks)
            self.site, self.refusal, self._depth = site, str(error), len(self.scope)
            made = self._fallback(self, op, operands)
        self.site = site
        for result, value in zip(op.results, [made] if isinstance(made, Term | View) else made or ()):
            if isinstance(value, Term) and value.shape is None:
                value = self._opened(value, result)
            else:
                value = self._conform(value, result.type)
                if isinstance(value, Term):
                    self.program.origins.setdefault(value, site)
            self.values[result] = value

    def _conform(self, value: Value, mlir: ir.Type) -> Value:
        """A shaped value with the static sizes of a type, which it is undefined for it not to have."""
        kind = type_of(mlir)
        shape = kind.dims(lambda d: value.dims[d])
        if shape is None and not kind.memref:
            raise Unsupported(f"the type {mlir} is not modelled")
        if shape is None or shape == value.dims:
            return value
        self.same_shape(value.dims, shape)
        return value.cast(shape) if isinstance(value, View) else self.view(value, shape, lambda index: index)

    def _opened(self, value: Value, ssa: ir.Value) -> Value:
        """A vector that was an element becomes an array again."""
        if value is None or value.sort.kind != "opaque" or isinstance(value, View) or value.shape is not None:
            return value
        sort, static, memref = type_of(ssa.type)
        return value if static is None or memref else unbox(value, sort, tuple(map(t.const, static)))

    def element(self, value: Value, sort: Sort) -> Term:
        """`value` as an element of an array of `sort`."""
        if isinstance(value, View) or (value.shape is not None and not sort.name.startswith("vector<")):
            raise Unsupported(f"elements of type {sort} are not modelled")
        return value if value.shape is None else box(value, sort)

    def enabled(self, lane: Terms) -> Term:
        """Whether the enclosing `vector.mask`, if there is one, lets a lane through."""
        return self.defined(read(self.mask, lane), "the mask") if self.mask else t.TRUE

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

    def fork(
        self, condition: Term, then: Callable[[], list[Value]], otherwise: Callable[[], list[Value]]
    ) -> list[Value]:
        """A branch on MLIR values. A buffer that one arm makes and gives lives on."""
        given: list[list[Value]] = []
        born: dict[Buffer, Term] = {}
        origins, earlier, writers = self.program.origins, dict(self.memory), dict[Buffer, Site]()

        def terms_of(arm: Callable[[], list[Value]]) -> list[Term]:
            given.append(arm())
            changed = {b: array for b, array in self.memory.items() if array is not earlier.get(b, array)}
            writers.update({buffer: origins[array] for buffer, array in changed.items() if array in origins})
            if list(map(_is_view, given[0])) != list(map(_is_view, given[-1])):
                raise Unsupported("a choice of a memref whose memory is not known is not modelled")
            born.update({b: self.memory[b] for view in filter(_is_view, given[-1]) for b in self.reached(view)})
            return [value for value in given[-1] if not _is_view(value)]

        merged = iter(self.branch(condition, lambda: terms_of(then), lambda: terms_of(otherwise)))
        for buffer, site in writers.items():
            origins.setdefault(self.memory[buffer], site)
        self.memory.update({buffer: array for buffer, array in born.items() if buffer not in self.memory})
        return [either(condition, a, b) if _is_view(a) else next(merged) for a, b in zip(given[0], given[-1])]

    def carry(
        self,
        loop: Loop,
        counts: Sequence[Term],
        inits: Sequence[Value],
        types: Iterable[ir.Type],
        body: Callable[[Terms, list[Value]], Sequence[Value]],
    ) -> list[Value]:
        """Build a `loop` that carries MLIR values. A memref can be carried only as itself."""
        kinds = [type_of(mlir) for mlir in types]

        def boxed(values: Sequence[Value]) -> list[Term]:
            if any(kind.memref and value is not init for kind, value, init in zip(kinds, values, inits)):
                raise Unsupported("a loop that changes the memref it carries in this way is not modelled")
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
            if table is None or table.name not in ("builtin.module", "gpu.module"):
                return None
            if table not in self._symbols:
                self._symbols[table] = ir.SymbolTable(table)
            table = self._symbols[table][name].operation if name in self._symbols[table] else None
        return table


def _is_view(value: Value) -> bool:
    return isinstance(value, View)


def _is_pointer(value: Value) -> bool:
    return value.sort.kind == "opaque" and value.sort.name.startswith("memref<") and not isinstance(value, View)


def shaped(value: Value) -> Value:
    if isinstance(value, Term) and value.shape is None:
        raise Unsupported(f"values of type {value.sort} are not modelled")
    return value


def segments(op: ir.Operation, operands: list[Value]) -> list[list[Value]]:
    """The operands, in the groups that the op declares."""
    rest = iter(operands)
    return [[next(rest) for _ in range(count)] for count in op.attributes["operandSegmentSizes"]]
