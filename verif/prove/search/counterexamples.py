"""From a question that stayed open to an input that shows a fault."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np

from verif.core import clock
from verif.core import terms as t
from verif.core.errors import OutOfTime, Undecided
from verif.core.evaluator.inputs import Filled, encode_scalar, encode_sparse
from verif.core.evaluator.storage import flatten
from verif.core.logic import all_of, any_of, both, equal, less
from verif.core.program import Program
from verif.core.terms import TRUE, Term
from verif.core.verdict import Counterexample
from verif.prove.arithmetic.facts import Facts
from verif.prove.claims.goals import Doubt
from verif.prove.claims.premises import Premises
from verif.prove.proof import Failure
from verif.prove.search import fillings
from verif.prove.search.fillings import Scheme
from verif.prove.search.places import Place, Places
from verif.prove.search.replay import WHOLE, Finding, Replay

_MAX_DOUBTS = 6
#: Arguments up to this size are written out whole.
_SHORT = 32
#: Seconds for finding out which elements a fault depends on, and for trying smaller sizes.
_NARROWING, _SHRINKING = 2.0, 0.1

_WHOLE, _POSITIVE = fillings.each(fillings.whole), fillings.each(fillings.positive)
_ROUGH, _SPECIAL = fillings.each(fillings.rough), fillings.each(fillings.special)
#: With more input elements than this, only single elements of the outputs are computed.
_LARGE = 1 << 16

Found = tuple[Finding, Counterexample]


class _Logged(Filled):
    """An argument that remembers which of its elements were read."""

    read: dict[int, Any]

    def elements(self, positions: np.ndarray) -> Any:
        found = super().elements(positions)
        self.read.update(zip(positions.tolist(), found[0].tolist()))
        return found


class Search:
    def __init__(self, before: Program, after: Program, reorders: Callable[[], bool], *, reassociate: bool) -> None:
        """`reorders` tries to prove that AFTER only changes the order of float reductions."""
        self.arguments, self._reorders = before.arguments, reorders
        self.places, self.replay = Places(before.arguments), Replay(before, after, reassociate=reassociate)
        self.possible = not (
            before.opaque or after.opaque or any(a.value.sort.kind == "opaque" for a in self.arguments)
        )
        self._seed = 0
        self._swept = False

    def refute(self, failure: Failure, premises: Premises, *, patient: bool) -> Found | None:
        if not self.possible:
            return None
        trials = self._patient_trials(failure, premises) if patient else self._trials(failure, premises)
        for number, (place, scheme) in enumerate(trials):
            if found := self._tried(place, scheme, failure.output):
                return self._shrunk(found, place, scheme, premises.facts)
            # A mere change of order shows on no whole numbers, so it need not wait until they have all been tried.
            early = number == 0 and failure.output and self.replay.adds_floats and not self.replay.may_reorder
            if early and (found := self._tried(place, _ROUGH, failure.output)) and self._reorders():
                return self._shrunk(found, place, _ROUGH, premises.facts)
        return None

    def _tried(self, place: Place, scheme: Scheme, output: str) -> Found | None:
        try:
            return self._attempt(place, scheme, output)
        except OutOfTime:
            raise
        except (Undecided, RecursionError):
            return None

    def _shrunk(self, found: Found, place: Place, scheme: Scheme, facts: Facts) -> Found:
        """With all sizes 1, or else with as many as keep the fault. Large sizes were minimised by the solver."""
        groups: dict[Term, list[Term]] = {}
        for size in (size for size in self.places.sizes if place.scalars[size] > 1):
            groups.setdefault(facts.plain(size), []).append(size)
        if place.elements or not groups or max(place.scalars[size] for size in self.places.sizes) > _SHORT:
            return found
        everything = [size for group in groups.values() for size in group]
        with suppress(OutOfTime), clock.limit(_SHRINKING):
            for group in (everything, *(groups.values() if len(groups) > 1 else ())):
                smaller = Place(place.scalars | dict.fromkeys(group, 1))
                again = self._tried(smaller, scheme, "")
                if again and again[0].kind == found[0].kind:
                    found, place = again, smaller
                    if group is everything:
                        break
        return found

    def _doubts(self, failure: Failure) -> list[Doubt]:
        """The first are the most specific, and the last the most certain."""
        doubts = list(dict.fromkeys(failure.doubts))
        half = _MAX_DOUBTS // 2
        return doubts if len(doubts) <= _MAX_DOUBTS else doubts[:half] + doubts[-half:]

    def _awkward(self) -> Iterator[Scheme]:
        """Values that show rounding, signs of zero and overflow, where those are faults."""
        if self.replay.may_reorder:
            yield from (_WHOLE, fillings.each(fillings.tiny))
            return
        floats = [n for n, argument in enumerate(self.arguments) if argument.value.sort.kind == "float"][:4]
        negative_zero = fillings.uniform(-0.0)
        yield from (_ROUGH, _SPECIAL, fillings.each(negative_zero))
        yield from (fillings.one_apart(n, fillings.uniform(1.0), negative_zero) for n in floats)
        yield from (_ROUGH, _SPECIAL, fillings.each(fillings.tiny))
        yield from (fillings.one_apart(n, fillings.uniform(-math.inf), fillings.positive) for n in floats)
        yield from (fillings.each(fillings.uniform(end)) for end in (-math.inf, math.inf, math.nan))

    def _trials(self, failure: Failure, premises: Premises) -> Iterator[tuple[Place, Scheme]]:
        doubts, position, tried = self._doubts(failure), failure.position, []
        for doubt in doubts[:2]:
            for place in islice(self.places.sampled(doubt, position, 4), 1):
                if place not in tried:
                    tried.append(place)
                    yield place, _WHOLE
        # Where a solver would be slow, many cheap runs come first, unless the doubts plainly arise at none of them.
        hard = any(part.op == t.PRODUCT for doubt in doubts for part in t.walk([doubt.violation, *doubt.facts.known]))
        suspect = any_of([doubt.violation for doubt in doubts]) if doubts else TRUE
        scattered = ((place, _WHOLE) for place in self.places.scattered(premises.facts))
        if (hard or not doubts) and any(self.places.scattered(premises.facts, suspect)):
            yield from scattered
        for doubt in doubts:
            for place in self.places.solved(doubt, position):
                if not any(place.scalars == other.scalars for other in tried[1:]):
                    tried.append(place)
                    yield from ((place, _WHOLE), (place, _POSITIVE))
        for doubt in (doubt for doubt in doubts if doubt.values and not self.replay.may_reorder):
            for place in self.places.solved(doubt, position, recalled=True):
                yield from ((place, scheme) for scheme in (_WHOLE, fillings.each(fillings.uniform(0.0))))
        if not self._swept:
            self._swept = True
            for place in self._typical(premises):
                if not any(place.scalars == other.scalars for other in tried):
                    tried.append(place)
                    yield place, _WHOLE
        places = {tuple(place.scalars.items()): Place(place.scalars, place.position) for place in tried[::-1]}
        yield from ((place, scheme) for scheme in self._awkward() for place in places.values())
        yield from scattered

    def _typical(self, premises: Premises) -> list[Place]:
        """Sizes that no doubt asked for, large enough for a few tiles."""
        anywhere = Doubt(premises.facts.assume(premises.general), TRUE)
        sampled = list(self.places.sampled(anywhere, (), 24))
        spread = sampled[len(sampled) // 2 :: max(len(sampled) // 3, 1)]
        return [place for least in (3, 9) for place in self.places.solved(anywhere, (), least=least)] + spread

    def _patient_trials(self, failure: Failure, premises: Premises) -> Iterator[tuple[Place, Scheme]]:
        facts = premises.facts.assume(premises.general)
        for size in self.places.sizes[:_MAX_DOUBTS]:
            others = all_of(
                [less(0, facts.plain(s)) for s in self.places.sizes if facts.plain(s) is not facts.plain(size)]
            )
            for place in self.places.solved(Doubt(facts, both(equal(size, 0), others)), ()):
                yield from ((place, scheme) for scheme in (_WHOLE, *self._awkward()))
        for doubt in self._doubts(failure)[::-1]:
            if doubt.violation.data or any(part.op in (t.WRAP, t.PRODUCT) for part in t.walk([doubt.violation])):
                for place in self.places.solved(doubt, failure.position, exactly=min(clock.remaining() / 4, 10)):
                    yield from ((place, s) for s in (_WHOLE, fillings.each(fillings.uniform(0.0)), _POSITIVE))
            for least in (2, 6) if self.places.sizes or self.places.integers else (1,):
                for place in self.places.solved(doubt, failure.position, least=least):
                    yield from ((place, scheme) for scheme in (_WHOLE, _POSITIVE, *self._awkward()))

    def _values(self, place: Place, scheme: Scheme) -> list[Any]:
        values = []
        for number, argument in enumerate(self.arguments):
            term = argument.value
            self._seed += 1
            fill = fillings.seeded(scheme(number), term.sort, self._seed)
            if term.shape is None:
                values.append(
                    place.scalars[term] if term in place.scalars else np.ravel(fill(np.arange(1))).tolist()[0]
                )
                continue
            shape = tuple([size.param if size.op == t.CONST else place.scalars[size] for size in term.dims])
            given = place.elements.get(term, {}).items()
            at = {flatten(index, shape): x for index, x in given if all(0 <= i < n for i, n in zip(index, shape))}
            values.append(_Logged(shape, term.sort, fill, at))
            values[-1].read = {}
        return values

    def _attempt(self, place: Place, scheme: Scheme, output: str) -> Found | None:
        values = self._values(place, scheme)
        arrays = [value for value in values if isinstance(value, _Logged)]
        position = place.position if output and len(place.position) == self.replay.ranks.get(output) else None
        # In a large program, go straight for the element in doubt.
        size, found = sum(math.prod(array.shape) for array in arrays), None
        if position is not None and size > WHOLE:
            found = self.replay.run(values, output, position, only=True)
        if found is None and (size <= _LARGE or position is None or scheme is _WHOLE):
            found = self.replay.run(values, output, position, most=WHOLE if size <= _LARGE else 2)
            if found and found.output and found.kind not in ("shape", "effect"):
                found = self._narrowed(found, values, arrays)
        if found is None:
            return None
        found.floats &= scheme not in (_WHOLE, _POSITIVE) or found.slight or bool(place.elements)
        inputs = [_written(argument.value, value) for argument, value in zip(self.arguments, values)]
        names = [argument.name for argument in self.arguments]
        return found, Counterexample(inputs, names, found.output, found.element, found.shape, found.before, found.after)

    def _narrowed(self, found: Finding, values: list[Any], arrays: list[_Logged]) -> Finding | None:
        """The same fault from a run that reads only what it must, if that can be had soon."""
        read = [array.read for array in arrays]
        for array in arrays:
            array.read = {}
        with suppress(Undecided, RecursionError), clock.limit(min(clock.remaining() / 2, _NARROWING)):
            return self.replay.run(values, found.output, found.element, only=True)
        for array, elements in zip(arrays, read):
            array.read = elements
        return found


def _written(term: Term, value: Any) -> Any:
    """An argument as JSON. Elements that neither side read are left out, or 0."""
    if not isinstance(value, _Logged):
        return encode_scalar(value, term.sort)
    if not value.read:
        return list(value.shape)
    if math.prod(value.shape) <= _SHORT:
        value.elements(np.arange(math.prod(value.shape)))
    return encode_sparse(value.shape, value.sort, 0, value.read)
