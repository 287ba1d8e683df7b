"""An op on a box of its iterations reads the same elements as before, from slices of its operands.

Split, tile and both fusions build their parts this way. A slice is checked dimension by dimension, so a theorem about
one dimension holds for any rank.
"""

from verif.mlir.bindings import context, ir
from verif.prove.theorems import ORDER, all_of, choose, implies, inside, theorem, within
from verif.transforms import index
from verif.transforms.patterns import indices
from verif.transforms.structured import formulas

RESTRICTING = "split tile fuse-producer fuse-consumers"


def fits(start, length, size):
    """Whether a slice of stride 1 is in bounds."""
    return (start >= 0) & (length >= 0) & (start + length <= size)


def padded(source, low, size, value):
    """The meaning of `tensor.pad`, whose body `value` sees the position."""
    return lambda at: choose(within(at - low, size), source(at - low), value(at))


@theorem(
    RESTRICTING,
    "any box and constant; sums of up to 3 loops with these factors",
    factors=[(1,), (-1,), (3,), (1, 1), (2, 3), (1, -1), (-2, -1), (0, 2), (4, -2, 1)],
)
def window(s, factors):
    """For an index `c + f0 * i0 + f1 * i1 + ...`, the part reads the same element, inside a slice that is in bounds."""
    constant, dim = s.integers("c dim")
    offsets, sizes, local = (s.vector(name, len(factors)) for name in ("offset", "size", "i"))
    x = s.function("x")
    start, length, lead = formulas.window(factors, constant, offsets, sizes)

    def weighted(point):
        return sum(factor * at for factor, at in zip(factors, point))

    def old(point):
        return constant + weighted(offsets) + weighted(point)

    lowest = [size - 1 if factor < 0 else 0 for factor, size in zip(factors, sizes)]
    highest = [size - 1 if factor > 0 else 0 for factor, size in zip(factors, sizes)]
    s.given(within(old(lowest), dim), within(old(highest), dim), all_of(n >= 0 for n in (*offsets, *sizes)))
    s.requires("the box is not empty", all_of(size > 0 for size in sizes))
    s.requires("a forward index starts inside", min(factors) < 0 or constant >= 0)
    s.claim("it reads the same element", x(start + lead + weighted(local)) == x(old(local)))
    s.claim("the read is inside the slice", implies(inside(local, sizes), within(lead + weighted(local), length)))
    s.claim("the slice is in bounds", fits(start, length, dim))


@theorem(RESTRICTING, "any numbers")
def clipped_window(s):
    """Where a box may be empty its slice is clipped: that is always in bounds, and changes no slice that was."""
    start, length, dim = s.integers("start length dim")
    new_start, new_length = formulas.clipped(start, length, dim, ORDER)
    s.given(dim >= 0)
    s.claim("it is in bounds", fits(new_start, new_length, dim))
    s.claim("a good slice stays", implies(fits(start, length, dim), (new_start == start) & (new_length == length)))


@theorem("fuse-producer fuse-consumers", "any body, slice and tile")
def fuse(s):
    """An op on a tile is the tile of the op: `slice(op(x))` for a producer, and `op(insert(tile))` for a consumer."""
    offset, size, i, stride = s.integers("offset size i stride")
    body, x = s.function("body"), s.function("x")
    start, length, lead = formulas.window([1], 0, [offset], [size])
    place = indices.position(indices.Range(offset, size, stride), i)
    s.given(within(i, size))
    s.requires("the stride is 1", stride == 1)
    s.claim("the tile has the size of the slice", length == size)
    s.claim("it has the same elements", body(offset + i, x(start + lead + i)) == body(place, x(place)))


