"""A two-dimensional window on each iteration space of BEFORE, with what AFTER does at each point of it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce

import islpy as isl

from verif.prove.models.steps import Trace
from verif.prove.polyhedra.correspondence import Names, is_copy, stands_for
from verif.prove.polyhedra.model import Model, Statement, maps_of
from verif.prove.polyhedra.notation import IN, OUT, PARAM, Notation

Point = tuple[int, ...]
_SET = isl.dim_type.set
_ROWS, _COLUMNS = 10, 14
#: The most iterations on the same elements that are told apart by their order.
_REPEATS = 256


@dataclass(frozen=True, order=True)
class Run:
    """An iteration of AFTER."""

    time: Point
    #: The op that it belongs to, and the counters of the loops around that.
    part: str


@dataclass
class Panel:
    title: str
    #: The names of the coordinates, and the one or two of them that run down and across. The others are fixed.
    names: list[str]
    axes: list[int]
    points: list[Point]
    #: Whether the space goes on beyond the window, along its axes.
    cropped: bool
    arrows: list[tuple[Point, Point]]
    #: What AFTER runs for each point; None if there is no AFTER, or if nothing in it could be matched.
    runs: dict[Point, list[Run]] | None = None
    #: The ops of AFTER that also run iterations which stand for no point of BEFORE.
    strays: list[str] = field(default_factory=list)

    def is_reversed(self, arrow: tuple[Point, Point]) -> bool:
        first, second = ((self.runs or {}).get(point) for point in arrow)
        return bool(first and second and first[0].time > second[0].time)

    @property
    def has_fault(self) -> bool:
        miscounted = any(len(runs) != 1 for runs in (self.runs or {}).values())
        return miscounted or bool(self.strays) or any(map(self.is_reversed, self.arrows))

    @property
    def parts(self) -> list[str]:
        """In the order in which they start."""
        return list(dict.fromkeys(run.part for run in sorted(r for runs in (self.runs or {}).values() for r in runs)))


def sizes_near(trace: Trace, size: int, offset: int) -> dict[str, int]:
    """A value for each symbol, such that the program is defined if possible: near `size` if it bounds a loop."""
    notation = Notation(trace.symbols)
    bounding = notation.meanings(Model("", trace.steps, notation).domain).values()
    names = {symbol: notation.parameter(symbol) for symbol in trace.symbols}
    legal = notation.defined(trace.obligations)
    legal = notation.legal_sizes() if legal.is_empty() else legal
    values = {}
    for symbol, meaning in sorted(trace.symbols.items(), key=lambda item: item[1] not in bounding):
        position = legal.find_dim_by_name(PARAM, names[symbol])
        choices = _plain(isl.Set.from_params(legal).move_dims(_SET, 0, PARAM, position, 1))
        wanted = size if meaning in bounding or symbol.lo == 0 else offset
        above = choices.lower_bound_val(_SET, 0, isl.Val(str(wanted)))
        (values[symbol],) = _first(choices.lexmax() if above.is_empty() else above)
        legal = legal.fix_val(PARAM, position, isl.Val(str(values[symbol])))
    fixed = {name: values.get(term, term.param) for name, term in trace.sizes.items()}
    return fixed | {trace.symbols[symbol]: value for symbol, value in values.items()}


def panels(before: Model, after: Model | None) -> Iterator[Panel]:
    """One for each statement of BEFORE that runs. Plain copies count only if there is nothing else."""
    running = [each for each in before.statements if each.exact and not each.domain.is_empty()]
    loops = {each.get_tuple_name(IN): each for each in maps_of(before.dependences) if _is_loop(each)}
    drawn = [each for each in running if not is_copy(each)] or running
    found = _counterparts(drawn, before, after) if after else {}
    for old in drawn:
        matches = {new: relation for (each, new), relation in found.items() if each is old}
        exact = all(access.exact for access in old.writes)
        panel = _Space(old, matches, loops.get(old.name) if exact else None).panel(before.notation)
        for new in matches:
            taken = _joined(relation.range() for (_, each), relation in found.items() if each is new)
            if not _plain(new.domain).is_subset(taken):
                panel.strays.append(f"{new.op} at {new.location}")
        yield panel


def _counterparts(drawn: list[Statement], before: Model, after: Model) -> dict[tuple[Statement, Statement], isl.Map]:
    """For each two statements that are the same computation: from the iterations of one to those of the other."""
    names = Names(before), Names(after)
    found = {(old, new): stands_for(old, new, names) for old in drawn for new in after.statements}
    return {pair: _plain(relation) for pair, relation in found.items() if relation is not None}


def _is_loop(relation: isl.Map) -> bool:
    return relation.get_tuple_name(IN) == relation.get_tuple_name(OUT)


class _Space:
    def __init__(self, old: Statement, matches: dict[Statement, isl.Map], dependences: isl.Map | None) -> None:
        self.old, self.matches, self.domain = old, matches, _plain(old.domain)
        self.rank = self.domain.dim(_SET)
        self.nothing = self.domain.subtract(self.domain)
        self.dependences = self.nothing.identity() if dependences is None else _plain(dependences)

    def _outer(self, new: Statement) -> int:
        """How many coordinates of an op in AFTER belong to loops that the rewrite added."""
        added = len(new.step.point) - len(self.old.step.point)
        return min(max(added, 0), new.domain.dim(_SET))

    def _faults(self) -> tuple[isl.Set, isl.Map]:
        """The points that are missed or run twice, and the dependences that are reversed."""
        if not self.matches:
            return self.nothing, self.nothing.identity()
        when = _joined(relation.apply_range(_plain(new.schedule)) for new, relation in self.matches.items())
        missed = self.domain.subtract(when.domain())
        if not when.is_injective():
            return missed, self.nothing.identity()
        first = when.lexmin()
        twice = when.subtract(first).domain()
        return missed.union(twice), self.dependences.intersect(first.lex_gt_map(first))

    def _edges(self, dim: int, faulty: isl.Set) -> tuple[isl.Set, isl.Set]:
        """The points at which faults begin or end along a dimension, and those at which a new part begins."""
        names = [f"x{k}" for k in range(self.rank)]
        moved = [f"{name} + 1" if k == dim else name for k, name in enumerate(names)]
        step = isl.Map(f"{{ [{', '.join(names)}] -> [{', '.join(moved)}] }}")
        step = step.intersect_domain(self.domain).intersect_range(self.domain)
        fault, part = faulty.apply(step), self.nothing
        for new, relation in self.matches.items():
            tile = relation.project_out(OUT, self._outer(new), relation.dim(OUT) - self._outer(new))
            same = step.intersect(tile.apply_range(tile.reverse())).range()
            part = part.union(tile.domain().intersect(step.range()).subtract(same))
        return fault.subtract(faulty).union(faulty.intersect(step.range()).subtract(fault)), part

    def _window(self) -> tuple[list[int], isl.Set, bool]:
        """The axes that show most, and the points around the first fault or else the first cut."""
        faulty, reversed_ = self._faults()
        edges = [self._edges(dim, faulty) for dim in range(self.rank)]

        def moves(relation: isl.Map, dim: int) -> bool:
            return not relation.is_subset(relation.equate(IN, dim, OUT, dim))

        def interest(dim: int) -> tuple[object, ...]:
            shown = (not edges[dim][0].is_empty() or moves(reversed_, dim), not edges[dim][1].is_empty())
            return *shown, moves(self.dependences, dim), len(self._span(self.domain, dim)) > 1, -dim

        axes = sorted(sorted(range(self.rank), key=interest)[-2:])
        focus = _first(next(s for s in (faulty, reversed_.domain(), self.domain) if not s.is_empty()))
        plane = self.domain
        for dim in (dim for dim in range(self.rank) if dim not in axes):
            plane = plane.fix_val(_SET, dim, isl.Val(str(focus[dim])))
        window = plane
        for dim, most in zip(reversed(axes), (_COLUMNS, _ROWS)):
            cut, span = edges[dim][1].intersect(window), self._span(window, dim)
            centre = focus[dim] if cut.is_empty() or focus != _first(self.domain) else self._span(cut, dim).start
            start = max(min(centre - most // 2, span.stop - most), span.start)
            window = window.lower_bound_val(_SET, dim, isl.Val(str(start)))
            window = window.upper_bound_val(_SET, dim, isl.Val(str(start + most - 1)))
        return axes, window, not plane.is_subset(window)

    @staticmethod
    def _span(points: isl.Set, dim: int) -> range:
        return range(points.dim_min_val(dim).to_python(), points.dim_max_val(dim).to_python() + 1)

    def panel(self, notation: Notation) -> Panel:
        axes, window, cropped = self._window()
        shown = self.dependences.intersect_domain(window).intersect_range(window)
        arrows = [(pair[: self.rank], pair[self.rank :]) for pair in _points(shown.wrap())]
        title = f"{self.old.name}: {self.old.op} at {self.old.location}"
        panel = Panel(title, notation.coordinates(self.rank), axes, _points(window), cropped, arrows)
        panel.runs = self._runs(window, panel.points) if self.matches else None
        return panel

    def _runs(self, window: isl.Set, points: Sequence[Point]) -> dict[Point, list[Run]] | None:
        """Iterations that touch the very same elements, as a stencil's sweeps do, are paired off in order."""
        alike = _joined(relation.apply_range(relation.reverse()) for relation in self.matches.values())
        sample = window.lexmin().apply(alike)
        if any(len(self._span(sample, dim)) > _REPEATS for dim in range(0 if sample.is_empty() else self.rank)):
            return None
        twins, runs = defaultdict(list), defaultdict(list)
        for pair in _points(alike.intersect_domain(window).wrap()):
            twins[pair[: self.rank]].append(pair[self.rank :])
        for new, relation in self.matches.items():
            rank, outer = relation.dim(OUT), self._outer(new)
            timed = _plain(new.domain).identity().flat_range_product(_plain(new.schedule))
            for row in _points(relation.intersect_domain(window).apply_range(timed).wrap()):
                point, own = row[: self.rank], row[self.rank :]
                tile = f", tile ({', '.join(map(str, own[:outer]))})" if outer else ""
                runs[point].append(Run(own[rank:], f"{new.op} at {new.location}{tile}"))
        paired = {}
        for point in points:
            place = twins[point].index(point) if twins[point] else 0
            # The last of the twins gets all the runs that are left.
            end = place + 1 if place + 1 < len(twins[point]) else None
            paired[point] = sorted(runs[point])[place:end]
        return paired


def _plain(found: isl.Set | isl.Map) -> isl.Set | isl.Map:
    """Without names and parameters. Those that are left at fixed sizes are conditions, which may go either way."""
    found = found.project_out(PARAM, 0, found.dim(PARAM))
    return found.reset_tuple_id() if isinstance(found, isl.Set) else found.reset_tuple_id(IN).reset_tuple_id(OUT)


def _joined(parts: Iterable[isl.Set | isl.Map]) -> isl.Set | isl.Map:
    return reduce(lambda first, second: first.union(second), parts).coalesce()


def _first(points: isl.Set) -> Point:
    return _points(points.lexmin())[0]


def _points(points: isl.Set) -> list[Point]:
    found: list[isl.Point] = []
    points.foreach_point(found.append)
    return sorted({tuple(p.get_coordinate_val(_SET, k).to_python() for k in range(points.dim(_SET))) for p in found})
