"""Whether a union of a few polyhedra holds an integer point."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import reduce

import islpy as isl

from verif.core import clock
from verif.core import terms as t
from verif.core.integers import Polynomial, expand
from verif.core.logic import conjuncts
from verif.core.terms import Term
from verif.prove.arithmetic.questions import Question

#: isl cannot be interrupted, so its work on one question is limited instead.
_MAX_OPERATIONS = 40_000
_context = isl.Context()


@contextmanager
def limited(effort: float = 1) -> Iterator[None]:
    """isl raises an error in the block once it has done too much."""
    clock.tick()
    _context.set_max_operations(int(_MAX_OPERATIONS * effort))
    _context.reset_operations()
    with within_quota(_context):
        yield


@contextmanager
def within_quota(context: isl.Context) -> Iterator[None]:
    """Some calls that run out of operations give None, and raise nothing. One more operation then does."""
    try:
        yield
    finally:
        isl.Val.zero(context)


def solutions(question: Question, unknowns: Iterable[Term]) -> isl.Set:
    return _all(question.formulas, {unknown: column for column, unknown in enumerate(unknowns, 1)})


def is_empty(question: Question) -> bool | None:
    """None if isl gave up."""
    try:
        with limited():
            return bool(solutions(question, question.unknowns).is_empty())
    except isl.Error:
        return None


def _all(formulas: Iterable[Term], columns: dict[Term, int]) -> isl.Set:
    """The comparisons go in as one matrix in PolyLib's format, which isl reads ten times faster than its own."""
    rows, choices = [], []
    for formula in formulas:
        if formula.op == t.OR:
            choices.append(reduce(isl.Set.union, [_all(conjuncts(case), columns) for case in formula.args]))
        elif formula.op == t.NOT and formula.args[0].op == t.EQ:
            choices.append(_all(formula.args, columns).complement())
        else:
            parts, constant = _side(formula)
            row = ["0" if formula.op == t.EQ else "1", *["0"] * len(columns), f"{constant}\n"]
            for unknown, scale in parts.items():
                row[columns[unknown]] = str(scale)
            rows.append(" ".join(row))
    polyhedron = isl.Set.read_from_str(_context, f"{len(rows)} {len(columns) + 2}\n{''.join(rows)}")
    return reduce(isl.Set.intersect, choices, polyhedron)


def _side(literal: Term) -> Polynomial:
    """What it compares with zero. An unknown condition is a number, and holds if that is positive."""
    if literal.op in (t.GE, t.EQ):
        return expand(literal.args[0])
    if literal.op == t.CONST:
        return {}, literal.param - 1
    return ({literal.args[0]: -1}, 0) if literal.op == t.NOT else ({literal: 1}, -1)
