"""The ops of `memref` that see the same memory in another way."""

from verif.core import terms as t
from verif.core.arrays import Index
from verif.core.errors import Unsupported
from verif.core.integers import linearize, product
from verif.core.logic import any_of, at_most, both, equal, inside, is_zero, nonnegative
from verif.core.memory import Buffer, View
from verif.core.scalars import opaque
from verif.core.sorts import Sort, integer
from verif.core.terms import Term, Terms
from verif.mlir.bindings import ir
from verif.mlir.buffers import Bytes, Either, maker, only
from verif.mlir.dialects.shapes import (
    SLICE,
    collapse,
    groups_of,
    kept_dimensions,
    sizes,
    slice_bounds,
    split_index,
    unspecified,
)
from verif.mlir.layouts import Layout, is_row_major, layout_of_argument, layout_of_type, static_layout
from verif.mlir.translator import Translator, Value, meaning, segments
from verif.mlir.types import DYNAMIC, affine_map, type_of

_CASTS = ("memref.cast", "memref.memory_space_cast")
_SAME_LAYOUT = (*_CASTS, "memref.assume_alignment")


def layout_of(tr: Translator, value: ir.Value) -> Layout:
    return layout_of_type(value.type, tr.values[value].dims, lambda: _derived(tr, value))


def _derived(tr: Translator, value: ir.Value) -> Layout:
    """The layout of a memref, from the op that made it."""
    name = maker(value)
    if value in list(tr.function.regions[0].blocks[0].arguments):
        return layout_of_argument(value, tr.values[value].dims)
    if name not in (*_SAME_LAYOUT, *_DERIVATIONS, "memref.reinterpret_cast"):
        raise Unsupported("the strides of this memref are not known")
    op = value.owner.operation
    if name == "memref.reinterpret_cast":
        [offset], _, strides = slice_bounds(tr, op, segments(op, [tr.values[x] for x in op.operands])[1:])
        return Layout(offset, strides)
    source = layout_of(tr, op.operands[0])
    return source if name in _SAME_LAYOUT else _DERIVATIONS[name](tr, op, source)


def _of_subview(tr: Translator, op: ir.Operation, source: Layout) -> Layout:
    offsets, lengths, steps = slice_bounds(tr, op, segments(op, [tr.values[x] for x in op.operands])[1:])
    kept = kept_dimensions(op, op.result.type)
    if len(kept) < len(lengths) and any(lengths[d] is t.ONE for d in kept):
        raise Unsupported("which unit dimension this subview keeps is not modelled")
    return Layout(source.address(offsets), tuple([source.strides[d] * steps[d] for d in kept]))


def _of_transpose(tr: Translator, op: ir.Operation, source: Layout) -> Layout:
    return Layout(source.offset, tuple([source.strides[d] for d in _permutation(op)]))


def _of_expand(tr: Translator, op: ir.Operation, source: Layout) -> Layout:
    shape, groups = tr.values[op.result].dims, groups_of(op)
    strides = [stride * product(shape[d + 1 : g[-1] + 1]) for stride, g in zip(source.strides, groups) for d in g]
    return Layout(source.offset, tuple(strides) if groups else (t.ONE,) * len(shape))


def _of_collapse(tr: Translator, op: ir.Operation, source: Layout) -> Layout:
    moving = [[d for d in group if op.operands[0].type.shape[d] != 1 or len(group) == 1] for group in groups_of(op)]
    if not all(moving):
        raise Unsupported("the stride of collapsed unit dimensions is not modelled")
    return Layout(source.offset, tuple([source.strides[group[-1]] for group in moving]))


_DERIVATIONS = {
    "memref.subview": _of_subview,
    "memref.transpose": _of_transpose,
    "memref.expand_shape": _of_expand,
    "memref.collapse_shape": _of_collapse,
}


def _permutation(op: ir.Operation) -> list[int]:
    return [d for d in affine_map(op.attributes["permutation"]).bare if d is not None]


