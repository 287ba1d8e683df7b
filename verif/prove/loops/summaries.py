"""One element of the array that a loop gives, as a fold over scalars.

The element is followed through the body. Each element of a carried array that this reads must be

- at an index that is the same in every iteration: it is then followed too, as one more scalar of the fold; or
- in an array that does not depend on the one at hand: it is then the result of the earlier iterations; or
- not written by any earlier iteration: it then has its initial value.

Otherwise, as in a stencil in place, there is no summary.
"""

from contextlib import suppress

from verif.core import terms as t
from verif.core.arrays import function, positions, read
from verif.core.logic import all_equal, all_of, any_of, both, equal, ite, less, negate
from verif.core.loops import Loop
from verif.core.rewriting import Substitution
from verif.core.terms import Term, Terms
from verif.prove.arithmetic.facts import Facts
from verif.prove.loops.folds import Simplify, changes, reduced

_MAX_CELLS, _MAX_OF_ONE_ARRAY = 8, 3


class _Recurrent(Exception):
    pass


def summary(result: Term, index: Terms, facts: Facts, simplify: Simplify) -> Term | None:
    loop = Loop.of(result.args[0])
    loop = loop.only(loop.needed_for(result.param)).apart_from(facts.taken | t.free_in(index))
    independent = any(0 not in loop.needed_for(k) for k in range(1, len(loop.carried)))
    for follows in (True, False)[: 1 + independent]:
        with suppress(_Recurrent):
            return _Cells(loop, facts, simplify, t.free_in(index), follows).final(index)
    return None


def earlier(these: Terms, those: Terms) -> Term:
    """That one iteration comes before another."""
    return any_of([both(all_equal(these[:n], those[:n]), less(these[n], those[n])) for n in range(len(these))])


