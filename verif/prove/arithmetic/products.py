"""Lemmas that let a linear solver reason about products.

Nearly all are one rule: if `m >= 0`, then `h >= 0` gives `h * m >= 0`, and `h <= -1` gives `h * m <= -m`. It holds for
every `h` and `m`, so the choice of them bears only on what gets proved.
"""

from collections.abc import Iterator
from itertools import combinations, islice

from verif.core import terms as t
from verif.core.integers import expand, factors, monomials, polynomial, pull_multiples
from verif.core.logic import all_of, any_of
from verif.core.terms import FALSE, Term
from verif.prove.arithmetic.questions import WIDE, Question, eq, ge

_MAX_LEMMAS, _MAX_SUMS, _MAX_PAIRED = 240, 120, 7


def lemmas(question: Question) -> list[Term]:
    found = [lemma for product in question.products for lemma in _signs(question, product)]
    found += _quotients(question)
    for h, multiplier in islice(_worth_multiplying(question), _MAX_LEMMAS):
        lo, hi = question.ranges(multiplier)
        found.append(any_of([FALSE if lo >= 0 else ge(-1 - multiplier), _scaled(h, multiplier)]))
        if lo < 0:
            found.append(any_of([FALSE if hi <= 0 else ge(multiplier - 1), _scaled(h, -multiplier)]))
    return found


@t.cached
def _scaled(h: Term, m: Term) -> Term:
    product = h * m
    return any_of([all_of([ge(h), ge(product)]), all_of([ge(-1 - h), ge(-m - product)])])


def _signs(question: Question, product: Term) -> Iterator[Term]:
    for factor in product.args:
        if question.ranges(factor)[0] <= 0:
            yield any_of([ge(factor - 1), ge(-1 - factor), eq(product)])
    not_positive = [question.unless_positive(factor) for factor in product.args]
    yield any_of([*not_positive, all_of([ge(product - factor) for factor in product.args])])


def _quotients(question: Question) -> Iterator[Term]:
    symbolic = [quotient for quotient in question.quotients if quotient.args[1].op != t.CONST]
    for one, other in islice(combinations(symbolic, 2), _MAX_LEMMAS // 4):
        gaps = [a - b for a, b in zip(one.args, other.args) if a is not b]
        differ = [ge(gap * sign - 1) for gap in gaps for sign in (1, -1)]
        yield any_of([question.unless_positive(one.args[1]), *differ, eq(one - other)])


def _worth_multiplying(question: Question) -> Iterator[tuple[Term, Term]]:
    """Pairs whose product has only monomials that the question mentions, or that an earlier pair brings in."""
    comparisons = t.walk(question.formulas, lambda term: term.op in (t.AND, t.OR, t.NOT))
    sums = [side for c in comparisons if c.op in (t.GE, t.EQ) for side in (c.args[0], -c.args[0])[: 1 + (c.op == t.EQ)]]
    sums = [total for total in dict.fromkeys(sums) if abs(expand(total)[1]) < WIDE]
    divisors = [quotient.args[1] for quotient in question.quotients if quotient.args[1].op != t.CONST]
    multipliers = list(dict.fromkeys([*divisors, *[f for product in question.products for f in product.args]]))
    cofactors: dict[Term, list[Term]] = {multiplier: [] for multiplier in multipliers}
    seen: set[tuple[Term, Term]] = set()

    def new(h: Term, multiplier: Term) -> Iterator[tuple[Term, Term]]:
        if h.op != t.CONST and (h, multiplier) not in seen and (-1 - h, multiplier) not in seen:
            seen.add((h, multiplier))
            yield h, multiplier

    present = {_key(monomial) for monomial in (*question.unknowns, t.ONE, *multipliers)}
    for total in islice(sums, _MAX_SUMS):
        keys = [_key(monomial) for monomial in expand(total)[0]]
        nonlinear = any(len(factors(monomial)) > 1 for monomial in expand(total)[0])
        for multiplier in multipliers:
            lead = _key(max(expand(multiplier)[0], key=lambda monomial: monomial.height))
            if keys and all(tuple(sorted(key + lead)) in present for key in keys):
                yield from new(total, multiplier)
            if nonlinear and (h := pull_multiples(total, multiplier)[0]).op != t.CONST:
                plain = polynomial(expand(h)[0], 0)
                if plain not in cofactors[multiplier] and -plain not in cofactors[multiplier]:
                    cofactors[multiplier].append(plain)
                    present.update(map(_key, monomials(plain)))
                    sums.append(h)
                for shifted in (h, h - 1, plain, plain - 1):
                    yield from new(shifted, multiplier)
    for multiplier, found in cofactors.items():
        for one, other in combinations(found[:_MAX_PAIRED], 2):
            gap = one + other if _sign(one) != _sign(other) else one - other
            yield from new(gap, multiplier)
            yield from new(gap - 1, multiplier)


@t.cached
def _key(monomial: Term) -> tuple[int, ...]:
    return tuple([factor.id for factor in factors(monomial)])


def _sign(total: Term) -> bool:
    parts = expand(total)[0]
    return parts[max(parts, key=lambda monomial: (monomial.free != 0, monomial.height, monomial.id))] > 0
