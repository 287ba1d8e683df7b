"""Conditions, in negation normal form, and choices between terms."""

import math
from collections.abc import Iterable

from verif.core import terms as t
from verif.core.integers import expand, polynomial
from verif.core.sorts import BOOL, INT
from verif.core.terms import FALSE, TRUE, Term

_ELEMENTS = (t.READ, t.VAR, t.FOLD, t.ITE)


def truth(value: bool) -> Term:
    return TRUE if value else FALSE


@t.cached
def nonnegative(term: Term) -> Term:
    if term.lo >= 0 or term.hi < 0:
        return truth(term.lo >= 0)
    parts, constant = expand(term)
    extremes = [monomial for monomial in parts if monomial.op in (t.MIN, t.MAX)]
    if len(extremes) == 1:
        # Opening one `min` settles most bounds of tiles with no solver. Opening several would multiply the cases.
        scale = parts.pop(extremes[0])
        rest = polynomial(parts, constant)
        cases = [nonnegative(rest + arg * scale) for arg in extremes[0].args]
        return all_of(cases) if (extremes[0].op == t.MIN) == (scale > 0) else any_of(cases)
    common = math.gcd(*parts.values())
    if common > 1:
        term = polynomial({m: c // common for m, c in parts.items()}, constant // common)
    return t.make(t.GE, (term,), None, BOOL)


@t.cached
def is_zero(term: Term) -> Term:
    if term.op == t.CONST or term.lo > 0 or term.hi < 0:
        return truth(term is t.ZERO)
    parts, constant = expand(term)
    common = math.gcd(*parts.values()) * (1 if next(iter(parts.values())) > 0 else -1)
    if constant % common:
        return FALSE
    if common != 1:
        term = polynomial({m: c // common for m, c in parts.items()}, constant // common)
    return t.make(t.EQ, (term,), None, BOOL)


def at_most(left: Term | int, right: Term | int) -> Term:
    return nonnegative(t.lift(right) - left)


def less(left: Term | int, right: Term | int) -> Term:
    return nonnegative(t.lift(right) - left - 1)


def equal(left: Term, right: Term | int) -> Term:
    if left is right:
        return TRUE
    if left.sort is BOOL and isinstance(right, Term):
        return ite(left, right, negate(right))
    return is_zero(left - right)


def all_equal(left: Iterable[Term], right: Iterable[Term]) -> Term:
    return all_of([equal(a, b) for a, b in zip(left, right)])


def between(lo: Term | float, term: Term, hi: Term | float) -> Term:
    """`lo <= term <= hi`."""
    lo, hi = (end if isinstance(end, Term) else t.const(int(end)) for end in (lo, hi))
    return both(at_most(lo, term), at_most(term, hi))


@t.cached
def within(position: Term, count: Term) -> Term:
    """`0 <= position < count`. A trip count's division is multiplied out, which keeps tile bounds polynomial."""
    parts, constant = expand(count)
    quotients = [monomial for monomial, scale in parts.items() if monomial.op == t.DIV and scale == 1]
    quotients = sorted(quotients, key=lambda quotient: quotient.height)[-1:]
    if not quotients or any(monomial.op == t.PRODUCT and quotients[0] in monomial.args for monomial in parts):
        return both(nonnegative(position), less(position, count))
    dividend, divisor = quotients[0].args
    alike = position.op == t.VAR or any(m.op == t.DIV and m.args[1].op != t.CONST for m in expand(position)[0])
    if divisor.op != t.CONST and not alike:
        return both(nonnegative(position), less(position, count))
    del parts[quotients[0]]
    room = dividend + divisor * (polynomial(parts, constant) - position - 1)
    return all_of([nonnegative(position), less(0, divisor), nonnegative(room)])


def inside(index: Iterable[Term], shape: Iterable[Term]) -> Term:
    return all_of([within(position, size) for position, size in zip(index, shape)])


@t.cached
def negate(condition: Term) -> Term:
    op = condition.op
    if op == t.CONST:
        return truth(not condition.param)
    if op == t.GE:
        return nonnegative(-1 - condition.args[0])
    if op == t.NOT:
        return condition.args[0]
    if op in (t.AND, t.OR):
        return _junction(t.OR if op == t.AND else t.AND, map(negate, condition.args))
    return t.make(t.NOT, (condition,), None, BOOL)


def _junction(op: str, conditions: Iterable[Term]) -> Term:
    neutral, absorbing = (TRUE, FALSE) if op == t.AND else (FALSE, TRUE)
    found: set[Term] = set()
    for condition in conditions:
        if condition is absorbing:
            return absorbing
        if condition.op == op:
            found.update(condition.args)
        elif condition is not neutral:
            found.add(condition)
    if len(found) < 2:
        return found.pop() if found else neutral
    for condition in found:
        if condition.op == t.NOT and condition.args[0] in found:
            return absorbing
    return t.make(op, tuple(sorted(found, key=t.by_id)), None, BOOL)


def all_of(conditions: Iterable[Term]) -> Term:
    return _junction(t.AND, conditions)


def any_of(conditions: Iterable[Term]) -> Term:
    return _junction(t.OR, conditions)


def both(left: Term, right: Term) -> Term:
    return _junction(t.AND, (left, right))


def implies(premise: Term, conclusion: Term) -> Term:
    return _junction(t.OR, (negate(premise), conclusion))


def conjuncts(condition: Term) -> t.Terms:
    return condition.args if condition.op == t.AND else () if condition is TRUE else (condition,)


def ite(condition: Term, then: Term, otherwise: Term) -> Term:
    """A choice between scalars. The condition must not be risky; the branch not taken does not matter."""
    if condition.op == t.CONST or then is otherwise:
        return otherwise if condition is FALSE else then
    if condition.op == t.NOT:
        condition, then, otherwise = condition.args[0], otherwise, then
    if then.op == t.ITE and then.args[0] is condition:
        return ite(condition, then.args[1], otherwise)
    if otherwise.op == t.ITE and otherwise.args[0] is condition:
        return ite(condition, then, otherwise.args[2])
    risky = then.risky or otherwise.risky
    # A choice by index between elements stays one, so that the guard of an update can be seen.
    elements = not condition.data and (then.op in _ELEMENTS or otherwise.op in _ELEMENTS)
    if then.sort is BOOL and not risky and not elements:
        if then is TRUE or otherwise is TRUE:
            return implies(negate(condition), otherwise) if then is TRUE else implies(condition, then)
        return any_of([both(condition, then), both(negate(condition), otherwise)])
    if then.sort.kind == "int":
        return t.make(t.ITE, (condition, then, otherwise), None, INT, risky=risky, bounds=_choice_bounds)
    return t.make(t.ITE, (condition, then, otherwise), None, then.sort, risky=risky)


def _choice_bounds(term: Term) -> t.Bounds:
    _, then, otherwise = term.args
    return min(then.lo, otherwise.lo), max(then.hi, otherwise.hi)


def pick(at: Term, elements: list[Term], start: int = 0) -> Term:
    """`elements[at - start]`, as a balanced choice."""
    half = len(elements) // 2
    if not half:
        return elements[0]
    return ite(less(at, start + half), pick(at, elements[:half], start), pick(at, elements[half:], start + half))


def indicator(condition: Term) -> Term:
    return ite(condition, t.ONE, t.ZERO)


t.rebuilds(t.GE)(lambda term, args: nonnegative(args[0]))
t.rebuilds(t.EQ)(lambda term, args: is_zero(args[0]))
t.rebuilds(t.NOT)(lambda term, args: negate(args[0]))
t.rebuilds(t.AND, t.OR)(lambda term, args: _junction(term.op, args))
t.rebuilds(t.ITE)(lambda term, args: ite(*args))
