"""Ops that have no model. One is equal only to the same op on equal operands, and is an outside effect unless pure.

A memref that such an op gives is an opaque scalar, a *pointer*. Every op that uses one is an outside effect too, and so
is taken to read and write all the memory that the pointer could lead to.
"""

import re
from collections.abc import Hashable, Iterable
from functools import partial

from verif.core import sorts
from verif.core import terms as t
from verif.core.arrays import Index, read, splat, tabulate
from verif.core.errors import Unsupported
from verif.core.integers import maximum
from verif.core.logic import both
from verif.core.memory import View
from verif.core.poison import payload, taint
from verif.core.scalars import opaque
from verif.core.sorts import BOOL, INDEX
from verif.core.terms import Term, Terms
from verif.mlir.attributes import is_inherent, printed, properties
from verif.mlir.bindings import ir
from verif.mlir.buffers import arms, is_tensor
from verif.mlir.text import STRING
from verif.mlir.translator import Translator, Value
from verif.mlir.types import type_of

#: Ops that, whatever their types and attributes, have no effect and are never undefined.
_PURE = {"builtin.unrealized_conversion_cast", "ub.poison", "tensor.rank", "index.sizeof"}
_PURE_DIALECTS = {"arith", "math", "complex"}
#: How the names of their ops end, if they can divide by zero.
_DIVISIONS = ("divsi", "divui", "remsi", "remui", "ipowi")
#: Ops that only decide how often, and on what, their regions run. They run them one at a time.
_SEQUENTIAL = {"scf.while", "scf.for", "scf.if", "scf.index_switch", "affine.for", "affine.if"}
_SYMBOL = re.compile(rf"{STRING}|(@(?:[\w$.-]+|{STRING})(?:::@(?:[\w$.-]+|{STRING}))*)")


def unmodelled(tr: Translator, op: ir.Operation, operands: list[Value]) -> list[Value]:
    if tr.mask is not None:
        raise Unsupported(f"masking {op.name} is not modelled")
    tr.program.opaque.append(f"{tr.site}: {tr.refusal}")
    registered = op.context.is_registered_operation(op.name)
    structure = _Structure(tr)
    key = (op.name, structure.of(op))
    given = [tr.values[value] for value in structure.outside]
    views = [value for value in given if isinstance(value, View)]
    pure = op.name in _PURE or (op.name.partition(".")[0] in _PURE_DIALECTS and not op.name.endswith(_DIVISIONS))
    if pure and not views:
        return _unknown(op.results.types, key, tuple(given), risky=True)
    # An op that we know nothing of might run its regions at the same time, which memory would show.
    if len(op.regions) and structure.plain and (op.name in _SEQUENTIAL or not (registered or views)):
        world = _with_regions(tr, op, operands, views, structure.header(op))
    else:
        world = effect(tr, key, given)
    return _unknown(op.results.types, "result", (world,), risky=registered)


def call(tr: Translator, op: ir.Operation, key: tuple[str, Hashable], given: list[Value]) -> list[Value]:
    """Outside code. Like the function's own arguments, what it gives is not poison."""
    if any(type_of(mlir).memref for mlir in op.results.types):
        tr.program.opaque.append(f"{tr.site}: the memref that it gives could be any other")
    return _unknown(op.results.types, "result", (effect(tr, key, given),), risky=False)


def effect(tr: Translator, key: tuple[str, Hashable], given: list[Value]) -> Term:
    """An outside effect. It may read and write the memrefs that it is given, and any that outside code can reach."""
    views = [value for value in given if isinstance(value, View)]
    _let_escape(tr, views)
    tr.widen()
    named = {arm.buffer for view in views for _, arm in arms(view)}
    exposed = tr.in_order(b for b in tr.memory if b in named or tr.is_exposed(b))
    tr.introduce(exposed)
    hidden = [tr.memory[buffer] for buffer in exposed] + [tr.is_alive(b) for b in exposed if not b.label]
    for condition, view in (arm for each in views for arm in arms(each)):
        hidden += [condition, t.const(exposed.index(view.buffer)), *placement(tr, view)]
    names = [(tr.known_as(buffer), buffer in tr.bans.read_only) for buffer in exposed]
    world = tr.record((key[0], len(given), (key, *names)), (*seen(tr, given), *hidden))
    if tr.parallel and exposed and any(frame.term.free for frame in tr.scope):
        # An effect in every iteration races with itself. One in only some can still race with the others' accesses.
        tr.bans.burden(f"whether {key[0]} can touch memory that another iteration uses")
    for number, buffer in enumerate(exposed):
        tr.disturb(buffer, "outside", key[0], at_once=buffer in tr.bans.tensors and _has_tensor(tr, given))
        if buffer not in tr.bans.read_only:
            old = tr.memory[buffer]
            tr.memory[buffer] = opaque(("memory", number), (world, old), old.sort, old.dims)
    return world


def seen(tr: Translator, given: list[Value]) -> Terms:
    """What other code may read of some values. It need not, so a freed or overlong memref may do no harm."""
    obligations, mark = tr.program.obligations, tr.marks().obligations
    contents = tuple([x if isinstance(x, Term) and x.shape is None else tr.snapshot(x) for x in given])
    obligations[mark:] = [each._replace(certain=False) for each in obligations[mark:]]
    return contents


def _has_tensor(tr: Translator, given: list[Value]) -> bool:
    return any(value is each and is_tensor(ssa.type) for ssa, value in tr.values.items() for each in given)


def _let_escape(tr: Translator, views: list[View]) -> None:
    buffers = [arm.buffer for view in views for _, arm in arms(view)]
    tr.hindsight.escaping.update(tr.owners[buffer] for buffer in buffers if not buffer.label)


