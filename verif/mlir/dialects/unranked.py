"""`cast`, `dim`, `rank` and `reshape`, which also take unranked tensors. An unranked memref is just its view."""

from verif.core import terms as t
from verif.core.arrays import read, tabulate
from verif.core.errors import Unsupported
from verif.core.integers import maximum, product
from verif.core.logic import equal, ite, nonnegative, pick, within
from verif.core.poison import payload
from verif.core.scalars import opaque
from verif.core.sorts import BOOL, INDEX
from verif.core.terms import Term, Terms
from verif.mlir.bindings import ir
from verif.mlir.boxes import box, made_by, unbox
from verif.mlir.dialects.shapes import reshape, sizes
from verif.mlir.translator import Translator, Value, meaning, shaped
from verif.mlir.types import DYNAMIC, type_of


def _is_unranked(value: Value) -> bool:
    return value.sort.name.startswith("tensor<*") and value.shape is None


def _opened(value: Value) -> Value:
    """A tensor with its rank, where that is known."""
    return (made_by("box", value) or [value])[0] if _is_unranked(value) else shaped(value)


def _sizes(value: Term) -> Term:
    """The shape of a tensor of unknown rank, as an array."""
    if parts := made_by("reshape", value):
        return parts[1]
    shape = (maximum(payload(opaque(("rank",), (value,), INDEX)), t.ZERO),)
    entries = opaque(("sizes",), (value,), INDEX, shape)
    return tabulate(shape, INDEX, lambda at: maximum(payload(read(entries, at)), t.ZERO), [value])


def extents(tr: Translator, value: Value) -> Term:
    """The shape of a tensor or a memref, as an array."""
    source = _opened(value)
    if _is_unranked(source):
        return _sizes(source)
    return tr.tabulate((t.const(len(source.dims)),), INDEX, lambda at: pick(at[0], [*source.dims] or [t.ZERO]))


@meaning("tensor.rank", "memref.rank")
def _rank(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    source = _opened(operands[0])
    return _sizes(source).dims[0] if _is_unranked(source) else t.const(len(source.dims))


@meaning("tensor.dim", "memref.dim")
def _dim(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    source, which = _opened(operands[0]), tr.control(operands[1], "the dimension")
    tr.require(within(which, _rank(tr, op, operands)), "there is no dimension {}", which)
    if _is_unranked(source):
        return read(_sizes(source), [which])
    size = source.dims[-1] if source.dims else t.ZERO
    for d, other in enumerate(source.dims[:-1]):
        size = ite(equal(which, d), other, size)
    return size


@meaning("tensor.cast")
def _cast(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    """The translator holds each result to the static sizes of its type, which is all that a ranked cast does."""
    source, (sort, static, _) = _opened(operands[0]), type_of(op.result.type)
    if isinstance(op.result.type, ir.UnrankedTensorType):
        return source if _is_unranked(source) else box(source, sort)
    if static is None:
        raise Unsupported("its type is not modelled")
    rank = _rank(tr, op, operands)
    tr.require(equal(rank, len(static)), f"a tensor of rank {{}} is cast to rank {len(static)}", rank)
    if _is_unranked(source):
        return unbox(source, sort, tuple([read(_sizes(source), [t.const(d)]) for d in range(len(static))]))
    if len(source.dims) != len(static):
        raise Unsupported("a cast to another rank is not modelled")
    return source


@meaning("tensor.reshape", "memref.reshape")
def _reshape(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    source, given = _opened(operands[0]), shaped(operands[1])
    if _is_unranked(source) and (earlier := made_by("reshape", source)):
        source = earlier[0]
    sort, static, _ = type_of(op.result.type)
    if given.sort is BOOL or (static is None and not isinstance(op.result.type, ir.UnrankedTensorType)):
        raise Unsupported("its types are not modelled")
    if static is not None and not _is_unranked(source):
        shape = sizes(tr, [DYNAMIC] * len(static), [tr.read(given, [t.const(d)]) for d in range(len(static))])
        tr.same_shape([product(source.dims)], [product(shape)])
        return reshape(tr, source, shape)

    def size(at: Terms) -> Term:
        entry = tr.defined(tr.read(given, at), "a size")
        tr.require(nonnegative(entry), "a size is {}", entry)
        return entry

    parts = source, tr.tabulate(given.dims, INDEX, size)
    tr.require(payload(opaque(("same count",), parts, BOOL)), "it changes the number of elements")
    if static is None:
        return opaque(("reshape",), parts, sort)
    return opaque(("reshape",), parts, sort, tuple([read(parts[1], [t.const(d)]) for d in range(len(static))]))
