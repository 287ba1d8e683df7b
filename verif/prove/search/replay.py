"""Runs both programs on one input, and says what fault that shows, if any."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from verif.core import numerics
from verif.core import terms as t
from verif.core.evaluator.faults import first_fault
from verif.core.evaluator.inputs import encode_scalar
from verif.core.evaluator.machine import Conditions, Machine
from verif.core.evaluator.storage import Value, flatten, spread, unflatten
from verif.core.execution import effects
from verif.core.leeway import is_close
from verif.core.program import Output, Program, Site, comparable
from verif.core.sorts import WORLD, Sort, integer
from verif.core.verdict import Kind
from verif.prove.arithmetic.samples import scrambled

#: An output up to this size is compared whole, and a larger one at a few elements.
WHOLE = 1 << 12


@dataclass
class Finding:
    kind: Kind
    site: Site
    text: str
    output: str = ""
    element: list[int] | None = None
    shape: list[int] | None = None
    before: str = ""
    after: str = ""
    #: Whether the order of float operations could explain it.
    floats: bool = False
    slight: bool = False


def _functions(program: Program) -> set[tuple[str, tuple[str, ...]]]:
    parts = t.walk([output.value for output in program.outputs], lambda part: part.data or part.shape is not None)
    return {part.param for part in parts if part.op == t.APPLY}


class Replay:
    def __init__(self, before: Program, after: Program, *, reassociate: bool) -> None:
        self.before, self.after, self.reassociate = before, after, reassociate
        mine, theirs = comparable(before.outputs, after.outputs)
        twins = {output.label: output for output in theirs if output.visible}
        self.ranks = {output.label: len(output.value.shape or ()) for output in mine}
        self.pairs = [(a, twins[a.label]) for a in mine if a.visible and a.label in twins]

    @cached_property
    def _used(self) -> tuple[set[tuple[str, tuple[str, ...]]], ...]:
        return _functions(self.before), _functions(self.after)

    @property
    def adds_floats(self) -> bool:
        return any(name in ("add", "mul") for name, _ in self._used[0])

    @cached_property
    def may_reorder(self) -> bool:
        """Whether AFTER need not round as BEFORE does."""
        return self.reassociate or any(flags for _, flags in self._used[0])

    @cached_property
    def is_lenient(self) -> bool:
        """Whether floats may differ in their last places with no fault."""
        mine, theirs = ({name for name, _ in found if name in numerics.INEXACT} for found in self._used)
        return self.may_reorder or mine != theirs

    def run(
        self, values: list[Any], output: str, position: list[int] | None, *, only: bool = False, most: int = WHOLE
    ) -> Finding | None:
        """Looks at `position` in `output`, and at up to `most` elements of each output.

        If `only`, nothing but that element is computed, and the op at fault is looked for.
        """
        met = [Conditions(tracing=only, lenient=self.is_lenient) for _ in range(2)]
        mine, theirs = (Machine.on(p.arguments, values, each) for p, each in zip((self.before, self.after), met))
        if first_fault(self.before, mine):
            return None
        if fault := first_fault(self.after, theirs):
            kind: Kind = "race" if fault.role == "race" else "undefined"
            real = fault.role in ("defined", "race") and not any(each.open or each.close_call for each in met)
            return Finding(kind, fault.site, fault.text, before="is defined", after=fault.text) if real else None
        for before, after in sorted(self.pairs, key=lambda pair: pair[0].label != output):
            if before.value is after.value or (only and before.label != output):
                continue
            found = self._compared(
                before, after, mine, theirs, position if before.label == output else None, 0 if only else most
            )
            sides = ((self.before, before, mine), (self.after, after, theirs))
            if found and all(_is_firm(*side, values, found) for side in sides):
                if found.kind == "undefined" and not self._is_poison(after, values, found.element):
                    found.kind, found.after = "uninitialised", "unspecified"
                    found.text = found.text.replace("is poison", "is left unspecified")
                return found
        return None

    def _is_poison(self, output: Output, values: list[Any], element: list[int] | None) -> bool:
        return bool(_element(Machine.on(self.after.arguments, values, Conditions(zeroed=True)), output, element)[1])

    def _compared(
        self, before: Output, after: Output, mine: Machine, theirs: Machine, position: list[int] | None, most: int
    ) -> Finding | None:
        label, sort = before.label, before.value.sort
        site = self.after.origins.get(after.value, after.site)
        if sort is WORLD:
            return self._effects(site, mine, theirs)
        if before.value.shape is None:
            # A computed integer does not know its width, so it is held as one of any size.
            shape, positions, sort = None, np.zeros(1, np.int64), integer(128) if sort.kind == "int" else sort
            one, other = mine.value(before.value), theirs.value(after.value)
        else:
            array, twin = mine.array(before.value), theirs.array(after.value)
            shape = list(array.shape)
            if array.shape != twin.shape:
                was, now = (f"shape {'x'.join(map(str, each.shape))}" for each in (array, twin))
                return Finding("shape", site, f"{label} has {now}, and had {was}", label, None, shape, was, now)
            positions = _positions(shape, position, most)
            whole = len(positions) == array.size and most
            one, other = (array.whole(), twin.whole()) if whole else (array.at(positions), twin.at(positions))
        one, other = (spread(side, len(positions), sort) for side in (one, other))
        slight = is_close(one[0], other[0], sort) if sort.kind == "float" else np.zeros(len(positions), bool)
        differs = _differs(one[0], other[0], sort)
        if sort.kind == "float" and differs.any() and self.is_lenient:
            differs &= ~slight if self.may_reorder else ~slight | (np.isnan(one[0]) != np.isnan(other[0]))
        wrong = ~one[1] & (differs | other[1])
        if not wrong.any():
            return None
        n = int(np.argmax(wrong * (1 + ~other[1] * (1 + ~slight))))
        element = None if shape is None else [int(at) for at in unflatten(int(positions[n]), shape)]
        was, now = (str(encode_scalar(side[0][n], sort)) for side in (one, other))
        now = "poison" if other[1][n] else now
        site = (not most and self._first_astray(mine, theirs)) or site
        text = f"{label}{f' at {element}' if element else ''} is {now}, and was {was}"
        kind: Kind = "undefined" if other[1][n] else "value"
        return Finding(kind, site, text, label, element, shape, was, now, self.adds_floats, bool(slight[n]))

    def _effects(self, site: Site, mine: Machine, theirs: Machine) -> Finding | None:
        these, those = effects(self.before, mine), effects(self.after, theirs)
        for n, (was, now) in enumerate(zip([*these, "nothing"], [*those, "nothing"])):
            if was != now:
                unsure = '"poison"' in was or (was.partition("(")[0] == now.partition("(")[0] and self.is_lenient)
                text = f"outside effect number {n + 1} is {now[:200]}, and was {was[:200]}"
                return None if unsure else Finding("effect", site, text, "effects", before=was, after=now)
        return None

    def _first_astray(self, mine: Machine, theirs: Machine) -> Site | None:
        """The first op of AFTER that gives a value which BEFORE does not have on the way to the same element."""
        seen = {x for _, values in mine.conditions.trace for x in np.ravel(values).tolist()}
        for term, values in theirs.conditions.trace:
            if term in self.after.origins and any(x not in seen and x == x for x in np.ravel(values).tolist()):
                return self.after.origins[term]
        return None


def _element(machine: Machine, output: Output, element: list[int] | None) -> Value:
    return machine.value(output.value) if element is None else machine.array(output.value).take(element)


def _is_firm(program: Program, output: Output, machine: Machine, values: list[Any], found: Finding) -> bool:
    """Whether every run that MLIR allows gives about the same there. A near tie in a ReLU changes little."""
    met, sort = machine.conditions, output.value.sort
    if met.open or not met.close_call:
        return not met.open
    if sort.kind != "float" or found.kind == "shape":
        return False
    contrary = Machine.on(program.arguments, values, Conditions(tracing=met.tracing, lenient=True, contrary=True))
    (one, bad), (other, also_bad) = (_element(each, output, found.element) for each in (machine, contrary))
    return bool(bad == also_bad and is_close(one, other, sort))


def _positions(shape: list[int], position: list[int] | None, most: int) -> np.ndarray:
    size = math.prod(shape)
    wanted = [flatten(position, shape)] if position is not None and len(position) == len(shape) and size else []
    if size <= most:
        return np.arange(size)
    others = [size - 1, 0, *(scrambled(np.arange(6), 0) * size).astype(np.int64)]
    return np.array(sorted({*wanted, *others[:most]}), np.int64)


def _differs(one: np.ndarray, other: np.ndarray, sort: Sort) -> np.ndarray:
    if sort.kind != "float":
        return np.asarray(one != other, bool)
    return ~(np.isnan(one) & np.isnan(other)) & ((one != other) | (np.signbit(one) != np.signbit(other)))
