"""The rewrites of slices, reshapes and concatenations. A tensor is any function of its index.

Slices act on each dimension alone, and reshapes on each group of dimensions, so one of those stands for any rank.
"""

from math import prod

from verif.prove.theorems import (
    ORDER,
    all_of,
    any_of,
    choose,
    equal,
    implies,
    inside,
    scaled_division,
    theorem,
    unique_quotient,
    within,
)
from verif.transforms.patterns import indices, views
from verif.transforms.patterns.indices import Range


def at(taken, i):
    """The meaning of a slice: where its element `i` is."""
    return taken.offset + i * taken.stride


def flat(index, shape):
    """The meaning of a reshape: the row-major position of `index`."""
    return sum(i * prod(shape[axis + 1 :]) for axis, i in enumerate(index))


def in_bounds(taken, dim):
    touched = within(at(taken, 0), dim) & within(at(taken, taken.size - 1), dim)
    return choose(taken.size > 0, touched, (taken.size == 0) & within(taken.offset, dim + 1))


def any_slice(s, name):
    return Range(*s.integers(f"offset{name} size{name} stride{name}"))


@theorem("merge-slices fold-subset-ops", "any offsets, sizes and strides, negative strides too")
def merge_extracts(s):
    """A slice of a slice is one slice."""
    outer, inner, (dim, i), x = any_slice(s, 1), any_slice(s, 2), s.integers("dim i"), s.function("x")
    merged = indices.compose(outer, inner)
    s.given(in_bounds(outer, dim), in_bounds(inner, outer.size))
    s.requires("the slice is not empty", inner.size > 0)
    s.claim("it has the same elements", (merged.size == inner.size) & (x(at(merged, i)) == x(at(outer, at(inner, i)))))
    for name, end in (("first", 0), ("last", inner.size - 1)):
        s.claim(f"its {name} element is in bounds", within(at(outer, at(inner, end)), dim))
    s.claim("it is in bounds", in_bounds(merged, dim))


@theorem("merge-slices bubble-up-slice", "any slice")
def clamp_empty_slice(s):
    """Clamping the offset makes an empty slice legal, and changes no other."""
    taken, (dim,) = any_slice(s, ""), s.integers("dim")
    clamped = indices.clamp(taken, dim, *ORDER)
    s.given(dim >= 0)
    s.requires("it is empty or in bounds", (taken.size == 0) | in_bounds(taken, dim))
    s.claim("it is in bounds", in_bounds(clamped, dim))
    s.claim("its elements stay", (clamped.size == taken.size) & implies(taken.size > 0, equal(clamped, taken)))


@theorem("merge-slices fold-subset-ops drop-rank-expansion", "any offsets, sizes and strides")
def merge_inserts(s):
    """`x` inserted into `m`, and that into `t`, is `x` inserted into `t`, if `x` overwrites all of `m`."""
    outer, inner, (i, k) = any_slice(s, 1), any_slice(s, 2), s.integers("i k")
    merged = indices.compose(outer, inner)
    s.given(in_bounds(inner, outer.size), within(k, outer.size))
    s.requires("`x` covers `m`", (inner.offset == 0) & (inner.size == outer.size) & (inner.stride == 1))
    s.claim("each element of `x` lands where it did", at(merged, i) == at(outer, at(inner, i)))
    s.claim("each place that `m` took is still written", within(k, merged.size) & (at(merged, k) == at(outer, k)))


@theorem("fold-subset-into-transfers fold-subset-ops", "any slice, start and lane")
def fold_into_transfer(s):
    """A transfer on a slice touches the same elements of the whole tensor, and pads or skips the same lanes."""
    taken, (dim, start, lane) = any_slice(s, ""), s.integers("dim start lane")
    x, (padding,) = s.function("x"), s.values("padding")
    old, new = start + lane, indices.position(taken, start) + lane
    s.given(in_bounds(taken, dim), start >= 0, lane >= 0)
    s.requires("the stride is 1", taken.stride == 1)
    s.requires("no lane is past the slice where the tensor goes on", (old < taken.size) | (at(taken, old) >= dim))
    s.claim(
        "each lane is the same",
        choose(new < dim, x(new), padding) == choose(old < taken.size, x(at(taken, old)), padding),
    )


@theorem(
    "slice-through-collapse slice-through-collapse-forall",
    "any slice and sizes; 2 to 4 joined dimensions",
    rank=[2, 3, 4],
)
def stitch(s, rank):
    """Iteration `i` takes the element of the source that is element `i` of the slice of its collapse."""
    taken, shape, (i,) = any_slice(s, ""), s.vector("n", rank), s.integers("i")
    found = indices.stitched_index(taken, i, shape)
    s.given(all_of(size >= 0 for size in shape), in_bounds(taken, prod(shape)))
    s.requires("the counter is in range", within(i, taken.size))
    s.claim("the position is inside", within(at(taken, i), prod(shape)))
    s.claim("so no dimension is empty", all_of(size > 0 for size in shape))
    for axis in range(1, rank):
        s.use(scaled_division, indices.digits(at(taken, i), shape[axis + 1 :])[0], shape[axis], prod(shape[axis + 1 :]))
    s.claim("it is the same element", flat(found, shape) == at(taken, i))
    s.claim("the inner indices are in bounds", inside(found[1:], shape[1:]))
    s.claim("so is the first", within(found[0], shape[0]))


