"""The normal form of a fold over scalars. Each rule takes a step that is already simplified."""

from collections.abc import Callable, Iterator
from itertools import combinations, islice

from verif.core import terms as t
from verif.core.integers import ceil_divide, expand, linear_in, maximum, minimum, wrap
from verif.core.logic import all_of, any_of, at_most, both, conjuncts, equal, ite, less, negate, within
from verif.core.loops import Loop, fold
from verif.core.poison import poisoned
from verif.core.rewriting import Substitution, replace, substitute
from verif.core.scalars import apply, neutral, number
from verif.core.terms import FALSE, TRUE, Term
from verif.prove.arithmetic.facts import Facts
from verif.prove.loops.witness import Depends, narrowed, only_value, slope

Simplify = Callable[[Term, Facts], Term]

_MAX_CASES, _MAX_CHOICES = 16, 3


def reduced(loop: Loop, k: int, facts: Facts, simplify: Simplify) -> Term:
    """Scalar `k` at the end of a loop with one counter. `facts` are those outside it."""
    loop = _without_twins(loop.only(loop.needed_for(k)))
    if len(loop.carried) == 1:
        loop = loop._replace(nexts=(_guarded(_without_zeros(loop), loop.carried[0]),))
    try:
        return _Reduction(loop, facts, simplify).result()
    except Depends as open_:
        whole = fold(loop, 0)
        sides = [simplify(whole, facts.assume(c)) for c in (open_.condition, negate(open_.condition))]
        return ite(open_.condition, *sides)


def _without_twins(loop: Loop) -> Loop:
    """Two carried values that start alike and are given the same in each iteration are one."""
    firsts: dict[object, Term] = {}
    kept = [firsts.setdefault((init, step, var.sort, var.risky), var) for var, init, step in zip(*loop[2:])]
    if len(firsts) == len(kept):
        return loop
    loop = loop._replace(nexts=Substitution(loop.carried, kept).all(loop.nexts))
    return _without_twins(loop.only(loop.needed_for(0)))


def cases(term: Term) -> Iterator[tuple[Term, Term, Term]]:
    """For each condition on counters that a choice inside `term` turns on: it, and `term` with and without it."""
    parts = t.walk(term.args, lambda part: part.data and part.shape is None and not part.binds)
    conditions = [part.args[0] for part in parts if part.op == t.ITE and part.data and not part.args[0].data]
    for condition in islice(dict.fromkeys(conditions), _MAX_CHOICES if not term.binds else 0):
        yield condition, replace(term, {condition: TRUE}), replace(term, {condition: FALSE})


def _without_zeros(loop: Loop) -> Term:
    """The step of a sum, skipped where it adds +0.0. That changes only -0.0, which a sum is only if it starts so."""
    [old], [init], [step] = loop.carried, loop.inits, loop.nexts
    if step.op != t.APPLY or step.param != ("add", ()) or old not in step.args:
        return step
    if init.op != t.CONST or init is neutral("add", step.sort):
        return step
    idle = apply("add", (old, number(0.0, step.sort)), step.sort)
    for condition, then, otherwise in cases(step):
        if idle in (then, otherwise):
            return ite(condition, old if then is idle else then, old if otherwise is idle else otherwise)
    return step


def _guarded(step: Term, old: Term) -> Term:
    """Padding with a neutral element is a guard."""
    for condition, then, otherwise in cases(step) if step.op != t.ITE else ():
        if old in (then, otherwise):
            return ite(condition, _guarded(then, old), _guarded(otherwise, old))
    return step


def changes(step: Term, old: Term, carried: int) -> Term:
    """A condition, free of what is `carried`, without which `step` is `old`."""
    if step is old:
        return FALSE
    if step.op != t.ITE or step.args[0].free & carried:
        return TRUE
    condition, then, otherwise = step.args
    then, otherwise = changes(then, old, carried), changes(otherwise, old, carried)
    if FALSE in (then, otherwise):
        return both(condition, then) if otherwise is FALSE else both(negate(condition), otherwise)
    return ite(condition, then, otherwise)


