"""What `tensor` and `memref` have in common: sizes, elements, slices and reshapes."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from verif.core import terms as t
from verif.core.arrays import Index, splat, store
from verif.core.errors import Unsupported
from verif.core.integers import delinearize, linearize, product
from verif.core.logic import all_equal, all_of, at_most, between, both, implies, less, nonnegative, within
from verif.core.memory import View
from verif.core.nests import nest
from verif.core.poison import poison
from verif.core.sorts import Sort
from verif.core.terms import Term, Terms
from verif.mlir.bindings import ir
from verif.mlir.translator import Loop, Translator, Value, meaning, segments, shaped
from verif.mlir.types import numbers, type_of

SLICE = "static_offsets static_sizes static_strides"
OUTSIDE = "index {} is outside a dimension of size {}"


def sizes(tr: Translator, static: Sequence[int] | None, dynamic: Sequence[Term]) -> Terms:
    """The shape of a new tensor or buffer."""
    if static is None:
        raise Unsupported("its type is not modelled")
    shape = tr.mixed(static, dynamic, "a size")
    for size in shape:
        tr.require(nonnegative(size), "a size is {}", size)
    return shape


def unspecified(shape: Terms, sort: Sort) -> Term:
    """The contents of fresh memory."""
    return splat(poison(sort, unspecified=True), shape, sort)


def position(tr: Translator, source: Value, index: Sequence[Term]) -> Terms:
    """`index`, which must be inside `source`."""
    located = tr.controls(index, "an index")
    for at, size in zip(located, shaped(source).dims):
        tr.require(both(nonnegative(at), less(at, size)), OUTSIDE, at, size)
    return located


class Slice(NamedTuple):
    #: Without the dimensions that are dropped.
    shape: Terms
    locate: Callable[[Index], Index]
    uses: Terms


def slice_bounds(tr: Translator, op: ir.Operation, dynamic: list[list[Term]]) -> list[Terms]:
    """The offsets, the sizes and the strides."""
    parts = zip(SLICE.split(), dynamic, ("an offset", "a size", "a stride"))
    return [tr.mixed(numbers(op.attributes[name]), given, what) for name, given, what in parts]


def kept_dimensions(op: ir.Operation, part: ir.Type) -> list[int]:
    """The dimensions of a slice that its type `part` does not drop."""
    wanted, kept = type_of(part).shape, list[int]()
    if wanted is None:
        raise Unsupported("its type is not modelled")
    for d, length in enumerate(numbers(op.attributes["static_sizes"])):
        if len(kept) < len(wanted) and wanted[len(kept)] == length:
            kept.append(d)
    return kept


@t.cached
def _fits(offset: Term, length: Term, stride: Term, size: Term) -> Term:
    last = offset + (length - 1) * stride
    if stride.lo > 0:
        return all_of([nonnegative(offset), less(last, size), t.TRUE if stride is t.ONE else at_most(offset, size)])
    touched = both(less(offset, size), within(last, size))
    return both(between(0, offset, size), implies(less(0, length), touched))


def slice_of(tr: Translator, op: ir.Operation, whole: Value, dynamic: list[list[Term]], part: ir.Type) -> Slice:
    (offsets, lengths, strides), kept = slice_bounds(tr, op, dynamic), kept_dimensions(op, part)
    for offset, length, stride, size in zip(offsets, lengths, strides, shaped(whole).dims):
        tr.require(nonnegative(length), "the slice has size {}", length)
        fault = "the slice at {} of size {} and stride {} leaves a dimension of size {}"
        tr.require(_fits(offset, length, stride, size), fault, offset, length, stride, size)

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


def write_each(
    tr: Translator, source: Value, target: Value, place: Callable[[Terms], tuple[Term, Index]], loop: Loop = nest
) -> Terms:
    """Write elements of `source` to `target`: `place` says whether, and where. Gives the new tensor, if it is one."""

    def element(at: Terms, carried: Terms) -> list[Term]:
        active, index = place(at)
        if carried:
            return [store(carried[0], index, tr.read(source, at), active)]
        tr.write(target, index, tr.read(source, at), active)
        return []

    return loop(tr, source.dims, [] if isinstance(target, View) else [target], element)


def copy(tr: Translator, source: Value, target: View, loop: Loop = nest) -> None:
    tr.same_shape(source.dims, target.dims)
    write_each(tr, tr.view(source, target.dims, lambda at: at), target, lambda at: (t.TRUE, at), loop)


def deliver(tr: Translator, result: Term, destination: Value) -> Term | None:
    """The result of an op that overwrites all of its destination."""
    if not isinstance(destination, View):
        return result
    copy(tr, result, destination)
    return None


def require_distinct(tr: Translator, shape: Terms, place: Callable[[Terms], tuple[Term, Index]]) -> None:
    """No two active points of a box have the same place."""

    def pair(at: Terms) -> Term:
        first, second = at[: len(shape)], at[len(shape) :]
        (active, index), (other_active, other_index) = place(first), place(second)
        collide = all_of([active, other_active, all_equal(index, other_index)])
        tr.require(implies(collide, all_equal(first, second)), "two of its indices are the same")
        return t.TRUE

    tr.tabulate(shape + shape, t.TRUE.sort, pair)


@meaning("tensor.extract", "memref.load", attributes="nontemporal")
def _extract(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    return tr.read(operands[0], position(tr, operands[0], operands[1:]))


def groups_of(op: ir.Operation) -> list[tuple[int, ...]]:
    return [numbers(group) for group in op.attributes["reassociation"]]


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
    bases = [tuple([source.dims[d] for d in group]) for group in groups_of(op)]
    shape = tuple([tr.ideal(product(basis)) for basis in bases])
    if not bases:
        tr.same_shape(source.dims, [t.ONE] * len(source.dims))
        return reshape(tr, source, ())
    return tr.view(source, shape, lambda index: [d for pair in zip(index, bases) for d in split_index(*pair)])


@meaning("tensor.expand_shape", "memref.expand_shape", attributes="reassociation static_output_shape")
def _expand(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    source, groups = shaped(operands[0]), groups_of(op)
    shape = sizes(tr, numbers(op.attributes["static_output_shape"]), operands[1:])
    bases = [[shape[d] for d in group] for group in groups]
    tr.same_shape(*((source.dims, [product(basis) for basis in bases]) if groups else (shape, [t.ONE] * len(shape))))
    return tr.view(
        source,
        shape,
        lambda index: [linearize([index[d] for d in group], basis) for group, basis in zip(groups, bases)],
    )
