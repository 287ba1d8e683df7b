"""Where a program may round otherwise, or lose the sign of a zero: which results could that change, and by much?"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from verif.core.sorts import Sort

#: Functions that jump, each with how far from a whole number it does so.
_STEPS = {"to_int": 0.0, "floor": 0.0, "ceil": 0.0, "trunc": 0.0, "round": 0.5, "roundeven": 0.5}


def _is_exact(x: Any, sort: Sort) -> Any:
    """Small whole numbers are exact in any order."""
    return (x % 1 == 0) & (np.abs(x) < 2.0 ** (sort.precision - 4))


def is_close(one: Any, other: Any, sort: Sort) -> np.ndarray:
    """Whether rounding could explain the difference between two floats."""
    with np.errstate(all="ignore"):
        size = np.maximum(np.abs(one), np.abs(other))
        near = np.abs(one - other) <= (1 + size) * 2.0 ** -(sort.precision // 3)
        return np.where(_is_exact(one, sort) & _is_exact(other, sort), one == other, near | ~np.isfinite(size))


def _is_unsettled(x: Any, edge: Any, sort: Sort) -> Any:
    with np.errstate(all="ignore"):
        exact = _is_exact(x, sort) & _is_exact(edge, sort)
        return is_close(x, edge, sort) & np.isfinite(x - edge) & ~exact


def may_jump(name: str, args: Sequence[Any], sort: Sort) -> bool:
    """Whether a function of floats of `sort` could give something far off, for some of these arguments."""
    x = np.asarray(args[0])
    if name in _STEPS:
        return bool(np.any(_is_unsettled(x, np.rint(x - _STEPS[name]) + _STEPS[name], sort)))
    if name == "bits":
        return bool(np.any(_is_unsettled(x, x, sort) | (x == 0)))
    return name in ("copysign", "atan2", "div") and bool(np.any(np.asarray(args[name != "atan2"]) == 0))


def near_ties(name: str, args: Sequence[Any], sort: Sort) -> Any:
    """For which of these arguments a comparison could come out the other way."""
    return name in ("lt", "eq") and _is_unsettled(np.asarray(args[0]), np.asarray(args[1]), sort)
