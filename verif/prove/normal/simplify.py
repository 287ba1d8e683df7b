"""Rewrites a term into a simpler one that is equal to it wherever some facts hold.

It settles the conditions that the facts settle, and replaces each read of a computed array by what was computed.
"""

from collections.abc import Callable

from verif.core import clock
from verif.core import terms as t
from verif.core.arrays import open_element, read
from verif.core.logic import all_of, any_of, at_most, between, ite, less, negate, within
from verif.core.loops import Loop
from verif.core.rewriting import substitute
from verif.core.sorts import BOOL
from verif.core.terms import FALSE, TRUE, Term
from verif.prove.arithmetic.facts import Facts
from verif.prove.loops.folds import reduced
from verif.prove.loops.summaries import summary
from verif.prove.normal import division

#: For a computed array with no free variable: another to read in its place, or None to leave the read as it is.
Opener = Callable[[Term], Term | None]

COMPUTED = (t.LAMBDA, t.STORE, t.RESULT)


class Simplifier:
    def __init__(self, opener: Opener) -> None:
        self._opener = opener
        #: Results of loops for which there was no summary once. It is not looked for again.
        self._recurrent: set[Term] = set()
        self._done: dict[tuple[Facts, Term], Term] = {}

    def __call__(self, term: Term, facts: Facts) -> Term:
        if not term.args:
            if term.op not in (t.SYMBOL, t.VAR):
                return term
            return facts.solved.get(term, term) if term.sort is not BOOL else _known(term, facts)
        if term.shape is not None:
            return term
        key = facts.about(term), term
        done = self._done.get(key)
        if done is None:
            done = self._done[key] = self._simplified(term, key[0])
        return done

    def forget(self) -> None:
        self._done.clear()

    def all(self, terms: t.Terms, facts: Facts) -> t.Terms:
        return tuple([self(term, facts) for term in terms])

    def _simplified(self, term: Term, facts: Facts) -> Term:
        op = term.op
        if op == t.ITE:
            return self._choice(term, facts)
        if op in (t.AND, t.OR):
            return self._junction(term, facts)
        if op == t.READ:
            element = self._element(term.args[0], self.all(term.args[1:], facts), facts)
            return _known(element, facts) if element.sort is BOOL else element
        if op == t.FOLD:
            return self._fold(term, facts)
        rebuilt = t.rebuild(term, self.all(term.args, facts))
        if rebuilt is not term and (rebuilt.op != op or op in (t.SUM, t.PRODUCT)):
            # New quotients or comparisons can only come of a rule that changed the op.
            return self(rebuilt, facts) if op in (t.DIV, t.GE, t.EQ, t.WRAP, t.POISONED, t.PAYLOAD) else rebuilt
        if op == t.DIV:
            simpler = division.simplified(rebuilt, facts)
            return rebuilt if simpler is rebuilt else self(simpler, facts)
        if op in (t.MIN, t.MAX):
            return _extreme(rebuilt, facts)
        if op == t.WRAP:
            [exact] = rebuilt.args
            return exact if facts.proves(between(rebuilt.lo, exact, rebuilt.hi)) else rebuilt
        if op in (t.GE, t.EQ):
            return facts.decide(division.multiplied_out(rebuilt, facts))
        return _known(rebuilt, facts) if term.sort is BOOL else rebuilt

    def _choice(self, term: Term, facts: Facts) -> Term:
        condition, then, otherwise = term.args
        condition = self(condition, facts)
        if condition.op == t.CONST:
            return self(then if condition is TRUE else otherwise, facts)
        if condition.data:
            return ite(condition, self(then, facts), self(otherwise, facts))
        taken, other = facts.assume(condition), facts.assume(negate(condition))
        then, otherwise = self(then, taken), self(otherwise, other)
        if condition.op == t.EQ and self(otherwise, taken) is then and _is_total(otherwise, taken):
            return otherwise
        return ite(condition, then, otherwise)

    def _junction(self, term: Term, facts: Facts) -> Term:
        """The plain parts first, and then each compound part where the plain ones have not settled the whole."""
        join, absorbing = (all_of, FALSE) if term.op == t.AND else (any_of, TRUE)
        plain = join([self(arg, facts) for arg in term.args if arg.op not in (t.AND, t.OR)])
        if plain is absorbing:
            return plain
        compound = [arg for arg in term.args if arg.op in (t.AND, t.OR)]
        open_ = facts.assume(plain if term.op == t.AND else negate(plain)) if compound and not plain.data else facts
        whole = join([plain, *[self(arg, open_) for arg in compound]])
        if whole.op not in (t.AND, t.OR) or whole.data or facts.are_unrelated(whole.args):
            return whole
        settled = FALSE if whole.op == t.AND else TRUE
        return settled if facts.proves(negate(whole) if whole.op == t.AND else whole) else whole

    def _element(self, array: Term, index: t.Terms, facts: Facts) -> Term:
        if array.op not in COMPUTED:
            return read(array, index)
        if not array.free:
            source = self._opener(array)
            if source is None:
                return t.make(t.READ, (array, *index), None, array.sort, risky=array.risky)
            if source.op not in COMPUTED:
                return self(read(source, index), facts)
            array = source
        return self.opened(array, index, facts)

    def opened(self, array: Term, index: t.Terms, facts: Facts) -> Term:
        """An element of a computed array by its definition, or else a read of it."""
        clock.tick()
        if array.op != t.RESULT:
            return self(open_element(array, index), facts)
        if array in self._recurrent:
            return self._if_short(array, index, facts)
        # An element out of bounds is never used, so it may be anything.
        plain = [(at, self(size, facts)) for at, size in zip(index, array.dims) if not at.data and not size.data]
        bounded = facts.assume(all_of([within(*pair) for pair in plain]))
        element = summary(array, self.all(index, bounded), bounded, self)
        if element is None:
            self._recurrent.add(array)
        return element or self._if_short(array, index, facts)

    def _if_short(self, array: Term, index: t.Terms, facts: Facts) -> Term:
        """A loop that runs at most once needs no summary."""
        loop = Loop.of(array.args[0]).outermost()
        count = self(loop.counts[0], facts)
        if not facts.proves(at_most(count, 1)):
            return read(array, index)
        once = substitute(loop.nexts[array.param], loop.counters + loop.carried, (t.ZERO, *loop.inits))
        return self(ite(at_most(1, count), read(once, index), read(loop.inits[array.param], index)), facts)

    def _fold(self, term: Term, facts: Facts) -> Term:
        loop = Loop.of(term).apart_from(facts.taken)
        count, inits = self(loop.counts[0], facts), self.all(loop.inits, facts)
        if facts.proves(at_most(count, 0)):
            return inits[0]
        nexts = self.all(loop.nexts, facts.enter(loop.counters[0], count))
        return reduced(Loop(loop.counters, (count,), loop.carried, inits, nexts), 0, facts, self)


def _known(condition: Term, facts: Facts) -> Term:
    return TRUE if condition in facts.known else FALSE if negate(condition) in facts.known else condition


def _is_total(term: Term, facts: Facts) -> bool:
    """Whether it has a meaning wherever the facts hold. A quotient by zero is only made to look like a number."""
    divisors = [part.args[1] for part in t.walk([term], lambda part: part.shape is None) if part.op == t.DIV]
    return all(facts.proves(less(0, divisor)) for divisor in divisors)


def _extreme(term: Term, facts: Facts) -> Term:
    kept = list(term.args)
    for candidate in term.args:
        gaps = [candidate - other for other in kept if other is not candidate]
        if any(facts.proves(at_most(0, gap if term.op == t.MIN else -gap)) for gap in gaps):
            kept.remove(candidate)
    return t.rebuild(term, tuple(kept))
