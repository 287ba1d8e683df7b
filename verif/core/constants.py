"""Constant arrays. They are compared by a digest of their contents, and never walked element by element."""

import hashlib
from collections.abc import Sequence

import numpy as np

from verif.core import terms as t
from verif.core.arrays import read, splat, tabulate
from verif.core.integers import linearize
from verif.core.scalars import number
from verif.core.sorts import Sort
from verif.core.terms import Term


class Table:
    """Elements in row-major order."""

    def __init__(self, values: np.ndarray, sort: Sort) -> None:
        self.values, self.sort = values, sort
        self.digest = hashlib.sha256(repr(values.tolist()).encode() if values.dtype == object else values.data).digest()

    def __hash__(self) -> int:
        return hash(self.digest)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Table) and (self.digest, self.values.dtype) == (other.digest, other.values.dtype)

    def __repr__(self) -> str:
        return f"table.{self.digest.hex()[:6]}"

    def element(self, index: Sequence[int]) -> Term:
        # A read out of bounds is guarded or undefined, so any element will do.
        return number(self.values[min(max(index[0], 0), self.values.size - 1)], self.sort)


def constant_array(values: np.ndarray, shape: Sequence[int], sort: Sort) -> Term:
    """A view of a flat table, so that a constant and its reshaped copy have the same elements."""
    dims = tuple([t.const(size) for size in shape])
    flat = np.ascontiguousarray(values).reshape(-1)
    if flat.size <= 1:
        return splat(number(flat[0] if flat.size else 0, sort), dims, sort)
    table = t.make(t.CONST, (), Table(flat, sort), sort, shape=(t.const(flat.size),))
    return tabulate(dims, sort, lambda index: read(table, [linearize(index, dims)]))
