"""Iteration spaces before and after a rewrite, as one HTML page that needs no other file, and no script."""

from collections.abc import Sequence
from math import hypot
from typing import TYPE_CHECKING

from verif.report.markup import escaped, opening
from verif.report.text import details

if TYPE_CHECKING:
    from verif.prove.models.drawing import Drawing
    from verif.prove.polyhedra.panels import Panel, Point

_CELL, _MARGIN, _RADIUS = 36, 48, 9
#: After Okabe and Ito, without the red that marks faults.
_COLOURS = ("#56b4e9", "#e69f00", "#009e73", "#cc79a7", "#d6c832", "#0072b2", "#a58ad8")
_PLAIN = "#9aa4b0"
_LISTED_PARTS = 12

_STYLE = """
:root { color-scheme: light dark; --fault: #e0242b }
body { font: 15px/1.45 system-ui, sans-serif; margin: 2rem auto; max-width: 90rem; padding: 0 1.5rem }
h1 { font-size: 1.4rem } h2 { font-size: 1.15rem; margin: 2rem 0 .4rem } h3 { font-size: 1rem; margin: 1.6rem 0 0 }
h2, h3, p, li { overflow-wrap: anywhere } p { margin: .3rem 0 } .quiet, figcaption { opacity: .75 }
.proved { color: #23914f } .refuted, .fault { color: var(--fault) } .unknown, .error { color: #b97d00 }
.sides { display: flex; flex-wrap: wrap; gap: 1rem 3rem; margin-top: .6rem } figure { margin: 0; max-width: 100% }
figure svg { display: block; max-width: 100%; height: auto }
pre { font: 13px/1.5 ui-monospace, monospace; white-space: pre-wrap; overflow-wrap: anywhere; margin: .4rem 0 }
summary { cursor: pointer }
details { margin-top: 1rem } ul { list-style: none; margin: .4rem 0; padding: 0; font-size: 13px }
li i { display: inline-block; width: .8em; height: .8em; margin-right: .5em; border-radius: 50% }
svg text { font: 11px system-ui, sans-serif; fill: currentColor; text-anchor: middle; dominant-baseline: central }
svg text.axis { font: italic bold 13px system-ui, sans-serif } svg text.count { fill: #000; font-weight: bold }
.arrow { fill: none; stroke: currentColor; stroke-width: 1.2; opacity: .6; marker-end: url(#head) }
.arrow.reversed { stroke: var(--fault); stroke-width: 2; stroke-dasharray: 5 3; opacity: 1; marker-end: url(#red) }
.missed { fill: none; stroke: var(--fault); stroke-width: 3 } .twice { stroke: var(--fault); stroke-width: 3 }
"""


def page(drawings: Sequence["Drawing"]) -> str:
    heads = "".join(
        f'<marker id="{name}" viewBox="0 0 8 8" refX="7" refY="4" markerWidth="8" markerHeight="8" orient="auto" '
        f'markerUnits="userSpaceOnUse"><path d="M0 0L8 4L0 8z" fill="{fill}"/></marker>'
        for name, fill in (("head", "currentColor"), ("red", "var(--fault)"))
    )
    return (
        f"{opening('iteration spaces', _STYLE)}<h1>Iteration spaces</h1>\n"
        f'<svg width="0" height="0" style="position: absolute" aria-hidden="true"><defs>{heads}</defs></svg>\n'
        '<p class="quiet">A dot is an iteration, and an arrow a dependence. Colours are the parts and tiles that run '
        "the iterations. A picture shows one size; only a verdict speaks of all.</p>\n"
        + "\n".join(map(_drawing, drawings))
        + "\n</html>\n"
    )


def _lines(lines: Sequence[str]) -> str:
    return "<pre>" + "\n".join(map(escaped, lines)) + "</pre>"


def _drawing(drawing: "Drawing") -> str:
    verdict = drawing.verdict
    badge = f' <span class="{verdict.verdict}">{verdict.verdict}</span>' if verdict else ""
    parts = [f"<h2>@{escaped(drawing.function)}{badge}</h2>", _lines(details(verdict)) if verdict else ""]
    if drawing.sizes:
        sizes = ", ".join(f"{name} = {size}" for name, size in sorted(drawing.sizes.items()))
        parts.append(f"<p>Drawn at {escaped(sizes)}.</p>")
    parts += [f'<p class="unknown">Not drawn: {escaped(gap)}</p>' for gap in drawing.gaps]
    parts += [_panel(panel, verdict is not None) for panel in drawing.panels]
    if verdict and verdict.proved and any(panel.has_fault for panel in drawing.panels):
        parts.append("<p>The rewrite is proved, so what is marked in red changes no result.</p>")
    if not drawing.panels:
        parts.append("<p>There is nothing to draw: at these sizes it runs no affine loop over elements.</p>")
    titles = ("The model before", "The model after") if verdict else ("The model",)
    for title, lines in zip(titles, drawing.models):
        parts.append(f"<details><summary>{title}, for all sizes</summary>{_lines(lines)}</details>")
    return "\n".join(parts)


