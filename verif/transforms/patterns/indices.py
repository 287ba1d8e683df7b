"""The index arithmetic of the rewrites, apart from any IR.

Each function uses only `+ - * // %` (flooring, as in Python), so the same code computes on integers, builds index
ops and states theorems over solver terms. A *basis* never includes the outer bound: it is one shorter than its digits.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import accumulate
from operator import mul
from typing import Any, NamedTuple

#: An `int`, or anything that does arithmetic with one.
Number = Any


class Range(NamedTuple):
    """One dimension of a slice."""

    offset: Number
    size: Number
    stride: Number = 1


def product(factors: Sequence[Number]) -> Number:
    return reduce(mul, factors) if factors else 1


def position(taken: Range, index: Number) -> Number:
    """Where element `index` of a slice lies in its source."""
    return taken.offset + index * taken.stride


def compose(outer: Range, inner: Range) -> Range:
    """The one slice that takes `inner` of `outer`. If `inner` is empty, the offset may need `clamp`."""
    return Range(position(outer, inner.offset), inner.size, outer.stride * inner.stride)


def clamp(taken: Range, extent: Number, minimum: Callable[..., Number], maximum: Callable[..., Number]) -> Range:
    """The same elements, with an offset that is legal in a dimension of `extent` even if the slice is empty."""
    return taken._replace(offset=maximum(minimum(taken.offset, extent), 0))


def linearize(indices: Sequence[Number], basis: Sequence[Number]) -> Number:
    """The row-major position of `indices`."""
    total = indices[0]
    for index, base in zip(indices[1:], basis):
        total = total * base + index
    return total


def digits(index: Number, basis: Sequence[Number]) -> list[Number]:
    """The indices whose row-major position is `index`, for a positive basis. Only the first can be negative."""
    found = []
    for base in reversed(basis):
        index, digit = index // base, index % base
        found.append(digit)
    return [index, *reversed(found)]


def merge_basis(basis: Sequence[Number], start: int, stop: int) -> list[Number]:
    """The basis in which the digits of `basis[start:stop]` are one digit."""
    return [*basis[:start], product(basis[start:stop]), *basis[stop:]]


def merge_digits(basis: Sequence[Number], first: int, count: int) -> list[Number]:
    """The basis in which `count` digits from `first` on are one. The first digit of all has no element."""
    return merge_basis([1, *basis], first, first + count)[1:]


def cut_basis(basis: Sequence[Number], at: int) -> tuple[Sequence[Number], Number, Sequence[Number]]:
    """The basis of the digits up to number `at`; the outer bound of the other digits; and their basis."""
    return basis[:at], basis[at], basis[at + 1 :]


def drop_digits(basis: Sequence[Number], zeros: Sequence[int]) -> tuple[list[int], list[Number]]:
    """Which digits are left without those in `zeros`, and their basis."""
    kept = [digit for digit in range(len(basis) + 1) if digit not in zeros]
    return kept, [basis[digit - 1] for digit in kept[1:]]


def stitched_index(
    taken: Range, counter: Number, shape: Sequence[Number], split: Callable[..., Sequence[Number]] = digits
) -> Sequence[Number]:
    """Where element `counter` of a slice of a collapsed dimension lies in the dimensions of `shape` that it joins."""
    return split(position(taken, counter), shape[1:])


def collapsed_range(ranges: Sequence[Range], shape: Sequence[Number], fastest: int = -1) -> Range:
    """A box of `shape` as a slice of its flattening. Right if the box's elements are evenly spaced there.

    `fastest` is the box's last dimension of a size other than 1, which sets the spacing.
    """
    offset = linearize([taken.offset for taken in ranges], shape[1:])
    spacing = product([ranges[fastest].stride, *shape[fastest:][1:]])
    return Range(offset, product([taken.size for taken in ranges]), spacing)


def expanded_ranges(
    taken: Range,
    shape: Sequence[Number],
    pivot: int,
    split: Callable[..., Sequence[Number]] = digits,
    divisor: Callable[[Number], Number] = lambda size: size,
) -> list[Range]:
    """A slice of the flattening of `shape` as a box: one index before `pivot`, a range at it, everything after it.

    Right if the slice consists of whole rows of `shape[pivot + 1:]` and does not wrap around dimension `pivot`.
    A stride other than 1 needs rows of one element. Where a size may be 0, `divisor` must make it 1.
    """
    row = divisor(product(shape[pivot + 1 :]))
    *fixed, start = split(taken.offset // row, [divisor(size) for size in shape[1 : pivot + 1]])
    return [
        *(Range(index, 1) for index in fixed),
        Range(start, taken.size // row, taken.stride),
        *(Range(0, extent) for extent in shape[pivot + 1 :]),
    ]


def concat_offsets(sizes: Sequence[Number]) -> list[Number]:
    """Where each piece of a concatenation starts, and last its whole size."""
    return [0, *accumulate(sizes)]
