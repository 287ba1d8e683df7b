"""The points of a loop nest, as one column of numbers for each counter, in lexicographic order."""

from typing import Any

import numpy as np

from verif.core import clock
from verif.core import terms as t
from verif.core.evaluator.machine import Machine
from verif.core.evaluator.storage import MAX_POINTS, TooLarge
from verif.core.logic import less
from verif.core.program import Scope
from verif.core.terms import Term


class Points:
    def __init__(self, machine: Machine, count: int = 1) -> None:
        self.outer, self.columns = machine, dict[Term, np.ndarray]()
        #: For each point, which of the first `count` points it grew from.
        self.roots = np.arange(count)
        self.machine = machine

    def __len__(self) -> int:
        return len(self.roots)

    def column(self, term: Term) -> np.ndarray:
        if not len(self):
            return np.empty(0, np.int64)
        values = self.machine.number(term)
        return values if np.shape(values) == self.roots.shape else np.full(len(self), values)

    def keep(self, rows: Any) -> None:
        self.roots = self.roots[rows]
        self.columns = {counter: column[rows] for counter, column in self.columns.items()}
        self._bind()

    def keep_if(self, holds: np.ndarray) -> None:
        if not holds.all():
            self.keep(holds.astype(bool))

    def fix(self, counter: Term, values: np.ndarray) -> None:
        self.columns[counter] = values
        self._bind()

    def repeat(self, counter: Term, count: Term) -> None:
        """Turn each point into one for each value of `counter`."""
        clock.tick()
        counts = np.maximum(self.column(count), 0)
        if len(counts) and (counts.max() > MAX_POINTS or counts.sum() > MAX_POINTS):
            raise TooLarge
        counts = counts.astype(np.int64)
        starts = np.repeat(np.cumsum(counts) - counts, counts)
        self.keep(np.repeat(np.arange(len(self)), counts))
        self.fix(counter, np.arange(len(starts)) - starts)

    def _bind(self) -> None:
        self.machine = self.outer.bind(list(self.columns), list(self.columns.values()))


def reached(machine: Machine, scope: Scope, needed: int) -> Points:
    """Where `scope` is reached. Of a loop whose counter is not in the mask `needed`, we ask only whether it runs."""
    steps: list[tuple[Term | None, Term]] = []
    for counter, term in reversed(scope):
        if counter and not t.bit_of(counter) & needed:
            counter, term = None, less(0, term)
        needed |= term.free
        steps.append((counter, term))
    points = Points(machine)
    for counter, term in reversed(steps):
        if counter:
            points.repeat(counter, term)
        else:
            points.keep_if(points.column(term))
    return points