@theorem(RESTRICTING, "any pad and slice")
def pad_of_slice(s):
    """A slice of a pad is a pad of a slice, even if it holds only padding."""
    low, size, high, offset, length, i = s.integers("low size high offset length i")
    x, value = s.function("x"), s.function("value")
    start, taken, new_low, new_high = formulas.pad_window(low, size, offset, length, ORDER)
    s.given(low >= 0, size >= 0, high >= 0, fits(offset, length, formulas.padded_size(low, size, high)))
    part = padded(lambda at: x(start + at), new_low, taken, lambda at: value(offset + at))
    s.claim("the new ops are defined", fits(start, taken, size) & (new_low >= 0) & (new_high >= 0))
    s.claim("the size is the same", formulas.padded_size(new_low, taken, new_high) == length)
    s.claim("so is each element", implies(within(i, length), part(i) == padded(x, low, size, value)(offset + i)))


@theorem(RESTRICTING, "any source, tile size and range of tiles")
def pack_of_slice(s):
    """Some tiles of a `linalg.pack` are the pack of a slice, with the same padding in the last."""
    dim, tile, tiles, offset, size, outer, inner = s.integers("dim T tiles offset size outer inner")
    x, (padding,) = s.function("x"), s.values("padding")
    start, length = formulas.clipped(*formulas.pack_window(offset, size, tile), dim, ORDER)
    old, new = (offset + outer) * tile + inner, outer * tile + inner
    s.given(tile > 0, dim >= 0, fits(offset, size, tiles), within(outer, size), within(inner, tile))
    s.requires("no tile is all padding", (tiles - 1) * tile < dim)
    s.claim("the last tile starts inside", (offset + size - 1) * tile < dim)
    s.claim("the slice needs just these tiles", ((size - 1) * tile < length) & (length <= size * tile))
    s.claim(
        "each element is the same", choose(new < length, x(start + new), padding) == choose(old < dim, x(old), padding)
    )


@theorem("decompose", "any stride, dilation and number of rows")
def decompose_window(s):
    """With a window of one row, output row `h` of a 2-D op reads one row of the input, which the 1-D op is given."""
    stride, dilation, taps, h, tap, w = s.integers("stride dilation taps h tap w")
    x = s.function("x")
    text = "affine_map<(h, tap)[stride, dilation] -> (h * stride + tap * dilation)>"
    (expr,) = ir.Attribute.parse(text, context()).value.results
    row = index.evaluate(expr, formulas.row_corner(2, 0, h), [stride, dilation])
    s.given(within(tap, taps))
    s.requires("the window has one row", taps == 1)
    s.claim("it reads the same element", x(row, w) == x(h * stride + tap * dilation, w))


@theorem("decompose", "any pad")
def decompose_pad(s):
    """A pad is its source, inserted into a tensor that is filled with the padding."""
    low, size, high, i, j = s.integers("low size high i j")
    x, value = s.function("x"), s.function("value")
    pad, place = padded(x, low, size, value), indices.Range(low, size)
    s.given(size >= 0)
    s.requires("no pad is negative", (low >= 0) & (high >= 0))
    s.claim("the insertion is in bounds", fits(low, size, formulas.padded_size(low, size, high)))
    s.claim("the result ends with the high pad", formulas.padded_size(low, size, high) - low - size == high)
    s.claim(
        "it puts each element where the pad has it", implies(within(i, size), pad(indices.position(place, i)) == x(i))
    )
    beyond = (j < indices.position(place, 0)) | (j >= indices.position(place, size))
    s.claim("the rest is padding", implies(beyond, pad(j) == value(j)))


@theorem("make-independent", "any pad and bounds; a `tensor.empty` is the case of no source and no low pad")
def make_independent(s):
    """A pad is a slice of a wider pad."""
    low, size, high, most_low, most_high, i = s.integers("low size high most_low most_high i")
    x, value = s.function("x"), s.function("value")
    offset, extent = formulas.widened_offset(low, most_low), formulas.padded_size(low, size, high)
    s.given(low >= 0, size >= 0, high >= 0)
    s.requires("the low pad is bounded", low <= most_low)
    s.requires("the high pad is bounded", high <= most_high)
    s.requires("the padding is the same everywhere", value(i + most_low - low) == value(i))
    s.claim("the slice is in bounds", fits(offset, extent, formulas.padded_size(most_low, size, most_high)))
    s.claim("it has the same elements", padded(x, most_low, size, value)(offset + i) == padded(x, low, size, value)(i))