class _Cells:
    """The elements that are followed, each with the variable that holds it."""

    def __init__(self, loop: Loop, facts: Facts, simplify: Simplify, used: int, follows: bool) -> None:
        self.loop, self.simplify = loop, simplify
        #: Whether to follow the elements of arrays that could also be taken from the earlier iterations.
        self.follows = follows
        self.mask = t.mask_of(loop.carried)
        self.levels, self.counts = [facts], list[Term]()
        for counter, count in zip(loop.counters, loop.counts):
            self.counts.append(simplify(count, self.levels[-1]))
            self.levels.append(self.levels[-1].enter(counter, self.counts[-1]))
        taken, depth = facts.taken | used | loop.binds | t.free_in(loop.args), 0
        while (reserved := sum(t.bit(f"a{depth}.{n}") for n in range(_MAX_CELLS))) & taken:
            depth += 1
        self.prefix, self.reserved = f"a{depth}.", reserved
        #: What the folds inside the body bind. An index that depends on it is not the same in every iteration.
        self.local = 0
        self.cells: list[tuple[int, Terms, Term]] = []
        self._done: dict[tuple[Facts, Term], Term] = {}

    def final(self, index: Terms) -> Term:
        loop, inside = self.loop, self.levels[-1]
        self._follow(0, index)
        steps = [self._resolved(self.simplify(read(loop.nexts[k], at), inside), inside) for k, at, _ in self.cells]
        carried = tuple([var for _, _, var in self.cells])
        inits = tuple([self.simplify(read(loop.inits[k], at), self.levels[0]) for k, at, _ in self.cells])
        for depth in reversed(range(len(loop.counters))):
            level = Loop(
                (loop.counters[depth],), (self.counts[depth],), carried, carried if depth else inits, (*steps,)
            )
            wanted = range(len(steps) if depth else 1)
            steps = [reduced(level, k, self.levels[depth], self.simplify) for k in wanted]
        return steps[0]

    def _follow(self, k: int, index: Terms) -> Term:
        if len(self.cells) == _MAX_CELLS:
            raise _Recurrent
        array = self.loop.carried[k]
        self.cells.append((k, index, t.variable(f"{self.prefix}{len(self.cells)}", array.sort, risky=array.risky)))
        return self.cells[-1][2]

    def _resolved(self, term: Term, facts: Facts) -> Term:
        """`term` with no read of a carried array."""
        if not term.free & self.mask:
            return term
        if (facts, term) not in self._done:
            self._done[facts, term] = self._resolve(term, facts)
        return self._done[facts, term]

    def _resolve(self, term: Term, facts: Facts) -> Term:
        if term.op == t.OPAQUE and term.shape is not None:
            return t.rebuild(term, tuple([self._resolved(arg, facts) for arg in term.args]))
        if term.shape is not None:
            return self._array(term, facts)
        if term.op == t.READ and term.args[0].op == t.VAR and t.bit_of(term.args[0]) & self.mask:
            k = [t.bit_of(var) for var in self.loop.carried].index(t.bit_of(term.args[0]))
            return self._element(k, tuple([self._resolved(at, facts) for at in term.args[1:]]), facts)
        if term.op == t.ITE and not term.args[0].data:
            condition, then, otherwise = term.args
            then = self._resolved(then, facts.assume(condition))
            return ite(condition, then, self._resolved(otherwise, facts.assume(negate(condition))))
        if term.op == t.FOLD:
            inner = Loop.of(term).apart_from(facts.taken | self.reserved | self.mask | self._used())
            self.local |= inner.binds
            count = self._resolved(inner.counts[0], facts)
            inits = tuple([self._resolved(init, facts) for init in inner.inits])
            nexts = tuple([self._resolved(step, facts.enter(inner.counters[0], count)) for step in inner.nexts])
            return t.rebuild(term, Loop(inner.counters, (count,), inner.carried, inits, nexts).args)
        return t.rebuild(term, tuple([self._resolved(arg, facts) for arg in term.args]))

    def _array(self, array: Term, facts: Facts) -> Term:
        """One that an opaque op is given."""
        if array.op == t.RESULT or t.free_in(array.dims) & self.mask:
            raise _Recurrent
        inside, index = facts.over(array.dims, self.reserved | self.mask | self._used() | array.free)
        element = self._resolved(self.simplify(read(array, positions(index, array.dims)), inside), inside)
        return function(index, array.dims, element, array.sort)

    def _used(self) -> int:
        return t.free_in(self.loop.counts + self.loop.inits + self.loop.nexts + self.cells[0][1])

    def _element(self, k: int, index: Terms, facts: Facts) -> Term:
        for array, at, var in self.cells:
            if array == k and (at == index or facts.proves(all_of(map(equal, at, index)))):
                return var
        inner = self.reserved | self.local | self.loop.binds | t.mask_of(facts.counters[len(self.levels[0].counters) :])
        fixed = not t.free_in(index) & inner
        followed, independent = sum(array == k for array, _, _ in self.cells), 0 not in self.loop.needed_for(k)
        if fixed and not followed and (self.follows or not independent):
            return self._follow(k, index)
        if independent and not followed:
            value = self.simplify(read(self._so_far(k, facts), index), facts)
            if not value.free & self.mask:
                return value
        if self._is_untouched(k, index, facts):
            return self.simplify(read(self.loop.inits[k], index), facts)
        if fixed and followed < _MAX_OF_ONE_ARRAY:
            return self._follow(k, index)
        raise _Recurrent

    def _so_far(self, k: int, facts: Facts) -> Term:
        """A carried array as this iteration finds it: after the earlier runs of each of the nested loops."""
        loop = self.loop.only(self.loop.needed_for(k))
        arrays, counts = loop.inits, loop.counts
        for depth, counter in enumerate(loop.counters):
            other = t.renamed(counter, next(t.unused_names(facts.taken | loop.binds | t.free_in(loop.args))))
            change = Substitution([counter], [other])
            counters, rest = (other, *loop.counters[depth + 1 :]), change.all(counts[depth + 1 :])
            arrays = Loop(counters, (counter, *rest), loop.carried, arrays, change.all(loop.nexts)).results()
        return arrays[0]

    def _is_untouched(self, k: int, index: Terms, facts: Facts) -> bool:
        taken = facts.taken | self.loop.binds | self.reserved | t.free_in(index)
        other = self.loop.apart_from(taken)
        for counter, count in zip(other.counters, other.counts):
            facts = facts.enter(counter, self.simplify(count, facts))
        facts = facts.assume(earlier(other.counters, self.loop.counters))
        old = self.simplify(read(other.carried[k], index), facts)
        step = self.simplify(read(other.nexts[k], index), facts)
        return facts.proves(negate(changes(step, old, 0))) or facts.is_impossible()
