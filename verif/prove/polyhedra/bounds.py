"""Reads isl's answers back as arithmetic on any kind of number that has `+ * //`."""

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import Any

import islpy as isl

Pick = Callable[[Any, Any], Any]


def upper_bound(
    objective: str,
    counters: Sequence[str],
    facts: Sequence[str],
    parameters: Mapping[str, Any],
    least: Pick,
    most: Pick,
) -> Any | None:
    """A bound on `objective`, wherever `facts` hold, that is free of `counters`: a constant if there is one."""
    condition = " and ".join([*facts, f"o = {objective}"])
    values = isl.Set(f"[{', '.join(parameters)}] -> {{ [o] : exists {', '.join(counters)} : {condition} }}")
    if values.is_empty():
        return 0
    if not values.dim_has_upper_bound(isl.dim_type.set, 0):
        return None
    constant = values.project_out(isl.dim_type.param, 0, len(parameters)).dim_max_val(0)
    if constant.is_int():
        return constant.to_python()
    maximum = values.dim_max(0).coalesce()
    pieces = [piece for _, piece in maximum.get_pieces()]
    everywhere = [piece for piece in pieces if maximum.gt_set(isl.PwAff.from_aff(piece.floor())).is_empty()]
    numbers = [_number(piece, list(parameters.values()), []) for piece in everywhere or pieces]
    return reduce(least if everywhere else most, numbers)


def disjuncts(points: Any, dims: Sequence[Any], parameters: Sequence[Any]) -> list[list[tuple[Any, bool]]]:
    """An islpy set as a union of conjunctions. `(e, True)` stands for `e == 0`, and `(e, False)` for `e >= 0`."""
    points = points.to_set() if isinstance(points, isl.BasicSet) else points
    return [
        [(_number(each.get_aff(), parameters, dims), each.is_equality()) for each in piece.get_constraints()]
        for piece in points.compute_divs().coalesce().get_basic_sets()
    ]


def arity(points: Any) -> tuple[int, int]:
    """How many dimensions and how many parameters an islpy set has."""
    return points.dim(isl.dim_type.set), points.dim(isl.dim_type.param)


def _number(aff: isl.Aff, parameters: Sequence[Any], dims: Sequence[Any]) -> Any:
    """The floor of `aff`."""
    scale = aff.get_denominator_val()
    total = aff.get_constant_val().mul(scale).to_python()
    for kind in (isl.dim_type.param, isl.dim_type.in_, isl.dim_type.div):
        for position in range(aff.dim(kind)):
            if factor := aff.get_coefficient_val(kind, position).mul(scale).to_python():
                if kind == isl.dim_type.div:
                    total = total + _number(aff.get_div(position), parameters, dims) * factor
                else:
                    total = total + (parameters if kind == isl.dim_type.param else dims)[position] * factor
    return total // scale.to_python()
