"""The scalar operations, on plain numbers or on a batch. Integers are exact: `int64` where that is enough."""

import functools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from verif.core import terms as t
from verif.core.integers import signed

_LIMIT = 1 << 63


def _is_batch(args: list[Any]) -> bool:
    return np.ndarray in map(type, args)


def _magnitude(value: Any) -> int:
    if isinstance(value, np.ndarray):
        return max(-int(value.min()), int(value.max())) if value.size else 0
    return abs(value)


def narrowed(value: Any) -> Any:
    """A Python `int`, or an array of `int64` if that holds it."""
    if not isinstance(value, np.ndarray):
        return int(value)
    return value.astype(np.int64) if value.dtype == object and _magnitude(value) < _LIMIT else value


def _exactly(operation: Callable[..., Any], args: list[Any], reach: Callable[..., int]) -> Any:
    """`operation(*args)`, with big integers if `reach` of the arguments' magnitudes calls for them."""
    if not _is_batch(args) or reach(*[_magnitude(arg) + 1 for arg in args]) < _LIMIT:
        return operation(*args)
    return narrowed(operation(*[arg.astype(object) if isinstance(arg, np.ndarray) else arg for arg in args]))


def _sum(term: t.Term, args: list[Any]) -> Any:
    scales, constant = term.param
    return _exactly(
        lambda *values: sum(map(operator.mul, scales, values), constant),
        args,
        lambda *sizes: sum([abs(scale) * size for scale, size in zip(scales, sizes)], abs(constant)),
    )


def _product(*values: Any) -> Any:
    return functools.reduce(operator.mul, values)


def select(condition: Any, then: Any, otherwise: Any) -> Any:
    if not isinstance(condition, np.ndarray):
        return then if condition else otherwise
    if any(type(value) is int and abs(value) >= _LIMIT for value in (then, otherwise)):
        then, otherwise = np.asarray(then, dtype=object), np.asarray(otherwise, dtype=object)
    return np.where(condition, then, otherwise)


def _extreme(better: Callable[[Any, Any], Any]) -> Callable[[t.Term, list[Any]], Any]:
    return lambda _, args: functools.reduce(lambda a, b: select(better(a, b), a, b), args)


#: Each op whose arguments are never poison, and are all needed.
PURE: dict[str, Callable[[t.Term, list[Any]], Any]] = {
    t.SUM: _sum,
    t.PRODUCT: lambda _, args: _exactly(_product, args, _product),
    t.DIV: lambda _, args: _exactly(lambda a, b: a // select(b > 0, b, 1), args, max),
    t.MIN: _extreme(lambda a, b: a < b),
    t.MAX: _extreme(lambda a, b: a > b),
    t.WRAP: lambda term, args: _exactly(
        lambda a: signed(a, term.param.width), args, lambda size: size + (1 << term.param.width)
    ),
    t.GE: lambda _, args: args[0] >= 0,
    t.EQ: lambda _, args: args[0] == 0,
    t.NOT: lambda _, args: np.logical_not(args[0]),
    t.AND: lambda _, args: functools.reduce(np.logical_and, args) if _is_batch(args) else all(args),
    t.OR: lambda _, args: functools.reduce(np.logical_or, args) if _is_batch(args) else any(args),
}
