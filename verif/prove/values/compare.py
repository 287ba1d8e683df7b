"""Whether one value refines another: it is the same, or the first is poison.

Every op is monotone in this order, so it is enough that two terms have the same shape and that their parts refine.
What differs in shape goes to the rules for loops, and last to the solver.
"""

from collections.abc import Callable

from verif.core import terms as t
from verif.core.arrays import read
from verif.core.logic import any_of, both, equal, is_zero, negate
from verif.core.loops import Loop
from verif.core.poison import payload, poisoned
from verif.core.rewriting import replace
from verif.core.terms import FALSE, Term
from verif.prove.arithmetic.facts import Facts
from verif.prove.claims.exhaust import holds_everywhere, is_constant, is_narrow
from verif.prove.claims.goals import ATOMS, Goals, choice_in
from verif.prove.loops.induction import Induction, is_looped
from verif.prove.loops.reorder import Reordering
from verif.prove.smt.encode import same
from verif.prove.values.licences import allows, licensed, orders, variants

#: A solver is quicker on a small part that differs than on the whole.
_SHALLOW = 7


class Comparison:
    """All its methods take terms that are simplified under the facts given."""

    def __init__(self, goals: Goals, *, reassociate: bool) -> None:
        self.goals, self.reassociate = goals, reassociate
        self.definitions = goals.premises.definitions
        self.simplify, self.meanings = self.definitions.simplify, self.definitions.meanings
        self.induction, self.reordering = Induction(self), Reordering(self)
        #: How many more cuts may be opened again.
        self.reopenings = 0
        #: Whether the question is only a guess, on which no loop is written out and z3 is not asked about values.
        self.glancing = False
        self._alike: dict[tuple[Term, Term, Facts, bool], bool] = {}

    def settles(self, question: Callable[[], bool], reopenings: int, *, glancing: bool = False) -> bool:
        """The answer to a new question. The doubts of `goals` are then those that it raised."""
        self.reopenings, self._alike, self.goals.doubts = reopenings, {}, []
        self.induction, self.glancing = Induction(self), glancing
        return self.goals.solvers.settles(question)

    def values(self, before: Term, after: Term, facts: Facts) -> bool:
        """For scalars or arrays, which need not be simplified."""
        if before is after:
            return True
        if before.shape is not None:
            if len(before.dims) != len(after.dims) or not self.same_indices(before.dims, after.dims, facts):
                return False
            facts, index = facts.over(self.simplify.all(before.dims, facts), before.free | after.free)
            before, after = read(before, index), read(after, index)
            if is_looped(before) and is_looped(after) and before.args[1:] == after.args[1:]:
                # A loop without a summary is best compared as it stands, even if the other has one.
                looped = [self.simplify(side, facts) is side for side in (before, after)]
                if any(looped) and not all(looped) and self.induction.refines(before, after, facts):
                    return True
        elif is_narrow(before) and is_narrow(after) and holds_everywhere(_agreement(before, after), facts):
            return True
        return self.refines(self.simplify(before, facts), self.simplify(after, facts), facts)

    def same_indices(self, these: t.Terms, those: t.Terms, facts: Facts) -> bool:
        return all(self.values(a, b, facts) for a, b in zip(these, those))

    def refines(self, before: Term, after: Term, facts: Facts) -> bool:
        if before is after or before.op == t.POISON or FALSE in facts.known:
            return True
        if before.risky and allows(before, after):
            return True
        for term in (before, after):
            if term.op == t.ITE and (not term.args[0].data or (term is before and _is_tainted(term))):
                return self.by_cases(term.args[0], before, after, facts)
        return self.alike(before, after, facts) or self._by_solver(before, after, facts)

    def by_cases(self, condition: Term, before: Term, after: Term, facts: Facts) -> bool:
        for case, value in ((condition, t.TRUE), (negate(condition), FALSE)):
            inner = facts.assume(case)
            sides = [self.simplify(replace(term, {condition: value}), inner) for term in (before, after)]
            if not self.refines(sides[0], sides[1], inner):
                return False
        return True

    def alike(self, before: Term, after: Term, facts: Facts) -> bool:
        """By their structure alone."""
        key = before, after, facts, self.glancing
        if key not in self._alike:
            self.goals.solvers.tick()
            self._alike[key] = False
            self._alike[key] = (
                self._reordered(before, after, facts)
                or self._congruent(before, after, facts)
                or self.induction.unfolded(before, after, facts)
                or any(self.part(other, after, facts) for other in variants(before, after))
            )
        return self._alike[key]

    def _reordered(self, before: Term, after: Term, facts: Facts) -> bool:
        """Where the order is free, a glance for the same order comes first, and a long look for it last."""
        if not self.reordering.applies(before, after):
            return False
        glancing, self.glancing = self.glancing, True
        try:
            in_order = _counts(before) == _counts(after) and self._congruent(before, after, facts)
        finally:
            self.glancing = glancing
        return in_order or self.reordering.refines(before, after, facts)

    def part(self, before: Term, after: Term, facts: Facts) -> bool:
        """Floats are left for the solver to see in their context."""
        if before is after:
            return True
        if before.shape is not None or after.shape is not None:
            return before.shape is not None and after.shape is not None and self.values(before, after, facts)
        if before.sort.kind != after.sort.kind or (before.sort.kind != "int" and before.sort is not after.sort):
            return False
        constant = is_constant(before) and is_constant(after)
        if constant or before.sort.kind != "float" or before.op == t.POISON or t.ITE in (before.op, after.op):
            return self.refines(before, after, facts)
        if self.goals.solvers.patient and max(before.height, after.height) < _SHALLOW:
            return self.refines(before, after, facts)
        return self.alike(before, after, facts)

    def _congruent(self, before: Term, after: Term, facts: Facts) -> bool:
        op, these, those = before.op, before.args, after.args
        if op != after.op or (op != t.FOLD and len(these) != len(those)):
            return False
        if op == t.READ:
            arrays = (
                these[0] is those[0] or (is_looped(before) and is_looped(after)) or _same_opaque(these[0], those[0])
            )
            if not arrays or not self.same_indices(these[1:], those[1:], facts):
                return False
            if these[0] is those[0] or these[0].op == t.OPAQUE:
                return these[0] is those[0] or self._congruent(these[0], those[0], facts)
        if op in (t.READ, t.FOLD):
            return self.induction.refines(before, after, facts)
        if op == t.WRAP and before.param is after.param and not (gap := these[0] - those[0]).data:
            return self.goals.shows(self.simplify(is_zero(gap), facts), facts)
        if op in (t.PAYLOAD, t.POISONED):
            return self._is_equal(these[0], those[0], facts)
        if op == t.APPLY and before.sort is after.sort and licensed(before, after, self.reassociate):
            likely = sorted(orders(after), key=lambda order: -sum(map(_likeness, these, order)))
            # Where a part is the very same on both sides, the other order could only work if this one did.
            tried = likely[:1] if any(a is b for a, b in zip(these[:2], likely[0])) else likely
            return any(all(self.part(a, b, facts) for a, b in zip(these, order)) for order in tried)
        if op == t.OPAQUE and _same_opaque(before, after):
            pairs = list(zip(these, those))[: before.param[1]]
            return all(a is b or self.part(self.simplify(a, facts), self.simplify(b, facts), facts) for a, b in pairs)
        return op == t.ITE and these[0] is those[0] and all(map(self.part, these[1:], those[1:], [facts] * 2))

    def _is_equal(self, before: Term, after: Term, facts: Facts) -> bool:
        rule = self.refines if is_constant(before) else self.alike
        return rule(before, after, facts) and (not before.risky or rule(after, before, facts))

    def _by_solver(self, before: Term, after: Term, facts: Facts) -> bool:
        if before.data or after.data:
            if (condition := choice_in(before, after, data=True)) is not None:
                return self.by_cases(condition, before, after, facts)
            if replace(before, residues := facts.residues()) is replace(after, residues):
                return True
            if (aligned := self._aligned(before, after, facts)) is not after:
                return self.refines(before, aligned, facts)
            if opened := self._reopened(before, after, facts, shared=False):
                return self.refines(*opened, facts)
            if self.induction.unfolded_within(before, after, _atoms(before), _atoms(after), facts):
                return True
        goal = _agreement(before, after)
        if self.glancing:
            return facts.proves(self.simplify(goal, facts)) if not goal.data else holds_everywhere(goal, facts)
        if self.goals.shows(goal if goal.data else self.simplify(goal, facts), facts):
            return True
        opened = self._reopened(before, after, facts, shared=True)
        return opened is not None and self.refines(*opened, facts)

    def _aligned(self, before: Term, after: Term, facts: Facts) -> Term:
        """`after`, with each part that the solver cannot look into replaced by an equal one of `before`."""
        mine, theirs = _atoms(before), _atoms(after)
        found = {}
        for atom in theirs:
            if atom not in mine and atom is not after:
                partners = [other for other in mine if _may_pair(other, atom)]
                partners.sort(key=lambda other: (other in theirs, -_likeness(other, atom)))
                if partner := next((p for p in partners[:4] if self._is_equal(p, atom, facts)), None):
                    found[atom] = partner if atom.risky else payload(partner)
        aligned = replace(after, found) if found else after
        return aligned if len(set(_atoms(aligned)) - set(mine)) < len(set(theirs) - set(mine)) else after

    def _reopened(self, before: Term, after: Term, facts: Facts, *, shared: bool) -> tuple[Term, Term] | None:
        """Both sides, with the latest cut that only one of them reads, or else that both read, opened again."""
        if not self.meanings or self.reopenings <= 0:
            return None
        mine, theirs = (
            {a for a in _atoms(s) if a.op == t.READ and a.args[0] in self.meanings} for s in (before, after)
        )
        both_read = {atom.args[0] for atom in mine} & {atom.args[0] for atom in theirs}
        atoms = [atom for atom in mine ^ theirs if shared or atom.args[0] not in both_read]
        if not atoms:
            return None
        self.reopenings -= 1
        array = max((atom.args[0] for atom in atoms), key=t.by_id)
        opened = {}
        for atom in (atom for atom in mine | theirs if atom.args[0] is array):
            element = self.definitions.element(self.meanings[array], atom.args[1:], facts)
            if element.op == t.READ and element.args[0] is self.meanings[array]:
                return None
            opened[atom] = element if atom.risky else payload(element)
        return self.simplify(replace(before, opened), facts), self.simplify(replace(after, opened), facts)


