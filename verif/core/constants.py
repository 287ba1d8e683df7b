"""Constant arrays. They are compared by a digest of their contents, and never walked element by element."""

import hashlib
import math
from collections.abc import Sequence

import numpy as np

from verif.core import terms as t
from verif.core.arrays import read, splat, tabulate
from verif.core.integers import linearize
from verif.core.scalars import number
from verif.core.sorts import Sort
from verif.core.terms import Term

_DENSE_UP_TO = 1 << 14


class Table:
    """Elements in row-major order: all `size` of them, or those at the sorted `positions`, with zeros elsewhere."""

    def __init__(self, values: np.ndarray, sort: Sort, size: int, positions: np.ndarray | None = None) -> None:
        self.values, self.sort, self.size, self.positions = values, sort, size, positions
        content = hashlib.sha256(repr(values.tolist()).encode() if values.dtype == object else values.data).digest()
        where = b"" if positions is None else positions.tobytes()
        self.digest = hashlib.sha256(content + size.to_bytes(8) + where).digest()

    def __hash__(self) -> int:
        return hash(self.digest)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Table) and (self.digest, self.values.dtype) == (other.digest, other.values.dtype)

    def __repr__(self) -> str:
        return f"table.{self.digest.hex()[:6]}"

    def at(self, positions: np.ndarray) -> np.ndarray:
        if self.positions is None:
            return self.values[positions]
        slots = np.minimum(np.searchsorted(self.positions, positions), len(self.positions) - 1)
        return np.where(self.positions[slots] == positions, self.values[slots], np.zeros(1, self.values.dtype))

    def element(self, index: Sequence[int]) -> Term:
        # A read out of bounds is guarded or undefined, so any element will do.
        return number(self.at(np.array([min(max(index[0], 0), self.size - 1)]))[0], self.sort)


def constant_array(values: np.ndarray, shape: Sequence[int], sort: Sort) -> Term:
    """A view of a flat table, so that a constant and its reshaped copy have the same elements."""
    flat = np.ascontiguousarray(values).reshape(-1)
    if flat.size <= 1:
        return splat(number(flat[0] if flat.size else 0, sort), tuple(map(t.const, shape)), sort)
    return _viewed(Table(flat, sort, flat.size), shape)


def sparse_array(positions: np.ndarray, values: np.ndarray, shape: Sequence[int], sort: Sort) -> Term:
    """Zeros, but for `values` at the distinct row-major `positions`. Where that is cheap, the same term as if dense."""
    size = math.prod(shape)
    if size <= _DENSE_UP_TO + 16 * len(values):
        dense = np.zeros(size, values.dtype)
        dense[positions] = values
        return constant_array(dense, shape, sort)
    order = np.argsort(positions)
    return _viewed(Table(values[order], sort, size, positions[order]), shape)


def _viewed(table: Table, shape: Sequence[int]) -> Term:
    flat = t.make(t.CONST, (), table, table.sort, shape=(t.const(table.size),))
    dims = tuple(map(t.const, shape))
    return tabulate(dims, table.sort, lambda index: read(flat, [linearize(index, dims)]))
