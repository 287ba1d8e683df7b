"""Replaces a slice of a `collapse_shape` by slices of its source, stitched together by loops.

    %c = collapse_shape %t [[0, 1], [2]] : 6x5x9 into 30x9
    extract_slice %c[4, 1] [10, 3] [2, 1]
  ->
    for %i in 0..10:
        %a, %b = delinearize (4 + 2 * %i) into (6, 5)
        insert_slice (extract_slice %t[%a, %b, 1] [1, 1, 3]) into %result[%i, 0] [1, 3]

Always right. There is a loop only for a dimension that joins two or more dimensions other than 1, is not taken whole,
and is not dropped by a rank-reducing slice.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from verif.mlir.bindings import ir
from verif.transforms import build, index, ops
from verif.transforms.index import Index
from verif.transforms.patterns import indices, radix, views
from verif.transforms.patterns.driver import Candidate, Pattern
from verif.transforms.patterns.indices import Range
from verif.transforms.patterns.views import Window

#: Builds the piece for one counter of each loop, and says where in the result it goes.
Tile = Callable[[Sequence["Index | ir.Value"]], tuple[ir.Value, build.Slice]]
#: `loops(counts, dest, tile)` inserts the piece of every point of `range(counts[0]) x ...` into `dest`.
LoopBuilder = Callable[[Sequence[Index], ir.Value, Tile], ir.Value]


def for_loops(counts: Sequence[Index], dest: ir.Value, tile: Tile) -> ir.Value:
    """A nest of `scf.for`."""

    def nest(counters: list[Index], carried: ir.Value) -> ir.Value:
        if len(counters) == len(counts):
            piece, place = tile(counters)
            return build.insert_slice(piece, carried, place)
        count = counts[len(counters)]
        return build.for_loop(0, count, 1, [carried], lambda i, inner: [nest([*counters, i], inner[0])]).result

    return nest([], dest)


def forall_loop(counts: Sequence[Index], dest: ir.Value, tile: Tile) -> ir.Value:
    """One `scf.forall`."""
    return build.forall_loop(counts, [dest], lambda counters, _: [tile(counters)]).result


def slice_through_collapse(loops: LoopBuilder = for_loops) -> Pattern:
    return Pattern("slice-through-collapse", (views.EXTRACT,), partial(_match, loops))


def _match(loops: LoopBuilder, op: ir.Operation) -> Iterator[Candidate]:
    collapse = ops.producer(op.operands[0], views.COLLAPSE)
    if collapse is None or not (groups := views.groups(collapse)):
        return
    source, window = collapse.operands[0], Window.of(op)
    sizes = views.shape(source)
    shapes = [[sizes[axis] for axis in group] for group in groups]
    sliced = [axis for axis, taken in enumerate(window.ranges) if _cuts_across(taken, shapes[axis])]
    # A computed size may be the whole extent without looking like it.
    doubtful = [axis for axis in sliced if _may_be_whole(window.ranges[axis], shapes[axis])]
    guesses = dict.fromkeys([tuple(doubtful), *((axis,) for axis in doubtful), ()])
    for whole in guesses:
        stitch = partial(_stitched, op, source, window, shapes, [axis for axis in sliced if axis not in whole], loops)
        yield Candidate(stitch, [collapse])


def _cuts_across(taken: Range, shape: list[Index]) -> bool:
    return len(views.wide_axes(shape)) > 1 and 0 not in shape and not views.is_whole(taken, indices.product(shape))


def _may_be_whole(taken: Range, shape: list[Index]) -> bool:
    leaves = index.leaves_of(taken.size)
    computed = any(ops.producer(leaf) is not None or isinstance(leaf.type, ir.ShapedType) for leaf in leaves)
    return computed and taken.offset == 0 and taken.stride == 1 and not views.differ(taken.size, indices.product(shape))


def _stitched(
    op: ir.Operation, source: ir.Value, window: Window, shapes: list[list[Index]], sliced: list[int], loops: LoopBuilder
) -> list[ir.Value]:
    looped = [axis for axis in sliced if axis in window.kept]
    kept = [place for place, axis in enumerate(window.kept) if axis not in looped]

    def tile(counters: Sequence["Index | ir.Value"]) -> tuple[ir.Value, build.Slice]:
        at = dict(zip(looped, map(index.of, counters)))
        boxes = [
            _element(taken, shape, at.get(axis, 0)) if axis in sliced else _box(taken, shape, axis in window.kept)
            for axis, (taken, shape) in enumerate(zip(window.ranges, shapes))
        ]
        ranges = [Range(at[axis], 1) if axis in at else Range(0, window.ranges[axis].size) for axis in window.kept]
        place = Window(ranges, kept)
        return views.fitted(views.extract_collapsed(source, boxes), place.shape), place.slice

    if not looped:
        return views.result_for(op, tile([])[0])
    counts = [window.ranges[axis].size for axis in looped]
    return views.result_for(op, loops(counts, build.empty(window.shape, op.result.type), tile))


def _element(taken: Range, shape: list[Index], counter: Index) -> Window:
    """Element `counter` of a slice that cuts across the dimensions of `shape`."""
    wide = views.wide_axes(shape)
    split = partial(radix.delinearize, bound=shape[wide[0]])
    digits = indices.stitched_index(taken, counter, [shape[axis] for axis in wide], split)
    return Window(views.spread(len(shape), wide, [Range(digit, 1) for digit in digits]), [])


def _box(taken: Range, shape: list[Index], is_kept: bool) -> Window:
    """A slice that takes the dimensions of `shape` whole, or has only one of them to cut."""
    wide = views.wide_axes(shape)
    ranges = [taken] if len(wide) == 1 else [Range(0, shape[axis]) for axis in wide]
    return Window(views.spread(len(shape), wide, ranges), wide if is_kept else [])
