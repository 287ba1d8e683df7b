"""Splits a nest of `scf.for` or `affine.for` along one of its loops, for the whole nest.

    for i: for j = L to U: body    ->    for i: for j = L to p: body ;  for i: for j = p to U: body

`p` is clamped to the loop's bounds, and the second part starts at the first step from `p` on. Always right along the
outermost loop. Along an inner one it runs later iterations of `i` early, which must break no dependence.
"""

from verif.core.errors import InputError
from verif.mlir.bindings import ir
from verif.transforms import build, index, loops, ops
from verif.transforms.gate import Gate
from verif.transforms.index import Index
from verif.transforms.structured import formulas
from verif.transforms.structured.box import INDICES

NESTS = ("scf.for", "affine.for")


def loop_of(nest: ir.Operation, dim: int) -> ir.Operation:
    """Dimension 0 is `nest` itself, and each later one is the only loop directly inside the one before."""
    chain = [nest]
    while len(inner := [op for op in ops.listed(ops.body(chain[-1])) if op.name in NESTS]) == 1:
        chain += inner
    if isinstance(dim, bool) or not isinstance(dim, int) or not 0 <= dim < len(chain):
        advice = "; several loops lie side by side below that, so name one of them as the op" if inner else ""
        raise InputError(f"{ops.describe(nest)} has no dimension {dim}; its last is {len(chain) - 1}{advice}")
    if not loops.ranges(chain[dim]):
        raise InputError(f"{ops.describe(chain[dim])} cannot be split; a loop over signed index values can")
    return chain[dim]


def split_nest(gate: Gate, nest: ir.Operation, dim: int, point: Index) -> list[ir.Operation]:
    """The two nests."""
    parts: list[ir.Operation] = []

    def make() -> list[ir.Value]:
        carried = list(nest.operands)[len(nest.operands) - len(nest.results) :]
        for is_first in (True, False):
            copy = ops.clone_with(nest, enumerate(carried, len(nest.operands) - len(carried)))
            loop = loop_of(copy, dim)
            (old,) = loops.ranges(loop)
            end, start = formulas.loop_parts(old.lower, old.upper, old.step, point, INDICES)
            with ir.InsertionPoint(loop):
                bounded = _with_bounds(loop, *((old.lower, end) if is_first else (start, old.upper)))
            parts.append(copy if dim else bounded)
            carried = list(parts[-1].results)
        return carried

    gate.swap([nest], make)
    return parts


def _with_bounds(loop: ir.Operation, lower: Index, upper: Index) -> ir.Operation:
    if loop.name == "scf.for":
        loop.operands[0], loop.operands[1] = index.value(lower), index.value(upper)
        return loop
    # The bounds of an `affine.for` take a maximum and a minimum of their own.
    low_map, lows = index.to_map(index.cases(lower, "max"))
    high_map, highs = index.to_map(index.cases(upper, "min"))
    maps = {"lowerBoundMap": ir.AffineMapAttr.get(low_map), "upperBoundMap": ir.AffineMapAttr.get(high_map)}
    operands = [lows, highs, ops.segments(loop)[2]]
    with loop.location:
        made = build.op(loop.name, operands, list(loop.results.types), regions=1, **ops.attributes(loop) | maps)
    ops.body(loop).append_to(made.regions[0])
    for old, new in zip(loop.results, made.results):
        old.replace_all_uses_with(new)
    loop.erase()
    return made
