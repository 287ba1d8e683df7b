"""Chooses sizes at which a rewrite can be seen, and gathers what its picture shows."""

from dataclasses import dataclass, replace

from verif.core import clock
from verif.core.errors import InputError, Undecided
from verif.core.verdict import Counterexample, Options, Verdict
from verif.mlir.source import argument_names
from verif.prove.check import FunctionPair, check_pairs
from verif.prove.models.reading import Kernel
from verif.prove.polyhedra.model import Model
from verif.prove.polyhedra.notation import Notation, limited
from verif.prove.polyhedra.panels import Panel, panels, sizes_near

#: Sizes to try, until one shows a fault, or more than one part.
_SIZES = (7, 11, 37, 150, 1100)
_RETRY_SECONDS = 2
#: For an integer argument that bounds no loop of BEFORE, such as a split point.
_OFFSET = 3


@dataclass
class Drawing:
    function: str
    #: The model of each side for all sizes, as text.
    models: list[list[str]]
    verdict: Verdict | None
    sizes: dict[str, int]
    panels: list[Panel]
    #: The ops that are missing from the picture, and why.
    gaps: list[str]


def paired(before: list[Kernel], after: list[Kernel] | None = None) -> list[tuple[Kernel, Kernel | None]]:
    """By name, or in a single file `@src` with `@tgt`."""
    if after is None:
        named = {kernel.name: kernel for kernel in before}
        targets = {name: named.get(f"tgt{name[3:]}") for name in named if name.startswith("src")}
        pairs = [(kernel, targets.get(kernel.name)) for kernel in before if kernel not in targets.values()]
    else:
        named = {kernel.name: kernel for kernel in after}
        pairs = [(kernel, named[kernel.name]) for kernel in before if kernel.name in named]
    if not pairs:
        raise InputError("the two files have no function of the same name")
    for old, new in pairs:
        if new and old.function.attributes["function_type"] != new.function.attributes["function_type"]:
            raise InputError(f"@{old.name} has another signature after the rewrite")
    return pairs


def draw(before: Kernel, after: Kernel | None, fixed: dict[str, int], options: Options) -> Drawing:
    verdict = None
    if after:
        pair = FunctionPair(before.name, before.function, after.function)
        (verdict,) = check_pairs([pair], ("", ""), replace(options, timeout=clock.remaining() / 2))
    general = [side.model() for side in (before, after) if side]
    sizes, found = _best_view(before, after, _candidates(before, fixed, verdict), verdict)
    gaps = [gap for model in general for gap in model.gaps]
    return Drawing(before.name, [model.lines() for model in general], verdict, sizes, found, gaps)


def _candidates(before: Kernel, fixed: dict[str, int], verdict: Verdict | None) -> list[dict[str, int]]:
    """Ever larger sizes, and then those of the counterexample."""
    trace = before.trace(fixed)
    found = [sizes_near(trace, size, _OFFSET) for size in _SIZES]
    if verdict and verdict.counterexample:
        failing = _sizes_of(verdict.counterexample, argument_names(before.function))
        found.append(sizes_near(before.trace(failing | fixed), _SIZES[0], _OFFSET))
    return [sizes for number, sizes in enumerate(found) if sizes not in found[:number]]


def _best_view(
    before: Kernel, after: Kernel | None, candidates: list[dict[str, int]], verdict: Verdict | None
) -> tuple[dict[str, int], list[Panel]]:
    """The first that shows the fault of a refuted rewrite; or else more than one part; or else the very first."""
    refuted = verdict and verdict.refuted
    views: list[tuple[dict[str, int], list[Panel]]] = []
    for sizes in candidates:
        try:
            with limited(min(clock.remaining(), _RETRY_SECONDS) if views else clock.remaining()):
                found = _panels(before, after, sizes)
        except Undecided:
            if not views:
                raise
            continue
        if not after or any(panel.has_fault if refuted else _is_cut(panel) for panel in found):
            return sizes, found
        views.append((sizes, found))
    return max(views, key=lambda view: any(map(_is_cut, view[1])))


def _is_cut(panel: Panel) -> bool:
    return len(panel.parts) > 1


def _panels(before: Kernel, after: Kernel | None, sizes: dict[str, int]) -> list[Panel]:
    def model(side: Kernel) -> Model:
        trace = side.trace(sizes, argument_names(before.function))
        return Model("", trace.steps, Notation(trace.symbols))

    return list(panels(model(before), model(after) if after else None))


def _sizes_of(example: Counterexample, names: list[str]) -> dict[str, int]:
    """Its sizes and integer arguments, by their meanings."""
    sizes: dict[str, int] = {}
    for name, value in zip(names, example.inputs):
        shape = value.get("shape") if isinstance(value, dict) else value
        if isinstance(shape, list):
            sizes |= {f"dim({name}, {axis})": size for axis, size in enumerate(shape)}
        elif type(value) is int:
            sizes[name] = value
    return sizes
