"""From a question that stayed open to an input that shows a fault."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from verif.core import terms as t
from verif.core.errors import OutOfTime, Undecided
from verif.core.evaluator.inputs import Filled, encode_scalar, encode_sparse
from verif.core.evaluator.storage import flatten
from verif.core.program import Program
from verif.core.terms import TRUE, Term
from verif.core.verdict import Counterexample
from verif.prove.goals import Doubt
from verif.prove.premises import Premises
from verif.prove.proof import Failure
from verif.prove.search import fillings
from verif.prove.search.fillings import Filling
from verif.prove.search.places import Place, Places
from verif.prove.search.replay import WHOLE, Finding, Replay

_MAX_DOUBTS = 6
#: Arguments up to this size are written out whole.
_SHORT = 32

_PLAIN = (fillings.whole, fillings.positive)
_AWKWARD = (fillings.rough, fillings.special, fillings.zeros, fillings.rough, fillings.special)


class _Logged(Filled):
    """An argument that remembers which of its elements were read."""

    read: dict[int, Any]

    def elements(self, positions: np.ndarray) -> Any:
        found = super().elements(positions)
        self.read.update(zip(positions.tolist(), found[0].tolist()))
        return found


class Search:
    def __init__(self, before: Program, after: Program, premises: Premises, *, reassociate: bool) -> None:
        self.arguments, self.premises = before.arguments, premises
        self.places, self.replay = Places(before.arguments), Replay(before, after, reassociate=reassociate)
        self.possible = not (
            before.opaque or after.opaque or any(a.value.sort.kind == "opaque" for a in self.arguments)
        )
        self._seed = 0
        self._swept = False

    def refute(self, failure: Failure, *, patient: bool) -> tuple[Finding, Counterexample] | None:
        if not self.possible:
            return None
        for place, filling in self._patient_trials(failure) if patient else self._trials(failure):
            try:
                if found := self._attempt(place, filling, failure.output):
                    return found
            except OutOfTime:
                raise
            except Undecided:
                continue
        return None

    def _doubts(self, failure: Failure) -> list[Doubt]:
        """The first are the most specific, and the last the most certain."""
        doubts = list(dict.fromkeys(failure.doubts))
        half = _MAX_DOUBTS // 2
        return doubts if len(doubts) <= _MAX_DOUBTS else doubts[:half] + doubts[-half:]

    def _fillings(self, awkward: bool) -> tuple[Filling, ...]:
        return _AWKWARD if awkward and not self.replay.is_lenient else (*_PLAIN, fillings.tiny)[: 2 + awkward]

    def _trials(self, failure: Failure) -> Iterator[tuple[Place, Filling]]:
        doubts, position, tried = self._doubts(failure), failure.position, []
        for doubt in doubts[:2]:
            for place in islice(self.places.sampled(doubt, position, 4), 1):
                yield place, fillings.whole
        for doubt in doubts:
            for place in self.places.solved(doubt, position):
                if place not in tried:
                    tried.append(place)
                    yield from ((place, filling) for filling in self._fillings(awkward=False))
        if not self._swept:
            self._swept = True
            anywhere = Doubt(self.premises.facts.assume(self.premises.corners), TRUE)
            sampled = list(self.places.sampled(anywhere, (), 40))
            spread = sampled[len(sampled) // 4 :: max(len(sampled) // 4, 1)]
            tried += [
                *spread,
                *[p for least in (3, 9) if len(spread) < 3 for p in self.places.solved(anywhere, (), least=least)],
            ]
        for place in tried[::-1]:
            yield place, fillings.whole
            yield from ((Place(place.scalars, place.position), filling) for filling in self._fillings(awkward=True))

    def _patient_trials(self, failure: Failure) -> Iterator[tuple[Place, Filling]]:
        for doubt in self._doubts(failure)[::-1]:
            if doubt.violation.data or any(part.op in (t.WRAP, t.PRODUCT) for part in t.walk([doubt.violation])):
                for place in self.places.solved(doubt, failure.position, exactly=5.0):
                    yield from ((place, filling) for filling in (fillings.whole, fillings.zeros, fillings.positive))
            for least in (2, 6):
                for place in self.places.solved(doubt, failure.position, least=least):
                    yield from ((place, f) for f in (*self._fillings(awkward=False), *self._fillings(awkward=True)))

    def _values(self, place: Place, filling: Filling) -> list[Any]:
        values = []
        for argument in self.arguments:
            term = argument.value
            self._seed += 1
            fill = fillings.seeded(filling, term.sort, self._seed)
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

    def _attempt(self, place: Place, filling: Filling, output: str) -> tuple[Finding, Counterexample] | None:
        values = self._values(place, filling)
        arrays = [value for value in values if isinstance(value, _Logged)]
        position = place.position if output else None
        # In a large program, go straight for the element in doubt.
        found = None
        if position and sum(math.prod(array.shape) for array in arrays) > WHOLE:
            found = self.replay.run(values, output, position, only=True)
        if found is None:
            found = self.replay.run(values, output, position)
            if found and found.output and found.kind not in ("shape", "effect"):
                for array in arrays:
                    array.read.clear()
                found = self.replay.run(values, found.output, found.element, only=True)
        if found is None:
            return None
        found.floats &= filling not in _PLAIN or found.slight or bool(place.elements)
        inputs = [_written(argument.value, value) for argument, value in zip(self.arguments, values)]
        names = [argument.name for argument in self.arguments]
        return found, Counterexample(inputs, names, found.output, found.element, found.shape, found.before, found.after)


def _written(term: Term, value: Any) -> Any:
    """An argument as JSON. Elements that neither side read are left out, or 0."""
    if not isinstance(value, _Logged):
        return encode_scalar(value, term.sort)
    if not value.read:
        return list(value.shape)
    if math.prod(value.shape) <= _SHORT:
        value.elements(np.arange(math.prod(value.shape)))
    return encode_sparse(value.shape, value.sort, 0, value.read)
