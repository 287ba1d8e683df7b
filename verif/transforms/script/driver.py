"""Finds where a Transform script starts, and runs it on a schedule."""

from typing import TYPE_CHECKING

from verif.core.errors import InputError
from verif.mlir.bindings import ir, where
from verif.transforms import ops
from verif.transforms.script import control, handle_ops, rewrite_ops  # noqa: F401 (they register their steps)
from verif.transforms.script.running import run_body, suppresses
from verif.transforms.script.state import State, setting

if TYPE_CHECKING:
    from verif.transforms.schedule import Schedule

_MAIN = "__transform_main"


def entry_point(module: ir.Operation) -> ir.Operation | None:
    """`@__transform_main`, or else a `transform.sequence` that stands on its own."""
    members = ops.listed(ops.body(module))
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
        state = State(schedule)
        run_body(state, ops.body(entry), [[state.root]], suppresses(entry))
