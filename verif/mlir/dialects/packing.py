"""`linalg.pack` and `linalg.unpack`."""

from typing import NamedTuple

from verif.core import terms as t
from verif.core.integers import ceil_divide
from verif.core.logic import all_of, equal, ite, less
from verif.core.terms import Term, Terms
from verif.mlir.bindings import ir
from verif.mlir.dialects.shapes import deliver
from verif.mlir.translator import Translator, Value, meaning, segments, shaped

_ATTRIBUTES = "outer_dims_perm inner_dims_pos static_inner_tiles"


class _Tiling(NamedTuple):
    #: The tile size of each tiled dimension, in the order of the inner dimensions.
    tiles: dict[int, Term]
    #: For each outer dimension, the plain one that it comes from.
    order: list[int]


def _tiling(
    tr: Translator, op: ir.Operation, dynamic: list[Term], plain: Terms, packed: Terms, *, padded: bool
) -> _Tiling:
    """If `padded`, the last tile of a dimension may be partly padding. No tile may be all padding."""
    attributes = op.attributes
    tiles = dict(zip(attributes["inner_dims_pos"], tr.mixed(attributes["static_inner_tiles"], dynamic, "a tile size")))
    order = list(attributes.get("outer_dims_perm", ())) or list(range(len(plain)))
    for tile in tiles.values():
        tr.require(less(0, tile), "a tile size is {}", tile)
    tr.same_shape(packed[len(plain) :], list(tiles.values()))
    for d, outer in zip(order, packed):
        if d in tiles:
            fits = equal(outer, ceil_divide(plain[d], tiles[d])) if padded else equal(outer * tiles[d], plain[d])
            tr.require(fits, "{} tiles of {} do not fit a dimension of size {}", outer, tiles[d], plain[d])
        else:
            tr.same_shape([outer], [plain[d]])
    return _Tiling(tiles, order)


@meaning("linalg.pack", attributes=_ATTRIBUTES)
def _pack(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    [source], [target], padding, dynamic = segments(op, operands)
    plain, packed = shaped(source).dims, shaped(target).dims
    tiles, order = _tiling(tr, op, dynamic, plain, packed, padded=bool(padding))

    def element(index: Terms) -> Term:
        at = [index[order.index(d)] for d in range(len(plain))]
        for (d, tile), inner in zip(tiles.items(), index[len(plain) :]):
            at[d] = at[d] * tile + inner
        if not padding:
            return tr.read(source, at)
        kept = all_of(less(at[d], plain[d]) for d in tiles)
        return ite(kept, tr.guarded(kept, lambda: tr.read(source, at)), tr.element(padding[0], source.sort))

    return deliver(tr, tr.tabulate(packed, source.sort, element), target)


@meaning("linalg.unpack", attributes=_ATTRIBUTES)
def _unpack(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    source, target, *dynamic = operands
    packed, plain = shaped(source).dims, shaped(target).dims
    tiles, order = _tiling(tr, op, dynamic, plain, packed, padded=True)

    def element(at: Terms) -> Term:
        return tr.read(source, [*(at[d] // tiles.get(d, t.ONE) for d in order), *(at[d] % tiles[d] for d in tiles)])

    return deliver(tr, tr.tabulate(plain, source.sort, element), target)
