"""Concrete arrays. They compute only the elements that are asked for, so a huge one costs nothing until it is read."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from verif.core.errors import Undecided
from verif.core.sorts import Sort

#: A number, or one for each point of a batch, and likewise whether it is poison.
Value = tuple[Any, Any]

#: The most elements or loop iterations that are held at once.
MAX_POINTS = 1 << 23
_NOWHERE = np.empty(0, np.int64)


class TooLarge(Undecided):
    def __init__(self) -> None:
        super().__init__("it is too large to evaluate")


def dtype_of(sort: Sort) -> Any:
    kinds = {"float": np.float64, "bool": np.bool_, "int": np.int64 if sort.width <= 64 else object}
    return kinds.get(sort.kind, object)


def spread(value: Value, count: int, sort: Sort) -> Value:
    """`value` as two new arrays of length `count`."""
    values, bad = np.empty(count, dtype_of(sort)), np.empty(count, np.bool_)
    try:
        values[:] = value[0]
    except OverflowError:  # an ideal index out of range, which an obligation reports
        values[:] = np.clip(np.asarray(value[0], dtype=object), -(1 << 63), (1 << 63) - 1)
    bad[:] = value[1]
    return values, bad


@cache
def _nothing(sort: Sort) -> Value:
    return spread((0, False), 0, sort)


def flatten(index: Sequence[Any], shape: Sequence[int]) -> Any:
    """Row-major positions. An index out of bounds is guarded or undefined, so it may go to any element."""
    flat: Any = 0
    for at, size in zip(index, shape):
        if isinstance(at, np.ndarray):
            flat = flat * size + np.minimum(np.maximum(at, 0), size - 1).astype(np.int64, copy=False)
        else:
            flat = flat * size + min(max(int(at), 0), size - 1)
    return flat


def unflatten(flat: Any, shape: Sequence[int]) -> list[Any]:
    index = []
    for size in reversed(shape):
        flat, at = divmod(flat, size)
        index.append(at)
    return index[::-1]


class Array:
    """`compute` gives the elements at sorted, distinct positions; `complete`, if there is one, gives all faster."""

    def __init__(
        self,
        shape: Sequence[int],
        sort: Sort,
        compute: Callable[[np.ndarray], Value],
        complete: Callable[[], Value] | None = None,
        *,
        frugal: bool = False,
    ) -> None:
        self.shape, self.sort = tuple([max(int(size), 0) for size in shape]), sort
        self.size = math.prod(self.shape)
        if self.size >> 62:
            raise TooLarge
        self._sources: tuple[Any, Any] | None = compute, complete
        #: Whether to compute nothing beyond what is asked, even where the whole would be cheaper.
        self._frugal = frugal
        self._asked = 0
        #: The elements that were asked for one by one, and the positions of those in `held` while it lacks some.
        self._singles: dict[int, Value] = {}
        self.known = _NOWHERE
        self.held: Value = _nothing(sort)

    def whole(self) -> Value:
        if self._sources:
            if self.size > MAX_POINTS:
                raise TooLarge
            complete = self._sources[1]
            if self.size:
                try:
                    found = complete() if complete else self._in_parts(np.arange(self.size))
                except TooLarge:
                    found = self._in_parts(np.arange(self.size))
                self.held = spread(found, self.size, self.sort)
            self._sources = None
        return self.held

    def _in_parts(self, positions: np.ndarray) -> Value:
        assert self._sources
        try:
            return spread(self._sources[0](positions), len(positions), self.sort)
        except TooLarge:
            if len(positions) == 1:
                raise
        parts = [self._in_parts(part) for part in np.array_split(positions, min(8, len(positions)))]
        return tuple(map(np.concatenate, zip(*parts)))  # type: ignore[return-value]

    def at(self, positions: Any) -> Value:
        if not self.size:
            return dtype_of(self.sort) is not object and dtype_of(self.sort)(0), False
        if self._sources:
            # Each request has a fixed cost of about 64 elements.
            self._asked += np.size(positions) + 64
            if self._frugal or self._asked * 2 < self.size or self.size > MAX_POINTS:
                if np.size(positions) == 1:
                    return self._single(positions)
                positions = self._learn(positions)
            else:
                self.whole()
        return self.held[0][positions], self.held[1][positions]

    def _single(self, positions: Any) -> Value:
        batch = isinstance(positions, np.ndarray)
        position = positions.item() if batch else positions
        if position not in self._singles:
            self._singles[position] = self._in_parts(np.array([position]))
        values, bad = self._singles[position]
        return (values.reshape(positions.shape), bad.reshape(positions.shape)) if batch else (values[0], bad[0])

    def _learn(self, positions: Any) -> Any:
        """Compute those of `positions` that are new, and say where all of them are held."""
        slots = self.known.searchsorted(positions)
        new = positions[self.known.take(slots, mode="clip") != positions] if len(self.known) else positions
        if not new.size:
            return slots
        new = np.sort(new, axis=None)
        new = new[np.append(True, new[1:] != new[:-1])]
        found = self._in_parts(new)
        order = np.concatenate([self.known, new]).argsort(kind="stable")
        self.known, values, bad = (np.concatenate(both)[order] for both in zip((self.known, *self.held), (new, *found)))
        self.held = values, bad
        return self.known.searchsorted(positions)

    def take(self, index: Sequence[Any]) -> Value:
        return self.at(flatten(index, self.shape))
