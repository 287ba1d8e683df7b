"""Turns a pending change into the two functions that the prover compares.

Both functions start with the same *context*: copies of pure ops that have run whenever the change is reached, and
facts that hold there. Every other value becomes an argument, so the pair covers every state in which the change can
run, and usually more. Where arguments could not stand for the real values, there is no local question at all.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from verif.mlir.bindings import ir
from verif.transforms import build, doubt, facts, loops, ops

_VIEWS = {f"tensor.{name}" for name in ("extract_slice", "expand_shape", "collapse_shape", "cast", "empty")}
_ALLOCATIONS = ("memref.alloc", "memref.alloca")
_LARGE_CONSTANT = 4096


@dataclass(frozen=True)
class Pending:
    """A change whose old and new ops still stand side by side in the user's function."""

    #: The op before which the new ones stand.
    anchor: ir.Operation
    roots: Sequence[ir.Operation]
    created: Sequence[ir.Operation]
    replacements: dict[ir.Value, ir.Value]
    through: Sequence[ir.Operation] = ()


@dataclass(frozen=True)
class Reach:
    """How much context to take."""

    ops: int
    #: How many tensor ops to follow in a row.
    depth: int
    #: Whether to take ops that compute elements, and facts about values that the change does not mention.
    wide: bool


BARE, NEAR, FAR = Reach(0, 0, False), Reach(64, 2, False), Reach(256, 5, True)


def reaches(pending: Pending) -> list[Reach]:
    """The contexts worth trying, cheapest first."""
    # An op that is rebuilt from its own operands rarely depends on where those came from. A nest may be given sizes.
    added = set(ops.free_values(pending.created)) - set(ops.free_values(pending.roots))
    if any(len(root.regions) or root.name.startswith("linalg.") for root in pending.roots):
        added = {value for value in added if isinstance(value.type, ir.ShapedType)}
    return [NEAR, FAR] if pending.through or added else [BARE, NEAR, FAR]


@contextmanager
def whole(pending: Pending, function: ir.Operation) -> Iterator[tuple[ir.Operation, ir.Operation]]:
    """The user's function without the change, and with it."""
    with ir.InsertionPoint(function):
        pair = _copy(pending, function, {}, after=False), _copy(pending, function, {}, after=True)
    try:
        yield pair
    finally:
        for side in pair:
            side.erase()


@contextmanager
def local(pending: Pending, function: ir.Operation, reach: Reach) -> Iterator[tuple[ir.Operation, ...]]:
    """The change and its context as two small functions; nothing if that would not be sound."""
    scope = _scope(pending)
    subject = [scope] if scope else [*pending.roots, *pending.created]
    made = {result for op in pending.created for result in op.results}
    passed = [] if scope else [value for value in pending.replacements.values() if value not in made]
    context = _Context(pending, scope or pending.anchor, reach)
    context.gather([*ops.free_values(subject), *passed])
    pair: list[ir.Operation] = []
    try:
        if _stands_alone(pending, scope, context):
            for after in (False, True):
                outputs = list(scope.results if scope else pending.replacements)
                inputs = [value.type for value in context.arguments] + doubt.masks(context.arguments)
                signature = ir.FunctionType.get(inputs, [value.type for value in outputs])
                with ir.InsertionPoint(function):
                    named = {"sym_name": function.attributes["sym_name"], "function_type": ir.TypeAttr.get(signature)}
                    pair.append(build.op("func.func", regions=1, **named))
                _fill(pair[-1], pending, scope, context, after)
        yield tuple(pair)
    finally:
        for side in pair:
            side.erase()


def _fill(side: ir.Operation, pending: Pending, scope: ir.Operation | None, context: "_Context", after: bool) -> None:
    entry = build.block(side, side.attributes["function_type"].value.inputs)
    values = dict(zip(context.arguments, entry.arguments))
    with ir.InsertionPoint(entry):
        doubt.cast_on(entry, values)
        context.copy(values)
        if scope:
            outputs = list(_copy(pending, scope, values, after).results)
        else:
            for op in pending.created if after else pending.roots:
                ops.clone(op, values)
            outputs = [values[new if after else old] for old, new in pending.replacements.items()]
        build.op("func.return", outputs)


def _copy(pending: Pending, outer: ir.Operation, values: dict[ir.Value, ir.Value], after: bool) -> ir.Operation:
    """A copy of an op around the change, with only one side of the change in it."""
    copy = ops.clone(outer, values or None)
    twin = dict(zip(ops.walk(outer), ops.walk(copy)))

    def twin_of(value: ir.Value) -> ir.Value:
        op = ops.producer(value)
        if op is not None:
            return twin[op].results[value.result_number] if op in twin else values[value]
        owner = value.owner.owner.operation
        if owner not in twin:
            return values[value]
        blocks = [[block for region in side.regions for block in region.blocks] for side in (owner, twin[owner])]
        return blocks[1][blocks[0].index(value.owner)].arguments[value.arg_number]

    if after:
        for old, new in pending.replacements.items():
            twin_of(old).replace_all_uses_with(twin_of(new))
    for op in reversed(pending.roots if after else pending.created):
        twin[op].erase()
    return copy


