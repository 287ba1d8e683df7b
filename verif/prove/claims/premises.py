"""What may be assumed: that BEFORE is defined, and that ideal indices stay in their range on both sides."""

from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from itertools import product

from verif.core import terms as t
from verif.core.errors import Undecided
from verif.core.integers import expand, polynomial, pull_multiples
from verif.core.logic import all_of, both, implies, less, negate, within
from verif.core.program import Obligation
from verif.core.rewriting import Substitution, substitute
from verif.core.sorts import BOOL
from verif.core.terms import TRUE, Term, Terms
from verif.prove.arithmetic.facts import Facts
from verif.prove.arithmetic.questions import WIDE, Question, is_wide
from verif.prove.arithmetic.solvers import Solvers
from verif.prove.claims.unify import guesses
from verif.prove.loops.folds import Simplify
from verif.prove.normal.definitions import Definitions

_MAX_CORNERS, _MAX_INSTANCES = 4, 24


def is_quantified(obligation: Obligation) -> bool:
    return any(frame.counter for frame in obligation.scope)


def instance(obligation: Obligation, values: Terms) -> Term:
    """What it says at one value of each of its counters."""
    change = Substitution([frame.counter for frame in obligation.scope if frame.counter], values)
    reached = [within(change(counter), change(term)) if counter else change(term) for counter, term in obligation.scope]
    return implies(all_of(reached), change(obligation.condition))


def at_corners(obligation: Obligation) -> Term:
    """What it says in the first and the last iteration of each of its loops."""
    claim = obligation.condition
    for counter, term in reversed(obligation.scope):
        if counter and t.bit_of(counter) & claim.free:
            claim = both(substitute(claim, [counter], [t.ZERO]), substitute(claim, [counter], [term - 1]))
        claim = implies(less(0, term) if counter else term, claim)
    return claim


def in_general(obligation: Obligation) -> Term:
    """What it says of sizes and arguments: all of it where isl can tell, and otherwise what the corners say.

    In a box, a linear condition holds everywhere if it holds at the corners.
    """
    counters = [frame.counter for frame in obligation.scope if frame.counter]
    uneven = [frame.term for frame in obligation.scope if frame.term.free]
    parts = t.walk([obligation.condition], lambda part: part.free)
    if uneven or any(part.free and part.op in (t.DIV, t.MIN, t.MAX, t.ITE, t.OR, t.NOT) for part in parts):
        question = Question(lambda term: (term.lo, term.hi))
        question.add([negate(instance(obligation, tuple(counters)))])
        varying = [unknown for unknown in question.unknowns if unknown.free]
        # A question leaves out huge ranges, and the range of a counter may be all that says where its loop ends.
        counts = t.walk([frame.term for frame in obligation.scope if frame.counter])
        wide = any(map(is_wide, question.formulas)) or any(part.op == t.CONST and part.param >= WIDE for part in counts)
        if all(_is_affine(unknown) for unknown in varying) and not wide:
            from verif.prove.polyhedra.project import Region

            fixed = [u for u in question.unknowns if not u.free and (u.op == t.SYMBOL or not _is_affine(u))]
            with suppress(Undecided):
                if all(unknown.sort is not BOOL and not unknown.data for unknown in fixed):
                    return negate(Region.of(question, tuple(fixed)).condition())
    return at_corners(obligation) if obligation.condition.free.bit_count() <= _MAX_CORNERS else TRUE


def _is_affine(unknown: Term) -> bool:
    """Whether a question fixes its value, given those of the counters and of the symbols."""
    quotient = unknown.op == t.DIV and unknown.args[1].op == t.CONST
    return not unknown.data and (quotient or unknown.op in (t.VAR, t.MIN, t.MAX, t.ITE))


