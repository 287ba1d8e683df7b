"""Running a program on JSON inputs: what `verif run` shows, and how a counterexample is replayed."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from verif.core import clock
from verif.core.errors import Undecided, Unsupported
from verif.core.evaluator.faults import first_fault
from verif.core.evaluator.inputs import decode, encode_scalar
from verif.core.evaluator.machine import Conditions, Effect, Machine
from verif.core.evaluator.storage import Array, Value, flatten
from verif.core.program import Output, Program
from verif.core.sorts import WORLD, Sort


class Run(NamedTuple):
    #: Why the program is undefined on this input, with the location; it then has no outputs.
    undefined: str | None = None
    outputs: Sequence[tuple[str, Any]] = ()
    effects: Sequence[str] = ()


def run(program: Program, inputs: Any, timeout: float = 60.0, element: list[int] | None = None) -> Run:
    """With `element`, only that one is computed, of each output that has it; then the tensors can be of any size."""
    values = decode(program.arguments, inputs)
    if program.opaque:
        raise Unsupported(f"{program.opaque[0]}, so the function cannot be evaluated")
    with clock.limit(timeout), clock.deep():
        machine = Machine.on(program.arguments, values)
        fault = first_fault(program, machine)
        if fault and fault.role in ("ideal", "modelled"):
            raise Undecided(str(fault))
        if fault:
            return Run(str(fault))
        zeroed = Machine.on(program.arguments, values, Conditions(zeroed=True))
        shown = [output for output in program.outputs if output.visible and output.value.sort is not WORLD]
        outputs = [(output.label, _encoded(output, machine, zeroed, element)) for output in shown]
        return Run(None, [pair for pair in outputs if pair[1] is not None], effects(program, machine))


def _encoded(output: Output, machine: Machine, zeroed: Machine, element: list[int] | None) -> Any:
    term = output.value
    if term.shape is None:
        value = machine.value(term)
        return _spelled(value, value[1] and zeroed.value(term)[1], term.sort)[0]
    array = machine.array(term)
    if element is None:
        value = array.whole()
        poison = value[1].any() and zeroed.array(term).whole()[1]
        return {"shape": list(array.shape), "values": _spelled(value, poison, term.sort)}
    if len(element) != len(array.shape) or not all(0 <= at < size for at, size in zip(element, array.shape)):
        return None
    value = array.at(flatten(element, array.shape))
    poison = value[1] and zeroed.array(term).take(element)[1]
    return {"shape": list(array.shape), "at": [[element, *_spelled(value, poison, term.sort)]]}


def _spelled(value: Value, poison: Any, sort: Sort) -> list[Any]:
    numbers, bad, poison = (part.tolist() for part in np.broadcast_arrays(np.atleast_1d(value[0]), value[1], poison))
    return [
        ("poison" if is_poison else "unspecified") if is_bad else encode_scalar(number, sort)
        for number, is_bad, is_poison in zip(numbers, bad, poison)
    ]


def effects(program: Program, machine: Machine) -> list[str]:
    """Each outside effect in order, with what it was given."""
    [world] = [output.value for output in program.outputs if output.value.sort is WORLD]
    effect: Effect | None = machine.array(world).whole()[0][0]
    lines = []
    while effect:
        given = [
            {"shape": value.shape, "values": _spelled(value.whole(), True, term.sort)}
            if isinstance(value, Array)
            else _spelled(value, True, term.sort)[0]
            for term, value in effect.operands
        ]
        lines.append(f"{effect.name}({json.dumps(given)[1:-1]})")
        effect = effect.earlier
    return lines[::-1]
