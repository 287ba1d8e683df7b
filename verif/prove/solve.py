"""Hands each question to the solver that suits it: isl for a few polyhedra, and z3 for many cases or for products."""

import math
from collections.abc import Callable

from verif.core import terms as t
from verif.core.terms import Term
from verif.prove.arithmetic.products import lemmas
from verif.prove.arithmetic.questions import Question
from verif.prove.smt.encode import linear_script

#: Each is told the SMT-LIB text, without `(check-sat)`, of every question that had no solution, and who said so.
listeners: list[Callable[[str, str], None]] = []

_MAX_POLYHEDRA, _MAX_UNKNOWNS = 4, 12
_SECONDS = 1.0


def has_no_solution(question: Question) -> bool:
    answers, key = _answers(), frozenset(question.formulas)
    if key not in answers:
        answers[key] = _linear(question) or (bool(question.products) and _with_lemmas(question))
    return answers[key]


@t.cached
def _answers() -> dict[frozenset[Term], bool]:
    return {}


def _linear(question: Question) -> bool:
    if math.prod(map(_cases, question.formulas)) <= _MAX_POLYHEDRA and len(question.unknowns) <= _MAX_UNKNOWNS:
        from verif.prove.polyhedra.decide import is_empty

        empty = is_empty(question)
        if empty and listeners:
            _tell(linear_script(question), "isl")
        if empty is not None:
            return empty
    return is_unsatisfiable(linear_script(question), _SECONDS)


def _with_lemmas(question: Question) -> bool:
    question.add(lemmas(question))
    return is_unsatisfiable(linear_script(question), _SECONDS)


def is_unsatisfiable(script: str, seconds: float, *, afresh: bool = False) -> bool:
    from verif.prove.smt.session import ask

    unsatisfiable = ask(script, seconds, afresh=afresh).status == "unsat"
    if unsatisfiable:
        _tell(script, "z3")
    return unsatisfiable


def _tell(script: str, solver: str) -> None:
    for listener in listeners:
        listener(script, solver)


@t.cached
def _cases(formula: Term) -> int:
    if formula.op in (t.AND, t.OR):
        return min((math.prod if formula.op == t.AND else sum)(map(_cases, formula.args)), 1 << 20)
    return 2 if formula.op == t.NOT and formula.args[0].op == t.EQ else 1
