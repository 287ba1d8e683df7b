"""An array with one element replaced. A chain of these copies nothing, and a read goes straight to its store."""

from collections.abc import Callable
from typing import Any

import numpy as np

from verif.core.evaluator.storage import MAX_POINTS, Array, Value, spread
from verif.core.stores import Run

#: A chain is folded into a plain array once it is longer than the array by this much.
_SLACK = 256


class Stored(Array):
    def __init__(self, below: Array, position: int, value: Callable[[], Value], *, frugal: bool) -> None:
        super().__init__(below.shape, below.sort, self._overlaid, frugal=frugal)
        run = below._run if isinstance(below, Stored) else None
        self._run: Run[Stored] | None = run if run and run.stores[-1] is below else Run()
        #: What the run's first store went into.
        self._base: Array | None = below._base if isinstance(below, Stored) and self._run is run else below
        self._number = self._run.add(self, position)
        self._pending: Callable[[], Value] | None = value

    def at(self, positions: Any) -> Value:
        if not (self._run and self._base and self.size) or isinstance(positions, np.ndarray):
            return super().at(positions)
        store = self._run.latest(self._number, positions)
        return store._stored() if store else self._base.at(positions)

    def whole(self) -> Value:
        held = super().whole()
        self._run = self._base = None
        return held

    def settle(self) -> None:
        """Work out the stored values now, in order, so that a later read does not recurse through all of them."""
        if run := self._run:
            first = self._number
            while first and run.stores[first - 1]._pending:
                first -= 1
            for store in run.stores[first : self._number + 1]:
                store._stored()
            if self._number > self.size + _SLACK and self.size <= MAX_POINTS:
                self.whole()

    def _stored(self) -> Value:
        if self._pending:
            self._value, self._pending = self._pending(), None
        return self._value

    def _overlaid(self, positions: np.ndarray) -> Value:
        run, base = self._run, self._base
        assert run and base
        rows: Any = range(len(positions))
        if len(run.numbers) < len(positions):
            rows = np.searchsorted(positions[:-1], np.array(list(run.numbers))).tolist()
        hits = {row: store for row in rows if (store := run.latest(self._number, int(positions[row])))}
        kept = np.ones(len(positions), np.bool_)
        kept[list(hits)] = False
        values, bad = spread((0, False), len(positions), self.sort)
        if kept.any():
            values[kept], bad[kept] = base.at(positions[kept])
        for row, store in hits.items():
            values[row : row + 1], bad[row : row + 1] = spread(store._stored(), 1, self.sort)
        return values, bad
