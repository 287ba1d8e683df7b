"""Memrefs: a buffer is a carried array, and a view of it substitutes indices."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from verif.core.arrays import Index
from verif.core.sorts import Sort
from verif.core.terms import Terms


@dataclass(frozen=True, eq=False)
class Buffer:
    #: What a caller knows it as, such as "argument 0"; empty if the function allocated it.
    label: str = ""
    #: A second buffer, whose one element says whether this one is not yet freed. Only functions that free have them.
    alive: "Buffer | None" = None


@dataclass(frozen=True, eq=False)
class View:
    buffer: Buffer
    dims: Terms
    sort: Sort
    #: From an index of the view to one of the buffer.
    locate: Callable[[Index], Index] = tuple
    #: Whether a slice, a reshape or the like made it. Such a memref is not the allocation itself, and cannot be freed.
    derived: bool = False

    def through(self, dims: Terms, locate: Callable[[Index], Index]) -> "View":
        return View(self.buffer, dims, self.sort, lambda index: self.locate(locate(index)), derived=True)

    def cast(self, dims: Terms) -> "View":
        """The same memref, with other terms for its sizes."""
        return replace(self, dims=dims)
