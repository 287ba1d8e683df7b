"""The counters and ranges of MLIR's loop ops, read the same way for all of them."""

from dataclasses import dataclass

from verif.mlir.bindings import ir
from verif.transforms import index, ops
from verif.transforms.index import Index

LOOPS = ("scf.for", "scf.forall", "scf.parallel", "affine.for")
PARALLEL = ("scf.forall", "scf.parallel", "affine.parallel")


@dataclass(frozen=True)
class Range:
    """`counter` takes the values `lower`, `lower + step`, ... below `upper`."""

    counter: ir.Value
    lower: Index
    upper: Index
    step: Index


def ranges(loop: ir.Operation) -> list[Range]:
    """One range for each counter; none if `loop` is not a loop over signed `index` values."""
    if loop.name not in LOOPS or "unsignedCmp" in loop.attributes:
        return []
    counters = ops.body(loop).arguments
    if loop.name == "scf.for":
        if not isinstance(counters[0].type, ir.IndexType):
            return []
        bounds = [[index.of(loop.operands[position])] for position in range(3)]
    elif loop.name == "scf.forall":
        names = ("staticLowerBound", "staticUpperBound", "staticStep")
        bounds = [index.mixed(ops.integers(loop, name), group) for name, group in zip(names, ops.segments(loop))]
    elif loop.name == "scf.parallel":
        bounds = [[index.of(bound) for bound in group] for group in ops.segments(loop)[:3]]
    else:
        maps = (loop.attributes[name].value for name in ("lowerBoundMap", "upperBoundMap"))
        lower, upper = map(index.apply_map, maps, ops.segments(loop))
        bounds = [[index.maximum(*lower)], [index.minimum(*upper)], [loop.attributes["step"].value]]
    return [Range(*row) for row in zip(counters, *bounds)]


def carried(loop: ir.Operation) -> list[tuple[ir.Value, ir.Value]]:
    """For each result of an `scf.for` or `scf.forall`: its initial value, and its name inside the body."""
    count = len(loop.results)
    return list(zip(list(loop.operands)[-count:], list(ops.body(loop).arguments)[-count:])) if count else []