@theorem("bubble-up-slice", "any box and sizes; groups of 2 or 3 dimensions", rank=[2, 3])
def box_as_slice(s, rank):
    """A box of an expanded tensor is a slice of the flat one, if its elements are evenly spaced there."""
    box, shape, i = [any_slice(s, axis) for axis in range(rank)], s.vector("n", rank), s.vector("i", rank)
    sizes = [taken.size for taken in box]
    merged = indices.collapsed_range(box, shape)
    s.given(inside(i, sizes))
    for axis, taken in enumerate(box[:-1]):
        step, span = taken.stride * prod(shape[axis + 1 :]), box[-1].stride * prod(sizes[axis + 1 :])
        s.requires("each row ends where the next begins", (taken.size == 1) | (step == span))
    s.claim("it has as many elements", merged.size == prod(sizes))
    for axis, taken in enumerate(box[:-1]):
        step, span = taken.stride * prod(shape[axis + 1 :]), box[-1].stride * prod(sizes[axis + 1 :])
        s.claim(f"dimension {axis} moves as far", i[axis] * step == i[axis] * span)
    s.claim("they are the same", at(merged, flat(i, sizes)) == flat(list(map(at, box, i)), shape))


@theorem(
    "bubble-up-slice",
    "any slice and sizes; groups of 2 or 3 dimensions",
    layout=[(2, 0), (2, 1), (3, 0), (3, 1), (3, 2)],
)
def slice_as_box(s, layout):
    """A slice of a collapsed tensor is a box of its source, if it is whole rows and does not wrap around."""
    rank, pivot = layout
    shape, i, (first, count, stride) = s.vector("n", rank), s.vector("i", rank), s.integers("first count stride")
    offset, size = s.integers("offset size")
    row, taken = prod(shape[pivot + 1 :]), Range(offset, size, stride)
    box = indices.expanded_ranges(taken, shape, pivot)
    sizes = [each.size for each in box]
    s.given(all_of(n > 0 for n in shape), inside(i, sizes))
    s.requires("it is whole rows", (offset == first * row) & (size == count * row))
    s.requires("a stride needs rows of one element", (stride == 1) | (row == 1))
    s.claim("it counts rows", (offset // row == first) & (size // row == count))
    s.claim("it has as many elements", prod(sizes) == size)
    s.claim("it starts at the same one", flat([each.offset for each in box], shape) == offset)
    s.claim("they are all the same", flat(list(map(at, box, i)), shape) == at(taken, flat(i, sizes)))


@theorem("bubble-up-expand", "any sizes; groups of 2 or 3 dimensions", rank=[2, 3])
def expand_of_collapse(s, rank):
    """A group that is collapsed and expanded again is untouched. Other groups meet only one of the two reshapes."""
    old, new, i = s.vector("old", rank), s.vector("new", rank), s.vector("i", rank)
    s.given(inside(i, new), all_of(size > 0 for size in old), prod(old) == prod(new))
    s.requires("the sizes come back", equal(old, new))
    position = indices.linearize(i, new[1:])
    for axis in range(rank - 1, 0, -1):
        rest = indices.linearize(i[:axis], new[1:])
        s.use(unique_quotient, position, old[axis], rest)
        position = position // old[axis]
        s.claim(f"dimension {axis} comes off", position == rest)
    s.claim("each element stays", equal(indices.digits(indices.linearize(i, new[1:]), old[1:]), i))


@theorem(
    "fold-reshapes drop-rank-expansion",
    "any sizes; unit dimensions in each of these places",
    static=[(1, -1), (-1, 1), (-1, 1, -1), (1, -1, 1, 1, -1)],
)
def unit_dimensions(s, static):
    """Adding or dropping dimensions of size 1 moves no element. In `static`, -1 is a dynamic size."""
    shape, i = s.vector("n", len(static)), s.vector("i", len(static))
    kept = views.kept_axes(static, [size for size in static if size != 1])
    small = [shape[axis] for axis in kept]
    s.given(inside(i, shape))
    s.requires("the others have size 1", all_of(n == 1 for n, size in zip(shape, static) if size == 1))
    s.claim("no element moves", flat([i[axis] for axis in kept], small) == flat(i, shape))
    box = views.spread(len(shape), kept, [Range(0, size) for size in small])
    s.claim("a box of the small tensor is that of the large", all_of(equal(a, (0, n, 1)) for a, n in zip(box, shape)))


@theorem("decompose-concat as-constant", "any sizes; 1 to 5 pieces", count=[1, 2, 3, 4, 5])
def concatenation(s, count):
    """The pieces lie end to end, so each element is written once. A constant pad is three: padding, data, padding."""
    sizes, (j,) = s.vector("n", count), s.integers("j")
    *starts, total = indices.concat_offsets(sizes)
    holds = [within(j - start, size) for start, size in zip(starts, sizes)]
    s.requires("no size is negative", all_of(size >= 0 for size in sizes))
    s.claim(
        "each piece comes after those before it", equal([*starts, total], [sum(sizes[:k]) for k in range(count + 1)])
    )
    s.claim("they cover the result and no more", any_of(holds) == within(j, total))
    s.claim("they do not overlap", all_of(~(a & b) for k, a in enumerate(holds) for b in holds[:k]))


@theorem("fold-empty", "any sizes; a slice, or a collapse or concatenation of 3")
def fold_empty(s):
    """The new `tensor.empty` has the old result's size, which is legal. Its contents are unspecified on both sides."""
    sizes, taken = s.vector("n", 3), any_slice(s, "")
    s.requires("the old ops are defined", all_of(size >= 0 for size in sizes) & in_bounds(taken, sizes[0]))
    joined, total = indices.product(sizes), indices.concat_offsets(sizes)[-1]
    s.claim("the sizes are the same", (joined == prod(sizes)) & (total == sum(sizes)))
    s.claim("none is negative", (taken.size >= 0) & (joined >= 0) & (total >= 0))
