"""Runs loops: those that only scatter as one batch, and the others one iteration after another."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from verif.core import clock
from verif.core import terms as t
from verif.core.evaluator.machine import Machine
from verif.core.evaluator.points import Points
from verif.core.evaluator.reductions import Reduction, reduction
from verif.core.evaluator.storage import Array, Value, flatten, spread, unflatten
from verif.core.evaluator.stored import Stored
from verif.core.integers import linear_in
from verif.core.loops import Loop, as_store, scatters
from verif.core.terms import Term


@t.cached
def _plan(result: Term) -> tuple[Loop, bool]:
    """The part of the loop that `result` needs, and whether it is one scatter."""
    loop = Loop.of(result.args[0])
    loop = loop.only(loop.needed_for(result.param))
    if all(var.sort.kind != "opaque" and set(var.dims) <= {t.ONE} for var in loop.carried):
        loop = loop._replace(nexts=tuple(map(as_store, loop.carried, loop.nexts)))
    places = {(step.args[1], step.args[3:], step.shape) for step in loop.nexts if step.op == t.STORE}
    return loop, len(places) == 1 and scatters(loop)


@t.cached
def _solved(result: Term) -> dict[Term, tuple[int, int, Term]]:
    """For each counter that the position written fixes: `(d, c, r)`, where index `d` is `c * counter + r`."""
    loop, _ = _plan(result)
    solved = {}
    for d, position in enumerate(loop.nexts[0].args[3:]):
        for counter in [counter for counter in loop.counters if t.bit_of(counter) & position.free][-1:]:
            line = linear_in(position, counter, t.bit_of(counter))
            if line and line[0].op == t.CONST:
                solved[counter] = d, line[0].param, line[1]
    return solved


class LoopRun:
    """One result of a loop."""

    def __init__(self, machine: Machine, result: Term) -> None:
        self.machine, self.result = machine, result
        self.loop, self.batched = _plan(result)
        self.final: Array | None = None

    def _inits(self) -> list[Array]:
        return [self.machine.array(init) for init in self.loop.inits]

    def whole(self) -> Value:
        if not self.batched:
            return self._iterate(None).whole()
        inits, points = self._inits(), Points(self.machine)
        for counter, count in zip(self.loop.counters, self.loop.counts):
            points.repeat(counter, count)
        _, guard, _, *index = self.loop.nexts[0].args
        points.keep_if(points.column(guard))
        slots = np.broadcast_to(flatten([points.column(at) for at in index], inits[0].shape), len(points))
        return self._scatter(points, slots, [spread(init.whole(), init.size, init.sort) for init in inits])

    def elements(self, positions: np.ndarray) -> Value:
        if not self.batched:
            self.final = self.final or self._iterate(positions)
            return self.final.at(positions)
        inits, points = self._inits(), Points(self.machine, len(positions))
        wanted, solved = unflatten(positions, inits[0].shape), _solved(self.result)
        for counter, count in zip(self.loop.counters, self.loop.counts):
            if counter in solved:
                d, scale, rest = solved[counter]
                values = (wanted[d][points.roots] - points.column(rest)) // scale
                runs = (values >= 0) & (values < points.column(count))
                points.fix(counter, values)
                points.keep_if(runs)
            else:
                points.repeat(counter, count)
        _, guard, _, *index = self.loop.nexts[0].args
        for at, coordinates in zip(index, wanted):
            points.keep_if(points.column(at) == coordinates[points.roots])
        points.keep_if(points.column(guard))
        return self._scatter(points, points.roots, [spread(i.at(positions), len(positions), i.sort) for i in inits])

    def _scatter(self, points: Points, slots: np.ndarray, state: list[Value]) -> Value:
        """Apply each point to its slot. Round n takes the n-th point of every slot, so reductions keep their order."""
        if not len(points):
            return state[0]
        mask = t.mask_of(self.loop.carried)
        stored = [step.args[2] for step in self.loop.nexts]
        parts = list(t.walk(stored, lambda term: term.free & mask and term.op != t.READ))
        old = {part: self.loop.carried.index(part.args[0]) for part in parts if part.free & mask and part.op == t.READ}
        order = np.argsort(slots, kind="stable")
        ranked = slots[order]
        rank = np.arange(len(order)) - np.searchsorted(ranked, ranked)
        starts = np.flatnonzero(rank == 0)
        long = len(stored) == len(old) == 1 and len(starts) < rank.max()
        if long and (simple := reduction(stored[0], next(iter(old)), mask)):
            operands = spread(points.machine.value(simple.operand), len(points), self.result.sort)
            if reduced := self._reduce(simple, [half[order] for half in operands], ranked, starts, state[0]):
                return reduced
        if old:
            order, ends = order[np.argsort(rank, kind="stable")], np.cumsum(np.bincount(rank)).tolist()
        else:
            order = order[np.append(ranked[1:] != ranked[:-1], True)]
            ends = [len(order)]
        points.keep(order)
        slots = slots[order]
        given = {part: points.machine.value(part) for part in parts if part.free and not part.free & mask}
        conditions = self.machine.conditions
        for start, end in pairwise([0, *ends]):
            clock.tick()
            rows = slots[start:end]
            step = self.machine.bind(self.loop.counters + self.loop.carried, [None] * self.loop.binds.bit_count())
            for part, pair in given.items():
                step.memo[part] = tuple([half[start:end] if isinstance(half, np.ndarray) else half for half in pair])
            for part, k in old.items():
                step.memo[part] = state[k][0][rows], state[k][1][rows]
            for (values, bad), new in zip(state, [step.value(term) for term in stored]):
                values[rows], bad[rows] = new
            if conditions.tracing:
                conditions.trace.append((self.result, state[0][0][rows]))
        return state[0]

    def _reduce(
        self, simple: Reduction, operands: list[np.ndarray], slots: np.ndarray, starts: np.ndarray, state: Value
    ) -> Value | None:
        """Few slots with many points each, one slot at a time. Those of a slot begin at its entry of `starts`."""
        values, bad = (half.copy() for half in state)
        for start, end in pairwise([*starts.tolist(), len(slots)]):
            slot = slots[start]
            partials = simple.partials(np.append(values[slot], operands[0][start:end]))
            if partials is None:
                return None
            values[slot], bad[slot] = partials[-1], bad[slot] | operands[1][start:end].any()
            if self.machine.conditions.tracing:
                self.machine.conditions.trace.append((self.result, partials[1:]))
        return values, bad

    def _iterate(self, positions: np.ndarray | None) -> Array:
        """Step through the loop, working out as we go the elements that will be asked for, or else all."""
        # An obligation in a loop asks for the state after each number of iterations in turn, so we go on from the last.
        count, rest = self.machine.number(self.loop.counts[0]), self.loop._replace(counts=self.loop.counts[1:])
        home = self.machine.home(t.free_in(rest.args) & ~self.loop.binds)
        done, state = home.paused.get(rest, (count + 1, []))
        if done > count:
            done, state = 0, self._inits()
        for machine in self._iterations(home, 0, range(done, count)):
            clock.tick()
            machine = machine.bind(self.loop.carried, state)
            state = [machine.array(step) for step in self.loop.nexts]
            for array in state:
                if isinstance(array, Stored) and not machine.conditions.tracing:
                    array.settle()
                elif positions is None or not array.shape:
                    array.at(0) if machine.conditions.tracing else array.whole()
                elif array.shape == state[0].shape and positions[-1] < array.size:
                    array.at(positions)
        home.paused[rest] = max(count, 0), state
        return state[0]

    def _iterations(self, outer: Machine, depth: int, values: range) -> Iterator[Machine]:
        for value in values:
            machine = outer.bind([self.loop.counters[depth]], [value])
            if depth + 1 == len(self.loop.counters):
                yield machine
            else:
                yield from self._iterations(machine, depth + 1, range(machine.number(self.loop.counts[depth + 1])))
