"""Finds the one iteration in which a guard can hold.

If the guard gives `0 <= r - a * i < a`, then `i` is `r div a`. That covers an equation for `i`, and a tile of any
size that holds the element in question. Where `i` occurs only inside a quotient, the quotient is found first.
"""

from collections.abc import Iterator
from itertools import islice

from verif.core import terms as t
from verif.core.integers import expand, factors, linear_in, pull_multiples
from verif.core.logic import all_equal, all_of, at_most, both, conjuncts, equal, less, nonnegative, within
from verif.core.rewriting import replace, substitute
from verif.core.sorts import INT
from verif.core.terms import Term, Terms
from verif.prove.arithmetic.facts import Facts

_MAX_QUOTIENTS = 12


class Depends(Exception):
    """There is an answer once it is known whether `condition` holds."""

    def __init__(self, condition: Term) -> None:
        self.condition = condition


def slope(total: Term, counter: Term) -> Term | None:
    """By how much `total` grows with `counter`, leaving aside where that occurs inside a quotient or the like."""
    scale, _ = pull_multiples(total, counter)
    return None if scale is t.ZERO or scale.free & t.bit_of(counter) else scale


def only_value(counter: Term, guard: Term, facts: Facts) -> Term | None:
    """A term without `counter` that it equals wherever `guard` holds. `facts` must not have solved it."""
    return narrowed(counter, guard, facts)[0]


def narrowed(counter: Term, guard: Term, facts: Facts) -> tuple[Term | None, Term]:
    """`only_value`, and an equal guard in which the quotients that it fixes have become bounds."""
    for _ in range(_MAX_QUOTIENTS):
        found = _pin(counter, guard, facts)
        if found is None or found[0] is counter:
            return found and found[1], guard
        quotient, value = found
        dividend, divisor = quotient.args
        if not facts.assume(guard).proves(less(0, divisor)):
            break
        rest = dividend - value * divisor
        guard = all_of([replace(guard, {quotient: value}), nonnegative(rest), less(rest, divisor)])
    return None, guard


def arbitrary_key(length: int, taken: int) -> Terms:
    names = t.unused_names(taken)
    return tuple([t.variable(next(names), INT, within=(-t.INFINITY, t.INFINITY)) for _ in range(length)])


def reaching(counters: Terms, counts: Terms, guard: Term, key: Terms, values: Terms, facts: Facts) -> Term | None:
    """The condition on `key` under which `values` equal it in some iteration of a nest, if no two can do so."""
    levels = [facts]
    for counter, count in zip(counters, counts):
        levels.append(levels[-1].enter(counter, count))
    guard = both(guard, all_equal(key, values))
    for counter, count, level in reversed(list(zip(counters, counts, levels[1:]))):
        try:
            only = only_value(counter, guard, level)
        except Depends:
            return None
        if only is None and not level.proves(at_most(count, 1)):
            return None
        guard = both(within(only or t.ZERO, count), substitute(guard, [counter], [only or t.ZERO]))
    return guard


def _pin(counter: Term, guard: Term, facts: Facts) -> tuple[Term, Term] | None:
    mask, unsigned = t.bit_of(counter), None
    for comparison, plain in _comparisons(guard, mask):
        total = comparison.args[0]
        for unknown in _unknowns(total, counter):
            found = linear_in(total, unknown, mask)
            if found is None:
                continue
            scale, rest = found
            if plain and comparison.op == t.EQ and scale in (t.ONE, t.const(-1)):
                return unknown, -rest * scale
            inner = facts.assume(guard)
            sign = 1 if inner.proves(less(0, scale)) else -1 if inner.proves(less(scale, 0)) else 0
            if not sign:
                unsigned = unsigned or (scale if plain and comparison.op == t.EQ else None)
                continue
            size = scale * sign
            # As an upper bound where it can be read as one, so that equal guards give equal quotients.
            rest = -rest * sign if comparison.op == t.EQ or sign < 0 else size - 1 - rest
            gap = rest - size * unknown
            if inner.proves(both(nonnegative(gap), less(gap, size))):
                return unknown, rest // size
    for value in _residues(counter, guard):
        if facts.assume(guard).proves(equal(counter, value)):
            return counter, value
    if unsigned:
        for condition in (less(0, unsigned), less(unsigned, 0)):
            if facts.decide(condition) is condition:
                raise Depends(condition)
    return None


def _residues(counter: Term, guard: Term) -> Iterator[Term]:
    """Guesses for a counter that deals out positions in turn, as `i` does in `(j - a * i) mod d < a`."""
    mask = t.bit_of(counter)
    parts = t.walk([guard], lambda part: part.free & mask and not part.data)
    for quotient in islice((part for part in parts if part.op == t.DIV and part.free & mask), 2):
        dividend, divisor = quotient.args
        found = linear_in(dividend, counter, mask)
        if found and not divisor.free & mask:
            scale, rest = found
            yield (-rest % divisor + scale - 1) // scale if scale.lo > 0 else rest % divisor // -scale


def _comparisons(guard: Term, mask: int) -> Iterator[tuple[Term, bool]]:
    """Those that involve the counter, and whether each is a conjunct. Equations come first."""
    parts = [part for part in conjuncts(guard) if part.free & mask]
    yield from ((part, True) for op in (t.EQ, t.GE) for part in parts if part.op == op)
    nested = t.walk([part for part in parts if part.op == t.OR], lambda term: term.op in (t.AND, t.OR))
    yield from ((part, False) for part in nested if part.op in (t.GE, t.EQ) and part.free & mask)


def _unknowns(total: Term, counter: Term) -> list[Term]:
    mask = t.bit_of(counter)
    atoms = dict.fromkeys([factor for monomial in expand(total)[0] for factor in factors(monomial)])
    return [a for a in atoms if a is counter or (a.op == t.DIV and a.free & mask and not a.args[1].free & mask)]
