"""Compares loops that update arrays in place, such as stencils and scans, whatever order they run in.

Both sides give the same if they run the same statement instances, once each, and agree on the order of any two accesses
to one element of which one is a write. Every read then has the same last writer on both sides.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, permutations, product
from typing import TYPE_CHECKING, NamedTuple

from verif.core import terms as t
from verif.core.integers import weighted
from verif.core.logic import all_equal, all_of, both, equal, indicator, negate, within
from verif.core.rewriting import Substitution, replace
from verif.core.sorts import Sort
from verif.core.terms import Term, Terms
from verif.prove.arithmetic.facts import Facts
from verif.prove.claims.unify import solved
from verif.prove.loops.statements import Domain, Event, Irregular, Statement, Statements, history
from verif.prove.loops.summaries import earlier
from verif.prove.loops.witness import arbitrary_key, reaching

if TYPE_CHECKING:
    from verif.prove.values.compare import Comparison

_MAX_STATEMENTS, _MAX_GUESSES = 24, 40


class Twin(NamedTuple):
    """A statement of one side, as an instance of a model statement of the other."""

    domain: Domain
    model: int
    #: Under which the model's counters are a given key.
    reaches: Term
    #: The write first, each with the model's.
    events: list[tuple[Event, Event]]


def same_dataflow(comparison: "Comparison", before: Term, after: Term, facts: Facts) -> bool:
    """For two results of loops."""
    with suppress(Irregular):
        start = set(history(before)) & set(history(after))
        mine = Statements(before, facts.taken | before.free | after.free, start)
        theirs = Statements(after, mine.taken, start)
        if len(mine.initial) != len(theirs.initial) or max(len(mine.all), len(theirs.all)) > _MAX_STATEMENTS:
            return False
        if all(comparison.values(a, b, facts) for a, b in zip(mine.initial, theirs.initial)):
            dataflow = _Dataflow(comparison, facts, theirs.taken)
            forwards = len(mine.all) <= len(theirs.all)
            return dataflow.agree(*((mine.all, theirs.all) if forwards else (theirs.all, mine.all)), forwards)
    return False


class _Dataflow:
    def __init__(self, comparison: "Comparison", facts: Facts, taken: int) -> None:
        self.comparison, self.facts, self.taken = comparison, facts, taken
        self.simplify = comparison.simplify

    def agree(self, models: list[Statement], others: list[Statement], forwards: bool) -> bool:
        """`forwards` says that the models are BEFORE's."""
        self.key = arbitrary_key(max([len(model.domain.counters) for model in models], default=0), self.taken)
        self.taken |= t.mask_of(self.key)
        twins = []
        for other in others:
            found = (twin for n, model in enumerate(models) for twin in self._twins(n, model, other, forwards))
            if twin := next((twin for twin in found if self._in_order(twin, twin)), None):
                twins.append(twin)
            elif not self._inside(other.domain, self.facts).is_impossible():
                return False
        for n, model in enumerate(models):
            hits = [indicator(twin.reaches) for twin in twins if twin.model == n]
            once = equal(weighted(hits, [1] * len(hits)), indicator(_holds(model.domain, self.key)))
            if not self._shows(once, self.facts):
                return False
        return all(self._in_order(one, other) for one, other in permutations(twins, 2))

    def _shows(self, goal: Term, facts: Facts) -> bool:
        return self.comparison.goals.shows(self.simplify(goal, facts), facts)

    def _inside(self, domain: Domain, facts: Facts) -> Facts:
        for counter, count in zip(domain.counters, domain.counts):
            facts = facts.enter(counter, self.simplify(count, facts))
        return facts.assume(self.simplify(domain.guard, facts))

    def _twins(self, number: int, model: Statement, other: Statement, forwards: bool) -> Iterator[Twin]:
        if model.write.array != other.write.array:
            return
        inside = self._inside(other.domain, self.facts)
        for values in islice(_guesses(model, other), _MAX_GUESSES):
            change = Substitution(model.domain.counters, values)
            write = model.write.substituted(change)
            same_place = both(_holds(model.domain, values), all_equal(write.at, other.write.at))
            if not inside.proves(self.simplify(same_place, inside)):
                continue
            reaches = reaching(*other.domain, self.key, values, self.facts)
            reads = self._same_value(model, other, change, inside, forwards) if reaches else None
            if reaches and reads is not None:
                yield Twin(other.domain, number, reaches, [(other.write, write), *reads])

    def _same_value(
        self, model: Statement, other: Statement, change: Substitution, facts: Facts, forwards: bool
    ) -> list[tuple[Event, Event]] | None:
        """Pairs of reads, such that the statements write the same if each pair reads the same."""
        names = t.unused_names(self.taken)
        wanted = {part: event.substituted(change) for part, event in model.reads.items()}
        unknown = {part: t.variable(next(names), _sort(part), risky=part.risky) for part in wanted}
        pairs, theirs = [], dict[Term, Term]()
        for part, event in other.reads.items():
            alike = [p for p, e in wanted.items() if e.array == event.array and _sort(p) is _sort(part)]
            alike = [p for p in alike if facts.proves(self.simplify(all_equal(wanted[p].at, event.at), facts))]
            alike.sort(key=lambda p: unknown[p] in theirs.values())
            if not alike or alike[0].risky != part.risky:
                return None
            pairs.append((event, wanted[alike[0]]))
            theirs[part] = unknown[alike[0]]
        sides = change(replace(model.value, unknown)), replace(other.value, theirs)
        return pairs if self.comparison.values(*(sides if forwards else sides[::-1]), facts) else None

    def _in_order(self, writer: Twin, other: Twin) -> bool:
        """That both sides agree on which writes of one statement come before which accesses of another."""
        names = t.unused_names(self.taken)
        counters = tuple([t.renamed(counter, next(names)) for counter in other.domain.counters])
        change = Substitution(other.domain.counters, counters)
        domain = Domain(counters, change.all(other.domain.counts), change(other.domain.guard))
        facts = self._inside(domain, self._inside(writer.domain, self.facts))
        for events in other.events:
            (mine, its), (write, twin) = (event.substituted(change) for event in events), writer.events[0]
            if mine.array == write.array:
                inner = facts.assume(self.simplify(all_equal(write.at, mine.at), facts))
                if not self._shows(equal(_sees(mine.time, write.time), _sees(its.time, twin.time)), inner):
                    return False
        return True


