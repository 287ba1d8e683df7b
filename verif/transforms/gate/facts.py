"""What is known to hold where an op runs: loop ranges, branch conditions and earlier assertions."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice

from verif.mlir.bindings import ir
from verif.transforms import build, index, loops, ops

# Assertions are looked for only this far, so that the cost does not grow with the function.
_LEADING_OPS, _USES = 48, 16


@dataclass(frozen=True)
class Fact:
    values: list[ir.Value]
    #: Builds `cf.assert`s, given the copy of each of `values`.
    state: Callable[[dict[ir.Value, ir.Value]], None]


def holding_at(place: ir.Operation, mentioned: set[ir.Value], wide: bool) -> Iterator[Fact]:
    """Facts, innermost first. `mentioned` may grow between them; unless `wide`, only loops that it names count."""
    inner = place
    for outer in ops.ancestors(place):
        for counted in loops.ranges(outer):
            if wide or counted.counter in mentioned:
                bounds = (counted.lower, counted.upper, counted.step)
                used = [leaf for bound in bounds for leaf in index.leaves_of(bound)]
                yield Fact([counted.counter, *used], partial(_state_range, counted))
        if outer.name == "scf.if":
            condition = outer.operands[0]
            yield Fact([condition], partial(_state_condition, condition, inner.block == ops.body(outer)))
        if outer.name == "func.func":
            break
        inner = outer
    if wide:
        for assertion in _assertions(place, mentioned):
            yield Fact([assertion.operands[0]], partial(_state_condition, assertion.operands[0], True))


def _assertions(place: ir.Operation, mentioned: set[ir.Value]) -> list[ir.Operation]:
    near = []
    for outer in (place, *ops.ancestors(place)):
        if outer.name == "func.func":
            break
        near += [op.operation for op in islice(outer.block.operations, _LEADING_OPS)]
    for value in mentioned:
        for user in islice(ops.users(value), _USES):
            near += islice(ops.users(user.result), _USES) if user.name == "arith.cmpi" else [user]
    return [op for op in dict.fromkeys(near) if op.name == "cf.assert" and ops.precedes(op, place)]


def _assume(condition: ir.Value) -> None:
    build.op("cf.assert", [condition], msg=ir.StringAttr.get("holds where the rewrite applies"))


def _state_condition(condition: ir.Value, holds: bool, values: dict[ir.Value, ir.Value]) -> None:
    condition = values[condition]
    if not holds:
        true = build.op("arith.constant", results=[condition.type], value=ir.BoolAttr.get(True)).result
        condition = build.op("arith.xori", [condition, true], [condition.type]).result
    _assume(condition)


def _state_range(counted: loops.Range, values: dict[ir.Value, ir.Value]) -> None:
    counter = index.of(values[counted.counter])
    lower, upper, step = (index.renamed(bound, values) for bound in (counted.lower, counted.upper, counted.step))
    _assume(build.compare("<=", lower, counter))
    _assume(build.compare("<", counter, upper))
    if not isinstance(step, int):
        _assume(build.compare(">", step, 0))
    elif step > 1:
        _assume(build.compare("==", (counter - lower) % step, 0))
