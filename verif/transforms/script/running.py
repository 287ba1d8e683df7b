"""Runs a block of script ops: who runs each op, and how a failure names its step."""

from collections.abc import Sequence
from contextlib import nullcontext

from verif.core.errors import InputError
from verif.mlir.bindings import ir
from verif.transforms import ops
from verif.transforms.handles import StaleHandle
from verif.transforms.refused import Refused, about
from verif.transforms.script import foreign
from verif.transforms.script.state import STEPS, SUPPRESS, Payload, State, setting

_CONTROL = {f"transform.{name}" for name in ("sequence", "include", "foreach", "foreach_match", "alternatives")}


def suppresses(op: ir.Operation) -> bool:
    return bool(setting(op, "failure_propagation_mode") == SUPPRESS)


def is_failure(error: Exception) -> bool:
    """Whether a step did not fit the payload, which a script may expect. A stale handle is a mistake in the script."""
    return not isinstance(error, StaleHandle)


def run_body(state: State, block: ir.Block, arguments: Sequence[Payload], lenient: bool = False) -> list[Payload]:
    """With `lenient`, a step that fails is skipped, and its results are empty."""
    state.values.update(zip(block.arguments, map(list, arguments)))
    *steps, end = ops.listed(block)
    for op in steps:
        try:
            results = _run_op(state, op)
        except (Refused, InputError) as error:
            if not lenient or not is_failure(error):
                raise
            state.skip(error)
            results = [[] for _ in op.results]
        state.values.update(zip(op.results, map(list, results)))
    return [state.values[value] for value in end.operands]


def _run_op(state: State, op: ir.Operation) -> Sequence[Payload]:
    skipped = state.schedule.skipped
    known = len(skipped)
    state.running.append(op)
    try:
        with state.schedule.atomic() if _has_several_targets(state, op) else nullcontext():
            results = STEPS[op.name](state, op) if op.name in STEPS else None
        if op.name not in _CONTROL:
            skipped[known:] = [about(verdict, op) for verdict in skipped[known:]]
        return foreign.run(state, op) if results is None else results
    except (Refused, InputError) as error:
        if op.name in _CONTROL and error.__cause__ is not None:
            raise  # A step inside it has been named already.
        if isinstance(error, InputError):
            raise type(error)(f"{ops.describe(op)}: {error}") from error
        raise Refused(about(error.verdict, op)) from error
    finally:
        state.running.pop()


def _has_several_targets(state: State, op: ir.Operation) -> bool:
    """Such a step takes several changes, and must not stop half way."""
    rewrites = op.name.startswith(("transform.structured.", "transform.loop.", "transform.tensor."))
    return rewrites and op.name in STEPS and len(state.values[op.operands[0]]) > 1
