"""Compares two loops in lock step, whether they carry scalars or arrays.

If their last `n` iterations take equal states to equal states, it remains to compare the states before those. One
iteration of one loop may stand for several of the other, or for a block of them.
"""

import math
from collections.abc import Callable, Collection, Iterator
from functools import partial
from itertools import islice, permutations
from typing import TYPE_CHECKING

from verif.core import terms as t
from verif.core.arrays import read
from verif.core.integers import maximum, minimum
from verif.core.logic import all_equal, at_most, between, both, equal, ite, less, negate, within
from verif.core.loops import Loop, fold
from verif.core.rewriting import Substitution, replace, substitute
from verif.core.sorts import INT
from verif.core.terms import Term, Terms
from verif.prove.arithmetic.facts import Facts
from verif.prove.loops.dataflow import same_dataflow
from verif.prove.loops.folds import changes, flattened, shifted
from verif.prove.loops.witness import Depends, only_value, slope

if TYPE_CHECKING:
    from verif.prove.values.compare import Comparison

_MAX_ORDERS, _MAX_PEELED = 6, 10
#: How many iterations may be written out, and how often that may be in vain: in haste, and with patience.
_UNROLLED, _ATTEMPTS = (32, 600), (4, 40)


def is_looped(term: Term) -> bool:
    """Whether it is a fold, or an element of a loop that has no summary."""
    return term.op == t.FOLD or (term.op == t.READ and term.args[0].op == t.RESULT)


def loop_of(term: Term) -> Loop:
    """With one counter, and with what `term` takes from it first."""
    if term.op == t.FOLD:
        return Loop.of(term)
    loop = Loop.of(term.args[0].args[0])
    return loop.only(loop.needed_for(term.args[0].param)).outermost()


def _after(loop: Loop, count: Term) -> Terms:
    """What is carried after `count` iterations, which is no more than the loop has."""
    if count is t.ZERO:
        return loop.inits
    loop = shifted(loop, t.ZERO, count)
    scalars = loop.carried[0].shape is None
    return tuple([fold(loop, k) for k in range(len(loop.carried))]) if scalars else loop.results()


def _step(loop: Loop, number: Term, state: Terms) -> Terms:
    return Substitution(loop.counters + loop.carried, (number, *state)).all(loop.nexts)


def _repeats(loop: Loop) -> int:
    """How many ops in a row the first carried value goes through in one iteration."""
    mask, depths = t.mask_of(loop.carried), dict[Term, int]()

    def depth(term: Term) -> int:
        if term.free & mask and term not in depths:
            counts = term.op in (t.FOLD, t.APPLY, t.WRAP) if loop.carried[0].shape is None else term.op in _UPDATES
            depths[term] = max(map(depth, term.args), default=0) + counts
        return depths.get(term, 0)

    return max(depth(loop.nexts[0]), 1)


_UPDATES = (t.STORE, t.RESULT, t.OPAQUE)


