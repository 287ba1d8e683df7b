"""What `tensor` and `memref` have in common: sizes, elements, slices and reshapes."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from verif.core import terms as t
from verif.core.arrays import Index
from verif.core.errors import Unsupported
from verif.core.integers import delinearize, linearize, product
from verif.core.logic import all_of, at_most, between, both, equal, implies, ite, less, nonnegative, within
from verif.core.terms import Term, Terms
from verif.mlir.bindings import ir
from verif.mlir.translator import Translator, Value, meaning, segments, shaped
from verif.mlir.types import type_of

SLICE = "static_offsets static_sizes static_strides"


def sizes(tr: Translator, static: Sequence[int] | None, dynamic: Sequence[Term]) -> Terms:
    """The shape of a new tensor or buffer."""
    if static is None:
        raise Unsupported("its type is not modelled")
    shape = tr.mixed(static, dynamic, "a size")
    for size in shape:
        tr.require(nonnegative(size), "a size is {}", size)
    return shape


def position(tr: Translator, source: Value, index: Sequence[Term]) -> Terms:
    """`index`, which must be inside `source`."""
    located = tr.controls(index, "an index")
    for at, size in zip(located, shaped(source).dims):
        tr.require(both(nonnegative(at), less(at, size)), "index {} is outside a dimension of size {}", at, size)
    return located


class Slice(NamedTuple):
    #: Without the dimensions that are dropped.
    shape: Terms
    locate: Callable[[Index], Index]
    uses: Terms


def slice_of(tr: Translator, op: ir.Operation, whole: Value, dynamic: list[list[Term]], part: ir.Type) -> Slice:
    attributes = op.attributes
    static = [list(attributes[name]) for name in SLICE.split()]
    offsets, lengths, strides = (
        tr.mixed(*parts) for parts in zip(static, dynamic, ("an offset", "a size", "a stride"))
    )
    for offset, length, stride, size in zip(offsets, lengths, strides, shaped(whole).dims):
        tr.require(nonnegative(length), "the slice has size {}", length)
        last = offset + (length - 1) * stride
        if stride.lo > 0:
            inside = all_of(
                [nonnegative(offset), less(last, size), t.TRUE if stride is t.ONE else at_most(offset, size)]
            )
        else:
            touched = both(less(offset, size), within(last, size))
            inside = both(between(0, offset, size), implies(less(0, length), touched))
        fault = "the slice at {} of size {} and stride {} leaves a dimension of size {}"
        tr.require(inside, fault, offset, length, stride, size)
    wanted, kept = type_of(part).shape, list[int]()
    if wanted is None:
        raise Unsupported("its type is not modelled")
    for d, length in enumerate(static[1]):
        if len(kept) < len(wanted) and wanted[len(kept)] == length:
            kept.append(d)

    def locate(index: Index) -> Index:
        located = list(offsets)
        for d, at in zip(kept, index):
            located[d] += at * strides[d]
        return located

    return Slice(tuple([lengths[d] for d in kept]), locate, offsets + strides)


@meaning("tensor.extract_slice", "memref.subview", attributes=SLICE)
def _extract_slice(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    [source], *dynamic = segments(op, operands)
    return tr.view(source, *slice_of(tr, op, source, dynamic, op.result.type))


@meaning("tensor.dim", "memref.dim")
def _dim(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    shape, which = shaped(operands[0]).dims, tr.control(operands[1], "the dimension")
    tr.require(within(which, t.const(len(shape))), "there is no dimension {}", which)
    size = shape[-1] if shape else t.ZERO
    for d, other in enumerate(shape[:-1]):
        size = ite(equal(which, d), other, size)
    return size


@meaning("tensor.rank", "memref.rank")
def _rank(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    return t.const(len(shaped(operands[0]).dims))


@meaning("tensor.extract", "memref.load", attributes="nontemporal")
def _extract(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    return tr.read(operands[0], position(tr, operands[0], operands[1:]))


def _groups(op: ir.Operation) -> list[list[int]]:
    return [[d.value for d in group] for group in op.attributes["reassociation"]]


def split_index(at: Term, basis: Terms) -> list[Term]:
    """The digits of a position in a box. Those of unit dimensions are 0, as the position is inside it."""
    digits = iter(delinearize(at, tuple([size for size in basis if size is not t.ONE])[1:]))
    return [t.ZERO if size is t.ONE else next(digits) for size in basis]


def reshape(tr: Translator, source: Value, shape: Terms) -> Value:
    """The same elements in row-major order."""
    return tr.view(source, shape, lambda index: split_index(linearize(index, shape), source.dims), source.dims)


@meaning("tensor.collapse_shape", attributes="reassociation")
def collapse(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    source = shaped(operands[0])
    bases = [tuple([source.dims[d] for d in group]) for group in _groups(op)]
    shape = tuple([tr.ideal(product(basis)) for basis in bases])
    if not bases:
        tr.same_shape(source.dims, [t.ONE] * len(source.dims))
        return reshape(tr, source, ())
    return tr.view(source, shape, lambda index: [d for pair in zip(index, bases) for d in split_index(*pair)])


@meaning("tensor.expand_shape", "memref.expand_shape", attributes="reassociation static_output_shape")
def _expand(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    source, groups = shaped(operands[0]), _groups(op)
    shape = sizes(tr, list(op.attributes["static_output_shape"]), operands[1:])
    bases = [[shape[d] for d in group] for group in groups]
    tr.same_shape(*((source.dims, [product(basis) for basis in bases]) if groups else (shape, [t.ONE] * len(shape))))
    return tr.view(
        source,
        shape,
        lambda index: [linearize([index[d] for d in group], basis) for group, basis in zip(groups, bases)],
    )
