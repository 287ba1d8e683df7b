"""The `bufferization` dialect, where tensors and memrefs meet."""

from verif.core import terms as t
from verif.core.arrays import splat
from verif.core.errors import Unsupported
from verif.core.logic import any_of
from verif.core.memory import Buffer, View
from verif.core.poison import poison
from verif.core.program import CLONED, Output
from verif.core.terms import Term
from verif.mlir.bindings import ir
from verif.mlir.buffers import Ban, arms, only
from verif.mlir.dialects.shapes import deliver, sizes
from verif.mlir.layouts import refuse_overlap
from verif.mlir.translator import Translator, Value, meaning, segments, shaped
from verif.mlir.types import type_of

_SHARED: Ban = "modelled", "a tensor may share this buffer, so a write to it is not modelled"


@meaning("bufferization.alloc_tensor", attributes="memory_space")
def _alloc_tensor(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    dynamic, copied, _ = segments(op, operands)
    sort, static, _ = type_of(op.result.type)
    return shaped(copied[0]) if copied else splat(poison(sort, unspecified=True), sizes(tr, static, dynamic), sort)


@meaning("bufferization.to_buffer", attributes="read_only")
def _to_buffer(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    refuse_overlap(tr, op.result.type)
    view = tr.own(op.result, tr.snapshot(shaped(operands[0])))
    read_only = "read_only" in op.attributes
    tr.frozen[view.buffer] = ("defined", "a read-only buffer is written") if read_only else _SHARED
    return view


@meaning("bufferization.to_tensor", attributes="restrict writable")
def _to_tensor(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    if type_of(op.result.type).shape is None:
        raise Unsupported("its type is not modelled")
    for _, arm in arms(operands[0]):
        tr.frozen.setdefault(arm.buffer, _SHARED)
    return tr.snapshot(operands[0])


@meaning("bufferization.materialize_in_destination", attributes="restrict writable")
def _materialize(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    source, target = map(shaped, operands)
    tr.same_shape(source.dims, target.dims)
    # Bufferization knows of this write, and keeps tensors that share the buffer safe from it.
    frozen = tr.frozen
    if isinstance(target, View):
        tr.frozen = {arm.buffer: why for _, arm in arms(target) if (why := frozen.get(arm.buffer)) and why != _SHARED}
    try:
        return deliver(tr, source, target)
    finally:
        tr.frozen = frozen


@meaning("bufferization.clone")
def _clone(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    refuse_overlap(tr, op.result.type)
    view = tr.own(op.result, tr.snapshot(operands[0]))
    for _, arm in (*arms(operands[0]), *arms(view)):
        tr.frozen.setdefault(arm.buffer, ("modelled", "a clone may share its source, so a write is not modelled"))
        # The caller may then no longer write to it either.
        burden = Output(f"{arm.buffer.label} {CLONED}", t.ZERO, tr.site, visible=False)
        if arm.buffer.label and all(output.label != burden.label for output in tr.program.outputs):
            tr.program.outputs.append(burden)
    return view


@meaning("bufferization.dealloc")
def _dealloc(tr: Translator, op: ir.Operation, operands: list[Value]) -> list[Term]:
    """Free each allocation that is owned and not retained. For each retained one, say whether it was owned."""
    views, conditions, retained = segments(op, operands)
    owned: dict[Buffer, Term] = {}
    for view, condition in zip(views, conditions):
        buffer = only(view).buffer
        owned[buffer] = any_of([owned.get(buffer, t.FALSE), tr.defined(condition, "a condition")])
    kept = [only(view).buffer for view in retained]
    if len({buffer for buffer in (*owned, *kept) if buffer.label}) > 1:
        raise Unsupported("whether two arguments share an allocation is not known")
    for view in {view.buffer: view for view in views if view.buffer not in kept}.values():
        tr.free(view, owned[view.buffer])
    return [owned.get(buffer, t.FALSE) for buffer in kept]