def _with_regions(tr: Translator, op: ir.Operation, operands: list[Value], used: list[View], header: Hashable) -> Term:
    """Run each region once, perhaps, on unknown arguments and memory, with its terminator as an outside effect.

    Two regions that agree on this arbitrary run agree on every run, so the ops that hold them do the same.
    """
    _let_escape(tr, used)
    site = tr.site
    start = effect(tr, (op.name, header), operands)
    for buffer in [buffer for buffer in tr.memory if buffer.alive and not buffer.label and tr.escapes(buffer)]:
        # An earlier run of a region may have freed it.
        spared = payload(opaque(("spared", tr.known_as(buffer)), (start,), BOOL))
        tr.memory[buffer.alive or buffer] = splat(both(tr.is_alive(buffer), spared), (), BOOL)
    for number, region in enumerate(op.regions):
        for block in region.blocks:
            arguments = _unknown(block.arguments.types, number, (start,), risky=True)
            tr.when(opaque((number, "runs"), (start,), BOOL), partial(tr.whole_block, block, arguments))
    tr.site = site
    return effect(tr, (op.name, "end"), [])


def placement(tr: Translator, view: View) -> list[Term]:
    """Where a view's elements lie in its buffer: one array for each coordinate."""

    def coordinate(d: int) -> Term:
        return tr.tabulate(view.dims, INDEX, lambda at: place(tr, view, at)[d])

    return [coordinate(d) for d in range(len(tr.memory[view.buffer].dims))]


def place(tr: Translator, view: View, index: Terms) -> Index:
    """Where an element would lie. To ask that is no access, so it obliges to nothing."""
    marks, located = tr.marks(), view.locate(index)
    tr.rewind(marks)
    return located


def itself(tr: Translator) -> Term:
    """A truth value that two functions share only if they are the same, op for op."""
    return opaque(("function", _Structure(tr).inside(tr.function)), (), BOOL)


def _unknown(types: Iterable[ir.Type], key: Hashable, args: Terms, *, risky: bool) -> list[Value]:
    """Values that depend on `key` and `args` in some way. If `risky`, so does whether they are poison."""

    def value(number: int, mlir: ir.Type) -> Term:
        kind = type_of(mlir)
        if kind.memref:
            return opaque((key, number), args, sorts.opaque(str(mlir)))
        shape = kind.dims(lambda d: maximum(payload(opaque((key, number, d), args, INDEX)), t.ZERO))
        plain = opaque((key, number), args, kind.sort, shape)
        if not risky:
            return plain
        bad = opaque((key, number, "poison"), args, BOOL, shape)
        if shape is None:
            return taint(payload(bad), plain)
        return tabulate(shape, kind.sort, lambda at: taint(payload(read(bad, at)), read(plain, at)), args)

    return [value(number, mlir) for number, mlir in enumerate(types)]


class _Structure:
    """An op with its regions, and the symbols that it names, as a key that is free of SSA names and locations."""

    def __init__(self, tr: Translator) -> None:
        self.tr = tr
        #: The values that it uses and does not define.
        self.outside: list[ir.Value] = []
        #: Whether each region is one block that defines its values before it uses them.
        self.plain = True
        self._numbers: dict[object, int] = {}
        self._pending: set[ir.Value] = set()

    def of(self, op: ir.Operation) -> Hashable:
        self._numbers[op] = len(self._numbers)
        self._define(op)
        return self._key(op)

    def inside(self, op: ir.Operation) -> Hashable:
        """Only what its regions hold."""
        self._define(op)
        return self._key(op)[1:]

    def _define(self, op: ir.Operation) -> None:
        for block in (block for region in op.regions for block in region.blocks):
            self._numbers.setdefault(block, len(self._numbers))
            inner = [view.operation for view in block.operations]
            results = [result for each in inner for result in each.results]
            self._pending.update(results)
            for value in (*block.arguments, *results):
                self._numbers.setdefault(value, len(self._numbers))
            for each in inner:
                self._define(each)

    def _use(self, value: ir.Value) -> Hashable:
        self.plain &= value not in self._pending
        if value in self._numbers:
            return self._numbers[value]
        self.outside.append(value)
        return value.type

    def _key(self, op: ir.Operation) -> tuple[Hashable, ...]:
        operands = tuple(self._use(operand) for operand in op.operands)
        inner = tuple(self._key(each.operation) for region in op.regions for block in region for each in block)
        sizes = tuple(len(block.operations) for region in op.regions for block in region)
        self.plain &= all(len(region.blocks) < 2 for region in op.regions)
        self._pending.difference_update(op.results)
        return self.header(op), operands, tuple(self._numbers.get(block) for block in op.successors), sizes, inner

    def header(self, op: ir.Operation) -> Hashable:
        """All but the operands and what the regions do. The text shows properties, which the bindings do not."""
        text = printed(op).partition(f'"{op.name}"')[2]
        if op.context.is_registered_operation(op.name):
            discardable = [name for name in op.attributes if not is_inherent(op, name)]
            # A dialect may give a meaning to its attribute on any op.
            text = text if any("." in name for name in discardable) else properties(text)
        symbols = [ir.Attribute.parse(name, op.context) for name in _SYMBOL.findall(text) if name]
        named = [self.tr.lookup(op, symbol) for symbol in symbols]
        return (
            op.name,
            text,
            # A sparse constant of rank 0 is printed without its value.
            tuple(op.attributes[name] for name in op.attributes) if "sparse<>" in text else (),
            tuple(op.results.types),
            tuple(tuple(tuple(block.arguments.types) for block in region) for region in op.regions),
            tuple(self.of(each) for each in named if each is not None and each not in self._numbers),
        )
