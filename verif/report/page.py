"""Verdicts as one HTML page that needs no other file, and no script."""

from itertools import product
from math import prod
from typing import Any

from verif.batch.records import Record
from verif.core.verdict import Counterexample
from verif.report.document import Document
from verif.report.markup import escaped, opening
from verif.report.text import difference, listing, named_inputs, show_value, summary, title

#: Beyond so many, a proved pair is listed without its programs.
_PROVED_IN_FULL = 50
#: A large tensor is drawn as a window of this many rows and columns, around the element that matters.
_WINDOW = 10
_SLICES = 4

_STYLE = """
:root { color-scheme: light dark; --line: #8885; --fault: #e5484d38 }
body { font: 15px/1.45 system-ui, sans-serif; margin: 2rem auto; max-width: 110rem; padding: 0 1.5rem }
h1 { font-size: 1.4rem } h3 { font-size: .95rem; margin: 1rem 0 .3rem; overflow-wrap: anywhere }
main { display: flex; flex-direction: column; gap: .6rem; margin-top: 1rem }
label { margin-right: 1rem }
details { border: 1px solid var(--line); border-left: 4px solid var(--tone); border-radius: 4px; padding: .5rem .9rem }
summary { cursor: pointer; overflow-wrap: anywhere } summary b { color: var(--tone); margin-right: .5rem }
summary small { opacity: .7; margin-left: .5rem }
.refuted { --tone: #d93036; order: 0 } .error { --tone: #a24bcf; order: 1 }
.unknown { --tone: #b97d00; order: 2 } .proved { --tone: #23914f; order: 3 }
.sides { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(24rem, 100%), 1fr)); gap: 1rem }
.sides > div { min-width: 0 }
code, pre, table { font: 13px/1.5 ui-monospace, monospace } p { overflow-wrap: anywhere }
pre { border: 1px solid var(--line); margin: 0; max-height: 36rem; overflow: auto }
pre > * { display: block; padding: 0 .5rem 0 4rem; text-indent: -4rem; white-space: pre-wrap; overflow-wrap: anywhere }
pre > *::before { content: attr(data-line); display: inline-block; width: 3.2rem; margin-right: .8rem;
  text-align: right; text-indent: 0; opacity: .55 }
mark, td.fault { background: var(--fault); color: inherit; font-weight: bold }
.figures { display: flex; flex-wrap: wrap; gap: 1rem 2.5rem } figure { margin: 0 }
table { border-collapse: collapse; margin-top: .3rem } caption { text-align: left; opacity: .7; white-space: nowrap }
td { border: 1px solid var(--line); min-width: 1.6rem; padding: .1rem .4rem; text-align: center }
th { font-weight: normal; opacity: .55; padding: 0 .4rem }
"""


class Page(Document):
    def head(self, note: str) -> str:
        hide = "".join(f"body:has(#{name}:not(:checked)) .{name} {{ display: none }}\n" for name in self.counts)
        boxes = "".join(f'<label><input type="checkbox" id="{name}" checked> {name}</label>' for name in self.counts)
        counts = summary(self.counts)
        heading = f"<h1>verif: {counts}</h1>\n{_paragraph('', note)}<nav>{boxes}</nav>\n"
        return f"{opening(counts, _STYLE + hide)}{heading}<main>\n"

    def entry(self, record: Record, excuse: str | None) -> str:
        verdict = record.verdict
        label = f"{verdict.verdict} ({verdict.kind})" if verdict.refuted and verdict.kind else verdict.verdict
        aside = ", ".join(filter(None, (excuse, f"{verdict.seconds:.3f} s")))
        parts = [
            f'<details class="{verdict.verdict}"{" open" if verdict.refuted or verdict.counterexample else ""}>',
            f"<summary><b>{escaped(label)}</b> {escaped(title(record))} <small>{aside}</small></summary>",
            _paragraph("", verdict.reason),
            _paragraph("Valid if: ", verdict.valid_if),
            *(_paragraph("Assumes: ", assumption) for assumption in verdict.assumes),
        ]
        if verdict.counterexample:
            what = "this input" if verdict.refuted else "this input of the layer"
            parts.append(_counterexample(verdict.counterexample, what))
        if not verdict.proved or self.counts["proved"] <= _PROVED_IN_FULL:
            parts.append(_programs(record))
        return "".join(parts) + "</details>"

    def tail(self) -> str:
        return "\n</main>\n</html>\n"


