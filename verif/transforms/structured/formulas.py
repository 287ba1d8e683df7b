"""The index arithmetic of the structured transforms, apart from any IR.

Each function works on any numbers that have `+ - * // %` with floor division: ints, `index.Expr`s, or solver terms.
Those that need a minimum or a maximum take an `Order` for that kind of number.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

Number = Any


class Order(NamedTuple):
    min: Callable[[Number, Number], Number]
    max: Callable[[Number, Number], Number]


INTS = Order(min, max)


def clamp(number: Number, low: Number, high: Number, order: Order = INTS) -> Number:
    return order.max(order.min(number, high), low)


def ceildiv(number: Number, divisor: Number) -> Number:
    return (number + divisor - 1) // divisor


def split_parts(extent: Number, chunks: Sequence[Number], order: Order = INTS) -> list[tuple[Number, Number]]:
    """Offset and size of each of `len(chunks) + 1` parts, which cover `[0, extent)` in order whatever the chunks."""
    parts, offset = [], 0
    for chunk in chunks:
        size = clamp(chunk, 0, extent - offset, order)
        parts.append((offset, size))
        offset = offset + size
    return [*parts, (offset, extent - offset)]


def loop_parts(lower: Number, upper: Number, step: Number, point: Number, order: Order = INTS) -> tuple[Number, Number]:
    """Where a loop's first part ends, and where its second starts: at the first step from `point` on."""
    return order.min(upper, point), order.max(lower, lower + ceildiv(point - lower, step) * step)


def tile_step(size: Number, order: Order = INTS) -> Number:
    """A loop needs a positive step, and a size that is only known at run time may not be one."""
    return order.max(size, 1)


def tile_size(extent: Number, offset: Number, step: Number, order: Order = INTS) -> Number:
    """The size of the tile at `offset`, for `0 <= offset < extent`."""
    return order.min(step, extent - offset)


def thread_tile(extent: Number, threads: Number, thread: Number, order: Order = INTS) -> tuple[Number, Number]:
    """Offset and size of the share of one of `threads > 0`. The last threads may get nothing."""
    step = ceildiv(extent, threads)
    offset = order.min(thread * step, extent)
    return offset, tile_size(extent, offset, step, order)


def multi_sizes(extent: Number, target: int, divisor: int, order: Order = INTS) -> tuple[Number, Number, Number]:
    """`(low, high, point)`: tiles of size `low` cover `[0, point)`, and tiles of size `high` cover the rest.

    Both sizes are multiples of `divisor`, and the cover is exact if `extent` is one too.
    """
    units = extent // divisor
    tiles = order.max(ceildiv(units, ceildiv(target, divisor)), 1)
    low = units // tiles * divisor
    return low, low + divisor, (tiles - units % tiles) * low


def continuous_sizes(extent: Number, target: int) -> list[tuple[int, Number]]:
    """Tile sizes `target`, then each lower power of two, with the length of the run that each one covers exactly."""
    runs, rest = [], extent
    for size in (target, *(1 << power for power in reversed(range((target - 1).bit_length())))):
        runs.append((size, rest // size * size))
        rest = rest % size
    return runs


def peel_point(lower: Number, upper: Number, step: Number, order: Order = INTS) -> Number:
    """Where the whole steps of a loop end: on the loop's grid, and `lower` itself if the loop does not run."""
    span = order.max(upper - lower, 0)
    return lower + span - span % step


def peel_bounds(
    lower: Number, upper: Number, step: Number, iteration: str, order: Order = INTS
) -> tuple[Number, Number]:
    """Where the first loop ends and where the second starts, to peel the `partial`, `first` or `last` iteration."""
    if iteration == "first":
        return order.min(lower + step, upper), lower + step
    point = peel_point(lower, upper - int(iteration == "last"), step, order)
    return point, point


def row_corner(rank: int, row: int, at: Number) -> list[Number]:
    """The first iteration of those that have dimension `row` at `at`."""
    return [at if dim == row else 0 for dim in range(rank)]


def window(
    coefficients: Sequence[int], constant: int, offsets: Sequence[Number], sizes: Sequence[Number]
) -> tuple[Number, Number, Number]:
    """The part of an operand's dimension that `constant + sum(c * i)` reaches, as `i` runs over a non-empty box.

    Returns `(start, length, lead)`. Counted from the corner of the box and from `start`, the index is
    `lead + sum(c * i)`. Without negative coefficients `lead` is `constant`, so that the op keeps its indexing map.
    """
    backward = [-factor * (size - 1) for factor, size in zip(coefficients, sizes) if factor < 0]
    lead = sum(backward) if backward else constant
    start = constant - lead + sum(factor * offset for factor, offset in zip(coefficients, offsets))
    return start, lead + 1 + sum(factor * (size - 1) for factor, size in zip(coefficients, sizes) if factor > 0), lead


def clipped(start: Number, length: Number, dim: Number, order: Order = INTS) -> tuple[Number, Number]:
    """A slice that is in bounds of `dim` for any numbers, and is `(start, length)` wherever that is in bounds."""
    start = clamp(start, 0, dim, order)
    return start, clamp(length, 0, dim - start, order)


def pack_window(offset: Number, size: Number, tile: Number) -> tuple[Number, Number]:
    """The part of a source dimension that some of its tiles hold. With padding it can reach past the end."""
    return offset * tile, size * tile


def unpack_window(offset: Number, size: Number, tile: Number) -> tuple[Number, Number, Number]:
    """The first of the tiles that hold some positions, how many they are, and how far into them the positions start."""
    skipped = offset % tile
    return offset // tile, ceildiv(skipped + size, tile), skipped


def padded_size(low: Number, source: Number, high: Number) -> Number:
    return low + source + high


def widened_offset(low: Number, widest: Number) -> Number:
    """Where a pad by `low` starts inside a pad of the same source by `widest`."""
    return widest - low


def pad_window(
    low: Number, source: Number, offset: Number, size: Number, order: Order = INTS
) -> tuple[Number, Number, Number, Number]:
    """A slice of a padded dimension as a padded slice: `(start, length, low, high)`."""
    start = clamp(offset - low, 0, source, order)
    length = clamp(offset + size - low, 0, source, order) - start
    before = clamp(low - offset, 0, size, order)
    return start, length, before, size - before - length
