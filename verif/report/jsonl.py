"""A verdict as one line of JSON, and back."""

import json
from dataclasses import fields
from typing import Any, get_args

from verif.core.verdict import Counterexample, Status, Verdict

#: The version of the line's layout. Fields may be added without changing it.
FORMAT = 1


def to_json(verdict: Verdict) -> dict[str, Any]:
    names = {"before": verdict.before, "after": verdict.after, "function": verdict.function}
    example = verdict.counterexample and vars(verdict.counterexample)
    return names | vars(verdict) | {"seconds": round(verdict.seconds, 6), "counterexample": example, "format": FORMAT}


def to_line(verdict: Verdict) -> str:
    return json.dumps(to_json(verdict))


def from_json(data: Any) -> Verdict:
    """Raises `ValueError` for anything that `to_json` did not write."""
    if not isinstance(data, dict) or data.get("verdict") not in get_args(Status):
        raise ValueError("this is not a verdict")
    if data.get("format", FORMAT) != FORMAT:
        raise ValueError(f"format {data['format']} is not known to this version of verif, which reads {FORMAT}")
    try:
        example = data.get("counterexample") and Counterexample(**_known(Counterexample, data["counterexample"]))
        return Verdict(**_known(Verdict, data) | {"assumes": tuple(data.get("assumes", ())), "counterexample": example})
    except TypeError:
        raise ValueError("this is not a verdict") from None


def _known(kind: type, data: dict[str, Any]) -> dict[str, Any]:
    return {field.name: data[field.name] for field in fields(kind) if field.name in data}
