"""Conditions on constant tables, decided by evaluating them at every index that there is."""

import math

import numpy as np

from verif.core import numerics
from verif.core import terms as t
from verif.core.evaluator.machine import Conditions, Machine
from verif.core.terms import Term
from verif.prove.arithmetic.facts import Facts

_MAX_POINTS = 1 << 22


def _is_evaluable(part: Term) -> bool:
    if part.op == t.APPLY:
        return part.param[0] not in numerics.INEXACT and not part.param[1]
    if part.op == t.READ:
        return part.args[0].op == t.CONST
    return part.op not in (t.SYMBOL, t.OPAQUE, t.FOLD) and not (part.op == t.VAR and part.data)


@t.cached
def is_constant(term: Term) -> bool:
    """Whether it depends on nothing but counters and constants."""
    return term.leaves == term.free and _is_evaluable(term) and all(map(is_constant, term.args))


def holds_everywhere(goal: Term, facts: Facts) -> bool:
    """True only if `goal` depends on no input, and holds for all the finitely many values of its counters."""
    if not goal.data or not is_constant(goal):
        return False
    counters = [part for part in t.walk([goal]) if part.op == t.VAR]
    if math.prod([counter.hi - counter.lo + 1 for counter in counters]) > _MAX_POINTS:
        return False
    grid = np.meshgrid(*[np.arange(int(counter.lo), int(counter.hi) + 1) for counter in counters], indexing="ij")
    machine = Machine(None, {}, Conditions()).bind(counters, [axis.reshape(-1) for axis in grid])
    holds = machine.number(goal)
    for fact in facts.known:
        if not fact.leaves & ~goal.free and is_constant(fact):
            holds = np.logical_or(holds, np.logical_not(machine.number(fact)))
    return bool(np.all(holds)) and not machine.conditions.open
