"""Values that may be anything: poison, and the unspecified contents of fresh memory.

Both spread through arithmetic, both may be replaced by any value, and branching on either is undefined. So the prover
treats them alike, and only reports tell them apart.
"""

from collections.abc import Callable

from verif.core import terms as t
from verif.core.logic import any_of, ite
from verif.core.sorts import BOOL, INT, Sort
from verif.core.terms import FALSE, TRUE, Term


def poison(sort: Sort, *, unspecified: bool = False) -> Term:
    return t.make(t.POISON, (), unspecified, INT if sort.kind == "int" else sort, risky=True, bounds=lambda _: (0, 0))


def zero(sort: Sort) -> Term:
    if sort.kind == "int" or sort is BOOL:
        return FALSE if sort is BOOL else t.ZERO
    return t.make(t.CONST, (), (0.0).hex(), sort)


def taint(condition: Term, value: Term) -> Term:
    """`value`, or poison where `condition` holds."""
    return value if condition is FALSE else ite(condition, poison(value.sort), value)


@t.cached
def poisoned(term: Term) -> Term:
    if not term.risky:
        return FALSE
    if term.op == t.POISON:
        return TRUE
    if term.op == t.ITE:
        return ite(term.args[0], poisoned(term.args[1]), poisoned(term.args[2]))
    if term.op == t.APPLY:
        return any_of([poisoned(arg) for arg in term.args])
    return t.make(t.POISONED, (term,), None, BOOL)


@t.cached
def payload(term: Term) -> Term:
    """A term that is not risky, and that equals `term` wherever that is not poison."""
    if not term.risky:
        return term
    if term.op == t.POISON:
        return zero(term.sort)
    if term.op == t.ITE:
        condition, then, otherwise = term.args
        if t.POISON in (then.op, otherwise.op):
            return payload(otherwise if then.op == t.POISON else then)
        return ite(condition, payload(then), payload(otherwise))
    if term.op == t.APPLY:
        return t.rebuild(term, tuple([payload(arg) for arg in term.args]))
    return t.make(t.PAYLOAD, (term,), None, term.sort, bounds=lambda _: (term.lo, term.hi))


def strict(operation: Callable[..., Term], *operands: Term) -> Term:
    """`operation` of the operands' payloads, and poison if any operand is."""
    if not any(operand.risky for operand in operands):
        return operation(*operands)
    return taint(any_of(map(poisoned, operands)), operation(*map(payload, operands)))


t.rebuilds(t.POISONED)(lambda term, args: poisoned(args[0]))
t.rebuilds(t.PAYLOAD)(lambda term, args: payload(args[0]))
