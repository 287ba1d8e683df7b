"""Vectors to and from tensors and memrefs."""

from collections.abc import Callable, Sequence

from verif.core import terms as t
from verif.core.arrays import read
from verif.core.errors import Unsupported
from verif.core.logic import all_of, both, ite, less, nonnegative, within
from verif.core.poison import poison
from verif.core.terms import TRUE, Term, Terms
from verif.mlir.bindings import ir
from verif.mlir.dialects.integers import signed
from verif.mlir.dialects.shapes import OUTSIDE, require_distinct, write_each
from verif.mlir.dialects.vector import result_shape
from verif.mlir.translator import Translator, Value, meaning, segments, shaped
from verif.mlir.types import affine_map, type_of

_TRANSFER = "permutation_map in_bounds"

#: For a lane: whether its access takes place, and its index in the tensor or memref.
Lanes = Callable[[Terms], tuple[Term, list[Term]]]


def _same_elements(vector: ir.Type, memory: Value) -> None:
    kind = type_of(vector)
    if kind.shape is None or kind.sort is not shaped(memory).sort:
        raise Unsupported("these types are not modelled")


def _transfer(tr: Translator, op: ir.Operation, memory: Value, start: list[Term], masks: list[Term]) -> Lanes:
    along = affine_map(op.attributes["permutation_map"]).bare
    promised = [flag.value for flag in op.attributes["in_bounds"]]
    origin, shape = tr.controls(start, "an index"), memory.dims
    for d in sorted(set(range(len(shape))) - set(along)):
        tr.require(within(origin[d], shape[d]), OUTSIDE, origin[d], shape[d])
    # A mask follows the dimensions of the source, and has none for those that are broadcast.
    moving = sorted((d, k) for k, d in enumerate(along) if d is not None)
    masks = [*masks, tr.mask] if tr.mask else masks

    def lane(at: Terms) -> tuple[Term, list[Term]]:
        index = list(origin)
        for d, k in moving:
            index[d] += at[k]
        selected = [at[k] for _, k in moving]
        enabled = all_of(tr.defined(read(mask, selected or [t.ZERO] * len(mask.dims)), "the mask") for mask in masks)
        active = both(enabled, all_of(less(index[d], shape[d]) for d, k in moving if not promised[k]))
        _require_inside(tr, active, [index[d] for d, _ in moving], [shape[d] for d, _ in moving])
        return active, index

    return lane


def _require_inside(tr: Translator, active: Term, index: Sequence[Term], shape: Sequence[Term]) -> None:
    for at, size in zip(index, shape):
        tr.require(ite(active, both(nonnegative(at), less(at, size)), TRUE), OUTSIDE, at, size)


def _plain(
    tr: Translator, memory: Value, start: Sequence[Term], mask: Term | None, offsets: Term | None = None
) -> Lanes:
    """Lanes that follow the last dimensions of `memory`, or lie at `offsets` along the very last."""
    origin = tr.controls(start, "an index")

    def lane(at: Terms) -> tuple[Term, list[Term]]:
        active = tr.defined(read(mask, at), "the mask") if mask else TRUE
        if offsets:
            at = (signed(tr.guarded(active, lambda: tr.defined(read(offsets, at), "an offset"))),)
        if len(at) > len(origin):
            raise Unsupported("a vector of higher rank than its memref is not modelled")
        index = [first + step for first, step in zip(origin, (t.ZERO,) * (len(origin) - len(at)) + at)]
        _require_inside(tr, active, index, memory.dims)
        return active, index

    return lane


def _read_lanes(tr: Translator, op: ir.Operation, memory: Value, lanes: Callable[[], Lanes], other: Term) -> Term:
    """The lanes that are not active are `other`, or its lanes."""
    _same_elements(op.result.type, memory)
    lane = lanes()

    def element(at: Terms) -> Term:
        active, index = lane(at)
        found = tr.guarded(active, lambda: tr.read(memory, index))
        return ite(active, found, other if other.shape is None else read(other, at))

    return tr.tabulate(result_shape(tr, op), memory.sort, element)


@meaning("vector.transfer_read", attributes=_TRANSFER)
def _transfer_read(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    [source], start, [padding], masks = segments(op, operands)
    return _read_lanes(tr, op, source, lambda: _transfer(tr, op, source, start, masks), padding)


@meaning("vector.transfer_write", attributes=_TRANSFER)
def _transfer_write(tr: Translator, op: ir.Operation, operands: list[Value]) -> Terms:
    [vector], [target], start, masks = segments(op, operands)
    _same_elements(op.operands[0].type, target)
    return write_each(tr, vector, target, _transfer(tr, op, target, start, masks))


@meaning("vector.load", attributes="nontemporal")
def load(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    source, *start = operands
    return _read_lanes(tr, op, source, lambda: _plain(tr, source, start, None), poison(source.sort))


@meaning("vector.store", attributes="nontemporal")
def store(tr: Translator, op: ir.Operation, operands: list[Value]) -> Terms:
    vector, target, *start = operands
    _same_elements(op.operands[0].type, target)
    return write_each(tr, vector, target, _plain(tr, target, start, None))


@meaning("vector.maskedload")
def _masked_load(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    source, *start, mask, other = operands
    return _read_lanes(tr, op, source, lambda: _plain(tr, source, start, mask), other)


@meaning("vector.maskedstore")
def _masked_store(tr: Translator, op: ir.Operation, operands: list[Value]) -> Terms:
    target, *start, mask, vector = operands
    _same_elements(op.operands[-1].type, target)
    return write_each(tr, vector, target, _plain(tr, target, start, mask))


@meaning("vector.gather")
def _gather(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    source, *start, offsets, mask, other = operands
    return _read_lanes(tr, op, source, lambda: _plain(tr, source, start, mask, offsets), other)


@meaning("vector.scatter")
def _scatter(tr: Translator, op: ir.Operation, operands: list[Value]) -> Terms:
    target, *start, offsets, mask, vector = operands
    _same_elements(op.operands[-1].type, target)
    lane = _plain(tr, target, start, mask, offsets)
    require_distinct(tr, vector.dims, lane)
    return write_each(tr, vector, target, lane)
