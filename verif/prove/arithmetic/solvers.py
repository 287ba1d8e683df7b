"""Hands each question to the solver that suits it: isl for a few polyhedra, and z3 for many cases or for products."""

import math
import time
from collections.abc import Callable
from importlib import import_module
from types import ModuleType

from verif.core import clock
from verif.core import terms as t
from verif.core.terms import Term
from verif.prove.arithmetic.products import lemmas
from verif.prove.arithmetic.questions import Question
from verif.prove.smt.encode import linear_script

#: Each is told the SMT-LIB text, without `(check-sat)`, of every question that had no solution, and who said so.
listeners: list[Callable[[str, str], None]] = []

#: Up to here isl answers faster than z3.
_MAX_POLYHEDRA, _MAX_UNKNOWNS = 15, 15
_MAX_TIMEOUTS = 2
#: A hasty attempt spends this many seconds of processor time on a question, and fewer once it has a doubt.
_HASTE, _HASTE_IN_DOUBT = 0.6, 0.15


class GivenUp(Exception):
    """The question at hand is left for a patient attempt."""


class Solvers:
    """For one attempt at a proof. The first is hasty, so that the search for a counterexample soon has its turn."""

    def __init__(self, *, patient: bool = False) -> None:
        self.patient = patient
        #: Whether something was given up that patience might settle.
        self.hurried = False
        self._timeouts, self._deadline = 0, math.inf
        self._answers: dict[frozenset[Term], bool] = {}

    def settles(self, question: Callable[[], bool]) -> bool:
        self._deadline = math.inf if self.patient else time.process_time() + _HASTE
        try:
            return question()
        except GivenUp:
            self.hurried = True
            return False
        finally:
            self._deadline = math.inf

    def doubt(self) -> None:
        if self._deadline < math.inf:
            self._deadline = min(self._deadline, time.process_time() + _HASTE_IN_DOUBT)

    def tick(self) -> None:
        clock.tick()
        if time.process_time() > self._deadline:
            raise GivenUp

    def has_no_solution(self, question: Question) -> bool:
        self.tick()
        key = frozenset(question.formulas)
        if key not in self._answers:
            self._answers[key] = self._linear(question) or (bool(question.products) and self._with_lemmas(question))
        return self._answers[key]

    def _linear(self, question: Question) -> bool:
        if math.prod(map(_cases, question.formulas)) <= _MAX_POLYHEDRA and len(question.unknowns) <= _MAX_UNKNOWNS:
            empty = self._loaded("polyhedra.decide").is_empty(question)
            if empty and listeners:
                _tell(linear_script(question), "isl")
            if empty is not None:
                return bool(empty)
        return self.is_unsatisfiable(linear_script(question))

    def _loaded(self, name: str) -> ModuleType:
        """A solver is loaded when it is first needed, and that is no reason for haste."""
        start = time.process_time()
        module = import_module(f"verif.prove.{name}")
        self._deadline += time.process_time() - start
        return module

    def _with_lemmas(self, question: Question) -> bool:
        if self._timeouts >= _MAX_TIMEOUTS and not self.patient:
            return False
        question.add(lemmas(question))
        return self.is_unsatisfiable(linear_script(question))

    def is_unsatisfiable(self, script: str, patience: float = 1.0, *, afresh: bool = False) -> bool:
        """`patience` is the time that a patient attempt allows, in seconds."""
        status = self._loaded("smt.session").ask(script, patience if self.patient else 0.15, afresh=afresh).status
        self.hurried |= status == "unknown"
        self._timeouts += status == "unknown"
        if status == "unsat":
            _tell(script, "z3")
        return bool(status == "unsat")


def _tell(script: str, solver: str) -> None:
    for listener in listeners:
        listener(script, solver)


@t.cached
def _cases(formula: Term) -> int:
    if formula.op in (t.AND, t.OR):
        return min((math.prod if formula.op == t.AND else sum)(map(_cases, formula.args)), 1 << 20)
    return 2 if formula.op == t.NOT and formula.args[0].op == t.EQ else 1