def _paragraph(label: str, text: str | None) -> str:
    return f"<p>{label}<code>{escaped(text)}</code></p>" if text else ""


def _programs(record: Record) -> str:
    columns = []
    for name, text in record.sources().items():
        lines = "".join(_line(*row) for row in listing(record.verdict, name, text))
        columns.append(f"<div><h3>{escaped(name)}</h3><pre>{lines}</pre></div>")
    return f'<div class="sides">{"".join(columns)}</div>'


def _line(number: int, text: str, at_fault: bool) -> str:
    tag = "mark" if at_fault else "span"
    return f'<{tag} data-line="{number}">{escaped(text)}</{tag}>'


def _counterexample(example: Counterexample, what: str) -> str:
    figures = [_input(name, value) for name, value in named_inputs(example)]
    outputs = []
    for side, gives in (("before", example.before), ("after", example.after)):
        if example.shape and example.element and len(example.shape) == len(example.element):
            grid = _grids(example.shape, {tuple(example.element): gives}, "·", example.element, marked=True)
            outputs.append(_figure(f"{side}: {difference(example)}", grid))
        elif gives:
            outputs.append(_figure(f"{side}: {difference(example)}".rstrip(": "), f"<code>{escaped(gives)}</code>"))
    return "".join(
        f'<h3>{heading}</h3><div class="figures">{"".join(row)}</div>'
        for heading, row in ((f"On {what}", figures), ("The two sides give", outputs))
        if row
    )


def _figure(caption: str, body: str) -> str:
    return f"<figure><figcaption>{escaped(caption)}</figcaption>{body}</figure>"


def _input(name: str, value: Any) -> str:
    shape = value if isinstance(value, list) else value["shape"] if isinstance(value, dict) else None
    if not shape or not prod(shape):
        return _figure(name, f"<code>{escaped(show_value(value))}</code>")
    if isinstance(value, list):
        return _figure(f"{name}: {show_value(value)}", _grids(shape, {}, "·", [0] * len(shape)))
    if "values" in value:
        cells = dict(zip(product(*map(range, shape)), value["values"]))
    else:
        cells = {tuple(index): element for index, element in value.get("at", ())}
    focus = next(iter(cells), [0] * len(shape))
    return _figure(f"{name}: {'x'.join(map(str, shape))}", _grids(shape, cells, value.get("default", 0), list(focus)))


def _grids(shape: list[int], cells: dict[Any, Any], default: Any, focus: list[int], marked: bool = False) -> str:
    """The last two dimensions as a table: every such table where there are few, or else the one with `focus`."""
    outer = list(product(*map(range, shape[:-2]))) if prod(shape[:-2]) <= _SLICES else [tuple(focus[:-2])]
    rows = [(row,) for row in _window(shape[-2], focus[-2])] if len(shape) > 1 else [()]
    columns = _window(shape[-1], focus[-1])

    def cell(index: tuple[int, ...]) -> str:
        fault = ' class="fault"' if marked and list(index) == focus else ""
        return f"<td{fault}>{escaped(show_value(cells.get(index, default)))}</td>"

    tables = []
    for prefix in outer:
        caption = f"<caption>[{escaped(', '.join(map(str, prefix)))}, :, :]</caption>" if prefix else ""
        head = "<tr><th></th>" + "".join(f"<th>{column}</th>" for column in columns) + "</tr>"
        body = "".join(
            f"<tr><th>{row[0] if row else ''}</th>{''.join(cell((*prefix, *row, column)) for column in columns)}</tr>"
            for row in rows
        )
        tables.append(f"<table>{caption}{head}{body}</table>")
    return "".join(tables)


def _window(size: int, focus: int) -> range:
    start = max(min(focus - _WINDOW // 2, size - _WINDOW), 0)
    return range(start, min(start + _WINDOW, size))
