"""The rules for `div` that need facts. With those of `core.integers`, they normalise mixed-radix indices.

x div d == v                              if v * d <= x < (v + 1) * d
(f * high + low) div (f * e) == high div e    if 0 <= low < f and e > 0
"""

import math
from collections.abc import Iterator

from verif.core import terms as t
from verif.core.integers import expand, factors, monomials, product, pull_multiples
from verif.core.logic import both, less, nonnegative
from verif.core.terms import Term
from verif.prove.arithmetic import samples
from verif.prove.arithmetic.facts import Facts


def simplified(quotient: Term, facts: Facts) -> Term:
    """A DIV by one rule, or as it is."""
    dividend, divisor = quotient.args
    if not facts.proves(less(0, divisor)):
        return quotient
    seen = samples.values_at(quotient, facts.points)
    for value in [int(seen[0])] * bool((seen == seen[0]).all()) if len(seen) else (0,):
        if _is_digit(dividend - divisor * value, divisor, facts):
            return t.const(value)
    for factor in _common_factors(dividend, divisor):
        high, low = pull_multiples(dividend, factor)
        rest, inexact = pull_multiples(divisor, factor)
        if high is not t.ZERO and inexact is t.ZERO:
            carry = expand(low)[1] // factor.param if factor.op == t.CONST else 0
            for k in dict.fromkeys((0, carry)):
                if _is_digit(low - factor * k, factor, facts):
                    return (high + k) // rest
    return quotient


def multiplied_out(comparison: Term, facts: Facts) -> Term:
    """`x div d >= c` as `x >= c * d`, and its opposite likewise, if `d > 0`."""
    parts, constant = expand(comparison.args[0])
    quotient, scale = next(iter(parts.items()))
    if comparison.op != t.GE or len(parts) > 1 or quotient.op != t.DIV or abs(scale) != 1:
        return comparison
    dividend, divisor = quotient.args
    if not facts.proves(less(0, divisor)):
        return comparison
    return nonnegative(dividend + divisor * constant) if scale > 0 else less(dividend, divisor * (constant + 1))


def _is_digit(value: Term, base: Term, facts: Facts) -> bool:
    return facts.proves(both(nonnegative(value), less(value, base)))


def _common_factors(dividend: Term, divisor: Term) -> Iterator[Term]:
    """What the divisor has in common with each monomial of the dividend, the largest first."""
    if len(monomials(divisor)) > 1:
        yield from (factor for factor in _divisors_in(dividend) if factor is not divisor)
        return
    [(below, size)] = monomials(divisor).items()
    found = {}
    for monomial, scale in expand(dividend)[0].items():
        rest = list(factors(below))
        shared = [rest.pop(rest.index(factor)) for factor in factors(monomial) if factor in rest]
        found[product(shared) * math.gcd(scale, size)] = len(shared), math.gcd(scale, size)
    yield from (factor for factor in sorted(found, key=found.__getitem__, reverse=True) if factor is not t.ONE)


def _divisors_in(total: Term) -> list[Term]:
    atoms = [factor for monomial in expand(total)[0] if monomial.op == t.PRODUCT for factor in monomial.args]
    return list(dict.fromkeys([atom.args[1] if atom.op == t.DIV else atom for atom in atoms]))
