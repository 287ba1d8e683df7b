"""Ops that have no model. One is equal only to the same op on equal operands, and is an outside effect unless pure."""

from collections.abc import Hashable

from verif.core import terms as t
from verif.core.arrays import read
from verif.core.errors import Unsupported
from verif.core.integers import maximum
from verif.core.memory import View
from verif.core.scalars import opaque
from verif.core.sorts import INDEX, WORLD
from verif.core.terms import Term, Terms
from verif.mlir.bindings import ir
from verif.mlir.translator import Translator, Value
from verif.mlir.types import Type, type_of

#: Ops that, whatever their types and attributes, have no effect and are never undefined.
PURE = {"builtin.unrealized_conversion_cast", "vector.vscale", "ub.poison", "tensor.rank", "index.sizeof"}
_PURE_DIALECTS = {"arith", "math", "complex"}
_DIVISIONS = ("divsi", "divui", "remsi", "remui")


def unmodelled(tr: Translator, op: ir.Operation, operands: list[Value]) -> list[Value]:
    reason = f"{tr.site}: {tr.refusal}"
    tr.program.opaque.append(reason)
    structure = _Structure(tr)
    key = (op.name, structure.of(op))
    given = [tr.values[value] for value in structure.outside]
    pure = op.name in PURE or (op.name.partition(".")[0] in _PURE_DIALECTS and not op.name.endswith(_DIVISIONS))
    if pure and all(isinstance(value, Term) for value in given):
        return _results(op, key, tuple(given), reason)
    return effect(tr, op, key, given, reason)


def effect(tr: Translator, op: ir.Operation, key: tuple[str, Hashable], given: list[Value], reason: str) -> list[Value]:
    """An outside effect. It may read and write the memrefs that it is given, and any that outside code can reach."""
    tr.escaping.update(tr.allocations[v.buffer] for v in given if isinstance(v, View) and v.buffer in tr.allocations)
    exposed = [b for b in tr.memory if b is not tr.world and (b.label or tr.allocations.get(b) in tr.escaping)]
    shown = [value if isinstance(value, Term) and value.shape is None else tr.snapshot(value) for value in given]
    hidden = [tr.memory[buffer] for buffer in exposed]
    for view in given:
        if isinstance(view, View):
            hidden += [t.const(exposed.index(view.buffer)), *placement(tr, view)]
    world = opaque((key[0], len(shown), key), (read(tr.memory[tr.world], ()), *shown, *hidden), WORLD)
    tr.write(View(tr.world, (), WORLD), (), world)
    for number, buffer in enumerate(exposed):
        old = tr.memory[buffer]
        tr.memory[buffer] = opaque(("memory", number), (world, old), old.sort, old.dims)
    return _results(op, key, (world,), reason)


def placement(tr: Translator, view: View) -> list[Term]:
    """Where a view's elements lie in its buffer: one array for each coordinate."""

    def coordinate(d: int) -> Term:
        return tr.tabulate(view.dims, INDEX, lambda at: view.locate(at)[d])

    return [coordinate(d) for d in range(len(tr.memory[view.buffer].dims))]


def _results(op: ir.Operation, key: Hashable, args: Terms, reason: str) -> list[Value]:
    def result(number: int, kind: Type) -> Term:
        if kind.memref:
            raise Unsupported(f"{reason}, and the memref that it gives could be any other")
        shape = kind.dims(lambda d: maximum(opaque((key, number, d), args, INDEX), t.ZERO))
        return opaque((key, number), args, kind.sort, shape)

    return [result(number, type_of(each.type)) for number, each in enumerate(op.results)]


class _Structure:
    """An op with its regions, and the symbols that it names, as a key that is free of SSA names and locations."""

    def __init__(self, tr: Translator) -> None:
        self.tr = tr
        #: The values that it uses and does not define.
        self.outside: list[ir.Value] = []
        self._numbers: dict[object, int] = {}

    def of(self, op: ir.Operation) -> Hashable:
        self._define(op)
        return self._key(op)

    def _define(self, op: ir.Operation) -> None:
        self._numbers[op] = len(self._numbers)
        for block in (block for region in op.regions for block in region.blocks):
            self._numbers[block] = len(self._numbers)
            inner = [view.operation for view in block.operations]
            for value in (*block.arguments, *(result for each in inner for result in each.results)):
                self._numbers[value] = len(self._numbers)
            for each in inner:
                self._define(each)

    def _use(self, value: ir.Value) -> Hashable:
        if value in self._numbers:
            return self._numbers[value]
        self.outside.append(value)
        return value.type

    def _key(self, op: ir.Operation) -> Hashable:
        blocks = tuple(
            (
                k,
                tuple(arg.type for arg in block.arguments),
                tuple(self._key(each.operation) for each in block.operations),
            )
            for k, region in enumerate(op.regions)
            for block in region.blocks
        )
        return (
            op.name,
            tuple((name, self._attribute(op, value)) for name, value in op.attributes.items()),
            tuple(self._use(operand) for operand in op.operands),
            tuple(result.type for result in op.results),
            tuple(self._numbers.get(block) for block in op.successors),
            blocks,
        )

    def _attribute(self, op: ir.Operation, attribute: ir.Attribute) -> Hashable:
        if isinstance(attribute, ir.ArrayAttr):
            return tuple(self._attribute(op, item) for item in attribute)
        if isinstance(attribute, ir.DictAttr):
            return tuple(
                (item.name, self._attribute(op, item.attr))
                for item in map(attribute.__getitem__, range(len(attribute)))
            )
        named = isinstance(attribute, ir.FlatSymbolRefAttr | ir.SymbolRefAttr) and self.tr.lookup(op, attribute)
        return (attribute, self.of(named)) if named and named not in self._numbers else attribute
