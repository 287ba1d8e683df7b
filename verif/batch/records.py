"""A verdict with the pair that it is about, and verdicts as JSON for whatever stores them."""

from dataclasses import dataclass, fields
from typing import Any, get_args

from verif.batch.pairs import Pair
from verif.core.verdict import Counterexample, Status, Verdict

#: The version of a stored verdict's layout. Fields may be added without changing it.
FORMAT = 1


@dataclass(frozen=True)
class Record:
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
        known = _known(Verdict, data)
        known["assumes"] = tuple(known.get("assumes", ()))
        if known.get("counterexample"):
            known["counterexample"] = Counterexample(**_known(Counterexample, known["counterexample"]))
        return Verdict(**known)
    except TypeError:
        raise ValueError("this is not a verdict") from None


def check_format(data: dict[str, Any]) -> None:
    if data.get("format", FORMAT) != FORMAT:
        raise ValueError(f"format {data['format']} is not known to this version of verif, which reads {FORMAT}")


def _known(kind: type, data: dict[str, Any]) -> dict[str, Any]:
    return {field.name: data[field.name] for field in fields(kind) if field.name in data}