def _agreement(before: Term, after: Term) -> Term:
    agree = (equal if before.sort.kind in ("int", "bool") else same)(payload(before), payload(after))
    return any_of([poisoned(before), both(negate(poisoned(after)), agree)])


def _is_tainted(choice: Term) -> bool:
    return t.POISON in (choice.args[1].op, choice.args[2].op)


def _same_opaque(before: Term, after: Term) -> bool:
    return before.op == after.op == t.OPAQUE and before.param == after.param and before.sort is after.sort


def _atoms(term: Term) -> dict[Term, None]:
    parts = t.walk([term], lambda part: part.data and part.op not in ATOMS)
    return dict.fromkeys([part for part in parts if part.op in ATOMS])


def _counts(term: Term) -> list[Term]:
    """Of a fold and of the folds that are its whole step."""
    return [term.args[1], *_counts(Loop.of(term).nexts[0])] if term.op == t.FOLD else []


def _may_pair(one: Term, other: Term) -> bool:
    return (
        one.sort is other.sort
        and (one.op, is_looped(one)) == (other.op, is_looped(other))
        and _likeness(one, other) > 0
    )


def _likeness(one: Term, other: Term) -> int:
    """A guess at whether two terms are equal."""
    if one is other:
        return 4
    if one.op == other.op == t.READ and not is_looped(one):
        if one.args[0] is other.args[0] or _same_opaque(one.args[0], other.args[0]):
            return 3
        return 1 if one.args[0].op == other.args[0].op == t.CONST else -1
    return (one.op == other.op) + (one.leaves & ~one.free == other.leaves & ~other.free)
