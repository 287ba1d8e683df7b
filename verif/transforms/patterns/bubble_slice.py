"""Moves an `extract_slice` above the reshape that feeds it.

    extract_slice (expand_shape %t : 32 into 8x4)[i, 0] [2, 4]     ->  expand_shape (extract_slice %t[4 * i] [8])
    extract_slice (collapse_shape %t : 8x4 into 32)[4 * i] [8]     ->  collapse_shape (extract_slice %t[i, 0] [2, 4])

In each group of dimensions, the same elements must be a box on one side and evenly spaced on the other. Constants
rule out what they can; the rest is asked of the prover.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice, product

from verif.mlir.bindings import ir
from verif.transforms import index, ops
from verif.transforms.index import Index
from verif.transforms.patterns import indices, radix, views
from verif.transforms.patterns.driver import Candidate, pattern
from verif.transforms.patterns.indices import Range
from verif.transforms.patterns.views import Window

#: How many guesses at the shape of a box the prover is asked about.
_GUESSES = 9


def collapsed_slice(
    ranges: Sequence[Range], shape: Sequence[Index], groups: Sequence[Sequence[int]]
) -> list[Range] | None:
    """The slice `ranges` of a tensor of `shape`, as a slice of that tensor collapsed by `groups`.

    None if there is plainly no such slice. With dynamic numbers, the answer is the only one possible, and unproved.
    """
    found = []
    for group in groups:
        box, extents = [ranges[axis] for axis in group], [shape[axis] for axis in group]
        *slower, fastest = views.wide_axes([taken.size for taken in box])
        flat = indices.collapsed_range(box, extents, fastest)
        for axis in slower if flat.size != 0 else ():
            step = box[axis].stride * indices.product(extents[axis + 1 :])
            span = flat.stride * indices.product([taken.size for taken in box[axis + 1 :]])
            if views.differ(step, span):
                return None
        found.append(flat)
    return found


def expanded_slice(
    ranges: Sequence[Range], shape: Sequence[int], groups: Sequence[Sequence[int]]
) -> list[Range] | None:
    """The slice `ranges` of a tensor collapsed by `groups`, as a slice of the tensor of `shape`. All are integers.

    None if its elements are no box there. The pattern does the same on dynamic numbers, with the prover's help.
    """
    found = []
    for taken, group in zip(ranges, groups):
        extents = [shape[axis] for axis in group]
        pivots = _pivots(taken, extents)
        if not pivots:
            return None
        found += _box(taken, extents, pivots[0])
    return found


@pattern(views.EXTRACT)
def bubble_through_expand(op: ir.Operation) -> Iterator[Candidate]:
    expand = ops.producer(op.operands[0], views.EXPAND)
    if expand is None or not (groups := views.groups(expand)):
        return
    window, source = Window.of(op), expand.operands[0]
    ranges = collapsed_slice(window.ranges, views.shape(expand.result), groups)
    if ranges is None:
        return
    lengths = [sum(axis in window.kept for axis in group) for group in groups]
    kept = [axis for axis, length in enumerate(lengths) if length]

    def make(flat: Window) -> list[ir.Value]:
        piece = views.extract(source, flat)
        return views.result_for(op, views.expand(piece, [lengths[axis] for axis in kept], window.shape))

    for flat in Window(ranges, kept).or_clamped(source):
        yield Candidate(partial(make, flat), [expand])


@pattern(views.EXTRACT)
def bubble_through_collapse(op: ir.Operation) -> Iterator[Candidate]:
    collapse = ops.producer(op.operands[0], views.COLLAPSE)
    if collapse is None or not (groups := views.groups(collapse)):
        return
    window, source = Window.of(op), collapse.operands[0]
    sizes = views.shape(source)
    shapes = [[sizes[axis] for axis in group] for group in groups]

    def make(pivots: Sequence[int | None]) -> list[ir.Value]:
        boxes = [
            Window(_box(taken, shape, pivot), range(len(shape) if axis in window.kept else 0))
            for axis, (taken, shape, pivot) in enumerate(zip(window.ranges, shapes, pivots))
        ]
        return views.result_for(op, views.extract_collapsed(source, boxes))

    for pivots in islice(product(*map(_pivots, window.ranges, shapes)), _GUESSES):
        yield Candidate(partial(make, pivots), [collapse])


def _pivots(taken: Range, shape: Sequence[Index]) -> Sequence[int | None]:
    """Where the box for `taken` might have its range, counted among the wide dimensions. None for the whole box."""
    if 0 in shape or views.is_whole(taken, indices.product(shape)):
        return [None]
    wide = [shape[axis] for axis in views.wide_axes(shape)]
    if taken.size == 1:
        return [len(wide) - 1]
    return [pivot for pivot in range(len(wide)) if _may_fit(taken, wide, pivot)]


def _may_fit(taken: Range, shape: Sequence[Index], pivot: int) -> bool:
    row, extent = indices.product(shape[pivot + 1 :]), shape[pivot]
    if row != 1 and taken.size != 0 and views.differ(taken.stride, 1):
        return False
    if not isinstance(row, int):
        return not isinstance(taken.size, int) or taken.size == 0
    if views.differ(taken.size % row, 0) or views.differ(taken.offset % row, 0):
        return False
    if pivot == 0 or not isinstance(extent, int) or taken.size == 0:
        return True
    start, reach = taken.offset // row % extent, (taken.size // row - 1) * taken.stride
    if not isinstance(reach, int):
        return True
    return 0 <= start + reach < extent if isinstance(start, int) else abs(reach) < extent


def _box(taken: Range, shape: Sequence[Index], pivot: int | None) -> list[Range]:
    if pivot is None:
        return [Range(0, extent) for extent in shape]
    wide = views.wide_axes(shape)
    extents = [shape[axis] for axis in wide]
    # A slice that is not empty shows that no dimension is, so only an empty one could divide by 0.
    divisor = (lambda size: size) if views.is_positive(taken.size) else partial(index.maximum, 1)
    ranges = indices.expanded_ranges(taken, extents, pivot, radix.delinearize, divisor)
    return views.spread(len(shape), wide, ranges)
