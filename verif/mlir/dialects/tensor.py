"""The `tensor` dialect, beyond what it shares with `memref`."""

import math

from verif.core import terms as t
from verif.core.arrays import splat, store
from verif.core.integers import linearize, product
from verif.core.logic import inside, ite, less, negate, nonnegative
from verif.core.nests import nest
from verif.core.poison import poison
from verif.core.terms import Term, Terms
from verif.mlir.bindings import ir
from verif.mlir.dialects.shapes import SLICE, position, reshape, sizes, slice_of
from verif.mlir.translator import Translator, Value, meaning, segments, shaped
from verif.mlir.types import DYNAMIC, type_of


@meaning("tensor.empty")
def _empty(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    sort, static, _ = type_of(op.result.type)
    return splat(poison(sort, unspecified=True), sizes(tr, static, operands), sort)


@meaning("tensor.splat")
def _splat(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    sort, static, _ = type_of(op.result.type)
    return splat(operands[0], sizes(tr, static, operands[1:]), sort)


@meaning("tensor.generate")
def _generate(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    sort, static, _ = type_of(op.result.type)
    return tr.tabulate(sizes(tr, static, operands), sort, lambda index: tr.region(op.regions[0], index)[0])


def pick(at: Term, elements: list[Term], start: int = 0) -> Term:
    """`elements[at - start]`, as a balanced choice."""
    half = len(elements) // 2
    if not half:
        return elements[0]
    return ite(less(at, start + half), pick(at, elements[:half], start), pick(at, elements[half:], start + half))


@meaning("tensor.from_elements", "vector.from_elements")
def _from_elements(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    sort, static, _ = type_of(op.result.type)
    shape = sizes(tr, static, ())
    elements = operands if math.prod(static or ()) else [poison(sort)]
    return tr.tabulate(shape, sort, lambda index: pick(linearize(index, shape), elements))


@meaning("tensor.cast")
def _cast(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    """The translator holds each result to the static sizes of its type, which is all that a cast does."""
    return tr.conform(shaped(operands[0]), op.result.type)


@meaning("tensor.reshape")
def _reshape(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    source, given = map(shaped, operands)
    static = type_of(op.result.type).shape
    shape = sizes(
        tr, static and [DYNAMIC] * len(static), [tr.read(given, [t.const(d)]) for d in range(len(static or ()))]
    )
    tr.same_shape([product(source.dims)], [product(shape)])
    return reshape(tr, source, shape)


@meaning("tensor.insert")
def _insert(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    value, destination, *index = operands
    return store(destination, position(tr, destination, index), value)


@meaning("tensor.insert_slice", attributes=SLICE)
def _insert_slice(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    [source], [destination], *dynamic = segments(op, operands)
    shape, locate, _ = slice_of(tr, op, destination, dynamic, op.operands[0].type)
    tr.same_shape(source.dims, shape)
    return nest(tr, shape, [destination], lambda at, old: [store(old[0], locate(at), tr.read(source, at))])


@meaning("tensor.pad", attributes="static_low static_high nofold")
def _pad(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    [source], lows, highs = segments(op, operands)
    low = tr.mixed(op.attributes["static_low"], lows, "a pad")
    high = tr.mixed(op.attributes["static_high"], highs, "a pad")
    for pad in low + high:
        tr.require(nonnegative(pad), "a pad is {}", pad)
    shape = tuple([tr.ideal(before + size + after) for before, size, after in zip(low, shaped(source).dims, high)])

    def element(index: Terms) -> Term:
        at = [i - before for i, before in zip(index, low)]
        padded = [d for d in range(len(at)) if shape[d] is not source.dims[d]]
        kept = inside([at[d] for d in padded], [source.dims[d] for d in padded])
        padding = tr.guarded(negate(kept), lambda: tr.region(op.regions[0], index)[0])
        return ite(kept, tr.guarded(kept, lambda: tr.read(source, at)), padding)

    return tr.tabulate(shape, source.sort, element)


@meaning("tensor.concat", attributes="dim")
def _concat(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    axis, first = op.attributes["dim"].value, shaped(operands[0]).dims
    starts = [t.ZERO]
    for part in map(shaped, operands):
        tr.same_shape(part.dims[:axis] + part.dims[axis + 1 :], first[:axis] + first[axis + 1 :])
        starts.append(tr.ideal(starts[-1] + part.dims[axis]))

    def element(index: Terms) -> Term:
        def part(k: int) -> Term:
            at = (*index[:axis], index[axis] - starts[k], *index[axis + 1 :])
            return tr.guarded(inside([at[axis]], [operands[k].dims[axis]]), lambda: tr.read(operands[k], at))

        value = part(len(operands) - 1)
        for k in reversed(range(len(operands) - 1)):
            value = ite(less(index[axis], starts[k + 1]), part(k), value)
        return value

    return tr.tabulate((*first[:axis], starts[-1], *first[axis + 1 :]), operands[0].sort, element)
