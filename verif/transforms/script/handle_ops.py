"""Script ops that only find, group and pass on handles and parameters."""

from verif.core.errors import InputError
from verif.mlir.bindings import ir, walk
from verif.transforms import ops
from verif.transforms.refused import Refused
from verif.transforms.script.running import suppresses
from verif.transforms.script.state import Payload, State, setting, step
from verif.transforms.structured.linalg_space import is_structured


@step("structured.match")
def _match(state: State, op: ir.Operation) -> list[Payload] | None:
    if ops.attributes(op).keys() - {"ops"}:
        return None  # Interfaces and filters mean what MLIR says that they mean.
    names = {name.value for name in op.attributes["ops"]} if "ops" in op.attributes else None
    found = walk(state.only(op.operands[0]).op, inner_first=True)
    return [[state.schedule.handles.of(each) for each in found if names is None or each.name in names]]


@step("match.operation_name")
def _operation_name(state: State, op: ir.Operation) -> list[Payload]:
    target = state.only(op.operands[0])
    if target.name not in [name.value for name in op.attributes["op_names"]]:
        raise Refused.because(f"{target.name} has another name")
    return []


@step("match.structured")
def _structured(state: State, op: ir.Operation) -> None:
    """A matcher is tried on every op, and most need not cost a run of MLIR's interpreter."""
    if not is_structured((target := state.only(op.operands[0])).op) and not suppresses(op):
        raise Refused.because(f"{target.name} is not a structured op")


@step("split_handle")
def _split_handle(state: State, op: ir.Operation) -> list[Payload] | None:
    count, payload = len(op.results), state.values[op.operands[0]]
    if "any_value" in str(op.operands[0].type):
        return None
    if len(payload) != count:
        payload = state.items(op.operands[0])
    overflow = setting(op, "overflow_result")
    may_be_short = not setting(op, "fail_on_payload_too_small") or (
        not payload and setting(op, "pass_through_empty_handle")
    )
    if (len(payload) > count and overflow is None) or (len(payload) < count and not may_be_short):
        raise InputError(f"expected a handle to {count} ops, but it has {len(payload)}")
    results = [payload[number : number + 1] for number in range(count)]
    if overflow is not None:
        results[overflow] += payload[count:]
    return results


@step("merge_handles")
def _merge_handles(state: State, op: ir.Operation) -> list[Payload]:
    merged = [item for value in op.operands for item in state.items(value)]
    return [list(dict.fromkeys(merged)) if setting(op, "deduplicate") else merged]


@step("cast")
def _cast(state: State, op: ir.Operation) -> list[Payload]:
    wanted = str(op.result.type).split('"')[1:2]
    for handle in state.items(op.operands[0]):
        if wanted and handle.name != wanted[0]:
            raise InputError(f"{ops.describe(handle.op)} is not a {wanted[0]}")
    return [state.values[op.operands[0]]]


@step("param.constant")
def _constant(state: State, op: ir.Operation) -> list[Payload]:
    return [[op.attributes["value"]]]
