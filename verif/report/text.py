"""A verdict in words, for a terminal or a log."""

import json
import os
import re
from collections.abc import Mapping
from typing import Any, TextIO

from verif.batch.pairs import Origin
from verif.batch.records import Record
from verif.core.verdict import Counterexample, Verdict

_COLOURS = {"proved": 32, "refuted": 31, "unknown": 33, "error": 35}
_CONTROL = re.compile("[\0-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
_LOCATION = re.compile(r"(.*?):(\d+)(?::(\d+))?(?=: |$)", re.DOTALL)
_WIDTH = 160
_LISTING_LINES = 400
_LISTING_WIDTH = 1000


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


def title(record: Record) -> str:
    """What a verdict is about."""
    if not (origin := record.pair.origin):
        return subject(record.verdict)
    function = record.verdict.function and f"@{record.verdict.function}"
    return "  ".join(filter(None, (function, f"{origin.file}:{origin.line}", pass_label(origin))))


def pass_label(origin: Origin) -> str:
    return f"pass {origin.position}, {origin.pass_name}" if origin.position else origin.pass_name


def place(record: Record) -> tuple[str, int, int]:
    """Where in the user's files to point: at the op at fault, or at the function that a pass was run on."""
    if origin := record.pair.origin:
        return origin.file, origin.line, 1
    return position(record.verdict) or (record.pair.names[1], 1, 1)


def describe_record(record: Record, colour: bool = False) -> str:
    """A refuted pass is shown with the IR on both sides of it."""
    verdict = record.verdict
    if verdict.verdict == "error" and not record.pair.origin:
        return f"{paint('error', 'error', colour)}: {printable(verdict.reason)}"
    sources = {} if verdict.proved else record.sources()
    words = describe(verdict, sources, colour, title(record))
    if not (record.pair.origin and verdict.refuted):
        return words
    lines = [words]
    for name, text in sources.items():
        lines.append(f"  {printable(name)}")
        lines += [
            f"  {'>' if marked else ' '}{n:>4} | {printable(line)}" for n, line, marked in listing(verdict, name, text)
        ]
    return "\n".join(lines)


def listing(verdict: Verdict, name: str, text: str) -> list[tuple[int, str, bool]]:
    """Numbered lines, and whether each is the one at fault. Of a long program, those around that one."""
    file, fault, _ = position(verdict) or ("", 1, 1)
    lines = text.rstrip().split("\n")
    first = max(min(fault - _LISTING_LINES // 2, len(lines) - _LISTING_LINES), 0)
    shown = list(enumerate(lines[first : first + _LISTING_LINES], first + 1))
    rows = [(number, _shorten(line, _LISTING_WIDTH), (name, number) == (file, fault)) for number, line in shown]
    if len(shown) < len(lines):
        rows.append((shown[-1][0] + 1, f"// {len(lines) - len(shown)} of {len(lines)} lines are not shown", False))
    return rows


def describe(verdict: Verdict, sources: Mapping[str, str] | None = None, colour: bool = False, about: str = "") -> str:
    """A headline, then the details. With the texts in `sources`, by file name, the line at fault is quoted."""
    kind = f" ({verdict.kind})" if verdict.kind and verdict.refuted else ""
    headline = paint(verdict.verdict + kind, verdict.verdict, colour)
    lines = [f"{headline}  {printable(about or subject(verdict))}".rstrip()]
    return "\n".join(lines + [f"  {line}" for line in details(verdict, sources)])


def details(verdict: Verdict, sources: Mapping[str, str] | None = None) -> list[str]:
    lines = [verdict.reason] if verdict.reason else []
    if not verdict.proved:
        lines += _quote(verdict, sources or {})
    if verdict.counterexample:
        lines += _counterexample(verdict.counterexample, "input:" if verdict.refuted else "input of that layer:")
    if verdict.valid_if:
        lines.append(f"valid if: {verdict.valid_if}")
    lines += [f"assumes: {assumption}" for assumption in verdict.assumes]
    return [printable(line) for line in lines]


def named_inputs(example: Counterexample) -> list[tuple[str, Any]]:
    names = example.names or [f"%arg{number}" for number in range(len(example.inputs))]
    return list(zip(names, example.inputs))


def difference(example: Counterexample) -> str:
    return f"{example.output} at {example.element}" if example.element else example.output


def show_value(value: Any, most: int | None = None) -> str:
    """A value in the forms of `verif run --inputs`. Of a tensor, up to `most` elements."""
    if value is None:
        return "any contents"
    if isinstance(value, list):
        return f"{_shape(value)}, any contents"
    if not isinstance(value, dict):
        return value if isinstance(value, str) else json.dumps(value)
    if "values" in value:
        return f"{_shape(value['shape'])}, [{', '.join(map(show_value, value['values'][:most]))}]"
    special = "".join(f", {show_value(element)} at {index}" for index, element in value.get("at", [])[:most])
    rest = "elsewhere" if special else "everywhere"
    return f"{_shape(value['shape'])}{special}, {show_value(value.get('default', 0))} {rest}"


def summary(counts: Mapping[str, int], colour: bool = False) -> str:
    """Such as `12 proved, 1 refuted`."""
    parts = [paint(f"{counts[status]} {status}", status, colour) for status in _COLOURS if counts.get(status)]
    return ", ".join(parts) or "nothing checked"


def _shape(shape: list[int]) -> str:
    return f"shape {'x'.join(map(str, shape))}" if shape else "rank 0"


def _shorten(line: str, width: int = _WIDTH) -> str:
    return line if len(line) <= width else line[: width - 3] + "..."


def _quote(verdict: Verdict, sources: Mapping[str, str]) -> list[str]:
    if not (found := position(verdict)):
        return []
    file, number, _ = found
    lines = sources.get(file, "").split("\n", number)
    quoted = (
        [f"{number:>5} | {_shorten(lines[number - 1].strip())}"] if file in sources and number <= len(lines) else []
    )
    return quoted if verdict.location in verdict.reason else [f"at {verdict.location}", *quoted]


def _counterexample(example: Counterexample, heading: str) -> list[str]:
    inputs = [f"{name} = {_shorten(show_value(value, _WIDTH))}" for name, value in named_inputs(example)]
    lines = [heading, *(f"  {line}" for line in inputs)] if inputs else []
    if example.output:
        lines.append(f"{difference(example)}:")
    indent = "  " if example.output else ""
    sides = (("before:", example.before), ("after: ", example.after))
    return lines + [f"{indent}{side} {gives}" for side, gives in sides if gives]
