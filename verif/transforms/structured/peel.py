"""Peels iterations off an `scf.for`, into a loop of their own.

    for i = L to U step S: body    ->    for i = L to P step S: body ;  for i = P to U step S: body

Right whenever `P` is on the loop's grid, and neither loop runs if the original does not. Where a loop is known to take
only whole steps, or only a partial one, `min(S, U - i)` in its body becomes `S`, or `U - i`.
"""

from typing import Literal

from verif.core.errors import InputError
from verif.mlir.bindings import ir, walk
from verif.transforms import index, loops, ops
from verif.transforms.gate import Gate
from verif.transforms.index import Index
from verif.transforms.refused import Refused
from verif.transforms.structured import formulas
from verif.transforms.structured.box import INDICES

Iteration = Literal["partial", "first", "last"]


def peel_loop(gate: Gate, loop: ir.Operation, iteration: Iteration) -> tuple[ir.Operation, ir.Operation | None]:
    """The main loop and the peeled one. The latter is None if it is statically empty, and then nothing changes."""
    if iteration not in ("partial", "first", "last"):
        raise InputError(f"the iteration to peel is 'partial', 'first' or 'last', not {iteration!r}")
    if loop.name != "scf.for" or not loops.ranges(loop):
        raise Refused.because(f"{ops.describe(loop)} cannot be peeled; an scf.for over signed index values can")
    (counted,) = loops.ranges(loop)
    lower, upper, step = counted.lower, counted.upper, counted.step
    if isinstance(step, int) and step < 1:
        raise Refused.because(f"{ops.describe(loop)} has the step {step}, and so is never defined")
    if index.is_never_negative(lower - upper) or (iteration == "partial" and (upper - lower) % step == 0):
        return loop, None
    twins: dict[ir.Operation, ir.Operation] = {}
    pair: list[ir.Operation] = []

    def make() -> list[ir.Value]:
        end, point = formulas.peel_bounds(lower, upper, step, iteration, INDICES)
        if end == point:
            end = point = index.pinned(point)
        head = ops.clone_with(loop, [(1, index.value(end))])
        tail = ops.clone_with(loop, [(0, index.value(point)), *enumerate(head.results, 3)])
        pair.extend((tail, head) if iteration == "first" else (head, tail))
        twins.update(zip(walk(loop), walk(pair[0])))
        if iteration != "first":
            _settle_minima(head, upper, step, whole=True)
            _settle_minima(tail, upper, step, whole=False)
        return list(tail.results)

    gate.swap([loop], make, twins=twins)
    return pair[0], pair[1]


def _settle_minima(loop: ir.Operation, upper: Index, step: Index, whole: bool) -> None:
    left = upper - index.of(ops.body(loop).arguments[0])
    for op in walk(loop):
        if op.name == "affine.min":
            candidates = index.apply_map(op.attributes["map"].value, list(op.operands))
            if step in candidates and left in candidates:
                candidates.remove(left if whole else step)
                with ir.InsertionPoint(op):
                    op.result.replace_all_uses_with(index.value(index.minimum(*candidates)))
