"""Whether a union of a few polyhedra holds an integer point."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import islpy as isl

from verif.core import clock
from verif.core import terms as t
from verif.core.integers import expand
from verif.core.terms import Term
from verif.prove.arithmetic.questions import Question

#: isl cannot be interrupted, so its work on one question is limited instead.
_MAX_OPERATIONS = 40_000
_context = isl.Context()


@contextmanager
def limited(effort: int = 1) -> Iterator[None]:
    """isl raises an error in the block once it has done too much."""
    clock.tick()
    _context.set_max_operations(_MAX_OPERATIONS * effort)
    _context.reset_operations()
    yield


def solutions(question: Question, unknowns: Iterable[Term]) -> isl.Set:
    names = ", ".join([f"v{unknown.id}" for unknown in unknowns])
    constraints = " and ".join([_formula(formula) for formula in question.formulas]) or "true"
    return isl.Set.read_from_str(_context, f"{{ [{names}] : {constraints} }}")


def is_empty(question: Question) -> bool | None:
    """None if isl gave up."""
    try:
        with limited():
            return bool(solutions(question, question.unknowns).is_empty())
    except isl.Error:
        return None


def _sum(total: Term) -> str:
    parts, constant = expand(total)
    return str(constant) + "".join([f" {'+-'[scale < 0]} {abs(scale)}v{m.id}" for m, scale in parts.items()])


@t.cached
def _formula(formula: Term) -> str:
    op, args = formula.op, formula.args
    if op in (t.GE, t.EQ):
        return f"{_sum(args[0])} {'>=' if op == t.GE else '='} 0"
    if op in (t.AND, t.OR):
        return "(" + f" {op} ".join([_formula(arg) for arg in args]) + ")"
    if op == t.NOT:
        return f"{_sum(args[0].args[0])} != 0" if args[0].op == t.EQ else f"v{args[0].id} <= 0"
    return str(formula.param).lower() if op == t.CONST else f"v{formula.id} > 0"
