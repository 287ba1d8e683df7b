"""Long reductions into one element, by one call of NumPy. `accumulate` goes strictly from left to right."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from verif.core import terms as t
from verif.core.integers import wrap
from verif.core.sorts import Sort
from verif.core.terms import Term

_FLOATS = {
    "add": np.add,
    "mul": np.multiply,
    "maximum": np.maximum,
    "minimum": np.minimum,
    "maxnum": np.fmax,
    "minnum": np.fmin,
}


class Reduction(NamedTuple):
    """A step that combines the old value with `operand`, which does not depend on it."""

    operand: Term
    #: From the first value and the operands, each partial result. None if it cannot be sure of them.
    partials: Callable[[np.ndarray], np.ndarray | None]


def reduction(step: Term, old: Term, carried: int) -> Reduction | None:
    """`old` is the only read of the variables in the mask `carried`."""
    if step.op == t.APPLY and step.param[0] in _FLOATS and step.sort.name in ("f16", "f32", "f64") and old in step.args:
        operand = step.args[step.args[0] is old]
        found = Reduction(operand, lambda values: _of_floats(_FLOATS[step.param[0]], values, step.sort))
    elif step.op == t.WRAP and step.param.width <= 64 and step.args[0].op == t.SUM:
        found = Reduction(wrap(step.args[0] - old, step.param), lambda values: _of_integers(values, step.param))
    else:
        return None
    return None if found.operand.free & carried else found


def _of_floats(combine: Any, values: np.ndarray, sort: Sort) -> np.ndarray | None:
    # NumPy does not order the two zeros.
    if combine not in (np.add, np.multiply) and np.signbit(values[values == 0]).any():
        return None
    with np.errstate(all="ignore"):
        return combine.accumulate(values.astype(f"f{sort.width // 8}")).astype(np.float64)


def _of_integers(values: np.ndarray, sort: Sort) -> np.ndarray | None:
    """Sums wrap at 64 bits, which leaves the low bits right."""
    spare = 64 - sort.width
    return np.cumsum(values) << spare >> spare if values.dtype == np.int64 else None
