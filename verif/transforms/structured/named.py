"""The structured transforms that need no parameters, as named rewrites."""

from verif.mlir.bindings import ir, walk
from verif.transforms.registry import Rewrite
from verif.transforms.structured.decompose import can_decompose
from verif.transforms.structured.fuse_consumer import feeding_loops
from verif.transforms.structured.linalg_space import is_structured
from verif.transforms.structured.methods import StructuredMethods
from verif.transforms.structured.spaces import has_space


def _in_functions(schedule: StructuredMethods) -> list[ir.Operation]:
    return [op for function in schedule.find_all("func.func") for op in walk(function.op)]


def _generalize(schedule: StructuredMethods) -> None:
    found = [schedule.handles.of(op) for op in _in_functions(schedule) if is_structured(op)]
    schedule.try_each(found, lambda op: schedule.generalize(schedule.handles.of(op)))


def _decompose(schedule: StructuredMethods) -> None:
    found = [schedule.handles.of(op) for op in _in_functions(schedule) if can_decompose(op)]
    schedule.try_each(found, lambda op: schedule.decompose(schedule.handles.of(op)))


def _fuse_consumers(schedule: StructuredMethods) -> None:
    def step(op: ir.Operation) -> None:
        # Asked only now, since an op that follows a fused consumer has just become a consumer itself.
        if feeding_loops(op):
            schedule.fuse_consumer(schedule.handles.of(op))

    schedule.try_each([schedule.handles.of(op) for op in _in_functions(schedule) if has_space(op)], step)


REWRITES = {
    "generalize": Rewrite("turn each named linalg op into a linalg.generic", _generalize),
    "decompose": Rewrite("lower 2-D windowed ops with a unit window to 1-D, and pads to fill and insert", _decompose),
    "fuse-consumers": Rewrite("move each op that reads a tiled loop's result into that loop", _fuse_consumers),
}