def _sort(part: Term) -> Sort:
    return part.param if part.op == t.WRAP else part.sort


def _sees(time: Terms, write: Terms) -> Term:
    """Times that start alike are of one statement, or else differ in a position before either ends."""
    length = min(len(time), len(write))
    return negate(earlier(time[:length], write[:length]))


def _holds(domain: Domain, values: Terms) -> Term:
    change = Substitution(domain.counters, values)
    return all_of([*map(within, values, change.all(domain.counts)), change(domain.guard)])


def _guesses(model: Statement, other: Statement) -> Iterator[Terms]:
    """The model's counters, in terms of the other's: by where both write, and by trial for those that this leaves."""
    counters, theirs = model.domain.counters, other.domain
    equations = [a - b for a, b in zip(model.write.at, other.write.at)]
    spare = [counter for counter in theirs.counters if not t.bit_of(counter) & t.free_in(other.write.at)]
    tiles = [a * int(b.hi + 1) + b for a, b in permutations(spare, 2) if b.hi < 1 << 20]
    trials = list(dict.fromkeys([*spare, *tiles, *theirs.counters, t.ZERO]))
    for count in range(max(len(counters) - len(equations), 0), len(counters) + 1):
        unused = sorted(counters, key=lambda counter: bool(t.bit_of(counter) & t.free_in(equations)))[:count]
        for values in product(trials, repeat=count):
            yield solved([*[a - b for a, b in zip(unused, values)], *equations], counters)
