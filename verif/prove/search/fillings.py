"""Contents for the arguments. Each element is a function of its position, so a huge tensor costs nothing."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from verif.core.evaluator.inputs import fit
from verif.core.numerics import rounded
from verif.core.sorts import Sort
from verif.prove.arithmetic.samples import scrambled

#: From numbers in [0, 1) to values of a sort.
Filling = Callable[[np.ndarray, Sort], Any]


def whole(drawn: np.ndarray, sort: Sort) -> Any:
    """Small whole numbers, on which float arithmetic is exact."""
    numbers = (drawn * 32).astype(np.int64) - 9
    return fit(numbers + (numbers >= 0), sort)


def positive(drawn: np.ndarray, sort: Sort) -> Any:
    """Integers that can serve as indices and shifts, and floats that have roots and logarithms."""
    return fit((drawn * 7).astype(np.int64) + 1 if sort.kind == "float" else (drawn * 3).astype(np.int64), sort)


def tiny(drawn: np.ndarray, sort: Sort) -> Any:
    """Floats that a deep network does not blow up."""
    return rounded(np.round(drawn * 16 - 7.5) / 64, sort) if sort.kind == "float" else fit(np.int64(drawn * 2), sort)


def rough(drawn: np.ndarray, sort: Sort) -> Any:
    """Floats whose sums round, integers of the full width, and masks that are off."""
    if sort.kind == "float":
        return rounded((drawn * 997 % 1 * 2 - 1) * 4.0 ** np.floor(drawn * 5 - 1), sort)
    return drawn < 0 if sort.kind == "bool" else ((drawn - 0.5) * 2.0 ** min(sort.width, 64)).astype(np.int64)


def special(drawn: np.ndarray, sort: Sort) -> Any:
    if sort.kind == "bool":
        return drawn < 0.5
    if sort.kind == "float":
        values = rounded(np.array([0.0, -0.0, -0.0, 1, -1, 0.5, math.inf, -math.inf, math.nan, sort.largest]), sort)
    else:
        half = 1 << min(sort.width, 64) - 1
        values = np.array([0, 1, -1, min(2, half - 1), -2, half - 1, -half, -half + 1])
    return values[(drawn * len(values)).astype(np.int64)]


def uniform(value: float) -> Filling:
    """For an integer, an infinity stands for that end of its range."""

    def filling(drawn: np.ndarray, sort: Sort) -> Any:
        if sort.kind == "int" and math.isnan(value):
            return whole(drawn, sort)
        if sort.kind == "int":
            return np.full(len(drawn), int(max(sort.lo, -(1 << 63), min(value, sort.hi, (1 << 63) - 1))))
        return np.full(len(drawn), value if sort.kind == "float" else value > 0)

    return filling


#: A filling for each argument, by its number.
Scheme = Callable[[int], Filling]


def each(filling: Filling) -> Scheme:
    return lambda _: filling


def one_apart(number: int, odd: Filling, rest: Filling) -> Scheme:
    return lambda argument: odd if argument == number else rest


def seeded(filling: Filling, sort: Sort, seed: int) -> Callable[[np.ndarray], Any]:
    return lambda positions: filling(scrambled(positions, seed), sort)
