"""A verdict with the pair that it is about, and verdicts as JSON for whatever stores them."""

from dataclasses import fields
from typing import Any, NamedTuple, get_args

from verif.batch.pairs import Pair
from verif.core.verdict import Counterexample, Kind, Status, Verdict

#: The version of a stored verdict's layout. Fields may be added without changing it.
FORMAT = 1
_JSON_TYPES: dict[Any, Any] = {
    str: str,
    int: int,
    float: int | float,
    list[Any]: list,
    list[str]: list,
    list[int] | None: list | None,
    Kind | None: str | None,
}


class Record(NamedTuple):
    verdict: Verdict
    pair: Pair

    @property
    def file(self) -> str:
        """The user's file that this is about."""
        return self.pair.origin.file if self.pair.origin else self.pair.before.name

    def sources(self) -> dict[str, str]:
        return {side.name: text for side in self.pair.sides if (text := side.text())}


def to_json(verdict: Verdict) -> dict[str, Any]:
    names = {"before": verdict.before, "after": verdict.after, "function": verdict.function}
    example = verdict.counterexample and vars(verdict.counterexample)
    return names | vars(verdict) | {"seconds": round(verdict.seconds, 6), "counterexample": example, "format": FORMAT}


def from_json(data: Any) -> Verdict:
    """Raises `ValueError` for anything that `to_json` did not write."""
    if not isinstance(data, dict) or data.get("verdict") not in get_args(Status):
        raise ValueError("this is not a verdict")
    check_format(data)
    try:
        known = known_fields(Verdict, data)
        known["assumes"] = tuple(known.get("assumes", ()))
        if known.get("counterexample"):
            known["counterexample"] = example = Counterexample(**known_fields(Counterexample, known["counterexample"]))
            if not all(map(_is_input, [*example.inputs, example.shape, example.element])):
                raise TypeError
        return Verdict(**known)
    except (TypeError, KeyError):
        raise ValueError("this is not a verdict") from None


def check_format(data: dict[str, Any]) -> None:
    if data.get("format", FORMAT) != FORMAT:
        raise ValueError(f"format {data['format']} is not known to this version of verif, which reads {FORMAT}")


def known_fields(kind: type, data: dict[str, Any]) -> dict[str, Any]:
    """Those entries that are fields of the dataclass `kind`. Raises `TypeError` if one has the wrong type."""
    known = {field.name: data[field.name] for field in fields(kind) if field.name in data}
    for field in fields(kind):
        if field.name in known and not isinstance(known[field.name], _JSON_TYPES.get(field.type, object)):
            raise TypeError(f"its {field.name} has the wrong type")
    return known


def _is_input(value: Any) -> bool:
    """A scalar, a shape or a tensor, as far as reports look into it."""
    if isinstance(value, dict):
        indices = [value["shape"], *[index for index, _ in value.get("at", ())]]
        listed = all(isinstance(value.get(key, []), list) for key in ("values", "at"))
        return listed and all(_is_input(list(index)) for index in indices)
    return not isinstance(value, list) or all(isinstance(size, int) for size in value)
