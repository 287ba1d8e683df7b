"""Conditions as questions of linear integer arithmetic.

Each monomial, and each term that is not arithmetic, is one unknown. What `div`, `min`, a wrap or a choice means is
stated beside it. A question says no more than is true of the terms, so if it has no solution, neither have they.
"""

from collections.abc import Callable, Iterable
from itertools import permutations

from verif.core import terms as t
from verif.core.integers import expand, pull_multiples
from verif.core.logic import all_of, any_of, equal, negate
from verif.core.sorts import BOOL
from verif.core.terms import FALSE, Term

#: Numbers from here on are limits of machine integers. Solvers are faster without them, and seldom need them.
WIDE = 1 << 40

#: The least and the greatest value that a term is known to have.
Ranges = Callable[[Term], t.Bounds]


def ge(term: Term) -> Term:
    """`term >= 0` as it stands. `logic.nonnegative` would simplify a definition away by that same definition."""
    return t.make(t.GE, (term,), None, BOOL)


def eq(term: Term) -> Term:
    return t.make(t.EQ, (term,), None, BOOL)


@t.cached
def unknowns(formula: Term) -> t.Terms:
    if formula.op in (t.GE, t.EQ):
        return tuple(expand(formula.args[0])[0])
    if formula.op in (t.AND, t.OR, t.NOT):
        return tuple(dict.fromkeys([unknown for arg in formula.args for unknown in unknowns(arg)]))
    return () if formula.op == t.CONST else (formula,)


@t.cached
def is_wide(formula: Term) -> bool:
    if formula.op in (t.GE, t.EQ):
        parts, constant = expand(formula.args[0])
        return max(map(abs, (constant, *parts.values()))) >= WIDE
    return formula.op in (t.AND, t.OR, t.NOT) and any(map(is_wide, formula.args))


@t.cached
def _quotient(quotient: Term, dividend: Term, divisor: Term) -> Term:
    rest = dividend - quotient * divisor
    bounds = [ge(rest), ge(divisor - 1 - rest)]
    return all_of(bounds)


@t.cached
def _definition(unknown: Term) -> Term:
    op, args = unknown.op, unknown.args
    if op in (t.MIN, t.MAX):
        gaps = [arg - unknown if op == t.MIN else unknown - arg for arg in args]
        return all_of([*map(ge, gaps), any_of([ge(-gap) for gap in gaps])])
    if op == t.WRAP:
        span = 1 << unknown.param.width
        return eq(args[0] - (args[0] + span // 2) // span * span - unknown)
    if op == t.ITE:
        condition, then, otherwise = args
        same = equal if unknown.sort is BOOL else lambda a, b: eq(a - b)
        return any_of([all_of([condition, same(unknown, then)]), all_of([negate(condition), same(unknown, otherwise)])])
    return t.TRUE


@t.cached
def _range(unknown: Term, lo: float, hi: float, limit: float) -> t.Terms:
    ends = ((1, lo), (-1, hi))
    return tuple([ge((unknown - int(end)) * sign) for sign, end in ends if abs(end) < limit])


class Question:
    """Formulas that are to hold together, with the definitions of their unknowns."""

    def __init__(self, ranges: Ranges, *, wide: bool = False) -> None:
        self.ranges, self.wide = ranges, wide
        self.formulas: dict[Term, None] = {}
        self.unknowns: dict[Term, None] = {}
        self.quotients: list[Term] = []
        self.products: list[Term] = []

    def add(self, formulas: Iterable[Term]) -> None:
        for formula in formulas:
            if formula.op == t.AND:
                self.add(formula.args)
            elif formula is not t.TRUE and formula not in self.formulas:
                self.formulas[formula] = None
                self.mention(unknowns(formula))

    def mention(self, terms: Iterable[Term]) -> None:
        for unknown in terms:
            if unknown not in self.unknowns:
                self.unknowns[unknown] = None
                if unknown.sort is not BOOL:
                    self._define(unknown)
                elif unknown.op == t.ITE:
                    self.add([_definition(unknown)])

    def unless_positive(self, term: Term) -> Term:
        return FALSE if self.ranges(term)[0] > 0 else ge(-term)

    def _define(self, unknown: Term) -> None:
        lo, hi = self.ranges(unknown)
        self.add(_range(unknown, lo, hi, 1 << 200 if self.wide else WIDE))
        if unknown.op == t.PRODUCT:
            self.products.append(unknown)
        elif unknown.op == t.DIV:
            self._define_quotient(unknown)
        else:
            self.add([_definition(unknown)])

    def _define_quotient(self, quotient: Term) -> None:
        dividend, divisor = quotient.args
        self.add([any_of([self.unless_positive(divisor), _quotient(quotient, dividend, divisor)])])
        for other in [other for other in self.quotients if other.args[0] is dividend]:
            # x div (a * b) == (x div a) div b
            for fine, coarse in permutations((quotient, other)):
                base, rest = pull_multiples(coarse.args[1], fine.args[1])
                if rest is t.ZERO and coarse.args[1].op != t.CONST:
                    premises = [self.unless_positive(fine.args[1]), self.unless_positive(base)]
                    self.add([any_of([*premises, _quotient(coarse, fine, base)])])
        self.quotients.append(quotient)
