"""A fixed batch of points at which conditions are tried before any solver is asked.

Most questions that the simplifier has are answered "no", and one point shows that in microseconds. A point can only
keep something from being proved, so no proof rests on this file.
"""

import zlib
from functools import lru_cache, reduce

import numpy as np

from verif.core import terms as t
from verif.core.terms import Term

_SCALES = np.tile(np.array([2, 3, 4, 5, 6, 8, 11, 16, 24, 40, 70, 150, 600, 2500, 6000, 20000]), 32)
COUNT = len(_SCALES)
#: The points at which all bounded values are near their low ends, near their high ends, and anywhere. Together at one
#: end, they meet as often in a large range as in a small one.
_LOW, _HIGH, _ANYWHERE = slice(256), slice(256, 320), slice(320, None)
ALL = (1 << COUNT) - 1
_EXACT, _VAST = 1 << 62, 1 << 2000

#: A value at each point, and a bound on their magnitudes.
Column = tuple[np.ndarray, int]


def scrambled(numbers: np.ndarray, seed: int) -> np.ndarray:
    """A number in [0, 1) for each of `numbers`, which looks random and costs the same for any of them."""
    state = numbers.astype(np.uint64) + (seed + 1) * 0x9E3779B97F4A7C15 % (1 << 64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        state = (state ^ state >> shift) * factor
    return (state >> 11) / float(1 << 53)


@lru_cache(maxsize=1024)
def _shares(seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Three numbers in [0, 1] for each point: one spread evenly, one to choose by, and one often near an end."""
    even, choice = (scrambled(np.arange(COUNT), seed * 2 + k) for k in range(2))
    return even, choice, np.where(choice < 0.85, np.where(choice < 0.5, even, (even**2) ** 2), 1)


@lru_cache(maxsize=4096)
def _drawn(seed: int, counts: bool, lo: float, hi: float) -> Column:
    """Sizes are drawn large, and offsets and counters small, so that many points are in bounds."""
    even, choice, skewed = _shares(seed)
    if hi - lo < 1 << 24:
        near = np.floor(np.minimum(_SCALES * 0.6, hi - lo + 1) * even**2)
        values = np.concatenate([lo + near[_LOW], hi - near[_HIGH], lo + skewed[_ANYWHERE] * (hi - lo + 1)])
    elif lo == 0 and not counts:
        values = (_SCALES + 1) * even**0.4
    else:
        values = _SCALES * even**2 * np.where(choice < 0.06, -0.6, 0.6) + (choice > (0.8 if counts else 0.3))
    values = np.floor(values).clip(max(lo, -(2.0**53)), min(hi, 2.0**53)).astype(np.int64)
    return values, int(np.abs(values).max())


def _free(term: Term, lo: float, hi: float) -> Column:
    named = term.op in (t.SYMBOL, t.VAR)
    return _drawn(zlib.crc32(term.param[0].encode()) if named else term.id % 509, term.op == t.VAR, lo, hi)


def _exactly(columns: list[Column], reach: int) -> list[np.ndarray]:
    return [values if reach < _EXACT else values.astype(object) for values, _ in columns]


@t.cached
def column(term: Term) -> Column:
    op = term.op
    if op == t.CONST:
        return np.full(COUNT, term.param, np.int64 if abs(term.param) < _EXACT else object), abs(term.param)
    if op == t.ITE:
        (then, one), (otherwise, other) = column(term.args[1]), column(term.args[2])
        return np.where(_unpacked(holding(term.args[0])), then, otherwise), max(one, other)
    if op not in (t.SUM, t.PRODUCT, t.DIV, t.MIN, t.MAX, t.WRAP):
        return _free(term, term.lo, term.hi)
    columns = [column(arg) for arg in term.args]
    if op == t.SUM:
        scales, total = term.param
        reach = abs(total) + sum([abs(scale) * (size + 1) for scale, (_, size) in zip(scales, columns)])
        for scale, values in zip(scales, _exactly(columns, reach)):
            total = total + values if scale == 1 else total - values if scale == -1 else total + scale * values
        return total, reach
    if op == t.PRODUCT:
        reach = reduce(int.__mul__, [size + 1 for _, size in columns])
        return (
            (reduce(np.multiply, _exactly(columns, reach)), reach) if reach < _VAST else _free(term, term.lo, term.hi)
        )
    values, reach = columns[0]
    if op == t.DIV:
        return values // np.maximum(columns[1][0], 1), reach
    if op == t.WRAP:
        half = 1 << term.param.width - 1
        return columns[0] if reach < half else ((values.astype(object) + half) % (2 * half) - half, half)
    pick = np.minimum if op == t.MIN else np.maximum
    return reduce(pick, [values for values, _ in columns]), max([size for _, size in columns])


def _packed(truths: np.ndarray) -> int:
    return int.from_bytes(np.packbits(truths, bitorder="little").tobytes(), "little")


def _unpacked(points: int) -> np.ndarray:
    return np.unpackbits(np.frombuffer(points.to_bytes(COUNT // 8, "little"), np.uint8), bitorder="little")


@t.cached
def holding(condition: Term) -> int:
    """The points at which `condition` holds, one bit each."""
    op, args = condition.op, condition.args
    if op == t.CONST:
        return ALL * condition.param
    if op == t.GE:
        return ALL if args[0].op == t.SUM and _is_roomy(args[0]) else _packed(column(args[0])[0] >= 0)
    if op == t.EQ:
        return _packed(column(args[0])[0] == 0)
    if op == t.NOT:
        return ALL ^ holding(args[0])
    if op == t.ITE:
        return holding(args[0]) & holding(args[1]) | ~holding(args[0]) & holding(args[2])
    if op in (t.AND, t.OR):
        return reduce(int.__and__ if op == t.AND else int.__or__, [holding(arg) for arg in args])
    return _packed(_free(condition, 0, 1)[0] > 0)


def _is_roomy(total: Term) -> bool:
    scales, constant = total.param
    return constant >> 40 > 0 and constant >= sum([abs(s) * column(arg)[1] for s, arg in zip(scales, total.args)])


def values_at(term: Term, points: int) -> np.ndarray:
    return column(term)[0][_unpacked(points).astype(bool)]
