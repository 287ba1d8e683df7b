"""Folds slices into the vector transfers beside them.

    transfer_read (extract_slice %t[o] [n] [1])[i]                  ->  transfer_read %t[o + i]
    insert_slice (transfer_write %v, %m[i]) into %t[o] [n] [1]      ->  transfer_write %v, %t[o + i]

The slice must have stride 1 along the vector. A read must not run past the slice where `%t` goes on, and a write must
leave nothing of `%m` that differs from `%t`; both are asked of the prover. A read may be inside a `vector.mask`.
"""

from collections.abc import Iterator

from verif.mlir.bindings import ir
from verif.transforms import build, index, ops
from verif.transforms.patterns import indices, views
from verif.transforms.patterns.driver import Candidate, pattern
from verif.transforms.patterns.views import Window

READ, WRITE = "vector.transfer_read", "vector.transfer_write"


@pattern(READ)
def fold_extract_into_read(op: ir.Operation) -> Iterator[Candidate]:
    extract = ops.producer(op.operands[0], views.EXTRACT)
    if extract is None or _is_strided(op, window := Window.of(extract)):
        return
    mask = op.parent if op.parent.name == "vector.mask" else None

    def make() -> list[ir.Value]:
        read = _moved(op, extract.operands[0], window, op.result.type)
        if mask is None:
            return [read.result]
        masked = ops.clone(mask)
        old = ops.body(masked).operations[0].operation
        read.move_before(old)
        old.result.replace_all_uses_with(read.result)
        old.erase()
        return list(masked.results)

    yield Candidate(make, [extract], mask)


@pattern(views.INSERT)
def fold_insert_into_write(op: ir.Operation) -> Iterator[Candidate]:
    write = ops.producer(op.operands[0], WRITE)
    if write is not None and not _is_strided(write, window := Window.of(op)):
        yield Candidate(lambda: [_moved(write, op.operands[1], window, op.result.type).result], [write])


def _is_strided(transfer: ir.Operation, window: Window) -> bool:
    along = [axis for axis in _vector_axes(transfer, window) if axis is not None]
    return any(window.ranges[axis].size != 1 and views.differ(window.ranges[axis].stride, 1) for axis in along)


def _vector_axes(transfer: ir.Operation, window: Window) -> list[int | None]:
    """The dimension of the large tensor along which each of the vector's runs; None where it is broadcast."""
    results = (expr.maybe_downcast() for expr in transfer.attributes["permutation_map"].value.results)
    return [window.kept[expr.position] if isinstance(expr, ir.AffineDimExpr) else None for expr in results]


def _moved(transfer: ir.Operation, tensor: ir.Value, window: Window, result: ir.Type) -> ir.Operation:
    """`transfer`, done on the large tensor of `window`."""
    operands, base = ops.segments(transfer), int(transfer.name == WRITE)
    inner = dict(zip(window.kept, map(index.of, operands[base + 1])))
    starts = [indices.position(taken, inner.get(axis, 0)) for axis, taken in enumerate(window.ranges)]
    operands[base : base + 2] = [tensor], [index.value(start) for start in starts]
    results = [
        ir.AffineConstantExpr.get(0) if axis is None else ir.AffineDimExpr.get(axis)
        for axis in _vector_axes(transfer, window)
    ]
    permutation = ir.AffineMapAttr.get(ir.AffineMap.get(len(starts), 0, results))
    return build.op(transfer.name, operands, [result], **{**ops.attributes(transfer), "permutation_map": permutation})