@meaning("memref.transpose", attributes="permutation")
def _transpose(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    order = _permutation(op)
    shape = tuple([operands[0].dims[d] for d in order])
    return operands[0].through(shape, lambda index: [index[order.index(d)] for d in range(len(order))])


def _has_layout(tr: Translator, found: Layout, mlir: ir.MemRefType, shape: Terms) -> None:
    """Hold a memref to the layout of its type. MLIR is silent on the strides that follow from dynamic sizes."""
    stated = layout_of_type(mlir, shape, lambda: found)
    for n, have, want in zip(static_layout(mlir), (found.offset, *found.strides), (stated.offset, *stated.strides)):
        fault = "an offset or stride of {} does not match {}"
        tr.require(equal(have, want), fault, have, want, role="modelled" if n == DYNAMIC else "defined")


@meaning("memref.assume_alignment", attributes="alignment")
def _assume_alignment(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    """Addresses are not modelled, so it is the caller who must keep this promise."""
    view = only(operands[0])
    if not view.buffer.label or view.locate is not tuple:
        raise Unsupported("it is modelled only on a whole argument or global")
    tr.bans.burden(f"whether {view.buffer.label} must be aligned to {op.attributes['alignment'].value} bytes", t.TRUE)
    return view


@meaning(*_CASTS)
def _cast(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    [view], source, target = operands, op.operands[0].type, op.result.type
    if not isinstance(target, ir.MemRefType):
        return view
    if target.rank != len(view.dims):
        raise Unsupported("a cast to another rank is not modelled")
    if isinstance(source, ir.MemRefType):
        if source.layout == target.layout:
            return view
        kept = all(new in (DYNAMIC, old) for old, new in zip(static_layout(source), static_layout(target)))
        if kept and not is_row_major(target):
            return view
    _has_layout(tr, layout_of(tr, op.operands[0]), target, view.dims)
    return view


@meaning("memref.collapse_shape", attributes="reassociation")
def _collapse(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    shape = operands[0].dims
    groups = [[d for d in group if shape[d] is not t.ONE] for group in groups_of(op)]
    for group in [group for group in groups if len(group) > 1 and not is_row_major(op.operands[0].type)]:
        strides = layout_of(tr, op.operands[0]).strides
        for k, d in enumerate(group[:-1]):
            packed = strides[group[-1]] * product(shape[inner] for inner in group[k + 1 :])
            contiguous = any_of([equal(strides[d], packed), at_most(shape[d], 1), *map(is_zero, shape)])
            tr.require(contiguous, f"dimension {d} has stride {{}}, so it is not contiguous with the next", strides[d])
    return collapse(tr, op, operands)


def _from_base(tr: Translator, source: View, shape: Terms, layout: Layout) -> View:
    """A view that has `layout` from the base of the allocation behind `source`.

    It can be freed: that is how MLIR's own passes free a buffer of which they have only a view.
    """
    if isinstance(source, Either):
        choices = [(condition, _from_base(tr, arm, shape, layout)) for condition, arm in source.arms]
        return Either(source.buffer, shape, source.sort, arms=tuple(choices))
    buffer = source.buffer
    owner, whole = tr.owners.get(buffer), tr.memory[buffer].dims
    if owner in tr.hindsight.viewed:
        raise Unsupported("it is not modelled on a buffer that has a `memref.view`")
    packed = owner is None or is_row_major(owner.type)
    base = layout_of_type(owner.type, whole, lambda: _derived(tr, owner)) if owner else Layout.row_major(whole)
    # The allocation behind an argument may hold more than the argument shows.
    allocated = packed and not isinstance(owner, ir.BlockArgument) and maker(owner) != "bufferization.to_buffer"

    def locate(index: Index) -> Index:
        address = layout.address(index)
        if packed:
            at, found = split_index(address, whole), inside([address], [product(whole)])
        else:
            at = base.guess_index(address, whole)
            found = both(equal(base.address(at), address), inside(at, whole))
        fault = "the element at offset {} is outside the buffer"
        tr.require(found, fault, address, role="defined" if allocated else "modelled")
        return at

    return View(buffer, shape, source.sort, locate)


@meaning("memref.reinterpret_cast", attributes=SLICE)
def _reinterpret(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    [source], *dynamic = segments(op, operands)
    [offset], shape, strides = slice_bounds(tr, op, dynamic)
    for size in shape:
        tr.require(nonnegative(size), "a size is {}", size)
    _has_layout(tr, Layout(offset, strides), op.result.type, shape)
    return _from_base(tr, source, shape, Layout(offset, strides))


@meaning("memref.extract_strided_metadata")
def _metadata(tr: Translator, op: ir.Operation, operands: list[Value]) -> list[Value]:
    offset, strides = layout_of(tr, op.operands[0])
    base = _from_base(tr, operands[0], (), Layout(t.ZERO, ()))
    return [base, tr.ideal(offset), *operands[0].dims, *map(tr.ideal, strides)]


def _viewed_as(tr: Translator, owner: ir.Value | None) -> Sort | None:
    uses = tr.hindsight.viewed.get(owner, ())
    return next(iter(uses)) if len(uses) == 1 else None


def new_buffer(tr: Translator, owner: ir.Value, contents: Term, label: str = "") -> View:
    """Bytes that are only ever used through views of one element type are held as elements of that type."""
    sort = _viewed_as(tr, owner)
    if sort is None:
        return tr.own(owner, contents, label)

    def refuse(_: Index) -> Index:
        tr.hindsight.viewed[owner].add(None)
        raise Unsupported("the bytes behind a `memref.view` are not modelled")

    shape = (contents.dims[0] // (sort.width // 8),)
    held = opaque(("elements",), (contents,), sort, shape) if label else unspecified(shape, sort)
    return Bytes(tr.own(owner, held, label).buffer, contents.dims, contents.sort, refuse)


def as_bytes(tr: Translator, buffer: Buffer, contents: Term) -> Term:
    """The final contents of an argument, in its own element type."""
    owner = tr.owners.get(buffer)
    if owner is None or _viewed_as(tr, owner) is None:
        return contents
    tr.program.opaque.append(f"{tr.site}: the bytes of {buffer.label}, which has a `memref.view`, are not modelled")
    original = tr.program.arguments[owner.arg_number].value
    return opaque(("bytes",), (contents, original), integer(8), original.dims)


def _is_flat(mlir: ir.MemRefType) -> bool:
    return mlir.rank == 1 and is_row_major(mlir)


@meaning("memref.view")
def _view(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    source, shift, *dynamic = operands
    sort, static, _ = type_of(op.result.type)
    owner, shape = tr.owners.get(only(source).buffer), sizes(tr, static, dynamic)
    fresh = isinstance(owner, ir.BlockArgument) or maker(owner) in ("memref.alloc", "memref.alloca")
    if owner is None or not fresh or sort.width not in (8, 16, 32, 64) or not _is_flat(owner.type):
        raise Unsupported("this kind of view is not modelled")
    uses = tr.hindsight.viewed.setdefault(owner, set())
    uses.add(sort)
    if owner not in tr.viewed:
        # This translation is void, but goes on so that it finds the other views too.
        return tr.own(op.result, unspecified(shape, sort))
    if not isinstance(source, Bytes) or len(uses) > 1:
        raise Unsupported("bytes that are used as several types are not modelled")
    shift, size = tr.control(shift, "the shift"), sort.width // 8
    tr.require(is_zero(shift % size), "a shift of {} bytes is not a whole number of elements", shift, role="modelled")

    def locate(index: Index) -> Index:
        at = shift // size + linearize(index, shape)
        tr.require(inside([at], [source.dims[0] // size]), "element {} is outside the bytes that are viewed", at)
        return [at]

    return View(source.buffer, shape, sort, locate, derived=True)
