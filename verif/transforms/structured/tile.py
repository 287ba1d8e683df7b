"""Tiles an op with `scf.for` or `scf.forall`.

    op(i in [0, N))    ->    for t = 0 to N step T:  op(i in [t, min(t + T, N)))

With `scf.for` it is right if each output element still sees its updates in the same order: tiling parallel dimensions
and the outermost reduction always is. With `scf.forall` the tiles must also write different elements. A dynamic size
below 1 is taken as 1.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate

from verif.core.errors import InputError
from verif.mlir.bindings import ir
from verif.transforms import build, index, ops
from verif.transforms.gate import Gate
from verif.transforms.index import Index
from verif.transforms.structured import formulas
from verif.transforms.structured.box import INDICES, Space, Span
from verif.transforms.structured.spaces import space_of


@dataclass
class Tiling:
    op: ir.Operation
    #: Outermost first.
    loops: list[ir.Operation] = field(default_factory=list)


def tile_for(gate: Gate, op: ir.Operation, sizes: Sequence[Index], interchange: Sequence[int] = ()) -> Tiling:
    space = space_of(op)
    dims, tiling = _tiled_dims(space, sizes, interchange), Tiling(op)
    if dims:
        gate.swap([op], lambda: _nest(space, dims, sizes, tiling))
    return tiling


def tile_runs(gate: Gate, op: ir.Operation, dim: int, runs: Sequence[tuple[int, Index]]) -> list[Tiling]:
    """Covers `dim` with one loop after another. Each run gives the size of its tiles, and its length."""
    space = space_of(op)
    tilings: list[Tiling] = []

    def make() -> list[ir.Value]:
        results = space.destinations()
        for (size, length), start in zip(runs, accumulate((length for _, length in runs), initial=0)):
            if length != 0:
                tilings.append(Tiling(op))
                results = _loops(space, {dim: [index.pinned(start), length, size]}, {}, results, tilings[-1])
        return results

    if space.extent(dim) != 0:
        gate.swap([op], make)
    return tilings


def _nest(space: Space, dims: list[int], sizes: Sequence[Index], tiling: Tiling) -> list[ir.Value]:
    bounds = {dim: [0, *bound] for dim, bound in zip(dims, _bounds(space, dims, sizes))}
    # The gate lets inner loops share these, which leaves a perfect nest, as other transforms expect.
    for bound in bounds.values():
        for number in bound:
            index.value(number)
    return _loops(space, bounds, {}, space.destinations(), tiling)


def _loops(
    space: Space, bounds: dict[int, list[Index]], box: dict[int, Span], carried: list[ir.Value], tiling: Tiling
) -> list[ir.Value]:
    """Loops over the dimensions in `bounds` that are not yet in `box`; each has a start, a length and a step."""
    if len(box) == len(bounds):
        part = space.restrict(box, carried, {})
        tiling.op = part.op
        return part.inserted(carried)
    dim, (start, length, step) = list(bounds.items())[len(box)]

    def fill(at: Index, inner: list[ir.Value]) -> list[ir.Value]:
        return _loops(space, bounds, box | {dim: replace(_tile(length, at, step), offset=start + at)}, inner, tiling)

    loop = build.for_loop(0, length, step, carried, fill)
    tiling.loops.insert(0, loop)
    return list(loop.results)


def tile_forall(
    gate: Gate,
    op: ir.Operation,
    sizes: Sequence[Index],
    interchange: Sequence[int] = (),
    threads: bool = False,
    mapping: ir.Attribute | None = None,
) -> Tiling:
    """With `threads`, `sizes` are the numbers of tiles."""
    space = space_of(op)
    dims, tiling = _tiled_dims(space, sizes, interchange), Tiling(op)

    def make() -> list[ir.Value]:
        bounds, destinations = _bounds(space, dims, sizes), space.destinations()
        # Counters step by 1, as a mapping to hardware needs, unless that would only make the offsets non-linear.
        counted = threads or mapping is not None or all(isinstance(step, int) for _, step in bounds)

        def span(counter: Index, extent: Index, size: Index) -> Span:
            if not threads:
                return _tile(extent, counter * size if counted else counter, size)
            if isinstance(extent, int) and isinstance(size, int) and extent % size == 0:
                return Span(counter * (extent // size), extent // size)
            return Span(*formulas.thread_tile(extent, size, counter, INDICES))

        def fill(counters: list[Index], shared: list[ir.Value]) -> list[tuple[ir.Value, build.Slice]]:
            box = {dim: span(counter, *bound) for dim, counter, bound in zip(dims, counters, bounds)}
            part = space.restrict(box, shared, {})
            tiling.op = part.op
            return part.tiles(destinations)

        uppers = [size if threads else index.ceildiv(extent, size) if counted else extent for extent, size in bounds]
        loop = build.forall_loop(uppers, destinations, fill, None if counted else [step for _, step in bounds])
        if mapping is not None:
            loop.attributes["mapping"] = mapping
        tiling.loops.append(loop)
        return list(loop.results)

    if dims:
        gate.swap([op], make)
    return tiling


def _tiled_dims(space: Space, sizes: Sequence[Index], interchange: Sequence[int]) -> list[int]:
    """The dimensions that get a loop, outermost first."""
    rank, subject = len(space.extents), ops.describe(space.op)
    if any(size != 0 for size in sizes[rank:]):
        raise InputError(f"{subject} got {len(sizes)} tile sizes; {space.dimensions()}")
    if any(isinstance(size, int) and size < 0 for size in sizes):
        raise InputError(f"{subject}: a tile size cannot be negative")
    if len(set(interchange)) != len(interchange) or not all(dim in range(rank) for dim in interchange):
        raise InputError(f"{subject}: the interchange {list(interchange)} must name each dimension at most once")
    order = [*interchange, *(dim for dim in range(rank) if dim not in interchange)]
    return [dim for dim in order if dim < len(sizes) and sizes[dim] != 0]


def _bounds(space: Space, dims: list[int], sizes: Sequence[Index]) -> list[tuple[Index, Index]]:
    """Extents and steps, computed once, outside all the loops."""
    return [(index.pinned(space.extents[d]), index.pinned(formulas.tile_step(sizes[d], INDICES))) for d in dims]


def _tile(extent: Index, offset: Index, step: Index) -> Span:
    if isinstance(extent, int) and isinstance(step, int) and 0 < extent <= step:
        return Span(offset, extent)
    if isinstance(step, int) and extent % step == 0:
        return Span(offset, step)
    return Span(offset, formulas.tile_size(extent, offset, step, INDICES), filled=True)
