"""Sizes, index arguments and elements at which a doubt may turn out to be a fault. Small ones come first."""

import random
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np

from verif.core import terms as t
from verif.core.errors import Undecided
from verif.core.program import Argument
from verif.core.rewriting import replace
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
        rows = np.stack(columns, axis=1).tolist()
        flags = [samples.holding(flag) for flag in self.flags]
        numbers = [n for n in range(samples.COUNT) if points >> n & 1]
        usable = [
            (sum(map(abs, row[: len(symbols)])), row, n)
            for row, n in zip(rows, numbers)
            if min(row[: len(self.sizes)], default=1) > 0 and max(map(abs, row[: len(symbols)]), default=0) <= most
        ]
        for _, row, n in sorted(usable):
            scalars = dict(zip(symbols, row)) | {flag: bool(held >> n & 1) for flag, held in zip(self.flags, flags)}
            yield Place(scalars, row[len(symbols) :])

    def scattered(self, facts: Facts) -> Iterator[Place]:
        """Ample sizes, and small integer arguments of either sign in any order. BEFORE is undefined at many."""
        draw = random.Random(0)

        def drawn(symbol: Term) -> int:
            lo, hi = facts.bounds.range(symbol)
            return draw.choice(
                [n for n in (-3, -2, -1, *range(9), 1, 2, 3) if lo <= n <= hi] or [int(lo if lo > 0 else hi)]
            )

        for _ in range(_SCATTERED):
            sizes = {size: draw.randint(9, 12) for size in self.sizes}
            scalars = sizes | {symbol: drawn(symbol) for symbol in self.integers}
            known = {symbol: t.const(value) for symbol, value in scalars.items()}
            solved = {symbol: replace(value, known) for symbol, value in facts.solved.items()}
            scalars |= {symbol: value.param for symbol, value in solved.items() if value.op == t.CONST}
            if all(symbol.lo <= value <= symbol.hi for symbol, value in scalars.items()):
                yield Place(scalars)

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
        yield from islice(filter(None, (model.smallest(*rung) for rung in rungs)), 1)


class _Model:
    def __init__(self, places: Places, doubt: Doubt, position: Terms, values: dict[Term, Any]) -> None:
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
        self.script = full.script() + "".join(
            f"(declare-const {name} {'Bool' if term.sort is BOOL else 'Int'})(assert (= {name} {texts[term]}))"
            for term, name in self.names.items()
        )
        fixed = [(term, value) for term, value in values.items() if term in self.names and term.sort is not BOOL]
        self.script += "".join(f"(assert (= {self.names[term]} {number(value)}))" for term, value in fixed)

    def _solve(self, limits: dict[Term, tuple[int, int]], seconds: float = _SECONDS) -> dict[Term, Any] | None:
        from verif.prove.smt.session import ask

        bounded = "".join(f"(assert (<= {number(lo)} {self.names[s]} {hi}))" for s, (lo, hi) in limits.items())
        answer = ask(self.script + bounded, seconds, list(self.names.values()))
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
            too_small, trial = 1, 2
            while (size := abs(found[symbol])) > too_small + 1 and size < 1 << 24 and not self._struggles:
                better = self._solve(limits | {symbol: (max(lo, -trial), trial)}, _SECONDS / 25)
                found, too_small = (better, too_small) if better else (found, trial)
                trial = (too_small + abs(found[symbol])) // 2
            limits[symbol] = max(lo, -abs(found[symbol])), abs(found[symbol])
        found |= self.values
        place = Place({term: value for term, value in found.items() if term.op == t.SYMBOL})
        place.position = [found[counter] for counter in self.position]
        for read in (read for read in self.reads if read in found):
            place.elements.setdefault(read.args[0], {})[tuple([found[at] for at in read.args[1:]])] = found[read]
        return place
