"""Finds the store that a read may see, without stepping through a long chain of stores to other elements.

Unrolled code stores at `p`, `p + 1`, `p + 2` and so on. Two indices that differ only in their constants are equal just
when those are, so such a run of stores is kept in a table by those constants.
"""

from bisect import bisect_right
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from verif.core import terms as t
from verif.core.integers import expand
from verif.core.terms import Term

S = TypeVar("S")


@dataclass
class Run(Generic[S]):
    """Stores, each into the one before it, that can be looked up by where they write."""

    #: What all their places have in common.
    stem: Hashable = None
    stores: list[S] = field(default_factory=list)
    numbers: dict[Hashable, list[int]] = field(default_factory=dict)

    def add(self, store: S, place: Hashable) -> int:
        self.numbers.setdefault(place, []).append(len(self.stores))
        self.stores.append(store)
        return len(self.stores) - 1

    def latest(self, number: int, place: Hashable) -> S | None:
        """The last store to `place`, of those up to `number`."""
        numbers = self.numbers.get(place, ())
        earlier = bisect_right(numbers, number)
        return self.stores[numbers[earlier - 1]] if earlier else None


def latest_store(array: Term, index: Sequence[Term]) -> Term:
    """`array` without those of its last stores that are plainly to other elements than `index`."""
    if array.op != t.STORE or array.args[0].op != t.STORE:
        return array
    (run, number), (stem, constants) = _place(array), _split(index)
    return (run.latest(number, constants) or run.stores[0].args[0]) if stem == run.stem else array


def _split(index: Sequence[Term]) -> tuple[Hashable, Hashable]:
    sums = [expand(position) for position in index]
    return tuple([tuple(parts.items()) for parts, _ in sums]), tuple([constant for _, constant in sums])


@t.cached
def _places() -> dict[Term, tuple[Run[Term], int]]:
    return {}


def _place(array: Term) -> tuple[Run[Term], int]:
    """The run that a store belongs to, and its number there."""
    places, new, below = _places(), [], array
    while below.op == t.STORE and below not in places:
        new.append(below)
        below = below.args[0]
    for store in reversed(new):
        stem, constants = _split(store.args[3:])
        run = places[below][0] if below in places else None
        if run is None or run.stem != stem or run.stores[-1] is not below:
            run = Run(stem)
        places[store] = run, run.add(store, constants)
        below = store
    return places[array]