def _given(step: Term, old: Term, carried: int) -> Term:
    """`step`, where `changes` of it holds."""
    if step.op != t.ITE or step.args[0].free & carried:
        return step
    condition, then, otherwise = step.args
    if old in (then, otherwise):
        return _given(then if otherwise is old else otherwise, old, carried)
    return ite(condition, _given(then, old, carried), _given(otherwise, old, carried))


class _Reduction:
    """`for i < count: if guard(i): carried = values(i, carried)`."""

    def __init__(self, loop: Loop, facts: Facts, simplify: Simplify) -> None:
        self.loop, self.facts, self.simplify = loop, facts, simplify
        [self.counter], [self.count] = loop.counters, loop.counts
        self.bit, self.carried = t.bit_of(self.counter), t.mask_of(loop.carried)
        guards = [changes(step, old, self.carried) for step, old in zip(loop.nexts, loop.carried)]
        self.guard = any_of(guards)
        self.values = tuple(
            _given(step, old, self.carried) if guard is self.guard else step
            for step, old, guard in zip(loop.nexts, loop.carried, guards)
        )

    def result(self) -> Term:
        if self.guard is FALSE:
            return self.loop.inits[0]
        init = self.loop.inits[0]
        if init.op == t.POISON and poisoned(substitute(self.loop.nexts[0], self.loop.carried[:1], [init])) is TRUE:
            return init
        inside = self.facts.enter(self.counter, self.count)
        # An inner fold that does not run changes nothing either.
        pairs = zip(self.values, self.loop.carried)
        runs = any_of(
            [less(0, v.args[1]) if v.op == t.FOLD and Loop.of(v).inits[0] is old else TRUE for v, old in pairs]
        )
        runs = TRUE if runs.free & self.carried or not runs.free & self.bit else runs
        only, bounded = narrowed(self.counter, both(self.guard, runs), inside)
        if only is None and self.facts.proves(at_most(self.count, 1)):
            only = t.ZERO
        if only is not None:
            return self._iteration(self.simplify(only, self.facts))
        if (iterations := self._few_iterations(inside)) is not None:
            return self._in_turn(iterations)
        self.guard = self.guard if bounded is both(self.guard, runs) else bounded
        hoisted = all_of([part for part in conjuncts(self.guard) if not part.free & self.bit])
        hoisted = TRUE if self.facts.proves(hoisted) else hoisted
        facts = self.facts if hoisted.data else self.facts.assume(hoisted)
        return ite(hoisted, self._over_range(facts), self.loop.inits[0])

    def _iteration(self, at: Term) -> Term:
        """The effect of one iteration, if it takes place."""
        guard = both(within(at, self.count), substitute(self.guard, [self.counter], [at]))
        if any(part.op == t.DIV and part.args[1].op != t.CONST for part in expand(self.count)[0]):
            # The guard was simplified by the knowledge that the loop runs. The count must be, to match it.
            runs = within(t.ZERO, self.count)
            guard = both(runs, self.simplify(guard, self.facts.assume(runs)))
        value = Substitution((self.counter, *self.loop.carried), (at, *self.loop.inits))(self.values[0])
        if self.values[0].free & self.bit:
            return self.simplify(ite(guard, value, self.loop.inits[0]), self.facts)
        return ite(self.simplify(guard, self.facts), value, self.loop.inits[0])

    def _few_iterations(self, inside: Facts) -> list[tuple[Term, Term]] | None:
        """If each case of the guard holds in only one iteration: those, in order, each with whether it holds there."""
        parts = conjuncts(self.guard)
        either = next((part.args for part in parts if part.op == t.OR and part.free & self.bit), ())
        rest = all_of([part for part in parts if part.args is not either])
        found: list[tuple[Term, Term]] = []
        for case in either if len(either) <= _MAX_CASES else ():
            only = only_value(self.counter, both(rest, case), inside)
            if only is None:
                return None
            only = self.simplify(only, self.facts)
            holds = both(within(only, self.count), substitute(both(rest, case), [self.counter], [only]))
            holds, place = self.simplify(holds, self.facts), 0
            for other, other_holds in found:
                together = self.facts.assume(both(holds, other_holds))
                if together.proves(at_most(other, only)) or together.is_impossible():
                    place = found.index((other, other_holds)) + 1
            found.insert(place, (only, holds))
        for (one, holds), (other, other_holds) in combinations(found, 2):
            together = self.facts.assume(both(holds, other_holds))
            if not together.proves(at_most(one, other)) and not together.is_impossible():
                return None
        return found or None

    def _in_turn(self, iterations: list[tuple[Term, Term]]) -> Term:
        state = self.loop.inits
        for n, (at, holds) in enumerate(iterations):
            again = any_of([both(earlier, equal(other, at)) for other, earlier in iterations[:n]])
            values = Substitution((self.counter, *self.loop.carried), (at, *state)).all(self.values)
            state = tuple([ite(both(holds, negate(again)), new, old) for new, old in zip(values, state)])
        return self.simplify(state[0], self.facts)

    def _over_range(self, facts: Facts) -> Term:
        """Bounds in the guard become bounds of the loop."""
        lows, highs, rest = [t.ZERO], [self.count], []
        for part in [part for part in conjuncts(self.guard) if part.free & self.bit]:
            found = linear_in(part.args[0], self.counter, self.bit) if part.op == t.GE else None
            if found and facts.proves(less(0, found[0])):
                lows.append(ceil_divide(-found[1], found[0]))
            elif found and facts.proves(less(found[0], 0)):
                highs.append(found[1] // -found[0] + 1)
            else:
                rest.append(part)
        nexts = tuple([ite(all_of(rest), value, old) for value, old in zip(self.values, self.loop.carried)])
        loop = self.loop._replace(nexts=nexts)
        if len(lows) + len(highs) > 2:
            low = self.simplify(maximum(*lows), facts)
            count = self.simplify(minimum(*[high - low for high in highs]), facts)
            return self.simplify(fold(shifted(loop, low, count), 0), facts)
        flat = flattened(loop, facts, self.simplify, naturally=True) or self._joined(loop, facts)
        return self.simplify(fold(flat, 0), facts) if flat else self._closed(loop, facts) or fold(loop, 0)

    def _joined(self, loop: Loop, facts: Facts) -> Loop | None:
        """One loop for this one and the one that it starts from, if it goes on where that one stops."""
        if len(loop.carried) > 1 or loop.inits[0].op != t.FOLD or len(Loop.of(loop.inits[0]).carried) > 1:
            return None
        first = Loop.of(loop.inits[0]).apart_from(facts.taken | loop.binds)
        done, inside = self.simplify(maximum(first.counts[0], t.ZERO), facts), facts.enter(self.counter, self.count)
        if first.carried[0].sort is not loop.carried[0].sort or first.carried[0].risky != loop.carried[0].risky:
            return None
        if any(part.binds and part.free & first.binds for part in t.walk(first.nexts) if part.op != t.FOLD):
            return None
        onwards = Substitution(first.counters + first.carried, (done + self.counter, *loop.carried))(first.nexts[0])
        if self.simplify(onwards, inside) is not loop.nexts[0]:
            return None
        return shifted(first, t.ZERO, self.simplify(done + maximum(self.count, t.ZERO), facts))

    def _closed(self, loop: Loop, facts: Facts) -> Term | None:
        """If the last iteration alone counts, or each adds the same integer."""
        step, old, init = loop.nexts[0], loop.carried[0], loop.inits[0]
        if not step.free & self.carried:
            last = substitute(step, [self.counter], [self.count - 1])
            return self.simplify(ite(less(0, self.count), last, init), facts)
        if (
            step.op == t.WRAP
            and step.param is old.sort
            and not init.risky
            and not (stride := step.args[0] - old).free & loop.binds
        ):
            return self.simplify(wrap(init + stride * maximum(self.count, t.ZERO), step.param), facts)
        return None


def shifted(loop: Loop, start: Term, count: Term) -> Loop:
    """`count` iterations of a loop, from number `start` on, with the same initial values."""
    [old] = loop.counters
    counter = t.counter(old.param[0], count)
    return loop._replace(
        counters=(counter,), counts=(count,), nexts=Substitution([old], [start + counter]).all(loop.nexts)
    )


def _inner(loop: Loop) -> tuple[Term, Term, t.Terms] | None:
    """If the body is one loop over all that is carried: its counter, its count and its steps."""
    if any(step.op not in (t.FOLD, t.RESULT) for step in loop.nexts):
        return None
    counter, count, steps = None, None, dict[Term, Term]()
    for old, step in zip(loop.carried, loop.nexts):
        inner = Loop.of(step) if step.op == t.FOLD else Loop.of(step.args[0]).outermost()
        inner = inner.only(inner.needed_for(0 if step.op == t.FOLD else step.param))
        if t.free_in(inner.counts + inner.nexts) & t.mask_of(loop.carried) & ~inner.binds or inner.inits[0] is not old:
            return None
        count = count or inner.counts[0]
        counter = counter or t.counter(next(t.unused_names(t.free_in(loop.args) | loop.binds)), count)
        if inner.counts[0] is not count or len(set(inner.inits) & set(loop.carried)) < len(inner.inits):
            return None
        nexts = Substitution(inner.counters + inner.carried, (counter, *inner.inits)).all(inner.nexts)
        if any(steps.setdefault(var, new) is not new for var, new in zip(inner.inits, nexts)):
            return None
    assert counter and count
    return counter, count, tuple([steps[old] for old in loop.carried])


def flattened(loop: Loop, facts: Facts, simplify: Simplify, *, naturally: bool = False) -> Loop | None:
    """Two nested loops as one, if all inner runs are of one length, except that they may stop at a common end.

        for i < n: for k < clamp(total - i * size, 0, size)        is        for u < total

    with `i == u div size` and `k == u mod size`, provided that `total <= max(n, 0) * max(size, 0)`.
    If `naturally`, only where the step then needs no division.
    """
    found = _inner(loop)
    if found is None:
        return None
    [outer], [count], (inner, length, steps) = loop.counters, loop.counts, found
    bit = t.bit_of(outer)
    inside = facts.enter(outer, count)
    for size in _sizes(length, outer):
        if naturally and t.free_in(Substitution([inner], [inner - outer * size]).all(steps)) & bit:
            continue
        rows, width = maximum(count, t.ZERO), maximum(size, t.ZERO)
        whole = simplify(rows, facts) * simplify(width, facts)
        ends = [end for part in _parts(length) if not (end := part + outer * size).free & bit]
        total = simplify(minimum(whole, *ends), facts)
        expected = minimum(size, total - outer * size)
        if length is size or inside.proves(simplify(equal(maximum(length, t.ZERO), maximum(expected, t.ZERO)), inside)):
            flat = t.counter(outer.param[0], total)
            nexts = Substitution([outer, inner], [flat // size, flat % size]).all(steps)
            return Loop((flat,), (total,), loop.carried, loop.inits, nexts)
    return None


def _parts(length: Term) -> list[Term]:
    """What a length is the least or the greatest of."""
    if length.op in (t.MIN, t.MAX):
        return [part for arg in length.args for part in _parts(arg)]
    extremes = [arg for arg in length.args if arg.op in (t.MIN, t.MAX)] if length.op == t.SUM else []
    if len(extremes) != 1:
        return [length]
    scale = length.param[0][length.args.index(extremes[0])]
    return [length + (part - extremes[0]) * scale for part in _parts(extremes[0])]


def _sizes(length: Term, outer: Term) -> list[Term]:
    if not length.free & t.bit_of(outer):
        return [length]
    return list(dict.fromkeys([-scale for part in _parts(length) if (scale := slope(part, outer))]))
