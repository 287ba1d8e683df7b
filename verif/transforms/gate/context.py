"""Chooses what an outlined change is shown of its surroundings: ops that have run before it, and facts."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from math import prod

from verif.mlir.bindings import ir
from verif.transforms import loops, ops
from verif.transforms.gate import facts
from verif.transforms.gate.staging import Pending

_VIEWS = {f"tensor.{name}" for name in ("extract_slice", "expand_shape", "collapse_shape", "cast", "empty")}
_LARGE_CONSTANT = 4096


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


class Context:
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
        queue = deque((value, 0) for value in sorted(values, key=_is_index))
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
        if name == "linalg.index":
            return False  # It means nothing outside its op.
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
            cheap = name in _VIEWS or any(operand in self.read for operand in op.operands if not _is_index(operand))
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


def _is_index(value: ir.Value) -> bool:
    return isinstance(value.type, ir.IndexType)


def _is_small(constant: ir.Operation) -> bool:
    count = prod(constant.result.type.shape)
    return count <= _LARGE_CONSTANT or getattr(constant.attributes["value"], "is_splat", False)
