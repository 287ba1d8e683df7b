"""Evaluates a condition on scalars: at all the values that there are, to prove it, or at awkward ones, to break it.

Each input, counter and read of an array is taken as a value of its own, except for reads of constant tables.
"""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from verif.core import numerics
from verif.core import terms as t
from verif.core.evaluator.machine import Machine
from verif.core.sorts import BOOL, INDEX, Sort
from verif.core.terms import Term
from verif.prove.arithmetic import samples
from verif.prove.arithmetic.facts import Facts
from verif.prove.search import fillings

_MAX_POINTS, _MAX_COSTLY, _TRIALS, _SHALLOW = 1 << 22, 1 << 16, 1024, 6


def _is_leaf(part: Term) -> bool:
    if part.op == t.READ:
        return part.args[0].op != t.CONST
    return part.op in (t.SYMBOL, t.VAR, t.OPAQUE, t.FOLD, t.PAYLOAD, t.POISONED)


@t.cached
def _leaves(term: Term) -> frozenset[Term]:
    return frozenset([part for part in t.walk([term], lambda part: not _is_leaf(part)) if _is_leaf(part)])


def is_constant(term: Term) -> bool:
    """Whether it depends on nothing but counters and constants."""
    return term.leaves == term.free and all(leaf.op == t.VAR and not leaf.data for leaf in _leaves(term))


def is_narrow(term: Term) -> bool:
    """Whether it is computed from integer arguments of a few bits."""
    return term.height > _SHALLOW and all(leaf.op == t.SYMBOL and 0 < leaf.sort.width <= 16 for leaf in _leaves(term))


def _is_exact(term: Term) -> bool:
    functions = [part.param for part in t.walk([term], lambda part: not _is_leaf(part)) if part.op == t.APPLY]
    return not any(flags or name in numerics.INEXACT for name, flags in functions)


def _failing(goal: Term, facts: list[Term], columns: dict[Term, np.ndarray]) -> tuple[np.ndarray, bool]:
    """Where the facts hold and the goal does not, and whether some op had a choice of results."""
    machine = Machine.over(columns)
    failing = np.logical_not(machine.number(goal))
    for fact in facts:
        failing = np.logical_and(failing, machine.number(fact))
    return np.atleast_1d(failing), machine.conditions.open


def _range(leaf: Term, facts: Facts) -> t.Bounds:
    return (0, 1) if leaf.sort is BOOL else facts.bounds.range(leaf) if leaf.sort.kind == "int" else (0, math.inf)


def holds_everywhere(goal: Term, facts: Facts) -> bool:
    """True only if there are few enough values to try them all."""
    leaves = sorted(_leaves(goal), key=t.by_id)
    ranges = [_range(leaf, facts) for leaf in leaves]
    limit = _MAX_POINTS if is_constant(goal) and goal.data else _MAX_COSTLY
    if math.prod([min(hi - lo + 1, limit + 1) for lo, hi in ranges]) > limit or not _is_exact(goal):
        return False
    if any(not -(1 << 62) < lo <= hi < 1 << 62 for lo, hi in ranges):
        return False
    grid = np.meshgrid(*[np.arange(int(lo), int(hi) + 1) for lo, hi in ranges], indexing="ij")
    columns = {
        leaf: axis.reshape(-1) > 0 if leaf.sort is BOOL else axis.reshape(-1) for leaf, axis in zip(leaves, grid)
    }
    known = [fact for fact in facts.known if _leaves(fact) <= _leaves(goal) and _is_exact(fact)]
    failing, unsure = _failing(goal, known, columns)
    return not unsure and not failing.any()


def breaking_values(goal: Term, facts: Facts) -> dict[Term, Any] | None:
    """Values for the data in `goal` at which it fails, if a few hundred tries find some."""
    leaves = sorted(_leaves(goal), key=t.by_id)
    if not facts.points or any(leaf.sort.kind == "opaque" for leaf in leaves):
        return None
    columns = {}
    for seed, leaf in enumerate(leaves):
        if leaf.sort.kind == "int" and not (leaf.data or (leaf.op == t.SYMBOL and leaf.sort.width)):
            columns[leaf] = np.resize(samples.values_at(leaf, facts.points), _TRIALS)
        else:
            columns[leaf] = _awkward(seed, leaf.sort if leaf.sort.width else INDEX)
    failing, _ = _failing(goal, [fact for fact in facts.known if _leaves(fact) <= _leaves(goal)], columns)
    row = int(np.argmax(failing))
    return {leaf: values[row : row + 1].tolist()[0] for leaf, values in columns.items()} if failing[row] else None


@lru_cache(maxsize=256)
def _awkward(seed: int, sort: Sort) -> np.ndarray:
    """In the first half of the trials all leaves have the same kind of value, and in the second they are mixed."""
    rows, kinds = np.arange(_TRIALS), (fillings.whole, fillings.special, fillings.rough, fillings.special)
    choices = [kind(samples.scrambled(rows, seed * 5 + n), sort) for n, kind in enumerate(kinds)]
    mixed = (samples.scrambled(rows, seed * 5 + 4) * len(kinds)).astype(np.int64)
    return np.choose(np.where(rows < _TRIALS // 2, rows * 2 * len(kinds) // _TRIALS, mixed), choices)