def _panel(panel: "Panel", compared: bool) -> str:
    fixed = [
        f"{name} = {at}" for dim, (name, at) in enumerate(zip(panel.names, panel.points[0])) if dim not in panel.axes
    ]
    notes = [f"The plane {', '.join(fixed)}."] * bool(fixed) + ["The space goes on beyond this window."] * panel.cropped
    figures = [f"<figure><figcaption>{'Before' * compared}</figcaption>{_grid(panel, after=False)}</figure>"]
    if panel.runs is not None:
        figures.append(f"<figure><figcaption>After</figcaption>{_grid(panel, after=True)}{_legend(panel)}</figure>")
    elif compared:
        figures.append("<p>No op after the rewrite could be matched with this one.</p>")
    heading = f'<h3>{escaped(panel.title)}</h3><p class="quiet">{" ".join(notes)}</p>'
    return f'{heading}<div class="sides">{"".join(figures)}</div>'


def _colours(panel: "Panel") -> dict[str, str]:
    return {part: _COLOURS[number % len(_COLOURS)] for number, part in enumerate(panel.parts)}


def _legend(panel: "Panel") -> str:
    counts = [len(runs) for runs in (panel.runs or {}).values()]
    faults = {
        "✕ missed": counts.count(0),
        "② run more than once": sum(count > 1 for count in counts),
        "⇢ dependences reversed": sum(map(panel.is_reversed, panel.arrows)),
    }
    rows = [f'<li class="fault">{name}: {count} here</li>' for name, count in faults.items() if count]
    rows += [f'<li class="fault">{escaped(op)} runs iterations that are not in this space</li>' for op in panel.strays]
    colours = _colours(panel)
    rows += [f'<li><i style="background: {colours[x]}"></i>{escaped(x)}</li>' for x in panel.parts[:_LISTED_PARTS]]
    rows += [f"<li>and {len(colours) - _LISTED_PARTS} more</li>"] * (len(colours) > _LISTED_PARTS)
    return f"<ul>{''.join(rows)}</ul>"


def _grid(panel: "Panel", *, after: bool) -> str:
    """The last axis runs across, and the one before it down."""
    spans = {dim: range(min(p[dim] for p in panel.points), max(p[dim] for p in panel.points) + 1) for dim in panel.axes}
    across, down = (*reversed(panel.axes), None, None)[:2]

    def place(dim: int | None, at: int) -> int:
        return _MARGIN + (0 if dim is None else (at - spans[dim].start) * _CELL)

    def centre(point: "Point") -> tuple[int, int]:
        return place(across, 0 if across is None else point[across]), place(down, 0 if down is None else point[down])

    shapes = []
    if across is not None:
        shapes += [f'<text x="{place(across, at)}" y="22">{at}</text>' for at in spans[across]]
        shapes.append(f'<text class="axis" x="{_MARGIN + 8}" y="7">{panel.names[across]} →</text>')
    if down is not None:
        shapes += [f'<text x="23" y="{place(down, at)}">{at}</text>' for at in spans[down]]
        shapes.append(f'<text class="axis" x="11" y="{_MARGIN - 18}">{panel.names[down]} ↓</text>')
    shapes += [_arrow(centre(arrow[0]), centre(arrow[1]), after and panel.is_reversed(arrow)) for arrow in panel.arrows]
    colours = _colours(panel)
    for point in panel.points:
        parts = [run.part for run in panel.runs[point]] if after and panel.runs else None
        label = ", ".join(f"{name} = {at}" for name, at in zip(panel.names, point))
        hint = label if parts is None else f"{label}: {'; '.join(parts) or 'missed'}"
        dot = _dot(*centre(point), [_PLAIN] if parts is None else [colours[part] for part in parts])
        shapes.append(f'<g class="point"><title>{escaped(hint)}</title>{dot}</g>')
    width, height = (max(centre(point)[k] for point in panel.points) + _CELL for k in (0, 1))
    size = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
    return f'<svg {size} role="img" aria-label="iteration space">{"".join(shapes)}</svg>'


def _dot(x: int, y: int, colours: list[str]) -> str:
    if not colours:
        return f'<path class="missed" d="M{x - 7} {y - 7}l14 14m0 -14l-14 14"/>'
    circle = f'cx="{x}" cy="{y}" r="{_RADIUS}" fill="{colours[0]}"'
    if len(colours) == 1:
        return f"<circle {circle}/>"
    return f'<circle class="twice" {circle}/><text class="count" x="{x}" y="{y}">{len(colours)}</text>'


def _arrow(start: tuple[int, int], end: tuple[int, int], is_reversed: bool) -> str:
    """One that would run through other dots of its row or column bends around them."""
    dx, dy = end[0] - start[0], end[1] - start[1]
    length = hypot(dx, dy)
    bend = _CELL * 0.8 / length if length > _CELL and not (dx and dy) else 0
    control = start[0] + dx / 2 + dy * bend, start[1] + dy / 2 - dx * bend

    def rim(point: tuple[int, int]) -> str:
        share = (_RADIUS + 1) / hypot(control[0] - point[0], control[1] - point[1])
        return f"{point[0] + (control[0] - point[0]) * share:.0f} {point[1] + (control[1] - point[1]) * share:.0f}"

    path = f"M{rim(start)}Q{control[0]:.0f} {control[1]:.0f} {rim(end)}"
    return f'<path class="arrow{" reversed" * is_reversed}" d="{path}"/>'
