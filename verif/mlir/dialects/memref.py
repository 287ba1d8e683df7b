"""The `memref` dialect, beyond what it shares with `tensor`."""

from verif.core import terms as t
from verif.core.arrays import splat
from verif.core.errors import Unsupported
from verif.core.memory import View
from verif.core.nests import nest
from verif.core.poison import poison
from verif.core.sorts import BOOL
from verif.core.terms import Term, Terms
from verif.mlir.bindings import ir
from verif.mlir.dialects.shapes import collapse, position, sizes
from verif.mlir.translator import Translator, Value, meaning, segments
from verif.mlir.types import DYNAMIC, type_of


def _is_plain(mlir: ir.MemRefType) -> bool:
    return not isinstance(mlir.layout, ir.StridedLayoutAttr) and mlir.affine_map == ir.AffineMap.get_identity(
        mlir.rank, mlir.context
    )


def allocate(tr: Translator, op: ir.Operation, contents: Term) -> View:
    view = tr.allocate(contents, mortal=tr.frees)
    tr.allocations[view.buffer] = op
    return view


@meaning("memref.alloc", "memref.alloca", attributes="alignment")
def _alloc(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    sort, static, _ = type_of(op.result.type)
    if not _is_plain(op.result.type):
        raise Unsupported("its layout is not modelled")
    return allocate(tr, op, splat(poison(sort, unspecified=True), sizes(tr, static, segments(op, operands)[0]), sort))


@meaning("memref.dealloc")
def _dealloc(tr: Translator, op: ir.Operation, operands: list[Value]) -> None:
    tr.frees, buffer = True, operands[0].buffer
    if buffer.alive:
        alive = View(buffer.alive, (), BOOL)
        tr.require(tr.read(alive, ()), "the buffer has been freed already")
        on_stack = buffer in tr.allocations and tr.allocations[buffer].name == "memref.alloca"
        tr.require(t.FALSE if on_stack else t.TRUE, "a buffer on the stack is freed")
        tr.write(alive, (), t.FALSE)


@meaning("memref.store", attributes="nontemporal")
def _store(tr: Translator, op: ir.Operation, operands: list[Value]) -> None:
    value, view, *index = operands
    tr.write(view, position(tr, view, index), value)


def copy(tr: Translator, source: Value, target: View) -> None:
    def element(at: Terms, _: Terms) -> Terms:
        tr.write(target, at, tr.read(source, at))
        return ()

    tr.same_shape(source.dims, target.dims)
    nest(tr, target.dims, (), element)


@meaning("memref.copy")
def _copy(tr: Translator, op: ir.Operation, operands: list[Value]) -> None:
    source, target = operands
    copy(tr, tr.snapshot(source), target)


@meaning("memref.cast")
def _cast(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    source, target = op.operands[0].type, op.result.type
    type_of(target)
    if not (_is_plain(source) and _is_plain(target)):
        (old, old_offset), (new, new_offset) = source.get_strides_and_offset(), target.get_strides_and_offset()
        if (_is_plain(target) and DYNAMIC in new) or any(
            b not in (DYNAMIC, a) for a, b in zip((*old, old_offset), (*new, new_offset))
        ):
            raise Unsupported("a cast that asserts strides is not modelled")
    return operands[0]


@meaning("memref.collapse_shape", attributes="reassociation")
def _collapse(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    source = op.operands[0].type
    if not _is_plain(source) and DYNAMIC in (*source.shape, *source.get_strides_and_offset()[0]):
        raise Unsupported("whether its dimensions are contiguous is not modelled")
    return collapse(tr, op, operands)
