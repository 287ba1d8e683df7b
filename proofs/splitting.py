"""Splitting, tiling and peeling. They only change how a range of iterations is cut into runs.

The body of the op is any function, so `state(k)`, what the op has computed after `k` iterations, is any function too.
A run that starts from `state(offset)` and does iterations `offset, offset + 1, ...` ends in `state(offset + size)`:
that is `run-of-iterations`. What is left for each rewrite is that every run starts where the last one ended.
"""

from verif.prove.theorems import ORDER, all_of, choose, implies, theorem, within
from verif.transforms.structured import formulas


@theorem("split tile peel", "any number of iterations, by induction")
def run_of_iterations(s):
    """A part that reads its own slice of `x`, and shifts `linalg.index` by its offset, keeps pace with the whole op."""
    offset, size, i, shift = s.integers("offset size i shift")
    body, x, whole, part = map(s.function, ("body", "x", "whole", "part"))
    start, _, lead = formulas.window([1], 0, [offset], [size])
    s.given(whole(offset + i + 1) == body(offset + i, x(offset + i), whole(offset + i)))
    s.given(part(i + 1) == body(shift + i, x(start + lead + i), part(i)))
    s.requires("the index is shifted by the offset", shift == offset)
    s.requires("it has kept pace so far", part(i) == whole(offset + i))
    s.claim("it keeps pace", part(i + 1) == whole(offset + i + 1))


@theorem("split peel", "any extent and points; 1 to 4 points", points=[1, 2, 3, 4])
def split(s, points):
    """Whatever the points, even negative or past the end, the parts are in bounds and run each iteration in turn."""
    (extent,), state = s.integers("N"), s.function("state")
    parts = formulas.split_parts(extent, s.vector("p", points), ORDER)
    s.given(extent >= 0)
    reached = state(0)
    for number, (offset, size) in enumerate(parts):
        s.claim(f"part {number} is in bounds", (size >= 0) & (offset >= 0) & (offset + size <= extent))
        s.claim(f"part {number} starts from the result so far", reached == state(offset))
        reached = state(offset + size)
    s.claim("the last part ends with the op's result", reached == state(extent))


@theorem("split", "any extent and point")
def split_without_clamp(s):
    """Inside the extent, the clamp changes nothing. This is the range that `--safe-points` starts from."""
    extent, point = s.integers("N p")
    (_, low), (offset, high) = formulas.split_parts(extent, [point], ORDER)
    s.requires("0 <= p", point >= 0)
    s.requires("p <= N", point <= extent)
    s.claim("the parts are [0, p) and [p, N)", (low == point) & (offset == point) & (high == extent - point))


@theorem("split", "any bounds, step and point")
def split_loop(s):
    """Iteration `k` of a loop runs in its first part or its second, and nothing else runs in either."""
    lower, upper, step, point, k = s.integers("L U S p k")
    end, start = formulas.loop_parts(lower, upper, step, point, ORDER)
    steps, i = ORDER.max(formulas.ceildiv(point - lower, step), 0), lower + k * step
    s.given(k >= 0)
    s.requires("the step is positive", step > 0)
    s.claim("the second part starts on the grid", start == lower + steps * step)
    s.claim("a step further is not past that", implies(k < steps, (k + 1) * step <= steps * step))
    s.claim("the first part runs those before it", (i < end) == ((k < steps) & (i < upper)))


@theorem("split tile generalize", "any rank: `outer` and `inner` number the points of the other loops")
def split_keeps_order(s):
    """Two iterations that update one element stay in order, along a parallel dimension or the outermost reduction."""
    extent, point = s.integers("N p")
    element = s.function("element", integer=True)
    first, second = s.integers("outer1 i1 inner1"), s.integers("outer2 i2 inner2")
    _, (offset, _) = formulas.split_parts(extent, [point], ORDER)

    def before(a, b):
        return (a[0] < b[0]) | (a[0] == b[0]) & before(a[1:], b[1:]) if a else False

    def when(iteration):
        return [choose(iteration[1] < offset, 0, 1), *iteration]

    s.given(within(first[1], extent), within(second[1], extent), before(first, second))
    s.given(element(*first) == element(*second))
    s.requires("the element fixes this loop, or all around it", (first[1] == second[1]) | (first[0] == second[0]))
    s.claim("they stay in order", before(when(first), when(second)))


@theorem("split tile fuse-producer fuse-consumers", "any two bodies")
def updates_commute(s):
    """Iterations that update different elements can be swapped, so only the order within each element matters."""
    a, b, j = s.integers("a b j")
    f, g, out = map(s.function, ("f", "g", "out"))

    def updated(array, at, body):
        return lambda index: choose(index == at, body(array(at)), array(index))

    s.requires("the elements differ", a != b)
    s.claim("either order gives the same", updated(updated(out, a, f), b, g)(j) == updated(updated(out, b, g), a, f)(j))


