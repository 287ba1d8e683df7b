"""Sizes, index arguments and elements at which a doubt may turn out to be a fault. Small ones come first."""

from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from verif.core import terms as t
from verif.core.errors import Undecided
from verif.core.evaluator.machine import Machine
from verif.core.logic import all_of, between
from verif.core.program import Argument
from verif.core.sorts import BOOL, INDEX
from verif.core.terms import Term, Terms
from verif.prove.arithmetic import samples
from verif.prove.arithmetic.facts import Facts
from verif.prove.arithmetic.products import lemmas
from verif.prove.claims.goals import Doubt, exact_conditions
from verif.prove.smt.encode import Full, number
from verif.prove.smt.exact import Exact, decoded

#: The least size, the greatest size and the greatest index argument to try, in turn. LLVM is unsure of empty tensors.
_RUNGS = ((1, 4, 4), (1, 16, 16), (1, 300, 300), (1, 1 << 22, 1 << 22), (0, 16, 16), (0, 1 << 22, 1 << 22))
_ANY = (0, 1 << 22, 1 << 63)
_SECONDS, _SCATTERED = 0.5, 60


@dataclass
class Place:
    #: By symbol: every dynamic size, and some scalar arguments.
    scalars: dict[Term, Any]
    #: The element of the output to look at first.
    position: list[int] = field(default_factory=list)
    #: By array argument and index.
    elements: dict[Term, dict[tuple[int, ...], Any]] = field(default_factory=dict)


class Places:
    def __init__(self, arguments: list[Argument]) -> None:
        values = [argument.value for argument in arguments]
        self.sizes = [size for value in values for size in value.shape or () if size.op == t.SYMBOL]
        self.integers = [value for value in values if value.shape is None and value.sort.kind == "int"]
        self.flags = [value for value in values if value.shape is None and value.sort is BOOL]

    def sampled(self, doubt: Doubt, position: Terms, most: int) -> Iterator[Place]:
        """From the sample points, with no solver, and with no size or index above `most`."""
        facts, symbols = doubt.facts, self.sizes + self.integers
        points = facts.points & samples.holding(facts.plain(doubt.violation))
        columns = [samples.values_at(facts.plain(term), points) for term in (*symbols, *position)]
        if not points or not columns:
            yield from [Place({})] * bool(points and not self.flags)
            return
        rows, flags = np.stack(columns, axis=1), [samples.holding(flag) for flag in self.flags]
        numbers = [n for n in range(samples.COUNT) if points >> n & 1]
        magnitudes = np.abs(rows[:, : len(symbols)])
        usable = np.flatnonzero((rows[:, : len(self.sizes)] > 0).all(axis=1) & (magnitudes <= most).all(axis=1))
        for _, row, k in sorted(zip(magnitudes[usable].sum(axis=1).tolist(), rows[usable].tolist(), usable.tolist())):
            chosen = {flag: bool(held >> numbers[k] & 1) for flag, held in zip(self.flags, flags)}
            yield Place(dict(zip(symbols, row)) | chosen, row[len(symbols) :])

    def scattered(self, facts: Facts, wanted: Term = t.TRUE) -> Iterator[Place]:
        """Ample sizes, and small integer arguments of either sign, at which the facts and `wanted` may hold."""
        if not self.integers:
            return
        columns = {}
        for seed, symbol in enumerate(self.sizes + self.integers):
            lo, hi = facts.bounds.range(symbol)
            small = [n for n in (-3, -2, -1, *range(9), 1, 2, 3) if lo <= n <= hi] or [int(lo if lo > 0 else hi)]
            choices = np.array(range(9, 13) if symbol in self.sizes else small)
            columns[symbol] = choices[(samples.scrambled(np.arange(_SCATTERED), seed) * len(choices)).astype(int)]

        def is_drawn(term: Term) -> bool:
            return not term.data and all(part in columns for part in t.walk([term]) if part.op in (t.SYMBOL, t.VAR))

        machine = Machine.over(columns)
        columns |= {s: np.resize(machine.number(v), _SCATTERED) for s, v in facts.solved.items() if is_drawn(v)}
        ranges = [between(symbol.lo, facts.plain(symbol), symbol.hi) for symbol in columns]
        known = filter(is_drawn, [facts.plain(wanted), *facts.known, *ranges])
        for row in np.flatnonzero(np.resize(machine.number(all_of(known)), _SCATTERED)):
            yield Place({symbol: int(values[row]) for symbol, values in columns.items()})

    def solved(
        self, doubt: Doubt, position: Terms, *, least: int = 0, recalled: bool = False, exactly: float = 0
    ) -> Iterator[Place]:
        """From z3. Values are `recalled` from the doubt, or looked for `exactly` for so many seconds, or left open."""
        from verif.prove.smt.session import ask

        values: dict[Term, Any] = dict(doubt.values) if recalled else {}
        if exactly:
            with suppress(Undecided):
                exact = Exact(exact_conditions(doubt))
                answer = ask(exact.script, exactly, [f"v{term.id}" for term in exact.free], afresh=True)
                found = [(term, answer.values.get(f"v{term.id}")) for term in exact.free]
                values = {term: decoded(text, term.sort) for term, text in found if text}
            if not values:
                return
        model = _Model(self, doubt, position, values)
        rungs = (
            [(least, 3 * least + 2, 3 * least + 2, nearest) for nearest in (least, None)] if least else (*_RUNGS, _ANY)
        )
        with closing(model.session):
            place = next(filter(None, (model.smallest(*rung) for rung in rungs)), None)
        if place:
            yield place


