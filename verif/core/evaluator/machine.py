"""Evaluates terms, for a whole batch of points at once."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

import numpy as np

from verif.core import clock, leeway, numerics
from verif.core import terms as t
from verif.core.errors import Unsupported
from verif.core.evaluator.inputs import Filled
from verif.core.evaluator.operations import PURE, narrowed, select
from verif.core.evaluator.storage import Array, Value, dtype_of, flatten, spread, unflatten
from verif.core.evaluator.stored import Stored
from verif.core.loops import Loop
from verif.core.program import Argument
from verif.core.scalars import value_of
from verif.core.sorts import WORLD
from verif.core.terms import Term


@dataclass(eq=False)
class Effect:
    """An outside effect, which links to the one before it."""

    earlier: "Effect | None"
    name: str
    operands: list[Any]


@dataclass
class Conditions:
    """How a run is made, and what it met."""

    #: Compute only the elements that are needed, and note each with the array that it belongs to.
    tracing: bool = False
    #: Take unspecified contents as zero, to tell them from poison.
    zeroed: bool = False
    trace: list[tuple[Term | None, Any]] = field(default_factory=list)
    #: Whether some op had a choice of results.
    open: bool = False
    #: Whether floats may be rounded otherwise, and whether a comparison of two was then too close to call.
    lenient: bool = False
    close_call: bool = False
    #: Decide each such comparison the other way.
    contrary: bool = False


class Machine:
    """Values for some variables: one each, or a batch of them. Its parent has the values of the others."""

    def __init__(self, parent: "Machine | None", bound: dict[int, Any], conditions: Conditions) -> None:
        self.parent, self.bound, self.conditions = parent, bound, conditions
        self.mask = sum(bound)
        batch = any(isinstance(value, np.ndarray) for value in bound.values())
        self.varying: int = (parent.varying & ~self.mask if parent else 0) | (self.mask if batch else 0)
        self.memo: dict[Term, Any] = {}
        #: For a loop without its first count: how many of those iterations were run, and the state after them.
        self.paused: dict[Loop, tuple[int, list[Array]]] = {}

    @staticmethod
    def on(arguments: Sequence[Argument], values: Sequence[Any], conditions: Conditions | None = None) -> "Machine":
        machine = Machine(None, {}, conditions or Conditions())
        machine.memo[t.symbol("world", WORLD)] = None, False
        for (_, term), value in zip(arguments, values):
            if isinstance(value, Filled):
                machine.memo[term] = Array(value.shape, value.sort, value.elements, frugal=machine.conditions.tracing)
                machine.memo.update({size: (n, False) for size, n in zip(term.dims, value.shape)})
            else:
                machine.memo[term] = value, False
        return machine

    @staticmethod
    def over(columns: dict[Term, np.ndarray]) -> "Machine":
        """For a batch of values of some scalars, whatever kind of term they are."""
        machine = Machine(None, {}, Conditions())
        machine.memo.update({term: (values, False) for term, values in columns.items()})
        return machine

    def bind(self, variables: Sequence[Term], values: Sequence[Any]) -> "Machine":
        return Machine(self, {t.bit_of(var): value for var, value in zip(variables, values)}, self.conditions)

    def home(self, free: int) -> "Machine":
        """The outermost machine that has the variables in the mask `free`, where a value is kept for the longest."""
        machine = self
        while machine.parent and not free & machine.mask:
            machine = machine.parent
        return machine

    def number(self, term: Term) -> Any:
        return self.value(term)[0]

    def value(self, term: Term) -> Value:
        if term.op == t.CONST:
            return value_of(term), False
        machine = self.home(term.free)
        found = machine.memo.get(term)
        if found is None:
            found = machine._compute(term)
            if term.sort.kind == "int" and type(found[0]) is not int:
                found = narrowed(found[0]), found[1]
            machine.memo[term] = found
        return found

    def _compute(self, term: Term) -> Value:
        op, args = term.op, term.args
        if op in PURE:
            return PURE[op](term, [self.value(arg)[0] for arg in args]), False
        if op == t.VAR:
            return self.bound[t.bit_of(term)], False
        if op == t.READ:
            return self.element(args[0], [self.value(arg)[0] for arg in args[1:]])
        if op == t.APPLY:
            return self._applied(term)
        if op == t.ITE:
            condition = self.number(args[0])
            if not isinstance(condition, np.ndarray):
                return self.value(args[1] if condition else args[2])
            if condition.all() or not condition.any():
                return self.value(args[1] if condition.all() else args[2])
            return _merge(condition, self.value(args[1]), self.value(args[2]))
        if op == t.POISONED:
            return self.value(args[0])[1], False
        if op == t.PAYLOAD:
            return self.value(args[0])[0], False
        if op == t.POISON:
            return dtype_of(term.sort)(0), not (term.param and self.conditions.zeroed)
        if op == t.OPAQUE:
            return self._opaque(term), False
        raise Unsupported(f"a value of type {term.sort} cannot be evaluated")

    def _applied(self, term: Term) -> Value:
        name, sort, conditions = term.param[0], term.args[0].sort, self.conditions
        numbers, poisons = zip(*map(self.value, term.args))
        value = numerics.compute(name, numbers, sort, term.sort)
        conditions.open |= numerics.is_open(name, numbers)
        if conditions.lenient and sort.kind == "float":
            conditions.open |= leeway.may_jump(name, numbers, sort)
            if np.any(ties := leeway.near_ties(name, numbers, sort)):
                conditions.close_call = True
                value = value ^ ties if conditions.contrary else value
        return value, reduce(operator.or_, poisons)

    def _opaque(self, term: Term) -> Any:
        """An external function may do anything, so ours returns zeros, writes nothing and notes what it was given."""
        if term.param[0][0] == "given":
            return self.number(term.args[0])
        if not term.args or term.args[0].sort is not WORLD:
            raise Unsupported("a value of a type that is not modelled cannot be evaluated")
        if term.sort is not WORLD:
            return 0 if term.sort.kind == "opaque" else dtype_of(term.sort)(0)
        name, count, _ = term.param[0]
        earlier, *operands = term.args[: count + 1]
        given = [self.value(arg) if arg.shape is None else self.array(arg) for arg in operands]
        return Effect(self.number(earlier), name, list(zip(operands, given))) if name else self.number(earlier)

    def element(self, array: Term, index: list[Any]) -> Value:
        if not array.free & self.varying:
            return self.array(array).take(index)
        if array.op == t.LAMBDA:
            return self.bind(array.args[: len(index)], index).value(array.args[-1])
        # An array that differs from point to point: take each setting of its variables on its own.
        bits = [1 << n for n in range(array.free.bit_length()) if (array.free & self.varying) >> n & 1]
        columns = np.broadcast_arrays(*[self._lookup(bit) for bit in bits], *index)
        settings, groups = np.unique(np.stack(columns[: len(bits)], axis=1), axis=0, return_inverse=True)
        values, bad = spread((0, False), len(groups), array.sort)
        for number, setting in enumerate(settings.tolist()):
            rows = groups.reshape(-1) == number
            one = Machine(self, dict(zip(bits, setting)), self.conditions)
            values[rows], bad[rows] = one.array(array).take([column[rows] for column in columns[len(bits) :]])
        return values, bad

    def _lookup(self, bit: int) -> Any:
        return self.bound[bit] if bit in self.bound or not self.parent else self.parent._lookup(bit)

    def array(self, term: Term) -> Array:
        machine = self.home(term.free)
        if term not in machine.memo:
            clock.tick()
            machine.memo[term] = machine._define(term)
        return machine.memo[term]

    def _define(self, term: Term) -> Array:
        if term.op == t.VAR:
            return self.bound[t.bit_of(term)]
        if term.op == t.STORE:
            return self._store(term)
        shape = [max(self.number(size), 0) for size in term.dims]
        complete = None
        if term.op == t.RESULT:
            from verif.core.evaluator.iteration import LoopRun

            run = LoopRun(self, term)
            compute, complete = run.elements, run.whole
        else:

            def compute(positions: np.ndarray) -> Value:
                clock.tick()
                return self._elements(term, shape, positions)

        def traced(positions: np.ndarray) -> Value:
            found = compute(positions)
            self.conditions.trace.append((term, found[0]))
            return found

        tracing = self.conditions.tracing
        return Array(shape, term.sort, traced if tracing else compute, complete, frugal=tracing)

    def _elements(self, term: Term, shape: list[int], positions: np.ndarray) -> Value:
        if term.op == t.CONST:
            return term.param.at(positions), False
        if term.op == t.OPAQUE:
            example = {"memory": 1, "given": 0}.get(term.param[0][0])
            return (self._opaque(term), False) if example is None else self.array(term.args[example]).at(positions)
        # Plain numbers are several times faster than a batch of one.
        index = unflatten(int(positions[0]) if len(positions) == 1 else positions, shape)
        return self.bind(term.args[: len(shape)], index).value(term.args[-1])

    def _store(self, term: Term) -> Array:
        base, guard, stored, *index = term.args
        below, tracing = self.array(base), self.conditions.tracing
        if not self.number(guard):
            return below

        def value() -> Value:
            found = self.value(stored)
            if tracing:
                self.conditions.trace.append((term, found[0]))
            return found

        return Stored(below, flatten([self.number(at) for at in index], below.shape), value, frugal=tracing)


def _merge(condition: Any, then: Value, otherwise: Value) -> Value:
    return select(condition, then[0], otherwise[0]), select(condition, then[1], otherwise[1])
