"""The `bufferization` dialect, where tensors and memrefs meet."""

from verif.core import terms as t
from verif.core.errors import Unsupported
from verif.core.logic import all_of, any_of, both, negate
from verif.core.terms import Term
from verif.mlir.bindings import ir
from verif.mlir.buffers import arms
from verif.mlir.dialects.shapes import deliver, sizes, unspecified
from verif.mlir.layouts import refuse_overlap
from verif.mlir.translator import Translator, Value, meaning, segments, shaped
from verif.mlir.types import type_of


@meaning("bufferization.alloc_tensor", attributes="memory_space")
def _alloc_tensor(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    dynamic, copied, _ = segments(op, operands)
    sort, static, _ = type_of(op.result.type)
    return shaped(copied[0]) if copied else unspecified(sizes(tr, static, dynamic), sort)


@meaning("bufferization.to_buffer", attributes="read_only")
def _to_buffer(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    refuse_overlap(tr, op.result.type)
    view = tr.own(op.result, tr.snapshot(shaped(operands[0])))
    tr.bans.borrowed.add(view.buffer)
    tr.bans.share_with_tensor(view.buffer)
    if "read_only" in op.attributes:
        tr.bans.read_only[view.buffer] = "a read-only buffer is written"
    return view


@meaning("bufferization.to_tensor", attributes="restrict writable")
def _to_tensor(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    if type_of(op.result.type).shape is None:
        raise Unsupported("its type is not modelled")
    for _, arm in arms(operands[0]):
        tr.bans.share_with_tensor(arm.buffer)
    return tr.snapshot(operands[0])


@meaning("bufferization.materialize_in_destination", attributes="restrict writable")
def _materialize(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    source, target = map(shaped, operands)
    tr.same_shape(source.dims, target.dims)
    return deliver(tr, source, target)


@meaning("bufferization.clone")
def _clone(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    refuse_overlap(tr, op.result.type)
    view = tr.own(op.result, tr.snapshot(operands[0]))
    for condition, arm in (*arms(operands[0]), *arms(view)):
        tr.bans.share_with_clone(arm.buffer, whole=condition is t.TRUE and arm.locate is tuple)
    return view


@meaning("bufferization.dealloc")
def _dealloc(tr: Translator, op: ir.Operation, operands: list[Value]) -> list[Term]:
    """Free each allocation that is owned and not retained. For each retained one, say whether it was owned."""
    views, conditions, retained = segments(op, operands)
    named = {arm.buffer for view in (*views, *retained) for _, arm in arms(view)}
    if sum(bool(buffer.label) for buffer in named) > 1:
        raise Unsupported("whether two arguments share an allocation is not known")
    if named & tr.bans.borrowed and len(named & tr.bans.tensors) > 1:
        raise Unsupported("whether the buffer of a tensor shares an allocation is not known")
    owned = dict.fromkeys(named, t.FALSE)
    for view, condition in zip(views, conditions):
        owns = tr.defined(condition, "a condition")
        for taken, arm in arms(view):
            kept = any_of(when for each in retained for when, other in arms(each) if other.buffer is arm.buffer)
            tr.free(arm, all_of([owns, taken, negate(owned[arm.buffer]), negate(kept)]))
            owned[arm.buffer] = any_of([owned[arm.buffer], both(owns, taken)])
    return [any_of(both(taken, owned[arm.buffer]) for taken, arm in arms(view)) for view in retained]