class _Model:
    def __init__(self, places: Places, doubt: Doubt, position: Terms, values: dict[Term, Any]) -> None:
        from verif.prove.smt.session import Session

        facts = doubt.facts
        self.places, self.values, self.position = places, values, position
        self._struggles = False
        question = facts.question(facts.plain(doubt.violation), everything=True, wide=True)
        question.add(lemmas(question) if question.products else ())
        full = Full(question)
        for read in (term for term in values if term.op == t.READ):
            full.use(read)
        full.script()
        self.reads = [term for term in full.named if term.op == t.READ and term.args[0].op == t.SYMBOL]
        wanted = [*places.sizes, *places.integers, *places.flags, *position]
        wanted += [part for read in self.reads for part in (*read.args[1:], *[read] * (read.sort.kind != "float"))]
        wanted += [term for term in values if not term.data and term.sort is not BOOL]
        texts = {term: full.use(facts.plain(term)) for term in wanted}
        self.names = {term: f"w{n}" for n, term in enumerate(texts)}
        script = full.script() + "".join(
            f"(declare-const {name} {'Bool' if term.sort is BOOL else 'Int'})(assert (= {name} {texts[term]}))"
            for term, name in self.names.items()
        )
        fixed = [(term, value) for term, value in values.items() if term in self.names and term.sort is not BOOL]
        script += "".join(f"(assert (= {self.names[term]} {number(value)}))" for term, value in fixed)
        self.session = Session(script)

    def _solve(self, limits: dict[Term, tuple[int, int]], seconds: float = _SECONDS) -> dict[Term, Any] | None:
        bounded = "".join(f"(assert (<= {number(lo)} {self.names[s]} {hi}))" for s, (lo, hi) in limits.items())
        answer = self.session.ask(bounded, seconds, list(self.names.values()))
        self._struggles |= answer.status == "unknown"
        if answer.status != "sat":
            return None
        return {term: decoded(answer.values[name], term.sort) for term, name in self.names.items()}

    def smallest(self, least: int, most: int, farthest: int, nearest: int | None = None) -> Place | None:
        indices = [symbol for symbol in self.places.integers if symbol.sort is INDEX or farthest < 1 << 9]
        indices = [symbol for symbol in indices if symbol not in self.values]
        limits = dict.fromkeys(self.places.sizes, (least, most)) | dict.fromkeys(
            indices, (nearest or -farthest, farthest)
        )
        found = self._solve(limits)
        if found is None:
            return None
        self._struggles = False
        for symbol, (lo, _) in list(limits.items()) if most > 4 * max(least, 4) else ():
            found = self._least(symbol, found, limits)
            limits[symbol] = max(lo, -abs(found[symbol])), abs(found[symbol])
        found |= self.values
        place = Place({term: value for term, value in found.items() if term.op == t.SYMBOL})
        place.position = [found[counter] for counter in self.position]
        for read in (read for read in self.reads if read in found):
            place.elements.setdefault(read.args[0], {})[tuple([found[at] for at in read.args[1:]])] = found[read]
        return place

    def _least(self, symbol: Term, found: dict[Term, Any], limits: dict[Term, tuple[int, int]]) -> dict[Term, Any]:
        """By bisection, after two guesses: most symbols can be tiny, and z3 leaves most others at their bound."""
        too_small, guesses = 1, [abs(found[symbol]) - 1, 2]
        while too_small + 1 < (size := abs(found[symbol])) < 1 << 24 and not self._struggles:
            trial = guesses.pop() if guesses else (too_small + size) // 2
            better = self._solve(limits | {symbol: (max(limits[symbol][0], -trial), trial)}, _SECONDS / 25)
            found, too_small = (better, too_small) if better else (found, trial)
        return found
