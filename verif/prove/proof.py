"""The questions that a proof of refinement consists of: AFTER is defined, has no race, and gives the same."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple

from verif.core import clock
from verif.core.program import Obligation, Output, Program, Race, Scope, Site, comparable
from verif.core.terms import Term, Terms
from verif.prove.arithmetic.facts import Facts
from verif.prove.arithmetic.solvers import Solvers
from verif.prove.claims.goals import Doubt, Goals
from verif.prove.claims.premises import Premises
from verif.prove.values.compare import Comparison
from verif.prove.values.generalise import generalised
from verif.prove.values.matching import Matching

_REOPENINGS = 64


class Failure(NamedTuple):
    """A question that stayed open."""

    site: Site
    question: str
    doubts: list[Doubt]
    #: For an output: its label, and the counters that stand for the element in question.
    output: str = ""
    position: Terms = ()


def _claim(obligation: Obligation) -> tuple[Scope, Term]:
    return obligation.scope, obligation.condition


def _is_given(obligation: Obligation) -> bool:
    return obligation.certain and obligation.role != "modelled"


def _pattern(race: Race, *, by_op: bool) -> object:
    accesses = [(each.scope, each.at, each.writes, by_op and each.site.op) for each in race.accesses]
    return race.scope, race.counters, frozenset(accesses)


class Proof:
    def __init__(self, before: Program, after: Program, *, reassociate: bool = False, patient: bool = False) -> None:
        self.before, self.after, self.solvers = before, after, Solvers(patient=patient)
        given = [each for each in before.obligations if _is_given(each)]
        # Only writes of elements are certain to race. A read may never be needed, and an outside effect may be none.
        races = [race for race in before.races if race.accesses[0].at and not before.opaque]
        given += [each for race in races for each in race.obligations(reads=False)]
        self.premises = Premises(given + [each for each in after.obligations if each.role == "ideal"], self.solvers)
        self.goals = Goals(self.premises)
        self.comparison = Comparison(self.goals, reassociate=reassociate)
        self.matching = Matching(self.comparison, self.premises.definitions)
        self.simplify = self.premises.definitions.simplify
        #: Where the question that is being worked on arose, and what it is.
        self.site, self.question = Site("", ""), ""

    def failures(self) -> Iterator[Failure]:
        """AFTER refines BEFORE if there is none. Each question is asked only once the one before has been taken."""
        defined = True
        for failure in self._definedness():
            defined = False
            yield failure
        general = generalised(self.before, self.after, self.premises.facts) if defined else None
        if general:
            attempt = Proof(*general, reassociate=self.comparison.reassociate, patient=False)
            if next(attempt._outputs(), None) is None:
                self.comparison.reordering.used |= attempt.comparison.reordering.used
                return
        yield from self._outputs()

    def _definedness(self) -> Iterator[Failure]:
        yield from self._modelled()
        settled = {_claim(each) for each in self.before.obligations if each.role == "defined" and each.certain}
        risked = {_claim(each) for each in self.before.obligations if each.role == "defined" and not each.certain}
        # An op that we cannot see into need not touch all that it might, so it excuses only its like.
        guessed = bool(self.before.opaque) or not all(race.accesses[0].at for race in self.before.races)
        known = {_pattern(race, by_op=guessed) for race in self.before.races}
        new = [race for race in self.after.races if _pattern(race, by_op=guessed) not in known]
        races = (each for race in new for each in race.obligations(reads=True))
        for obligation in chain(self.after.obligations, races):
            excused = obligation.role == "ideal" or (not obligation.certain and _claim(obligation) in risked)
            if not excused and _claim(obligation) not in settled:
                settled.add(_claim(obligation))
                yield from self._obligation(obligation, self.goals)

    def _ask(self, site: Site, question: str, answer: Callable[[], bool]) -> Iterator[Failure]:
        self.site, self.question = site, question
        clock.announce(f"{site}: {question}")
        if not self.comparison.settles(answer, _REOPENINGS):
            yield Failure(site, question, self.goals.doubts)

    def _modelled(self) -> Iterator[Failure]:
        """What follows an op that has no meaning says nothing, so only what comes before it is assumed."""
        for number, obligation in enumerate(self.before.obligations):
            if obligation.role == "modelled":
                earlier = [each for each in self.before.obligations[:number] if _is_given(each)]
                yield from self._obligation(obligation, Goals(Premises(earlier, self.solvers)))

    def _obligation(self, obligation: Obligation, goals: Goals) -> Iterator[Failure]:
        def holds() -> bool:
            facts = _inside(obligation.scope, goals.premises.facts, goals)
            return facts.proves(obligation.condition) or goals.shows(goals.simplify(obligation.condition, facts), facts)

        fault = obligation.fault.format(*["_"] * len(obligation.shown))
        yield from self._ask(obligation.site, f"whether it can be that {fault}", holds)

    def _outputs(self) -> Iterator[Failure]:
        mine, theirs = comparable(self.before.outputs, self.after.outputs)
        if [output.label for output in mine] != [output.label for output in theirs]:
            yield Failure(theirs[0].site, "whether both write, return and share the same memory", [])
            return
        pairs = [(a, b) for a, b in zip(mine, theirs) if a.value is not b.value]
        if pairs:
            self.site, self.question = pairs[0][1].site, "which intermediate values are the same"
            clock.announce(f"{self.site}: {self.question}")
            self.matching.run([a.value for a, _ in pairs], [b.value for _, b in pairs])
        for before, after in pairs:
            yield from self._output(before, after)

    def _output(self, before: Output, after: Output) -> Iterator[Failure]:
        one, other, facts = before.value, after.value, self.premises.facts
        site = self.after.origins.get(other, after.site)
        position: Terms = ()
        if one.shape is not None:
            shapes = partial(self._same_shape, one, other)
            for failure in self._ask(site, f"whether {before.label} has the same shape", shapes):
                yield failure._replace(output=before.label)
                return
            _, position = facts.over(self.simplify.all(one.dims, facts))
        values = partial(self.comparison.values, one, other, facts)
        for failure in self._ask(site, _question(before.label), values):
            yield failure._replace(output=before.label, position=position)

    def _same_shape(self, one: Term, other: Term) -> bool:
        ranks = other.shape is not None and len(one.dims) == len(other.dims)
        return ranks and self.comparison.same_indices(one.dims, other.dims, self.premises.facts)


def _question(label: str) -> str:
    if label == "effects":
        return "whether the outside effects are the same"
    return f"{label}, in AFTER alone" if label.startswith("whether") else f"whether {label} is the same"


def _inside(scope: Scope, facts: Facts, goals: Goals) -> Facts:
    for counter, term in scope:
        term = goals.simplify(term, facts)
        facts = facts.enter(counter, term) if counter else facts.assume(term)
    return facts
