"""The exact set of points at which a nest can be split along one dimension, with no clamp.

The two parts must run the iterations of the whole, each once. Then they compute the same if every read that matters
gets its value from the same write, and every element that outlives the nest has the same last writer.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

import islpy as isl

from verif.core import clock
from verif.core.errors import Undecided
from verif.core.terms import Term
from verif.core.verdict import Verdict
from verif.prove.models.reductions import in_any_order
from verif.prove.models.steps import Array, Mark, Trace, counters_of, loads_in
from verif.prove.polyhedra.cuts import POINT, Cuts, any_of, as_points, in_words, samples, widest
from verif.prove.polyhedra.model import Model, Statement, union
from verif.prove.polyhedra.notation import Notation, limited

#: How often the set of live iterations is narrowed before all are taken to be live.
_ROUNDS = 6
_CLOSURE_SECONDS = 0.2


@dataclass
class SafePoints:
    #: Such as `[M] -> { [p] : 0 <= p <= M }`. It speaks of the sizes for which the op is defined.
    points: isl.Set
    words: str
    #: What each parameter of the set stands for.
    parameters: dict[str, str]
    #: Every point inside is safe. This says why one outside may be safe too, and is empty if none is.
    doubt: str = ""
    #: The arrays in which a split outside the set changes the order of reads and writes.
    broken: list[str] = field(default_factory=list)
    #: A few points that are in range and yet outside the set, for some sizes; and the prover's verdict on the first.
    outside: list[int] = field(default_factory=list)
    refutation: Verdict | None = None

    @property
    def exact(self) -> bool:
        return not self.doubt


def safe_points(trace: Trace, dim: int, reassociate: bool) -> SafePoints:
    """The mark "op" is a structured op, or the outermost loop of a nest in which "loop" is the one to split."""
    nest, loop = trace.marks["op"], trace.marks.get("loop")
    if nest.gaps:
        raise Undecided(nest.gaps[0])
    if dim and nest.swaps:
        raise Undecided(f"{nest.swaps[0]}: its memrefs take turns, and the second part might start on the wrong turn")
    notation = Notation(trace.symbols, nest.scope, reserved=[POINT])
    model = Model("", nest.steps, notation, skipped=nest.depth)
    cuts = Cuts(notation, loop or nest, 0 if loop else dim, is_loop=loop is not None)
    parts = {each: _part(each, model, nest, loop, dim) for each in model.statements}
    observed = [term for each in trace.obligations for term in each.terms]
    inside = [step for step in nest.steps if len(step.point) > nest.depth]
    safe, broken, doubt, liveness = cuts.allowed, [], "", _Liveness(model, nest, observed)
    for array in dict.fromkeys(access.array for each in model.statements for access in each.writes):
        clock.tick()
        if in_any_order(array, inside, observed, reassociate):
            continue
        unsafe, exact = _reordered(array, parts, cuts.allowed, liveness)
        if not unsafe.intersect(notation.legal_sizes()).is_empty():
            safe = safe.subtract(unsafe).coalesce()
            broken.append(array.name or f"the array made at {array.site.location}")
            doubt = doubt or ("" if exact else f"which of the accesses to {broken[-1]} matter is not known exactly")
    legal = notation.legal_sizes()
    points = notation.ordered(as_points(any_of(widest(safe, legal))))
    unsafe = cuts.allowed.subtract(safe).intersect(legal)
    words = in_words(notation, safe, cuts)
    return SafePoints(points, words, notation.meanings(points), doubt, broken, samples(unsafe))


def _part(statement: Statement, model: Model, nest: Mark, loop: Mark | None, dim: int) -> isl.Map:
    """From each iteration to the part that runs it, 0 or 1."""
    step = statement.step
    if loop is None or (step in loop.steps and len(step.point) > loop.depth):
        between = [a.array for a in statement.writes if nest.depth < len(a.array.prefix) <= nest.depth + dim]
        if loop and between:
            raise Undecided(f"{between[0].site}: each part would make its own copy of this, between the loops")
        position, _ = statement.image([step.point[nest.depth + dim]])
        return position.apply_range(isl.Map("[p] -> { [i] -> [0] : i < p; [i] -> [1] : i >= p }"))
    if counters_of(step.scope) == counters_of(nest.scope) and len(step.point) == nest.depth:
        # What the outermost loop carries is put in place before it, and fetched after it.
        number = int(any(len(other.point) > nest.depth for other in nest.steps[: nest.steps.index(step)]))
    else:
        written = {access.array for each in model.statements for access in each.writes if access.array.kind != "scalar"}
        if any(access.array in written for access in (*statement.reads, *statement.writes)):
            raise Undecided(f"{step.site}: it is outside the loop to split, so both parts would run it")
        number = 0
    return isl.Map.from_domain_and_range(statement.domain, isl.Set(f"{{ [{number}] }}"))


class _Liveness:
    """The iterations whose reads matter: what they write is there at the end, or is read by another such iteration."""

    def __init__(self, model: Model, nest: Mark, observed: Sequence[Term]) -> None:
        self.model, self.depth, self.observed = model, nest.depth, observed

    def outlives(self, array: Array) -> bool:
        return len(array.prefix) <= self.depth

    @cached_property
    def iterations(self) -> tuple[isl.UnionSet, bool]:
        """At least those, and whether there are no others."""
        model, checked = self.model, {load.args[0] for load in loads_in(self.observed)}
        if not model.exact:
            return model.domain, False
        kept = union(a.relation for each in model.statements for a in each.writes if self.outlives(a.array))
        live = _last_writers(kept, model.schedule).range()
        for each in model.statements:
            if len(each.step.point) == self.depth or any(read.value.args[0] in checked for read in each.step.reads):
                live = live.add_set(each.domain)
        sources, found = model.flow.reverse(), model.domain
        for attempt in range(_ROUNDS):
            # Dependences have no cycle, so a set in which each iteration is needed by another is the least one.
            fewer = live.union(found.apply(sources)).coalesce()
            if found.is_subset(fewer):
                return found, True
            found = fewer
            if attempt == _ROUNDS // 2:
                with suppress(Undecided), limited(_CLOSURE_SECONDS):
                    found = found.intersect(live.union(live.apply(sources.transitive_closure()[0]))).coalesce()
        return model.domain, False


def _last_writers(writes: isl.UnionMap, schedule: isl.UnionMap) -> isl.UnionMap:
    return writes.reverse().apply_range(schedule).lexmax().apply_range(schedule.reverse())


def _reordered(
    array: Array, parts: dict[Statement, isl.Map], allowed: isl.Set, liveness: _Liveness
) -> tuple[isl.Set, bool]:
    """Where the split changes what is read from an array or left in it, and whether that is exact."""
    reads = [access for each in parts for access in each.reads if access.array is array]
    stores = [access for each in parts for access in each.writes if access.array is array]
    writes, part = union(access.relation for access in stores), union(parts.values()).intersect_params(allowed)
    before = union(each.schedule for each in parts)
    touched = writes.union(union(access.relation for access in reads))
    conflicts = writes.apply_range(touched.reverse())
    # The sizes and points at which some conflicting pair changes its order. Elsewhere nothing can differ.
    swapped = conflicts.union(conflicts.reverse()).intersect(part.lex_gt_union_map(part))
    swapped = swapped.intersect(before.lex_lt_union_map(before)).params().coalesce()
    exact = all(access.exact for access in (*reads, *stores))
    if swapped.is_empty() or not exact:
        return swapped, exact

    live, exact = liveness.iterations

    def last_writes(schedule: isl.UnionMap) -> Iterator[isl.UnionMap]:
        for access in reads:
            sinks = union([access.relation]).intersect_domain(live)
            info = isl.UnionAccessInfo.from_sink(sinks).set_must_source(writes)
            yield info.set_schedule_map(schedule).compute_flow().get_full_must_dependence()
        if liveness.outlives(array):
            yield _last_writers(writes, schedule)

    before, after = before.intersect_params(swapped), part.flat_range_product(before).intersect_params(swapped)
    changes = (old.subtract(new).union(new.subtract(old)) for old, new in zip(last_writes(before), last_writes(after)))
    return any_of(change.params() for change in changes), exact
