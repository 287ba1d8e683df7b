"""Affine loop nests that load and store, with dependences among them."""

from verif.hunt.programs import memref
from verif.hunt.programs.draft import Draft, Value, commas, typed
from verif.hunt.programs.expressions import applied, expression, fitted, literal, shifted


def program(d: Draft) -> None:
    rank = d.between(1, 2)
    memref.buffers(d, rank)
    nests = _Nests(d)
    for _ in range(d.pick((1, 2, 2, 2, 3))):
        if d.chance(0.15):
            nests.statement([])
        d.results += nests.loop([], d.between(1, 3) if d.chance(0.35) else rank)
    if d.chance(0.2):
        d.results.append(nests.load([]))


class _Nests:
    def __init__(self, d: Draft) -> None:
        self.d = d
        #: The first and last bound and the step of earlier loops. Passes look for loops that share them.
        self._ranges: dict[int, tuple[Value, Value, int]] = {}
        self._stored: list[Value] = []
        #: Most passes give up on a nest that is odd in several ways at once.
        self._oddness = d.pick((0.2, 0.2, 0.5, 1))

    def _odd(self, probability: float) -> bool:
        return self.d.chance(probability * self._oddness)

    def loop(self, counters: list[Value], depth: int) -> list[Value]:
        d = self.d
        if len(counters) not in self._ranges or self._odd(0.7):
            start, step = d.pick((1, 1, 2, -2)) * self._odd(0.7), d.between(2, 3) if self._odd(0.5) else 1
            self._ranges[len(counters)] = self._bound(start), self._bound(start + d.size()), step
        low, high, step = self._ranges[len(counters)]
        lows, highs = [low], [high]
        if counters and self._odd(0.3):
            side = d.pick((lows, highs))
            side[d.between(0, 1) :] = [shifted(d.pick(counters), d.between(0, 2))]
        first = max(bound.low for bound in lows)
        counter = d.fresh("index", first, max(min(bound.high for bound in highs) - 1, first), "i")
        header = f"affine.for {counter} = {_limit('max', lows, counters)} to {_limit('min', highs, counters)}"
        header += f" step {step}" * (step > 1)
        carried, clause = d.carrying(d.pick((1, 1, 2)) * self._odd(0.4))
        results = [d.fresh(d.element) for _ in carried]
        with d.region(header + clause, results, [counter, *carried]):
            self._body([*counters, counter], depth - 1, carried)
        return results

    def _body(self, counters: list[Value], depth: int, carried: list[Value]) -> None:
        d = self.d
        if depth and self._odd(0.3):
            self.statement(counters)
        if depth:
            self.loop(counters, depth)
        for _ in range(self._odd(0.3) if depth or carried else d.pick((1, 1, 1, 2))):
            self.statement(counters)
        if carried:
            yielded = [
                d.datum() if d.chance(0.3) else d.combined(d.pick(carried), self.load(counters)) for _ in carried
            ]
            d.emit(f"affine.yield {typed(yielded)}")

    def _bound(self, number: int) -> Value:
        return self.d.argument("index", number) if self._odd(self.d.openness) else literal(number)

    def statement(self, counters: list[Value]) -> None:
        d = self.d
        if counters and self._odd(0.2):
            tests = [f"{expression(d, counters, 2)} {d.pick(('>=', '>=', '=='))} 0" for _ in range(d.between(1, 2))]
            with d.region(f"affine.if {applied(tests, counters, 'affine_set<{} : ({})>')}"):
                self.statement(counters)
                if d.chance(0.3):
                    d.otherwise()
                    self.statement(counters)
            return
        target = d.pick(d.of_kind("memref"))
        place = self._place(target, counters)
        match d.pick(("copy", "copy", "update", "update", "two", "two", "datum", "counter")):
            case "copy":
                value = self.load(counters)
            case "update":
                value = d.combined(d.op(f"affine.load {place}", d.element), self.load(counters))
            case "two":
                value = d.combined(self.load(counters), d.datum())
            case "counter" if counters:
                value = d.as_datum(d.pick(counters))
            case _:
                value = d.datum()
        d.emit(f"affine.store {value}, {place}")
        self._stored.append(target)

    def load(self, counters: list[Value]) -> Value:
        d = self.d
        source = d.recent(self._stored) if self._stored and d.chance(0.6) else d.pick(d.of_kind("memref"))
        return d.op(f"affine.load {self._place(source, counters)}", d.element)

    def _place(self, buffer: Value, counters: list[Value]) -> str:
        d, indices = self.d, []
        for k, size in enumerate(buffer.type.sizes):
            if not counters or d.chance(0.12):
                index = literal(d.between(0, 2))
            elif self._odd(0.7):
                index = expression(d, d.shuffled(counters), d.pick((1, 1, 2)))
            else:
                index = counters[k % len(counters)] if d.chance(0.8) else d.pick(counters)
            indices.append(fitted(index, size))
        return f"{buffer}[{commas(indices)}] : {buffer.type}"


def _limit(word: str, bounds: list[Value], counters: list[Value]) -> str:
    if len(bounds) == 1 and " " not in bounds[0].name and bounds[0] not in counters:
        return bounds[0].name
    return f"{word} " * (len(bounds) > 1) + applied(bounds, counters)
