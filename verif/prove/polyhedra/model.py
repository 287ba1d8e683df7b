"""The polyhedral model of a trace: domains, accesses, a schedule and dependences, as islpy objects."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from typing import NamedTuple

import islpy as isl

from verif.core import clock
from verif.core import terms as t
from verif.prove.models.steps import Array, Step, Touch
from verif.prove.polyhedra.notation import IN, OUT, Notation


class Access(NamedTuple):
    array: Array
    #: From each iteration to the element that it touches; if not `exact`, to all that it may touch.
    relation: isl.Map
    exact: bool


@dataclass(eq=False)
class Statement:
    name: str
    step: Step = field(repr=False)
    domain: isl.Set
    #: If not, some points of the domain may not run.
    exact: bool
    schedule: isl.Map
    reads: list[Access]
    writes: list[Access]
    #: The map from each iteration to the values of some terms there, and whether it is exact.
    image: Callable[[Sequence[t.Term]], tuple[isl.Map, bool]] = field(repr=False)

    @property
    def op(self) -> str:
        return self.step.site.op

    @property
    def location(self) -> str:
        return self.step.site.location


class Model:
    """`parameters` and `arrays` say what each name stands for. `gaps` lists the ops that are missing, and why."""

    def __init__(
        self,
        function: str,
        steps: Sequence[Step],
        notation: Notation,
        gaps: Sequence[str] = (),
        spelling: Callable[[str], str] = lambda _: "",
        skipped: int = 0,
    ) -> None:
        """`spelling` gives the name of the value made at a location. `skipped` leading coordinates are left out."""
        self.function, self.notation, self.gaps, self._skipped = function, notation, list(gaps), skipped
        touched = dict.fromkeys(touch.array for step in steps for touch in (*step.reads, *step.writes))
        self.names = {a: notation.fresh(a.name or spelling(a.site.location) or str(k)) for k, a in enumerate(touched)}
        length = max((len(step.time) for step in steps), default=0)
        self.statements = [self._statement(notation.fresh(f"S{k}"), step, length) for k, step in enumerate(steps)]

    def _statement(self, name: str, step: Step, length: int) -> Statement:
        clock.tick()
        notation, points = self.notation, self.notation.within(step.scope)
        place, affine = points.image(step.point[self._skipped :])
        if not affine:
            # With a dynamic step, iterations are numbered instead.
            place, _ = points.image(step.counters[len(step.counters) - points.domain.dim(isl.dim_type.set) :])
        back = place.reverse().set_tuple_name(IN, name)
        for position, coordinate in enumerate(notation.coordinates(back.dim(IN))):
            back = back.set_dim_name(IN, position, coordinate)

        def image(index: Sequence[t.Term], sizes: Sequence[t.Term | None] = ()) -> tuple[isl.Map, bool]:
            relation, exact = points.image(index, sizes)
            return back.apply_range(relation), exact

        def access(touch: Touch) -> Access:
            relation, exact = image(touch.at, [*[None] * len(touch.array.prefix), *touch.array.shape])
            relation = relation.set_tuple_name(OUT, self.names[touch.array])
            return Access(touch.array, notation.ordered(_tidy(relation)), exact and points.exact)

        schedule, _ = image((*step.time, *[t.ZERO] * (length - len(step.time))))
        domain = notation.ordered(_tidy(back.domain()))
        reads, writes = ([access(touch) for touch in touches] for touches in (step.reads, step.writes))
        return Statement(name, step, domain, points.exact, schedule, reads, writes, image)

    @property
    def parameters(self) -> dict[str, str]:
        return self.notation.meanings(self.domain, self.reads, self.writes)

    @property
    def arrays(self) -> dict[str, str]:
        def meaning(array: Array) -> str:
            made = f"a temporary, made at {array.site.location}"
            scalar = f"the value that is read at {array.site.location}"
            what = {"argument": array.name, "temporary": made, "scalar": scalar}[array.kind]
            return what if array.result is None else f"{what}, and result {array.result}"

        return {name: meaning(array) for array, name in self.names.items()}

    @property
    def exact(self) -> bool:
        """If not, the sets and relations hold more than the program does, or ops are missing."""
        return not self.gaps and all(a.exact for s in self.statements for a in (*s.reads, *s.writes))

    @cached_property
    def domain(self) -> isl.UnionSet:
        return reduce(isl.UnionSet.add_set, (each.domain for each in self.statements), isl.UnionSet("{ }"))

    @cached_property
    def schedule(self) -> isl.UnionMap:
        return union(each.schedule for each in self.statements)

    @cached_property
    def reads(self) -> isl.UnionMap:
        return union(access.relation for each in self.statements for access in each.reads)

    @cached_property
    def writes(self) -> isl.UnionMap:
        return union(access.relation for each in self.statements for access in each.writes)

    def _sources(self, sinks: str, sources: str) -> isl.UnionMap:
        """From each of `sources` to the later `sinks` of its element, with no certain write to that in between."""
        users: dict[Array, dict[Statement, None]] = defaultdict(dict)
        for each in self.statements:
            for access in (*each.reads, *each.writes):
                users[access.array][each] = None
        found = []
        # One array at a time, since isl compares every statement that it is given with every other.
        for array, statements in users.items():
            clock.tick()
            touches = {
                kind: [access for each in statements for access in getattr(each, kind) if access.array is array]
                for kind in ("reads", "writes")
            }
            info = isl.UnionAccessInfo.from_sink(union(access.relation for access in touches[sinks]))
            info = info.set_may_source(union(access.relation for access in touches[sources]))
            info = info.set_kill(union(access.relation for access in touches["writes"] if access.exact))
            info = info.set_schedule_map(union(each.schedule for each in statements))
            found += maps_of(info.compute_flow().get_may_dependence())
        return union(found).coalesce()

    @cached_property
    def flow(self) -> isl.UnionMap:
        """From each write to the reads that get its value."""
        return self._sources("reads", "writes")

    @cached_property
    def anti(self) -> isl.UnionMap:
        """From each read to the next write of that element, by a later iteration."""
        return self._sources("writes", "reads")

    @cached_property
    def output(self) -> isl.UnionMap:
        """From each write to the next write of that element."""
        return self._sources("writes", "writes")

    @cached_property
    def dependences(self) -> isl.UnionMap:
        """Any order that keeps these computes the same."""
        return self.flow.union(self.anti).union(self.output).coalesce()

    def __str__(self) -> str:
        return "\n".join(self.lines())

    def lines(self) -> list[str]:
        lines = [f"@{self.function}"]
        for title, meanings in (("parameters", self.parameters), ("arrays", self.arrays)):
            lines += _rows(title, (f"{name} is {meaning}" for name, meaning in meanings.items()))
        lines += _rows("missing", self.gaps)
        for each in self.statements:
            lines += ["", f"{each.name}: {each.op} at {each.location}"]
            lines += _rows("domain" if each.exact else "at most", [str(each.domain)])
            for verb, accesses in (("read", each.reads), ("write", each.writes)):
                for title, exact in ((f"{verb}s", True), (f"may {verb}", False)):
                    shown = (a.relation.gist_domain(each.domain) for a in accesses if a.exact == exact)
                    lines += _rows(title, map(self._text, shown))
        rest = self.anti.subtract(self.flow)
        kinds = {"flow": self.flow, "anti": rest, "output": self.output.subtract(self.flow).subtract(rest)}
        listed = [line for title, relation in kinds.items() for line in _rows(title, self._shown(relation))]
        return [*lines, "", "dependences" if listed else "no dependences", *listed]

    def _text(self, relation: isl.Map) -> str:
        """With no names for the coordinates of its range, isl prints those as expressions where it can."""
        target, rank = relation.get_tuple_name(OUT), relation.dim(OUT)
        plain = isl.Map.identity(isl.Space.alloc(relation.get_ctx(), 0, rank, rank)).set_tuple_name(IN, target)
        relation = relation.apply_range(plain).set_tuple_name(OUT, target)
        for position, name in enumerate(self.notation.coordinates(relation.dim(IN))):
            relation = relation.set_dim_name(IN, position, name)
        return str(self.notation.ordered(relation))

    def _shown(self, dependences: isl.UnionMap) -> list[str]:
        """Each without what the domain of its source already says."""
        order = {each.name: number for number, each in enumerate(self.statements)}
        found = {}
        for relation in maps_of(dependences):
            first, second = order[relation.get_tuple_name(IN)], order[relation.get_tuple_name(OUT)]
            domain = self.statements[first].domain
            relation = _tidy(relation).gist_domain(domain)
            found[first, second] = self._text(relation.coalesce())
        return [found[key] for key in sorted(found)]


def union(relations: Iterable[isl.Map]) -> isl.UnionMap:
    return reduce(isl.UnionMap.add_map, relations, isl.UnionMap("{ }"))


def maps_of(relation: isl.UnionMap) -> list[isl.Map]:
    found: list[isl.Map] = []
    relation.foreach_map(found.append)
    return [each for each in found if not each.is_empty()]


def _tidy(found: isl.Set | isl.Map) -> isl.Set | isl.Map:
    return found.compute_divs().detect_equalities().coalesce().remove_redundancies()


def _rows(title: str, texts: Iterable[str]) -> list[str]:
    return [f"  {'' if number else title:12}{text}" for number, text in enumerate(dict.fromkeys(texts))]
