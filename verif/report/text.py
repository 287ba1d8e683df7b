"""A verdict in words, for a terminal or a log."""

import json
import os
import re
from collections.abc import Mapping
from typing import Any, TextIO

from verif.core.verdict import Counterexample, Verdict

_COLOURS = {"proved": 32, "refuted": 31, "unknown": 33, "error": 35}
_CONTROL = re.compile("[\0-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
_LOCATION = re.compile(r"(.*?):(\d+)(?::(\d+))?(?=: |$)", re.DOTALL)
_WIDTH = 160


def wants_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def paint(text: str, status: str, colour: bool) -> str:
    return f"\x1b[1;{_COLOURS[status]}m{text}\x1b[0m" if colour else text


def printable(text: str) -> str:
    """One line that can neither drive a terminal nor break an XML file."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def position(verdict: Verdict) -> tuple[str, int, int] | None:
    """The file, line and column at fault."""
    found = _LOCATION.match(verdict.location or verdict.reason)
    if found and (verdict.location or found[1] in (verdict.before, verdict.after)):
        return found[1], max(int(found[2]), 1), max(int(found[3] or 1), 1)
    return None


def subject(verdict: Verdict) -> str:
    files = verdict.before if verdict.before == verdict.after else f"{verdict.before} -> {verdict.after}"
    return "  ".join(filter(None, (verdict.function and f"@{verdict.function}", files)))


def describe(verdict: Verdict, sources: Mapping[str, str] | None = None, colour: bool = False) -> str:
    """A headline, then the details. With the texts in `sources`, by file name, the line at fault is quoted."""
    kind = f" ({verdict.kind})" if verdict.kind and verdict.refuted else ""
    headline = paint(verdict.verdict + kind, verdict.verdict, colour)
    lines = [f"{headline}  {printable(subject(verdict))}".rstrip()]
    return "\n".join(lines + [f"  {line}" for line in details(verdict, sources)])


def details(verdict: Verdict, sources: Mapping[str, str] | None = None) -> list[str]:
    lines = [verdict.reason] if verdict.reason else []
    if not verdict.proved:
        lines += _quote(verdict, sources or {})
    if verdict.counterexample:
        lines += _counterexample(verdict.counterexample)
    if verdict.valid_if:
        lines.append(f"valid if: {verdict.valid_if}")
    lines += [f"assumes: {assumption}" for assumption in verdict.assumes]
    return [printable(line) for line in lines]


def named_inputs(example: Counterexample) -> list[tuple[str, Any]]:
    names = example.names or [f"%arg{number}" for number in range(len(example.inputs))]
    return list(zip(names, example.inputs))


def difference(example: Counterexample) -> str:
    return f"{example.output} at {example.element}" if example.element else example.output


def show_value(value: Any) -> str:
    """A value in the forms of `verif run --inputs`."""
    if value is None:
        return "any contents"
    if isinstance(value, list):
        return f"{_shape(value)}, any contents"
    if not isinstance(value, dict):
        return value if isinstance(value, str) else json.dumps(value)
    if "values" in value:
        return f"{_shape(value['shape'])}, [{', '.join(map(show_value, value['values']))}]"
    special = "".join(f", {show_value(element)} at {index}" for index, element in value.get("at", ()))
    rest = "elsewhere" if special else "everywhere"
    return f"{_shape(value['shape'])}{special}, {show_value(value.get('default', 0))} {rest}"


def summary(counts: Mapping[str, int], colour: bool = False) -> str:
    """Such as `12 proved, 1 refuted`."""
    parts = [paint(f"{counts[status]} {status}", status, colour) for status in _COLOURS if counts.get(status)]
    return ", ".join(parts) or "nothing checked"


def _shape(shape: list[int]) -> str:
    return f"shape {'x'.join(map(str, shape))}" if shape else "rank 0"


def _shorten(line: str) -> str:
    return line if len(line) <= _WIDTH else line[: _WIDTH - 3] + "..."


def _quote(verdict: Verdict, sources: Mapping[str, str]) -> list[str]:
    if not (place := position(verdict)):
        return []
    file, number, _ = place
    lines = sources.get(file, "").split("\n", number)
    quoted = (
        [f"{number:>5} | {_shorten(lines[number - 1].strip())}"] if file in sources and number <= len(lines) else []
    )
    return quoted if verdict.location in verdict.reason else [f"at {verdict.location}", *quoted]


def _counterexample(example: Counterexample) -> list[str]:
    inputs = [_shorten(f"{name} = {show_value(value)}") for name, value in named_inputs(example)]
    lines = ["input:", *(f"  {line}" for line in inputs)] if inputs else []
    if example.output:
        lines.append(f"{difference(example)}:")
    indent = "  " if example.output else ""
    sides = (("before:", example.before), ("after: ", example.after))
    return lines + [f"{indent}{side} {gives}" for side, gives in sides if gives]
