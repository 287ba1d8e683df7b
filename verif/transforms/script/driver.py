"""Runs a Transform script on a schedule: the control flow, and who runs each op."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from verif.core.errors import InputError
from verif.mlir.bindings import ir, where
from verif.transforms import ops
from verif.transforms.refused import Refused
from verif.transforms.script import foreign, handle_ops, rewrite_ops  # noqa: F401 (they register their steps)
from verif.transforms.script.state import STEPS, SUPPRESS, Payload, State, setting, step

if TYPE_CHECKING:
    from verif.transforms.schedule import Schedule

_MAIN = "__transform_main"


def entry_point(module: ir.Operation) -> ir.Operation | None:
    """`@__transform_main`, or else a `transform.sequence` that stands on its own."""
    members = [view.operation for view in ops.body(module).operations]
    main = (op for op in members if op.name == "transform.named_sequence" and setting(op, "sym_name") == _MAIN)
    alone = (op for op in members if op.name == "transform.sequence" and not len(op.operands))
    nested = (entry_point(op) for op in members if op.name == "builtin.module")
    return next((op for found in (main, nested, alone) for op in found if op is not None), None)


def run_script(schedule: "Schedule", script: ir.Operation | None) -> None:
    """Runs `script`, or the one inside the schedule's module."""
    if script is None:
        # The steps may replace any op of the module, those of the script too.
        script = schedule.module.clone(ip=False).operation
    entry = entry_point(script)
    if entry is None or not len(entry.regions[0].blocks):
        file = where(script.location).rsplit(":", 2)[0]
        raise InputError(f"{file}: has no script, that is, no transform.named_sequence @{_MAIN}".removeprefix(": "))
    if len(ops.body(entry).arguments) != 1:
        raise InputError(f"{ops.describe(entry)} must take one argument, the module")
    with script.context, entry.location:
        _run_body(State(schedule), entry, [[schedule.handles.of(schedule.module)]], _suppresses(entry))


def _run_body(state: State, owner: ir.Operation, arguments: Sequence[Payload], lenient: bool) -> list[Payload]:
    """With `lenient`, a refused step is skipped, and its results are empty."""
    block = ops.body(owner)
    state.values.update(zip(block.arguments, map(list, arguments)))
    *steps, end = (view.operation for view in block.operations)
    for op in steps:
        try:
            results = _run_op(state, op)
        except Refused as refusal:
            if not lenient:
                raise
            state.schedule.skipped.append(refusal.verdict)
            results = [[] for _ in op.results]
        state.values.update(zip(op.results, map(list, results)))
    return [state.values[value] for value in end.operands]


def _run_op(state: State, op: ir.Operation) -> Sequence[Payload]:
    state.running.append(op)
    try:
        results = STEPS[op.name](state, op) if op.name in STEPS else None
        return foreign.run(state, op) if results is None else results
    except (Refused, InputError) as error:
        if op.name in _CONTROL and error.__cause__ is not None:
            raise  # A step inside it has been named already.
        if isinstance(error, InputError):
            raise type(error)(f"{ops.describe(op)}: {error}") from error
        reason = f"{ops.describe(op)}: {error.verdict.reason}"
        raise Refused(replace(error.verdict, reason=reason, location=where(op.location))) from error
    finally:
        state.running.pop()


_CONTROL = ("transform.sequence", "transform.include", "transform.foreach")


def _suppresses(op: ir.Operation) -> bool:
    return bool(setting(op, "failure_propagation_mode") == SUPPRESS)


@step("sequence")
def _sequence(state: State, op: ir.Operation) -> list[Payload]:
    arguments = [state.values[value] for value in op.operands] or [[state.schedule.handles.of(state.schedule.module)]]
    return _run_body(state, op, arguments, _suppresses(op))


@step("include")
def _include(state: State, op: ir.Operation) -> list[Payload]:
    target: ir.Operation = ops.enclosing(op, "builtin.module")
    for name in ir.SymbolRefAttr(op.attributes["target"]).value:
        target = ir.SymbolTable(target)[name].operation
    if not len(target.regions[0].blocks):
        raise InputError(f"@{name} is declared, but has no body")
    if op in state.running[:-1]:
        raise InputError(f"@{name} includes itself")
    return _run_body(state, target, [state.values[value] for value in op.operands], _suppresses(op))


@step("foreach")
def _foreach(state: State, op: ir.Operation) -> list[Payload]:
    columns = [state.values[value] for value in op.operands]
    if len({len(column) for column in columns}) > 1 and not setting(op, "with_zip_shortest"):
        columns = [state.items(value) for value in op.operands]
        if len({len(column) for column in columns}) > 1:
            raise InputError(f"its handles have different lengths: {[len(column) for column in columns]}")
    rows = [list(row) for row in zip(*columns)]
    results: list[Payload] = [[] for _ in op.results]
    outside = state.held
    try:
        for number, row in enumerate(rows):
            state.held = [*outside, *rows[number + 1 :], *results]
            if all(item is not None for item in row):
                for gathered, payload in zip(results, _run_body(state, op, [[item] for item in row], False)):
                    gathered += payload
    finally:
        state.held = outside
    return results
