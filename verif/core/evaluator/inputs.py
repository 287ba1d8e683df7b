"""Concrete arguments, and the JSON that they are written in."""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from verif.core import terms as t
from verif.core.errors import InputError, Unsupported
from verif.core.evaluator.storage import Value, dtype_of, flatten, unflatten
from verif.core.integers import signed
from verif.core.numerics import rounded
from verif.core.program import Argument
from verif.core.sorts import IDEAL_LIMIT, Sort

#: The filling of a bare shape repeats after this many elements.
_PERIOD = 1 << 22


@dataclass
class Filled:
    """A shaped argument: `fill` of its row-major positions, except for those in `at`."""

    shape: tuple[int, ...]
    sort: Sort
    fill: Callable[[np.ndarray], Any]
    at: dict[int, Any] = field(default_factory=dict)

    def elements(self, positions: np.ndarray) -> Value:
        values = np.empty(len(positions), dtype_of(self.sort))
        values[:] = self.fill(positions)
        if self.at:
            keys = np.array(sorted(self.at))
            hits = np.flatnonzero(np.isin(positions, keys))
            values[hits] = [self.at[position] for position in positions[hits].tolist()]
        return values, False


def fit(numbers: Any, sort: Sort) -> Any:
    """Small whole numbers as values of `sort`."""
    if sort.kind == "float":
        return rounded(numbers, sort)
    return numbers % 2 == 1 if sort.kind == "bool" else signed(numbers, min(sort.width, 32))


def decode(arguments: list[Argument], inputs: Any) -> list[Any]:
    if not isinstance(inputs, list) or len(inputs) != len(arguments):
        raise InputError(f"the inputs must be a list with one entry for each of the {len(arguments)} arguments")
    values = []
    for number, (argument, given) in enumerate(zip(arguments, inputs)):
        value = argument.value
        if value.sort.kind == "opaque":
            raise Unsupported(f"{argument.name} has values of type {value.sort}, which cannot be evaluated")
        try:
            values.append(_scalar(given, value.sort) if value.shape is None else _shaped(given, value, number))
        except (ValueError, OverflowError) as error:
            raise InputError(f"input {number} ({argument.name}): {error}") from None
    return values


def _scalar(given: Any, sort: Sort) -> Any:
    if not isinstance(given, int | float | str):
        raise ValueError(f"expected one {sort}")
    if sort.kind == "float":
        return float(rounded(float(given), sort))
    if isinstance(given, float) and not given.is_integer():
        raise ValueError(f"{given} is not an {sort}")
    if not -(1 << sort.width - 1) <= (whole := int(given)) < 1 << sort.width:
        raise ValueError(f"{whole} does not fit an {sort}, signed or unsigned")
    return bool(whole) if sort.kind == "bool" else signed(whole, sort.width)


def _is_index(given: Any, limits: list[int]) -> bool:
    return (
        isinstance(given, list)
        and len(given) == len(limits)
        and all(type(n) is int and 0 <= n < limit for n, limit in zip(given, limits))
    )


def _shaped(given: Any, array: t.Term, number: int) -> Filled:
    spec = given if isinstance(given, dict) else {"shape": given}
    if unknown := spec.keys() - {"shape", "values", "default", "at"}:
        raise ValueError(f"unknown key {min(unknown)!r}")
    static = [size.param if size.op == t.CONST else None for size in array.dims]
    shape: Any = static if spec.get("shape") is None else spec["shape"]
    if not _is_index(shape, [IDEAL_LIMIT] * len(static)) or any(s not in (None, n) for s, n in zip(static, shape)):
        wanted = ", ".join("?" if size is None else str(size) for size in static)
        raise ValueError(f"expected a shape that fits [{wanted}], in whole numbers, and not {json.dumps(shape)[:80]}")
    filled = Filled(tuple(shape), array.sort, _filling(spec, math.prod(shape), array.sort, number))
    entries = spec.get("at", [])
    for entry in entries if isinstance(entries, list) else [entries]:
        if not (isinstance(entry, list) and len(entry) == 2 and _is_index(entry[0], shape)):
            raise ValueError(f'each entry of "at" must be [index, value], with an index inside {shape}')
        filled.at[flatten(entry[0], shape)] = _scalar(entry[1], array.sort)
    return filled


def _filling(spec: dict, count: int, sort: Sort, seed: int) -> Callable[[np.ndarray], Any]:
    if "values" in spec:
        if not isinstance(spec["values"], list) or len(spec["values"]) != count:
            raise ValueError(f'"values" must list all {count} elements, in row-major order')
        return np.array([_scalar(value, sort) for value in spec["values"]], dtype_of(sort)).__getitem__
    if "default" in spec:
        default = _scalar(spec["default"], sort)
        return lambda _: default

    def seeded(positions: np.ndarray) -> Any:
        """Whole numbers from -9 to 23, without 0."""
        positions = positions % _PERIOD
        drawn = (np.random.RandomState([seed]).random_sample(positions.max() + 1)[positions] * 32).astype(np.int64) - 9
        return fit(drawn + (drawn >= 0), sort)

    return seeded


def encode_scalar(value: Any, sort: Sort) -> Any:
    if sort.kind != "float":
        return bool(value) if sort.kind == "bool" else int(value)
    value = float(value)
    if not math.isfinite(value) or (value == 0 and math.copysign(1, value) < 0):
        return str(value)
    if value.is_integer() and abs(value) < 1 << sort.precision:
        return value
    # The shortest text that still rounds to the value, so that an f32 0.1 reads as 0.1.
    shorter = [float(f"{value:.{digits}g}") for digits in range(1, 18)]
    return shorter[int(np.argmax(rounded(np.array(shorter), sort) == value))]


def encode_sparse(shape: tuple[int, ...], sort: Sort, default: Any, at: dict[int, Any]) -> dict[str, Any]:
    """All values where they are few or mostly given, and otherwise the `default` and `at` form."""
    count = math.prod(shape)
    if count <= 16 or len(at) * 2 > count:
        values = [at.get(n, default) for n in range(count)]
        # Few values are distinct. Zeros stay out of the table, where the two signs would be one key.
        spelled = {value: encode_scalar(value, sort) for value in set(values) if value}
        return {"shape": list(shape), "values": [spelled.get(value) or encode_scalar(value, sort) for value in values]}
    entries = [[unflatten(position, shape), encode_scalar(at[position], sort)] for position in sorted(at)]
    return {"shape": list(shape), "default": encode_scalar(default, sort), "at": entries}
