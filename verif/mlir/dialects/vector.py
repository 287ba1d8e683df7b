"""The `vector` dialect. A vector is an array like a tensor."""

from collections.abc import Callable

from verif.core import terms as t
from verif.core.arrays import read, store
from verif.core.errors import Unsupported
from verif.core.logic import all_of, both, ite, less, nonnegative, within
from verif.core.memory import View
from verif.core.nests import nest
from verif.core.poison import strict
from verif.core.sorts import BOOL
from verif.core.terms import TRUE, Term, Terms
from verif.mlir.bindings import ir
from verif.mlir.dialects.shapes import sizes
from verif.mlir.translator import Translator, Value, meaning, segments, shaped
from verif.mlir.types import affine_map, type_of

_TRANSFER = "permutation_map in_bounds"
#: The ops that take `Translator.mask` into account.
MASKABLE = {"vector.transfer_read", "vector.transfer_write"}


def _lanes(
    tr: Translator, op: ir.Operation, source: Value, start: list[Term], masks: list[Term]
) -> Callable[[Terms], tuple[Term, list[Term]]]:
    """For a lane of a transfer: whether it takes place, and its index in `source`."""
    along = affine_map(op.attributes["permutation_map"]).bare
    promised = [flag.value for flag in op.attributes["in_bounds"]]
    origin, shape = tr.controls(start, "an index"), shaped(source).dims
    for d in set(range(len(shape))) - set(along):
        tr.require(within(origin[d], shape[d]), "index {} is outside a dimension of size {}", origin[d], shape[d])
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
        for d, _ in moving:
            inside = both(nonnegative(index[d]), less(index[d], shape[d]))
            tr.require(ite(active, inside, TRUE), "index {} is outside a dimension of size {}", index[d], shape[d])
        return active, index

    return lane


@meaning("vector.transfer_read", attributes=_TRANSFER)
def _transfer_read(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    [source], start, [padding], masks = segments(op, operands)
    shape = sizes(tr, type_of(op.result.type).shape, ())
    lane = _lanes(tr, op, source, start, masks)

    def element(at: Terms) -> Term:
        active, index = lane(at)
        return ite(active, tr.guarded(active, lambda: tr.read(source, index)), padding)

    return tr.tabulate(shape, source.sort, element)


@meaning("vector.transfer_write", attributes=_TRANSFER)
def _transfer_write(tr: Translator, op: ir.Operation, operands: list[Value]) -> Terms:
    [vector], [target], start, masks = segments(op, operands)
    return write_lanes(tr, shaped(vector), target, _lanes(tr, op, target, start, masks))


def write_lanes(tr: Translator, vector: Term, target: Value, lane: Callable[[Terms], tuple[Term, list[Term]]]) -> Terms:
    """Store each active lane. Gives the new tensor, or nothing for a memref."""

    def element(at: Terms, carried: Terms) -> list[Term]:
        active, index = lane(at)
        if carried:
            return [store(carried[0], index, read(vector, at), active)]
        tr.branch(active, lambda: tr.write(target, index, read(vector, at)) or (), lambda: ())  # type: ignore[func-returns-value]
        return []

    return nest(tr, vector.dims, [] if isinstance(target, View) else [target], element)


@meaning("vector.create_mask", "vector.constant_mask", attributes="mask_dim_sizes")
def _create_mask(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    limits = operands or [t.const(limit) for limit in op.attributes["mask_dim_sizes"]]
    shape = sizes(tr, type_of(op.result.type).shape, ())
    return tr.tabulate(
        shape, BOOL, lambda at: strict(lambda *ends: all_of(map(less, at or [t.ZERO], map(tr.ideal, ends))), *limits)
    )


@meaning("vector.mask")
def _mask(tr: Translator, op: ir.Operation, operands: list[Value]) -> list[Value]:
    block = op.regions[0].blocks[0]
    if len(operands) > 1 or block.operations[0].name not in {*MASKABLE, "vector.yield"}:
        raise Unsupported("masking this op is not modelled")
    tr.mask = shaped(operands[0])
    results = tr.block(block)
    tr.mask = None
    return results
