"""Runs one script op in MLIR's own interpreter, on a copy of the module, which the gate then has to accept.

The interpreter takes and returns no handles. So the op is wrapped in a script that picks its operands by their
position in the module, and afterwards marks its results, and the ops that our other handles hold, with attributes.
"""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from io import BytesIO

from verif.core.errors import InputError
from verif.mlir.bindings import ir, run_transform, walk
from verif.transforms import build, ops
from verif.transforms.handles import Handle
from verif.transforms.script.isolated import isolated
from verif.transforms.script.state import SUPPRESS, Payload, State, is_parameter

_MARK = "verif.mark."
#: A result with up to so many items keeps their order. With more, its ops come in the order of the module.
_ORDERED = 64
_DEFERRED = ("transform.get_operand", "transform.get_result")


@dataclass(frozen=True, eq=False)
class _Deferred:
    """Handles to values cannot be carried out of the interpreter, so their op is run again wherever they are used."""

    op: ir.Operation
    source: Payload


def run(state: State, op: ir.Operation, without: Collection[str] = (), also: Payload | None = None) -> list[Payload]:
    """Leaves out the nested ops named in `without`, and keeps `also` up to date beside what the script still needs."""
    if op.name in _DEFERRED:
        return [[_Deferred(op, state.items(op.operands[0]))]]
    if any("any_value" in str(result.type) and list(result.uses) for result in op.results):
        raise InputError("the value handle that it gives cannot be passed on to another step")
    schedule, live = state.schedule, [*state.live(), also or []]
    kept = list(dict.fromkeys(handle for payload in live for handle in _handles(payload) if not handle.stale))
    script = _Wrapper(state, op, without, kept)
    edited = isolated(partial(_interpret, schedule.module, script.entry), schedule.gate.options.timeout)
    candidate = ir.Module.parse(edited).operation
    marked = _take_marks(candidate)
    twins = {handle.op: found[0] for number, handle in enumerate(kept) if (found := marked[f"kept.{number}"])}
    twins[schedule.module] = schedule.module
    schedule.gate.adopt(schedule.module, candidate, twins)
    state.drop_erased(live)

    def item(found: ir.Operation | ir.Attribute) -> Handle | ir.Attribute:
        if isinstance(found, ir.Attribute):
            return found
        return schedule.handles.of(schedule.module if found == candidate else found)

    ordered = ([f for place in range(_ORDERED) for f in marked[f"{n}.{place}"]] for n in range(len(op.results)))
    return [list(map(item, found or marked[f"{number}.all"])) for number, found in enumerate(ordered)]


def _handles(payload: Payload) -> list[Handle]:
    nested = (_handles(item.source) if isinstance(item, _Deferred) else [item] for item in payload)
    return [item for items in nested for item in items if isinstance(item, Handle)]


def _interpret(module: ir.Operation, entry: ir.Operation) -> bytes:
    copy, written = module.clone(ip=False).operation, BytesIO()
    run_transform(copy, entry, entry.parent)
    copy.verify()
    copy.write_bytecode(written)
    return written.getvalue()


def _take_marks(module: ir.Operation) -> dict[str, list[ir.Operation]]:
    """Removes the marks, and gives for each the ops that had it, or the parameter that it held."""
    marked = defaultdict(list)
    for op in walk(module, inner_first=True):
        for name, held in ops.attributes(op).items():
            if name.startswith(_MARK):
                del op.attributes[name]
                marked[name.removeprefix(_MARK)].append(op if isinstance(held, ir.UnitAttr) else held)
    return marked


class _Wrapper:
    def __init__(self, state: State, op: ir.Operation, without: Collection[str], kept: list[Handle]) -> None:
        self.any_op = ir.Type.parse("!transform.any_op")
        self.module = ir.Module.create().operation
        self.module.attributes["transform.with_named_sequence"] = ir.UnitAttr.get()
        with ir.InsertionPoint(ops.body(self.module)), op.location:
            for peer in ops.listed(ops.body(ops.enclosing(op, "builtin.module"))):
                if peer.name == "transform.named_sequence":
                    ops.clone(peer)
            signature = ir.TypeAttr.get(ir.FunctionType.get([self.any_op], []))
            named = {"sym_name": ir.StringAttr.get("__verif_step"), "function_type": signature}
            self.entry = build.op("transform.named_sequence", regions=1, **named)
            entry = build.block(self.entry, [self.any_op])
            with ir.InsertionPoint(entry):
                self.root = entry.arguments[0]
                payload = walk(state.schedule.module, inner_first=True)
                everything = build.op("transform.structured.match", [self.root], [self.any_op]).result
                self.picked = dict(zip(payload, self._pieces(everything, len(payload))))
                values = {value: self._value(state.items(value), value) for value in ops.free_values([op])}
                copy = ops.clone(op, values)
                for inner in [inner for inner in walk(copy) if inner.name in without]:
                    inner.erase()
                for number, result in enumerate(copy.results):
                    if list(op.results[number].uses):
                        self._mark_result(number, result)
                for number, handle in enumerate(kept):
                    self._mark([self.picked[handle.op]], f"kept.{number}")
                build.op("transform.yield")

    def _value(self, payload: Payload, like: ir.Value) -> ir.Value:
        if payload and isinstance(payload[0], _Deferred):
            parts = [
                ops.clone(d.op, {d.op.operands[0]: self._value(d.source, d.op.operands[0])}).result for d in payload
            ]
        elif is_parameter(like):
            parts = [build.op("transform.param.constant", [], [like.type], value=held).result for held in payload]
        else:
            nothing = partial(
                build.op, "transform.structured.match", [self.root], [self.any_op], ops=ir.ArrayAttr.get([])
            )
            parts = [self.picked[handle.op] for handle in payload] or [nothing().result]
        if not parts:
            raise InputError("one of its parameters or value handles is empty")
        merged = build.op("transform.merge_handles", parts, [parts[0].type]).result
        return merged if merged.type == like.type else build.op("transform.cast", [merged], [like.type]).result

    def _pieces(self, value: ir.Value, count: int) -> list[ir.Value]:
        lenient = {"fail_on_payload_too_small": ir.BoolAttr.get(False)}
        return list(build.op("transform.split_handle", [value], [value.type] * count, **lenient).results)

    def _mark_result(self, number: int, result: ir.Value) -> None:
        if is_parameter(result):
            for place, piece in enumerate(self._pieces(result, _ORDERED)):
                # An empty parameter cannot be written down, so a loop skips it.
                each = build.block(build.op("transform.foreach", [piece], regions=1), [piece.type])
                with ir.InsertionPoint(each):
                    self._mark([self.root, each.arguments[0]], f"{number}.{place}")
                    build.op("transform.yield")
            return
        self._mark([result], f"{number}.all")
        mode = ir.IntegerAttr.get(ir.IntegerType.get_signless(32), SUPPRESS)
        attempt = build.op("transform.sequence", [[self.root], []], regions=1, failure_propagation_mode=mode)
        with ir.InsertionPoint(build.block(attempt, [self.any_op])):
            for place, piece in enumerate(self._pieces(result, _ORDERED)):
                self._mark([piece], f"{number}.{place}")
            build.op("transform.yield")

    def _mark(self, operands: list[ir.Value], name: str) -> None:
        ir.Operation.create("transform.annotate", [], operands, {"name": ir.StringAttr.get(_MARK + name)})