@theorem("tile", "any extent, tile size and number of tiles, by induction")
def tile(s):
    """Each tile ends where the next starts, or at the extent if it is the last. The size may be any integer."""
    extent, size, at = s.integers("N T t")
    state = s.function("state")
    step = formulas.tile_step(size, ORDER)
    length = formulas.tile_size(extent, at, step, ORDER)
    s.requires("the counter is in range", within(at, extent))
    s.claim("the step is positive, and is the size if that is", (step > 0) & implies(size > 0, step == size))
    s.claim("the tile is in bounds and not empty", (length > 0) & (at + length <= extent))
    s.claim("the next tile goes on from it", state(at + length) == state(ORDER.min(at + step, extent)))


@theorem("tile peel-loop", "any extent and tile size")
def whole_tiles(s):
    """Where the size divides the extent, the minimum can be left out."""
    extent, step, k, tiles = s.integers("N T k tiles")
    s.given(step > 0, within(k * step, extent))
    s.requires("T divides N", extent == tiles * step)
    s.claim("it is not past the last tile", k < tiles)
    s.claim("the tile is whole", formulas.tile_size(extent, k * step, step, ORDER) == step)


@theorem("tile-forall", "any extent and tile size")
def tile_forall(s):
    """Each iteration lies in one tile and no other, so the tiles cover the space and do not race."""
    extent, size, i, k = s.integers("N T i k")
    step = formulas.tile_step(size, ORDER)
    count = formulas.ceildiv(extent, step)

    def holds(tile):
        return within(tile, count) & within(i - tile * step, formulas.tile_size(extent, tile * step, step, ORDER))

    s.claim("each tile starts inside", implies(within(k, count), within(k * step, extent)))
    s.claim("tile `i div T` holds `i`", implies(within(i, extent), holds(i // step)))
    s.claim("an earlier tile ends before it", implies(k < i // step, (k + 1) * step <= i // step * step))
    s.claim("a later one starts after it", implies(k > i // step, k * step >= (i // step + 1) * step))
    s.claim("so no other holds `i`", implies(holds(k), within(i, extent) & (k == i // step)))


@theorem("tile-forall", "any extent and number of threads, by induction")
def tile_by_threads(s):
    """The shares lie end to end from 0 to the extent, also when there are more threads than iterations."""
    extent, threads, k = s.integers("N threads k")

    def share(thread):
        return formulas.thread_tile(extent, threads, thread, ORDER)

    offset, size = share(k)
    s.given(extent >= 0, k >= 0)
    s.requires("there is a thread", threads > 0)
    s.claim("the first starts at 0", share(0)[0] == 0)
    s.claim("each is in bounds", (offset >= 0) & (size >= 0) & (offset + size <= extent))
    s.claim("each ends where the next starts", offset + size == share(k + 1)[0])
    s.claim("the last ends at the extent", share(threads)[0] == extent)


@theorem("tile-multi-size", "any extent and target; divisors 1, 2, 3 and 8", divisor=[1, 2, 3, 8])
def multi_size_tiles(s, divisor):
    """Whole tiles of the small size reach the point, and whole tiles of the large size go on to the extent."""
    extent, target = s.integers("N target")
    low, high, point = formulas.multi_sizes(extent, target, divisor, ORDER)
    units = extent // divisor
    tiles = ORDER.max(formulas.ceildiv(units, formulas.ceildiv(target, divisor)), 1)
    large = units % tiles
    s.given(extent >= 0)
    s.requires("the target is positive", target > 0)
    s.requires("the divisor divides N", extent % divisor == 0)
    s.claim("the sizes are multiples of the divisor", (low >= 0) & (low % divisor == 0) & (high == low + divisor))
    s.claim("small tiles reach the point", within(large, tiles) & (point == (tiles - large) * low))
    s.claim("large tiles cover the rest", point + large * high == extent)


@theorem("tile-continuous", "any extent; targets 1 to 9, and 100", target=[*range(1, 10), 100])
def continuous_tiles(s, target):
    """Each run is whole tiles of its size, and together they are the extent."""
    (extent,) = s.integers("N")
    runs = formulas.continuous_sizes(extent, target)
    s.requires("N >= 0", extent >= 0)
    s.claim("each run is whole tiles", all_of((length >= 0) & (length % size == 0) for size, length in runs))
    s.claim("they add up", sum(length for _, length in runs) == extent)


@theorem("peel-loop", "any bounds and step", iteration=["partial", "first", "last"])
def peel_loop(s, iteration):
    """Iteration `k` of the loop runs in the first loop or the second, and nothing else runs in either."""
    lower, upper, step, k = s.integers("L U S k")
    end, start = formulas.peel_bounds(lower, upper, step, iteration, ORDER)
    i = lower + k * step
    s.requires("the step is positive", step > 0)
    s.given(k >= 0)
    span = ORDER.max(upper - int(iteration == "last") - lower, 0)
    steps = 1 if iteration == "first" else span // step
    s.claim("the second loop starts on the grid", (steps >= 0) & (start == lower + steps * step))
    s.claim("the first loop runs those before that", (i < end) == ((k < steps) & (i < upper)))
    if iteration != "first":
        s.claim("a step further is not past that", implies(k < steps, (k + 1) * step <= steps * step))
        s.claim("the first loop takes whole steps", implies(i < end, i + step <= upper))
        s.claim("the second runs at most once", start + step >= upper)