def _scope(pending: Pending) -> ir.Operation | None:
    """The outermost `scf.forall` whose shared tensors the change touches: only there can a race be seen."""
    touched = {*ops.free_values(pending.created), *pending.replacements.values()}
    scope = None
    for outer in ops.ancestors(pending.anchor):
        if outer.name == "scf.forall" and any(inside in touched for _, inside in loops.carried(outer)):
            scope = outer
    if scope is None and pending.anchor.parent.name == "scf.forall.in_parallel":
        return pending.anchor.parent.parent
    return scope


def _stands_alone(pending: Pending, scope: ir.Operation | None, context: "_Context") -> bool:
    """Whether what the prover assumes of arguments and results is true of the values that they stand for."""
    if any(isinstance(value.type, ir.ShapedType) and not value.type.has_rank for value in context.arguments):
        return False
    if not scope and not all(map(ops.is_pure, pending.roots[:-1])):
        return False  # The effects of the earlier roots move past the ops between them.
    if any(map(ops.is_memref, scope.results if scope else pending.replacements)):
        return False  # Later ops would see what it aliases.
    buffers = [value for value in context.arguments if ops.is_memref(value)]
    globals_ = [op for op in context.taken if op.name == "memref.get_global"]
    if not buffers and not globals_:
        return True
    if ops.enclosing(scope or pending.anchor, *loops.PARALLEL):
        return False  # Other iterations may see an access that leaves no trace in this one.
    old, new = (
        {_buffer(v) for v in ops.free_values(side) if ops.is_memref(v)} for side in (pending.roots, pending.created)
    )
    if not new <= old:
        return False  # It may have been freed.
    return len(buffers) + len(globals_) == 1 or all(map(_is_distinct_buffer, buffers))


def _buffer(value: ir.Value) -> ir.Value:
    while view := ops.producer(value, *ops.MEMREF_VIEWS):
        value = view.operands[0]
    return value


def _is_distinct_buffer(value: ir.Value) -> bool:
    op = ops.producer(value)
    if op is not None:
        return op.name in _ALLOCATIONS
    owner = value.owner.owner.operation
    return owner.name == "func.func" and value.owner == ops.body(owner)


class _Context:
    """A bounded backward slice from the values that a change uses."""

    def __init__(self, pending: Pending, place: ir.Operation, reach: Reach) -> None:
        self.place, self.reach = place, reach
        self.through = set(pending.through)
        self.read = set(ops.free_values(pending.created)) | set(pending.replacements.values())
        self.read -= set(ops.free_values(pending.roots))
        self.seen: set[ir.Value] = set()
        self.arguments: list[ir.Value] = []
        self.taken: dict[ir.Operation, list[ir.Value]] = {}
        self.facts: list[facts.Fact] = []

    def gather(self, values: Sequence[ir.Value]) -> None:
        self._follow(values)
        for fact in facts.holding_at(self.place, self.seen, self.reach.wide):
            self.facts.append(fact)
            self._follow(fact.values)

    def _follow(self, values: Sequence[ir.Value]) -> None:
        queue = deque((value, 0) for value in sorted(values, key=lambda value: value.type == _index()))
        while queue:
            value, depth = queue.popleft()
            if value in self.seen:
                continue
            op = ops.producer(value)
            if op is None or not self._wanted(op, depth) or any(result in self.seen for result in op.results):
                self.seen.add(value)
                self.arguments.append(value)
                continue
            self.seen.update(op.results)
            self.taken[op] = ops.free_values([op])
            step = isinstance(value.type, ir.ShapedType) and op not in self.through
            queue.extend((operand, depth + step) for operand in self.taken[op])

    def _wanted(self, op: ir.Operation, depth: int) -> bool:
        name, kind = op.name, op.results[0].type
        if name in ops.MEMREF_VIEWS or name == "memref.get_global":
            return True
        if op in self.through:
            return ops.is_pure(op)
        shaped = isinstance(kind, ir.ShapedType)
        if name in ("tensor.dim", "memref.dim") and op.operands[0] in self.seen:
            return True  # `index.of` sees through it, so the new ops may ask for the same size again.
        if name == "arith.constant":
            return not shaped or self.reach.wide or _is_small(op)
        if len(self.taken) >= self.reach.ops or (shaped and depth >= self.reach.depth):
            return False
        if not shaped:
            cheap = not len(op.regions) and name != "tensor.extract" and isinstance(kind, ir.IndexType | ir.IntegerType)
        else:
            # An op between the old ops and what only the new ones read is what ties the two together.
            cheap = name in _VIEWS or any(operand in self.read for operand in op.operands if operand.type != _index())
        return (cheap or self.reach.wide) and name not in loops.LOOPS and ops.is_pure(op)

    def copy(self, values: dict[ir.Value, ir.Value]) -> None:
        """Builds the context at the insertion point. `values` holds the arguments, and gains the rest."""
        stack = list(self.taken)
        while stack:
            op = stack[-1]
            missing = [ops.producer(operand) for operand in self.taken[op] if operand not in values]
            if missing:
                stack += missing
            elif stack.pop().results[0] not in values:
                ops.clone(op, values)
        for fact in self.facts:
            fact.state(values)


def _index() -> ir.Type:
    return ir.IndexType.get()


def _is_small(constant: ir.Operation) -> bool:
    count = 1
    for size in constant.result.type.shape:
        count *= size
    return count <= _LARGE_CONSTANT or getattr(constant.attributes["value"], "is_splat", False)
