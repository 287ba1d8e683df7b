"""Finds the arrays that are only accumulated into, by one combiner whose result no order can change."""

from collections.abc import Sequence
from itertools import combinations_with_replacement
from typing import NamedTuple

from verif.core import terms as t
from verif.core.integers import pull_multiples
from verif.core.logic import equal, negate
from verif.core.rewriting import Substitution, replace
from verif.core.terms import Term
from verif.prove.arithmetic.facts import Facts
from verif.prove.arithmetic.solvers import Solvers
from verif.prove.models.steps import Array, Step, loads_in

_EXACT = ("and", "or", "xor", "maximum", "minimum", "maxnum", "minnum")
_ROUNDING = ("add", "mul")
_ORDERED = "in order"


class _Update(NamedTuple):
    old: Term
    new: Term
    counters: t.Terms


def in_any_order(array: Array, steps: Sequence[Step], observed: Sequence[Term], reassociate: bool) -> bool:
    """`observed` are the terms outside the steps that must keep their values."""
    updates = []
    for step in steps:
        reads, writes = ([touch for touch in part if touch.array is array] for part in (step.reads, step.writes))
        if not reads and not writes:
            continue
        if len(reads) != 1 or len(writes) != 1 or reads[0].at != writes[0].at:
            return False
        old, new, others = reads[0].value, writes[0].value, step.terms
        others.remove(new)
        if old in loads_in([*others, *observed]):
            return False
        updates.append(_Update(old, new, step.counters))
    combiners = {name for old, new, _ in updates for name in _combiners(new, old, reassociate)}
    plain = len(combiners) <= 1 and _ORDERED not in combiners
    return plain or all(_commute(*pair) for pair in combinations_with_replacement(updates, 2))


def _commute(first: _Update, second: _Update) -> bool:
    """Whether a solver shows that two updates of an integer, in any two iterations, give the same in either order."""
    if first.old.sort.kind not in ("int", "bool") or first.new.risky or second.new.risky:
        return False
    names = t.unused_names(t.mask_of(first.counters + second.counters))
    later = Substitution(second.counters, [t.renamed(counter, next(names)) for counter in second.counters])

    def one(value: Term) -> Term:
        return replace(first.new, {first.old: value})

    def other(value: Term) -> Term:
        return replace(later(second.new), {later(second.old): value})

    start = t.symbol("accumulator", first.old.sort)
    if first.old in loads_in([one(start)]) or later(second.old) in loads_in([other(start)]):
        # It is used under a binder, where `replace` does not reach.
        return False
    facts = Facts(Solvers(patient=True))
    return facts.solvers.has_no_solution(facts.question(negate(equal(one(other(start)), other(one(start)))), wide=True))


def _combiners(new: Term, old: Term, reassociate: bool) -> set[object]:
    """The operations by which `new` is made of `old` and of things that do not depend on it."""

    def uses(term: Term) -> bool:
        return old in loads_in([term])

    if new is old or new.op == t.POISON:
        return set()
    if new.op == t.ITE and not uses(new.args[0]):
        return _combiners(new.args[1], old, reassociate) | _combiners(new.args[2], old, reassociate)
    if new.op == t.WRAP:
        scale, rest = pull_multiples(new.args[0], old)
        kind = "sum" if scale is t.ONE else "product" if rest is t.ZERO and scale is not t.ZERO else None
        return {(kind, new.param) if kind and not uses(scale) and not uses(rest) else _ORDERED}
    name, flags = new.param if new.op == t.APPLY else (new.op, ())
    free = name in (*_EXACT, t.MIN, t.MAX, t.AND, t.OR) or (name in _ROUNDING and (reassociate or "reassoc" in flags))
    inner = [arg for arg in new.args if uses(arg)]
    return {name} | _combiners(inner[0], old, reassociate) if free and len(inner) == 1 else {_ORDERED}