class Premises:
    def __init__(self, obligations: Sequence[Obligation], solvers: Solvers) -> None:
        self.obligations = obligations
        self._quantified = [each for each in obligations if is_quantified(each) and each.role == "defined"]
        plain = dict.fromkeys([instance(each, ()) for each in obligations if not is_quantified(each)])
        facts = Facts(solvers).assume(all_of([fact for fact in plain if not fact.data]))
        # Simplified, a fact has the same atoms as the goals that need it.
        simplify = Definitions(facts).simplify
        compound = [fact for fact in (*facts.known, *[fact for fact in plain if fact.data]) if fact.height > 3]
        self.facts = facts.assume(all_of([_restated(fact, facts, simplify) for fact in compound]))
        self.definitions = Definitions(self.facts)

    @cached_property
    def general(self) -> Term:
        """What the obligations inside loops say of sizes and arguments."""
        plain = {each[:2]: each for each in self._quantified if not each.condition.data}
        return all_of([self.definitions.simplify(in_general(each), self.facts) for each in plain.values()])

    def instances(self, goal: Term, facts: Facts) -> Term:
        """What the obligations inside loops say at the places that `goal` and `facts` speak of."""
        target = all_of([goal, *[fact for fact in facts.known if fact.free and fact.data]])
        found: dict[Term, None] = {}
        for obligation in self._quantified:
            if len(found) >= _MAX_INSTANCES:
                break
            old = [frame.counter for frame in obligation.scope if frame.counter]
            if len(old) <= len(facts.counters):
                found[instance(obligation, facts.counters[: len(old)])] = None
            if len(old) == 1 and obligation.condition.data and goal.data:
                # A peeled iteration is the first or the last.
                found[at_corners(obligation)] = None
            if obligation.condition.free.bit_count() == 1 and not obligation.condition.data:
                for value in _indices(obligation, goal):
                    at = [value if t.bit_of(counter) & obligation.condition.free else t.ZERO for counter in old]
                    found[instance(obligation, tuple(at))] = None
            names = t.unused_names(facts.taken | t.mask_of(old) | target.free)
            fresh = tuple([t.renamed(counter, next(names)) for counter in old])
            pattern = self.definitions.simplify(substitute(obligation.condition, old, fresh), self.facts)
            found.update(dict.fromkeys([instance(obligation, values) for values in guesses(pattern, target, fresh)]))
        return all_of([self.definitions.simplify(claim, facts) for claim in found]) if found else TRUE


def _indices(obligation: Obligation, goal: Term) -> list[Term]:
    """For an obligation on one counter: values of it that make one of its comparisons look like one of the goal's."""
    [counter] = [f.counter for f in obligation.scope if f.counter and t.bit_of(f.counter) & obligation.condition.free]
    found = []
    for mine, theirs in product(_comparisons(obligation.condition), _comparisons(goal)):
        scale, rest = pull_multiples(mine, counter)
        if not (scale.free or rest.free) and scale is not t.ZERO:
            value, inexact = pull_multiples(theirs - rest, scale)
            found += [value] * (inexact is t.ZERO)
        else:
            varying = polynomial({m: c for m, c in expand(theirs)[0].items() if m.free}, 0)
            found.append(varying if varying.lo >= 0 else -varying)
    return list(dict.fromkeys(found))[:_MAX_CORNERS]


def _comparisons(condition: Term) -> list[Term]:
    parts = t.walk([condition], lambda part: part.op in (t.AND, t.OR))
    return [part.args[0] for part in parts if part.op == t.GE and part.free and not part.data]


def _restated(fact: Term, facts: Facts, simplify: Simplify) -> Term:
    """`fact` with its parts simplified. Taken whole, it would simplify to nothing, since it is known."""
    if fact.op in (t.AND, t.OR, t.NOT):
        return t.rebuild(fact, tuple([_restated(arg, facts, simplify) for arg in fact.args]))
    if fact.op in (t.GE, t.EQ):
        return t.rebuild(fact, (simplify(fact.args[0], facts),))
    return simplify(fact, facts)


def never_defined(premises: Premises) -> Obligation | None:
    """If the premises cannot all hold: the first obligation that cannot, given those before it."""

    def impossible(these: Premises) -> bool:
        return these.facts.is_impossible() or these.facts.assume(these.general).is_impossible()

    if not impossible(premises):
        return None
    obligations = premises.obligations
    count = bisect_left(
        range(len(obligations)), True, key=lambda n: impossible(Premises(obligations[: n + 1], premises.facts.solvers))
    )
    return obligations[min(count, len(obligations) - 1)]
