"""Sets of split points: those that the bounds allow, and how any such set is shortened, sampled and put in words.

The point is a parameter of each set, like the sizes, until `as_points` makes it a dimension.
"""

import re
from collections.abc import Iterable
from functools import reduce

import islpy as isl

from verif.core.errors import Undecided
from verif.prove.models.steps import Mark
from verif.prove.polyhedra.notation import PARAM, Notation, parameters_of

POINT = "p"
_ANY = isl.Set("[p] -> { : }")
_SAMPLES = 3


class Cuts:
    """What follows from the bounds alone, as sets of the parameters and the point."""

    def __init__(self, notation: Notation, mark: Mark, dim: int, *, is_loop: bool) -> None:
        lower, upper, step = mark.ranges[dim]
        points = notation.within(mark.scope)
        bounds, affine = points.image((lower, upper))
        if not (affine and points.exact and step.lo == step.hi > 0):
            raise Undecided("the loop needs a constant step, and bounds that are affine, as do the loops around it")
        bounds = bounds.range()

        def somewhere(condition: str) -> isl.Set:
            return isl.Set(f"[p] -> {{ [l, u] : {condition} }}").intersect(bounds).params().coalesce()

        def run(start: str, stop: str) -> isl.Set:
            return isl.Set(f"[p] -> {{ [l, u, i] : {start} <= i < {stop} and (i - {start}) mod {int(step.lo)} = 0 }}")

        whole, first, second = run("l", "u"), run("l", "p"), run("p", "u")
        parts = first.union(second)
        wrong = parts.subtract(whole).union(whole.subtract(parts)).union(first.intersect(second))
        wrong = wrong.project_out(isl.dim_type.set, 2, 1).intersect(bounds).params()
        #: The parts run the iterations of the whole. An op's slices must be in bounds even if it has no iterations.
        self.allowed = _ANY.subtract(wrong).coalesce() if is_loop else somewhere("l <= p <= u")
        #: The loop has iterations; both parts have.
        self.running = somewhere("l < u") if is_loop else _ANY
        self.inner = somewhere("l < p < u")


def any_of(sets: Iterable[isl.Set]) -> isl.Set:
    return reduce(isl.Set.union, sets, _ANY.subtract(_ANY))


def widest(found: isl.Set, known: isl.Set) -> list[isl.Set]:
    """Few and short pieces, which may overlap, whose union is `found` wherever `known` holds."""
    pieces = []
    for piece in found.intersect(known).coalesce().compute_divs().get_basic_sets():
        kept = [isl.BasicSet.from_constraint(each).to_set() for each in piece.get_constraints()]
        for each in list(kept):
            others = [other for other in kept if other is not each]
            kept = others if reduce(isl.Set.intersect, others, known).is_subset(found) else kept
        pieces.append(reduce(isl.Set.intersect, kept, _ANY).remove_redundancies())
    for piece in list(pieces):
        others = [other for other in pieces if other is not piece]
        pieces = others if piece.intersect(known).is_subset(any_of(others)) else pieces
    return pieces


def as_points(found: isl.Set) -> isl.Set:
    """With the point as a dimension, and no longer a parameter."""
    found = isl.Set.from_params(found.intersect(_ANY))
    return found.move_dims(isl.dim_type.set, 0, PARAM, found.find_dim_by_name(PARAM, POINT), 1)


def samples(unsafe: isl.Set) -> list[int]:
    """A point near 0 from each of the first few pieces, at any sizes."""
    found = []
    for piece in unsafe.get_basic_sets()[:_SAMPLES]:
        points = as_points(piece.to_set())
        points = points.project_out(PARAM, 0, points.dim(PARAM))
        natural = points.intersect(isl.Set("{ [p] : p >= 0 }"))
        if not points.is_empty():
            point = (points.lexmax() if natural.is_empty() else natural.lexmin()).sample_point()
            found.append(point.get_coordinate_val(isl.dim_type.set, 0).to_python())
    return list(dict.fromkeys(found))


def in_words(notation: Notation, safe: isl.Set, cuts: Cuts) -> str:
    usual = notation.legal_sizes().intersect(cuts.running)
    allowed, safe = cuts.allowed.intersect(usual), safe.intersect(usual)
    if allowed.is_empty() and not usual.is_empty():
        return "at no point: the bounds of the loop vary, and no one point fits them all"

    def sizes(found: isl.Set) -> isl.Set:
        found = found.intersect(_ANY)
        return found.project_out(PARAM, found.find_dim_by_name(PARAM, POINT), 1).coalesce()

    def said(found: isl.Set, known: isl.Set) -> str:
        return " or ".join(sorted((_constraints(notation, piece) for piece in widest(found, known)), key=_brevity))

    whole = said(allowed, usual)
    if allowed.is_subset(safe):
        return f"anywhere in its range: {whole}" if not usual.is_empty() else "the loop never has an iteration"
    troubled = sizes(allowed.subtract(safe))
    ends = allowed.subtract(cuts.inner).coalesce()
    if safe.intersect(troubled).is_equal(ends.intersect(troubled)):
        main, rule = ends, f"only at its ends: {said(ends, usual)}"
    else:
        main = safe.gist(troubled).intersect(allowed)
        rule = f"only where {said(main, usual.intersect(troubled))}"
    spared = sizes(safe.subtract(main))
    if spared.is_empty():
        return rule
    # Sizes at which the rule already gives every point need no mention.
    free = any_of(each for each in widest(usual.subtract(troubled), usual) if not spared.intersect(each).is_empty())
    return f"{rule}; but if {said(free, usual)}, anywhere in its range: {whole}"


def _brevity(text: str) -> tuple[int, str]:
    return len(text), text


def _constraints(notation: Notation, found: isl.Set) -> str:
    """A set of parameters in isl's own words. The point comes last, so that it is what gets bounded."""
    order = [*(name for name in notation.parameters.values() if name in parameters_of(found)), POINT]
    found = found.coalesce().align_params(isl.Set(f"[{', '.join(order)}] -> {{ : }}").get_space())
    text = str(found).partition(" : ")[2].removesuffix("}").strip() or "any p"
    # isl writes a constant first.
    return re.sub(r"(?<![\w(*])-(\d+) \+ (\w+)(?![\w*])", r"\2 - \1", text)
