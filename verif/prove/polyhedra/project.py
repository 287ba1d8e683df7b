"""For which sizes and arguments a question has a solution."""

from collections.abc import Iterator
from contextlib import contextmanager

import islpy as isl

from verif.core import clock
from verif.core import terms as t
from verif.core.errors import Undecided
from verif.core.logic import all_of, any_of, is_zero, nonnegative
from verif.core.terms import Term, Terms
from verif.prove.arithmetic.questions import Question
from verif.prove.polyhedra.bounds import disjuncts
from verif.prove.polyhedra.decide import limited, solutions


@contextmanager
def _briefly() -> Iterator[None]:
    """With less effort when time is short, or a worker would be killed for a mere `valid if`."""
    try:
        with limited(max(1, min(5 * clock.remaining(), 20))):
            yield
    except isl.Error:
        raise Undecided("isl gave up") from None


class Region:
    """A set of values for some terms."""

    def __init__(self, points: isl.Set, terms: Terms) -> None:
        self.points, self.terms = points, terms

    @staticmethod
    def of(question: Question, terms: Terms) -> "Region":
        hidden = [unknown for unknown in question.unknowns if unknown not in terms]
        with _briefly():
            points = solutions(question, [*terms, *hidden]).project_out(isl.dim_type.set, len(terms), len(hidden))
            return Region(points.compute_divs().coalesce(), terms)

    def is_empty(self) -> bool:
        with _briefly():
            return bool(self.points.is_empty())

    def is_inside(self, other: "Region") -> bool:
        with _briefly():
            return bool(self.points.is_subset(other.points))

    def without(self, other: "Region") -> "Region":
        with _briefly():
            return Region(self.points.subtract(other.points).coalesce(), self.terms)

    def condition(self, given: "Region | None" = None) -> Term:
        """One that picks this region out of a larger one, or out of everything."""
        with _briefly():
            pieces = disjuncts(self.points.gist(given.points) if given else self.points, self.terms, ())
        return any_of([all_of([(is_zero if zero else nonnegative)(t.lift(e)) for e, zero in each]) for each in pieces])
