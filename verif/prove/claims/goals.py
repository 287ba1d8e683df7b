"""Proves a condition by every means there is, cheapest first, and keeps a note of each that stays open."""

from typing import Any, NamedTuple

from verif.core import terms as t
from verif.core.errors import Undecided
from verif.core.logic import conjuncts, negate
from verif.core.terms import FALSE, Term
from verif.prove.arithmetic import samples
from verif.prove.arithmetic.facts import Facts
from verif.prove.arithmetic.products import lemmas
from verif.prove.arithmetic.questions import Question
from verif.prove.claims.exhaust import breaking_values, holds_everywhere
from verif.prove.claims.premises import Premises
from verif.prove.smt.encode import Full
from verif.prove.smt.exact import Exact

#: What a solver cannot look into.
ATOMS = (t.READ, t.FOLD, t.OPAQUE)

_MAX_SPLITS = 10


class Doubt(NamedTuple):
    """Where the facts and `violation` hold, something may be wrong."""

    facts: Facts
    violation: Term
    #: For the scalars in it, if some are known at which it holds.
    values: tuple[tuple[Term, Any], ...] = ()


def choice_in(*roots: Term, data: bool = False) -> Term | None:
    """The simplest condition on indices that some choice in `roots` depends on, outside loops."""
    parts = t.walk(roots, lambda part: part.shape is None and not part.binds)
    conditions = [p.args[0] for p in parts if p.op == t.ITE and not p.args[0].data and (p.data or not data)]
    return min(conditions, key=lambda condition: condition.height, default=None)


def exact_conditions(doubt: Doubt) -> list[Term]:
    """The violation, and the facts about the values in it."""
    parts = set(t.walk([doubt.violation], lambda part: part.op not in ATOMS))
    leaves = 0
    for part in parts:
        leaves |= part.leaves if part.op in (t.SYMBOL, t.VAR, t.READ) else 0
    plain = any(part.op in (t.SYMBOL, t.VAR) for part in parts)
    return [doubt.violation, *[fact for fact in doubt.facts.known if fact.leaves & leaves and (plain or fact.data)]]


@t.cached
def _is_numeric(goal: Term) -> bool:
    """Whether it turns on the arithmetic of floats or of machine integers."""
    parts = t.walk([goal], lambda part: part.op not in ATOMS)
    return any(part.op == t.WRAP or (part.op == t.APPLY and part.param[0] != "same") for part in parts)


class Goals:
    def __init__(self, premises: Premises) -> None:
        self.premises, self.solvers = premises, premises.facts.solvers
        self.simplify = premises.definitions.simplify
        self.doubts: list[Doubt] = []

    def shows(self, goal: Term, facts: Facts) -> bool:
        """`goal` is simplified already."""
        return facts.proves(goal) or all(self._shows(part, facts) for part in conjuncts(goal))

    def _shows(self, goal: Term, facts: Facts) -> bool:
        if facts.proves(goal):
            return True
        richer = facts.assume(self.premises.general)
        if richer is not facts and richer.proves(goal):
            return True
        richer = richer.assume(self.premises.instances(goal, facts))
        return self._by_cases(goal if richer is facts else self.simplify(goal, richer), richer, _MAX_SPLITS)

    def _by_cases(self, goal: Term, facts: Facts, splits: int) -> bool:
        self.solvers.tick()
        if facts.proves(goal) or facts.is_impossible():
            return True
        data = goal.data or any(fact.data for fact in facts.known)
        if data or not facts.points & ~samples.holding(goal):
            question = facts.question(negate(goal), everything=goal is FALSE or not facts.points)
            condition = choice_in(goal) if splits and question.products else None
            if condition is not None:
                cases = [facts.assume(case) for case in (condition, negate(condition))]
                return all(self._by_cases(self.simplify(goal, case), case, splits - 1) for case in cases)
            if (data or question.products) and self._by_solver(goal, facts, question):
                return True
        values = breaking_values(goal, facts) if _is_numeric(goal) else None
        if values is None and _is_numeric(goal) and self._exactly(goal, facts):
            return True
        self.doubts.append(Doubt(facts, negate(goal), tuple(values.items()) if values else ()))
        self.solvers.doubt()
        return False

    def _by_solver(self, goal: Term, facts: Facts, question: Question) -> bool:
        if holds_everywhere(goal, facts):
            return True
        parts = list(t.walk([goal], lambda part: part.op not in ATOMS))
        # Comparing two nests of float functions part by part has already shown all that z3 could.
        plain = goal.op == t.APPLY and all(part.sort.kind == "float" and part.op != t.ITE for part in parts[1:])
        doubtful = not facts.points or any(fact.data for fact in facts.known)
        if plain and not doubtful:
            return False
        question.add(lemmas(question) if question.products else ())
        return self.solvers.is_unsatisfiable(Full(question).script(), 1 if goal.data else 3)

    def _exactly(self, goal: Term, facts: Facts) -> bool:
        if not self.solvers.patient:
            self.solvers.hurried = True
            return False
        try:
            conditions = exact_conditions(Doubt(facts, negate(goal)))
            scripts = {Exact(conditions, rounding=False).script: 2, Exact(conditions).script: 20}
        except Undecided:
            return False
        return any(self.solvers.is_unsatisfiable(script, seconds, afresh=True) for script, seconds in scripts.items())