class Induction:
    def __init__(self, comparison: "Comparison") -> None:
        self.comparison, self.simplify = comparison, comparison.simplify
        self._peeled = 0
        self._unrolled, self._attempts = (limits[comparison.goals.solvers.patient] for limits in (_UNROLLED, _ATTEMPTS))

    def refines(self, before: Term, after: Term, facts: Facts) -> bool:
        if before.op != after.op:
            return False
        one, other = (loop_of(term).apart_from(facts.taken) for term in (before, after))
        rules = [lambda: self._loops(one, other, facts), lambda: self._flat_loops(one, other, facts)]
        if before.op == t.READ:
            same_nest = before.args[0].args[0].param == after.args[0].args[0].param
            rules.insert(
                same_nest and one.counts == other.counts,
                lambda: same_dataflow(self.comparison, before.args[0], after.args[0], facts),
            )
        return any(rule() for rule in rules)

    def _flat_loops(self, one: Loop, other: Loop, facts: Facts) -> bool:
        flat = [self._flat(loop, facts) for loop in (one, other)]
        return flat != [one, other] and self._loops(flat[0], flat[1], facts)

    def _flat(self, loop: Loop, facts: Facts) -> Loop:
        while flatter := flattened(loop, facts, self.simplify):
            inside = facts.enter(flatter.counters[0], flatter.counts[0])
            loop = flatter._replace(nexts=self.simplify.all(flatter.nexts, inside))
        return loop

    def _loops(self, one: Loop, other: Loop, facts: Facts) -> bool:
        if one.counts != other.counts:
            pairs = [(blocks, other) for blocks in self._in_blocks(one, other, facts)]
            pairs += [(one, blocks) for blocks in self._in_blocks(other, one, facts)]
            if any(self._paced(a, twin, (1, 1), facts) for a, b in pairs for twin in _orders(a, b)):
                return True
        mine, theirs = _repeats(one), _repeats(other)
        paces = dict.fromkeys([(max(theirs // mine, 1), max(mine // theirs, 1)), (1, 1)])
        ordered = [(1, 1)] if one.counts == other.counts else paces
        return any(self._paced(one, twin, pace, facts) for pace in ordered for twin in _orders(one, other))

    def _in_blocks(self, fine: Loop, coarse: Loop, facts: Facts) -> Iterator[Loop]:
        """`fine` as a loop over blocks, of any size that gives it as many iterations as `coarse` has."""
        [total], [count], bit = fine.counts, coarse.counts, t.bit_of(coarse.counters[0])
        parts = t.walk(coarse.nexts, lambda part: part.free & bit)
        slopes = [slope(p, coarse.counters[0]) for p in parts if p.free & bit and p.sort is INT and not p.data]
        sizes = {size: None for size in slopes if size and size is not t.ONE and not size.free & ~facts.taken}
        for size in sorted(sizes, key=lambda size: size.lo):
            covers = at_most(total, self.simplify(maximum(count, t.ZERO), facts) * size)
            if facts.proves(less(0, size)) and facts.proves(self.simplify(covers, facts)):
                inner = fine.apart_from(fine.binds | facts.taken | size.free | count.free)
                block = t.counter(fine.counters[0].param[0], count)
                inner = shifted(inner._replace(inits=fine.carried), block * size, minimum(size, total - block * size))
                yield Loop((block,), (count,), fine.carried, fine.inits, _after(inner, inner.counts[0]))
                return

    def _paced(self, one: Loop, other: Loop, pace: tuple[int, int], facts: Facts) -> bool:
        """`pace` says how many iterations of each make one step."""
        counts = [self.simplify(maximum(loop.counts[0], t.ZERO), facts) for loop in (one, other)]
        mine, theirs = (self.simplify(count // n, facts) for count, n in zip(counts, pace))
        if mine is theirs or facts.proves(at_most(mine, theirs)) or facts.proves(at_most(theirs, mine)):
            steps = mine if mine is theirs or facts.proves(at_most(mine, theirs)) else theirs
            starts = [count - steps * n for count, n in zip(counts, pace)]
            starts = [t.ZERO if facts.proves(equal(start, 0)) else start for start in starts]
            if t.ZERO in starts and self._ends(one, other, pace, starts, steps, facts):
                return True
            if not any(start is not t.ZERO for start in starts) or pace != (1, 1):
                return False
            # The counts may be equal for a reason that takes more to see.
            return self.comparison.refines(mine, theirs, facts) and self._ends(
                one, other, pace, [t.ZERO] * 2, mine, facts
            )
        if pace == (1, 1) and self.comparison.refines(mine, theirs, facts):
            return self._ends(one, other, pace, [t.ZERO] * 2, mine, facts)
        shorter = at_most(mine, theirs)
        return all(self._paced(one, other, pace, facts.assume(case)) for case in (shorter, negate(shorter)))

    def _ends(
        self, one: Loop, other: Loop, pace: tuple[int, int], starts: list[Term], steps: Term, facts: Facts
    ) -> bool:
        taken = one.binds | other.binds | t.free_in(one.args + other.args)
        inside, [counter] = facts.over([steps], taken)
        state = _shared(one, other, t.unused_names(inside.taken | taken))
        ends = []
        for loop, start, count in zip((one, other), starts, pace):
            current = state
            for n in range(count):
                current = _step(loop, start + counter * count + n, current)
            ends.append(current)
        compare = self.comparison.values
        return all(compare(a, b, inside) for a, b in zip(*ends)) and all(
            compare(a, b, facts) for a, b in zip(_after(one, starts[0]), _after(other, starts[1]))
        )

    def unfolded(self, before: Term, after: Term, facts: Facts) -> bool:
        """A loop against code in which its last iteration, or all of them, are written out."""
        if not is_looped(before) and not is_looped(after):
            return False
        return self._tried(lambda: self._written_out(before, after, facts), facts)

    def unfolded_within(
        self, before: Term, after: Term, mine: Collection[Term], theirs: Collection[Term], facts: Facts
    ) -> bool:
        """Likewise, for a loop that is one of the parts of either side, and that the other side lacks."""

        def opened(part: Term) -> tuple[Term, Term]:
            change = {part: self._at_its_write(part, facts, opened=True) or _peeled(part)}
            return replace(before, change), replace(after, change)

        for side, others in ((mine, theirs), (theirs, mine)):
            part = next((p for p in side if is_looped(p) and p not in others and p not in (before, after)), None)
            if part and not part.risky and len(side) <= len(others) and self._tried(partial(opened, part), facts):
                return True
        return False

    def _tried(self, rewritten: Callable[[], tuple[Term, Term] | None], facts: Facts) -> bool:
        if self.comparison.glancing:
            return False
        self.comparison.goals.solvers.hurried = True
        sides = rewritten() if self._attempts > 0 and self._peeled < _MAX_PEELED else None
        if sides is None:
            return False
        self._peeled += 1
        try:
            proved = self.comparison.values(*sides, facts)
        finally:
            self._peeled -= 1
        self._attempts -= not proved
        return proved

    def _written_out(self, before: Term, after: Term, facts: Facts) -> tuple[Term, Term] | None:
        if is_looped(before) and is_looped(after):
            one, other = _unrolled(before, self._unrolled), _unrolled(after, self._unrolled)
            if one and other:
                return one, other
            if before.op == t.READ and not facts.proves(all_equal(before.args[1:], after.args[1:])):
                return None
            mine, theirs = (maximum(loop.counts[0], t.ZERO) * _repeats(loop) for loop in map(loop_of, (before, after)))
            ahead = self.simplify(mine - theirs, facts)
            for sign in (1, -1) if before.op == t.READ else ():
                if facts.proves(between(0, ahead * sign, _MAX_PEELED)) and not facts.proves(equal(ahead, 0)):
                    return (_peeled(before), after) if sign > 0 else (before, _peeled(after))
            one, other = (self._at_its_write(term, facts, opened=False) or term for term in (before, after))
            return (one, other) if (one, other) != (before, after) else None
        term, written = (before, after) if is_looped(before) else (after, before)
        rest = any(is_looped(part) for part in t.walk([written], lambda part: part.shape is None and not part.binds))
        opened = None if rest else _unrolled(term, max(self._unrolled, written.height))
        opened = opened or self._at_its_write(term, facts, opened=True) or _peeled(term)
        return (opened, after) if term is before else (before, opened)

    def _at_its_write(self, term: Term, facts: Facts, *, opened: bool) -> Term | None:
        """An element that only one iteration can write is what that iteration leaves, which may be `opened`."""
        if term.op != t.READ:
            return None
        loop, index = loop_of(term).apart_from(facts.taken | term.free), term.args[1:]
        [counter], [count] = loop.counters, self.simplify.all(loop.counts, facts)
        inside = facts.enter(counter, count)
        step, old = (self.simplify(read(array, index), inside) for array in (loop.nexts[0], loop.carried[0]))
        guard = changes(step, old, t.mask_of(loop.carried))
        try:
            only = only_value(counter, guard, inside)
        except Depends:
            return None
        if only is None or (not opened and facts.proves(at_most(count - 1, only))):
            return None
        state = _step(loop, only, _after(loop, only)) if opened else _after(loop, only + 1)
        takes_place = both(within(only, count), substitute(guard, [counter], [only]))
        return ite(takes_place, read(state[0], index), read(loop.inits[0], index))


def _orders(one: Loop, other: Loop) -> Iterator[Loop]:
    """`other`, with what it carries in each order that could pair up with `one`."""
    if len(one.carried) == len(other.carried):
        orders = ([0, *rest] for rest in islice(permutations(range(1, len(one.carried))), 720))
        twins = (other.only(order) for order in orders)
        kinds = [(var.sort, len(var.shape or ())) for var in one.carried]
        yield from islice((x for x in twins if [(v.sort, len(v.shape or ())) for v in x.carried] == kinds), _MAX_ORDERS)


def _shared(one: Loop, other: Loop, names: Iterator[str]) -> Terms:
    """An arbitrary state. If either loop never carries poison, states without it are all that need be compared."""
    pairs = [(var, next(names), var.risky and twin.risky) for var, twin in zip(one.carried, other.carried)]
    plain = {var: t.variable(name, var.sort, shape=var.shape, risky=risky) for var, name, risky in pairs}
    sizes = Substitution(plain, plain.values())
    return tuple([t.renamed(var, var.param[0], sizes.all(var.shape or ())) for var in plain.values()])


def _taken_from(term: Term, value: Term) -> Term:
    return value if term.op == t.FOLD else read(value, term.args[1:])


def _peeled(term: Term) -> Term:
    loop = loop_of(term)
    [count] = loop.counts
    last = _step(loop, count - 1, _after(loop, count - 1))[0]
    return ite(less(0, count), _taken_from(term, last), _taken_from(term, loop.inits[0]))


def _unrolled(term: Term, limit: int) -> Term | None:
    loop = loop_of(term)
    if loop.counts[0].op != t.CONST or work(loop) > limit:
        return None
    done: dict[Term, Term] = {init: init for init in loop.inits}

    def run(loop: Loop) -> Terms:
        state = tuple(map(written, loop.inits))
        for number in range(loop.counts[0].param):
            state = tuple(map(written, _step(loop, t.const(number), state)))
        return state

    def written(part: Term) -> Term:
        """With the loops inside the one at hand written out too."""
        if part not in done and part.args and part.op != t.SYMBOL:
            inner = Loop.of(part.args[0]).outermost() if part.op == t.RESULT else None
            if inner and inner.counts[0].op == t.CONST and work(inner) <= limit:
                done.update(zip(Loop.of(part.args[0]).results(), run(inner)))
            if part not in done:
                done[part] = part if inner or part.op == t.FOLD else t.rebuild(part, tuple(map(written, part.args)))
            done[done[part]] = done[part]
        return done.get(part, part)

    return _taken_from(term, run(loop)[0])


def work(loop: Loop) -> float:
    """A bound on the iterations of a loop and of those inside it."""
    parts = t.walk(loop.nexts, lambda part: part.free & loop.binds and part.op not in (t.FOLD, t.LOOP))
    inner = [work(Loop.of(part)) for part in parts if part.op in (t.FOLD, t.LOOP) and part.free & loop.binds]
    return max(inner, default=1.0) * math.prod([max(min(count.hi, 1 << 30), 1) for count in loop.counts])
