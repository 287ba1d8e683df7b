"""Loops that update arrays in place, as statements: where each writes, what it reads, and when.

Each array has a time line of its own. A time is a tuple of positions and counters, and times compare in lexicographic
order. A read has the time of the last update that it sees.
"""

from typing import NamedTuple

from verif.core import terms as t
from verif.core.logic import both, conjuncts, negate
from verif.core.loops import Loop, as_store
from verif.core.rewriting import Substitution, replace
from verif.core.terms import TRUE, Term, Terms


class Irregular(Exception):
    """The loops are not a plain nest of reads and stores."""


class Event(NamedTuple):
    array: int
    at: Terms
    time: Terms

    def substituted(self, change: Substitution) -> "Event":
        return Event(self.array, change.all(self.at), change.all(self.time))


class Domain(NamedTuple):
    counters: Terms = ()
    counts: Terms = ()
    guard: Term = TRUE


class Statement(NamedTuple):
    domain: Domain
    write: Event
    value: Term
    #: By the term in `value` that does the reading.
    reads: dict[Term, Event]


class Statements:
    """Those that make an array, which gets the number 0, and the arrays that are updated along with it."""

    def __init__(self, array: Term, taken: int, start: set[Term]) -> None:
        self.taken, self._start = taken, start
        self._times: dict[Term, tuple[int, Terms]] = {}
        #: A state in one arm of a choice is as its time says only where that arm is taken.
        self._guards: dict[Term, Term] = {}
        self._loops: dict[Term, Loop] = {}
        self._stores: list[tuple[Domain, Term]] = []
        #: What each array holds at first.
        self.initial: list[Term] = []
        self._outside = array.free
        loop = Loop.of(array.args[0])
        for number, k in enumerate(loop.needed_for(array.param)):
            self._trace(loop.results()[k], number, (), Domain(), None)
        self.all = [self._statement(*store) for store in self._stores]

    def _trace(self, array: Term, number: int, prefix: Terms, domain: Domain, base: tuple[Term, int] | None) -> int:
        """The position of this state of an array. `base` is the state that it is made from, with its position."""
        if base and array is base[0]:
            return base[1]
        branches = _branches(array)
        if not base and (array in self._start or not (array.op in (t.STORE, t.RESULT) or branches)):
            self.initial.append(array)
            self._times.setdefault(array, (number, (t.ZERO,)))
            return 0
        if base and array.op == t.LAMBDA and all(size is t.ONE for size in array.dims):
            array = as_store(base[0], array)
        if array.op == t.STORE:
            position = self._trace(array.args[0], number, prefix, domain, base) + 1
            self._stores.append((domain._replace(guard=both(domain.guard, array.args[1])), array))
        elif array.op == t.RESULT:
            loop = self._opened(array.args[0])
            position = self._trace(loop.inits[array.param], number, prefix, domain, base) + 2
            inner, old = (*prefix, t.const(position - 1), *loop.counters), loop.carried[array.param]
            self._note(old, number, (*inner, t.ZERO))
            inside = Domain(domain.counters + loop.counters, domain.counts + loop.counts, domain.guard)
            self._trace(loop.nexts[array.param], number, inner, inside, (old, 0))
        elif branches and (fork := _fork(*branches[1:])):
            position = self._trace(fork, number, prefix, domain, base)
            for case, arm in zip((branches[0], negate(branches[0])), branches[1:]):
                position = self._trace(
                    arm, number, prefix, domain._replace(guard=both(domain.guard, case)), (fork, position)
                )
            position += 1
        else:
            raise Irregular
        self._note(array, number, (*prefix, t.const(position)))
        self._guards[array] = domain.guard
        return position

    def _note(self, array: Term, number: int, time: Terms) -> None:
        if self._times.setdefault(array, (number, time)) != (number, time):
            raise Irregular

    def _opened(self, term: Term) -> Loop:
        if term not in self._loops:
            self._loops[term] = Loop.of(term).apart_from(self.taken)
            self.taken |= self._loops[term].binds
        return self._loops[term]

    def _statement(self, domain: Domain, store: Term) -> Statement:
        base, _, value, *index = store.args
        # A read of what was just stored was replaced by the value. As a read again, it looks like the other side's.
        stored: dict[Term, Term] = {}
        while base.op == t.STORE and base in self._times:
            if base.args[1] is TRUE and base.args[2].op in (t.APPLY, t.WRAP) and base.args[2] is not value:
                stored.setdefault(
                    base.args[2], t.make(t.READ, (base, *base.args[3:]), None, base.sort, risky=base.risky)
                )
            base = base.args[0]
        parts = t.walk([value], lambda part: part.shape is None and not part.binds and part not in stored)
        sources = {part: stored.get(part, part) for part in parts if part in stored or part.op == t.READ}
        reads = {
            part: Event(self._times[read.args[0]][0], read.args[1:], self._times[read.args[0]][1])
            for part, read in sources.items()
            if read.args[0] in self._times
        }
        needed = {part for at in reads for part in conjuncts(self._guards.get(sources[at].args[0], TRUE))}
        if not needed <= set(conjuncts(domain.guard)):
            raise Irregular
        rest = replace(value, {part: t.symbol("read", store.sort if part in stored else part.sort) for part in reads})
        where = [domain.guard, *domain.counts, *index, *[at for event in reads.values() for at in event.at]]
        if t.free_in([rest, *where]) & ~(t.mask_of(domain.counters) | self._outside):
            raise Irregular
        return Statement(domain, Event(self._times[store][0], tuple(index), self._times[store][1]), value, reads)


def _branches(array: Term) -> tuple[Term, Term, Term] | None:
    """The condition and the two arrays, if it is a choice between them."""
    body, index = array.args[-1] if array.op == t.LAMBDA else array, array.args[: len(array.dims)]
    if body.op != t.ITE or body.args[0].free & array.binds:
        return None
    condition, then, otherwise = body.args
    whole = all(
        arm.op == t.READ and arm.args[1:] == index and not arm.args[0].free & array.binds for arm in body.args[1:]
    )
    return (condition, then.args[0], otherwise.args[0]) if whole else None


def history(array: Term) -> list[Term]:
    """An array and its earlier states, latest first."""
    states = [array]
    while (last := states[-1]).op in (t.STORE, t.RESULT) or _branches(last):
        if branches := _branches(last):
            if not (fork := _fork(*branches[1:])):
                break
            states.append(fork)
        else:
            states.append(last.args[0] if last.op == t.STORE else Loop.of(last.args[0]).inits[last.param])
    return states


def _fork(one: Term, other: Term) -> Term | None:
    """The latest state that both are made from."""
    others = set(history(other))
    return next((state for state in history(one) if state in others), None)
