"""The `tensor` dialect, beyond what it shares with `memref`."""

from collections.abc import Callable

from verif.core import terms as t
from verif.core.arrays import Index, splat, store
from verif.core.errors import Unsupported
from verif.core.integers import linearize
from verif.core.logic import inside, ite, less, negate, nonnegative, pick
from verif.core.nests import nest
from verif.core.poison import poison
from verif.core.terms import Term, Terms
from verif.mlir.bindings import ir
from verif.mlir.dialects.shapes import (
    OUTSIDE,
    SLICE,
    position,
    require_distinct,
    sizes,
    slice_of,
    unspecified,
    write_each,
)
from verif.mlir.translator import Translator, Value, meaning, segments, shaped
from verif.mlir.types import type_of


@meaning("tensor.empty")
def _empty(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    sort, static, _ = type_of(op.result.type)
    return unspecified(sizes(tr, static, operands), sort)


@meaning("tensor.splat")
def _splat(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    sort, static, _ = type_of(op.result.type)
    return splat(tr.element(operands[0], sort), sizes(tr, static, operands[1:]), sort)


@meaning("tensor.generate")
def _generate(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    sort, static, _ = type_of(op.result.type)
    return tr.tabulate(sizes(tr, static, operands), sort, lambda at: tr.element(tr.region(op.regions[0], at)[0], sort))


@meaning("tensor.from_elements", "vector.from_elements")
def _from_elements(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    sort, static, _ = type_of(op.result.type)
    shape = sizes(tr, static, ())
    elements = [tr.element(operand, sort) for operand in operands] or [poison(sort)]
    return tr.tabulate(shape, sort, lambda index: pick(linearize(index, shape), elements))


@meaning("tensor.insert")
def _insert(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    value, destination, *index = operands
    return store(destination, position(tr, destination, index), tr.element(value, destination.sort))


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
        padding = tr.guarded(negate(kept), lambda: tr.element(tr.region(op.regions[0], index)[0], source.sort))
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


def _scattered(
    tr: Translator, op: ir.Operation, whole: Term, indices: Term, rank: int
) -> tuple[Terms, Callable[[Terms], Index]]:
    """The shape of the slices that `indices` name, as a tensor of rank `rank`, and their places in `whole`."""
    chosen = list(op.attributes["gather_dims" if op.name == "tensor.gather" else "scatter_dims"])
    if shaped(indices).sort.kind != "int" or not all(type_of(x.type).shape is not None for x in op.results):
        raise Unsupported("its types are not modelled")
    batch, shape = indices.dims[:-1], shaped(whole).dims
    kept = [d for d in range(len(shape)) if d not in chosen or rank == len(batch) + len(shape)]

    def coordinates(point: Terms) -> Terms:
        found = tr.controls([tr.read(indices, (*point, t.const(k))) for k in range(len(chosen))], "an index")
        for at, d in zip(found, chosen):
            tr.require(inside([at], [shape[d]]), OUTSIDE, at, shape[d])
        return found

    def locate(index: Terms) -> Index:
        at = dict(zip(kept, index[len(batch) :])) | dict(zip(chosen, coordinates(index[: len(batch)])))
        return [at[d] for d in range(len(shape))]

    if "unique" in op.attributes:
        require_distinct(tr, batch, lambda point: (t.TRUE, coordinates(point)))
    return (*batch, *[t.ONE if d in chosen else shape[d] for d in kept]), locate


@meaning("tensor.gather", attributes="gather_dims unique")
def _gather(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    source, indices = operands
    shape, locate = _scattered(tr, op, source, indices, op.result.type.rank)
    return tr.tabulate(shape, source.sort, lambda at: tr.read(source, locate(at)))


@meaning("tensor.scatter", attributes="scatter_dims unique")
def _scatter(tr: Translator, op: ir.Operation, operands: list[Value]) -> Terms:
    source, target, indices = map(shaped, operands)
    shape, locate = _scattered(tr, op, target, indices, len(source.dims))
    tr.same_shape(source.dims, shape)
    return write_each(tr, source, target, lambda at: (t.TRUE, locate(at)))
