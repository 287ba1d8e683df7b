"""Whether a union of a few polyhedra holds an integer point."""

import islpy as isl

from verif.core import terms as t
from verif.core.integers import expand
from verif.core.terms import Term
from verif.prove.arithmetic.questions import Question

#: isl cannot be interrupted, so its work on one question is limited instead.
_MAX_OPERATIONS = 40_000
_context = isl.Context()
_context.set_max_operations(_MAX_OPERATIONS)


def is_empty(question: Question) -> bool | None:
    """None if isl gave up."""
    names = ", ".join([f"v{unknown.id}" for unknown in question.unknowns])
    constraints = " and ".join([_formula(formula) for formula in question.formulas]) or "true"
    _context.reset_operations()
    try:
        return bool(isl.Set.read_from_str(_context, f"{{ [{names}] : {constraints} }}").is_empty())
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
