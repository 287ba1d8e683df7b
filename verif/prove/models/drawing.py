"""Chooses sizes at which a rewrite can be seen, and gathers what its picture shows."""

from dataclasses import dataclass, replace

from verif.core import clock
from verif.core.errors import InputError, Undecided
from verif.core.verdict import Options, Verdict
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
    names, trace = argument_names(before.function), before.trace(fixed)
    candidates = [sizes_near(trace, size, _OFFSET) for size in _SIZES]
    if verdict and verdict.counterexample:
        candidates.append(sizes_near(before.trace(_sizes_of(verdict, names) | fixed), _SIZES[0], _OFFSET))
    tried: list[tuple[tuple[bool, bool], dict[str, int], list[Panel]]] = []
    for sizes in (dict(items) for items in dict.fromkeys(tuple(each.items()) for each in candidates)):
        try:
            with limited(min(clock.remaining(), _RETRY_SECONDS) if tried else clock.remaining()):
                traces = [side.trace(sizes, names) for side in (before, after) if side]
                old, *new = (Model("", each.steps, Notation(each.symbols)) for each in traces)
                found = list(panels(old, new[0] if new else None))
        except Undecided:
            if not tried:
                raise
            continue
        faulty = bool(verdict and verdict.refuted) and any(panel.has_fault for panel in found)
        tried.append(((faulty, any(len(panel.parts) > 1 for panel in found)), sizes, found))
        if verdict is None or (faulty if verdict.refuted else tried[-1][0][1]):
            break
    _, sizes, found = max(tried, key=lambda attempt: attempt[0])
    gaps = [gap for model in general for gap in model.gaps]
    return Drawing(before.name, [model.lines() for model in general], verdict, sizes, found, gaps)


def _sizes_of(verdict: Verdict, names: list[str]) -> dict[str, int]:
    """The sizes and integers of its counterexample."""
    assert verdict.counterexample
    sizes: dict[str, int] = {}
    for name, value in zip(names, verdict.counterexample.inputs):
        shape = value.get("shape") if isinstance(value, dict) else value
        if isinstance(shape, list):
            sizes |= {f"dim({name}, {axis})": size for axis, size in enumerate(shape)}
        elif type(value) is int:
            sizes[name] = value
    return sizes
