"""The ops of `vector` that make vectors and move their lanes. A vector is an array like a tensor."""

import itertools

from verif.core import terms as t
from verif.core.arrays import read
from verif.core.errors import Unsupported
from verif.core.integers import maximum, minimum
from verif.core.logic import all_equal, all_of, inside, is_zero, ite, less, negate, pick
from verif.core.poison import payload, poison, poisoned, strict, taint
from verif.core.sorts import BOOL, INDEX
from verif.core.terms import Term, Terms
from verif.mlir.bindings import ir
from verif.mlir.dialects.shapes import reshape, sizes
from verif.mlir.layouts import given
from verif.mlir.translator import Translator, Value, meaning, shaped
from verif.mlir.types import DYNAMIC, numbers, type_of


def result_shape(tr: Translator, op: ir.Operation) -> Terms:
    return sizes(tr, type_of(op.results[0].type).shape, ())


@meaning("vector.vscale")
def _scale(tr: Translator, op: ir.Operation, _: list[Value]) -> Value:
    return minimum(maximum(given("vscale", t.ONE), t.ONE), t.const(1 << 32))


@meaning("vector.step")
def _step(tr: Translator, op: ir.Operation, _: list[Value]) -> Value:
    return tr.tabulate(result_shape(tr, op), INDEX, lambda at: at[0])


@meaning("vector.create_mask", "vector.constant_mask", attributes="mask_dim_sizes")
def _create_mask(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    limits = operands or [t.const(limit) for limit in op.attributes["mask_dim_sizes"]]

    def lane(at: Terms) -> Term:
        return strict(lambda *ends: all_of(map(less, at or [t.ZERO], map(tr.ideal, ends))), *limits)

    return tr.tabulate(result_shape(tr, op), BOOL, lane)


@meaning("vector.broadcast")
def _broadcast(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    [source], shape = operands, result_shape(tr, op)
    if source.shape is None:
        return tr.tabulate(shape, type_of(op.result.type).sort, lambda _: source)
    extra = len(shape) - len(source.dims)
    return tr.view(source, shape, lambda at: [t.ZERO if n is t.ONE else i for i, n in zip(at[extra:], source.dims)])


@meaning("vector.shape_cast")
def _shape_cast(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    return reshape(tr, shaped(operands[0]), result_shape(tr, op))


@meaning("vector.transpose", attributes="permutation")
def _transpose(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    order = numbers(op.attributes["permutation"])
    return tr.view(
        shaped(operands[0]), result_shape(tr, op), lambda at: [at[order.index(d)] for d in range(len(order))]
    )


def _position(op: ir.Operation, vector: Term, dynamic: list[Term]) -> tuple[list[Term], Term]:
    """The leading coordinates that an op names, and whether they make its result poison."""
    rest = iter(dynamic)
    named = [next(rest) if n == DYNAMIC else t.const(n) for n in op.attributes["static_position"]]
    index = [payload(at) for at in named]
    return index, negate(all_of([inside(index, shaped(vector).dims), *[negate(poisoned(at)) for at in named]]))


@meaning("vector.extract", attributes="static_position")
def _extract(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    source, *dynamic = operands
    index, broken = _position(op, source, dynamic)

    def lane(at: Terms) -> Term:
        # MLIR lets a scalar stand for a vector of one lane here, and the reverse.
        return taint(broken, read(source, [*index, *at, t.ZERO][: len(source.dims)]))

    return lane(()) if type_of(op.result.type).shape is None else tr.tabulate(result_shape(tr, op), source.sort, lane)


@meaning("vector.insert", attributes="static_position")
def _insert(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    value, target, *dynamic = operands
    index, broken = _position(op, target, dynamic)

    def lane(at: Terms) -> Term:
        new = value if value.shape is None else read(value, at[len(index) :])
        return taint(broken, ite(all_equal(at, index), new, read(target, at)))

    return tr.tabulate(target.dims, target.sort, lane)


@meaning("vector.extract_strided_slice", attributes="offsets sizes strides")
def _extract_slice(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    """MLIR allows only strides of 1."""
    offsets = numbers(op.attributes["offsets"])
    return tr.view(
        shaped(operands[0]), result_shape(tr, op), lambda at: [i + n for i, n in zip(at, offsets + (0,) * len(at))]
    )


@meaning("vector.insert_strided_slice", attributes="offsets strides")
def _insert_slice(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    value, target = map(shaped, operands)
    offsets, extra = numbers(op.attributes["offsets"]), len(target.dims) - len(value.dims)

    def lane(at: Terms) -> Term:
        index = [i - offset for i, offset in zip(at, offsets)]
        return ite(inside(index, (t.ONE,) * extra + value.dims), read(value, index[extra:]), read(target, at))

    return tr.tabulate(target.dims, target.sort, lane)


@meaning("vector.shuffle", attributes="mask")
def _shuffle(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    first, second = map(shaped, operands)
    count = first.dims[0].param if first.dims else 1

    def row(n: int, at: Terms) -> Term:
        source, n = (first, n) if n < count else (second, n - count)
        return poison(first.sort) if n < 0 else read(source, (t.const(n), *at[1:]) if source.dims else ())

    return tr.tabulate(
        result_shape(tr, op), first.sort, lambda at: pick(at[0], [row(n, at) for n in numbers(op.attributes["mask"])])
    )


@meaning("vector.interleave")
def _interleave(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    even, odd = map(shaped, operands)

    def lane(at: Terms) -> Term:
        index = (*at[:-1], at[-1] // 2) if even.dims else ()
        return ite(is_zero(at[-1] % 2), read(even, index), read(odd, index))

    return tr.tabulate(result_shape(tr, op), even.sort, lane)


@meaning("vector.deinterleave")
def _deinterleave(tr: Translator, op: ir.Operation, operands: list[Value]) -> list[Value]:
    def half(parity: int) -> Value:
        return tr.view(shaped(operands[0]), result_shape(tr, op), lambda at: (*at[:-1], at[-1] * 2 + parity))

    return [half(0), half(1)]


@meaning("vector.to_elements")
def _to_elements(tr: Translator, op: ir.Operation, operands: list[Value]) -> list[Value]:
    lanes = itertools.product(*[map(t.const, range(size.param)) for size in shaped(operands[0]).dims])
    return [read(operands[0], at) for at in lanes]


#: The ops that take `Translator.mask` into account.
_MASKABLE = {
    f"vector.{name}"
    for name in ("transfer_read", "transfer_write", "contract", "outerproduct", "reduction", "multi_reduction")
}


@meaning("vector.mask")
def _mask(tr: Translator, op: ir.Operation, operands: list[Value]) -> list[Value]:
    block = op.regions[0].blocks[0]
    if len(operands) > 1 or block.operations[0].name not in {*_MASKABLE, "vector.yield"}:
        raise Unsupported("masking this op is not modelled")
    tr.mask = shaped(operands[0])
    results = tr.block(block)
    tr.mask = None
    return results
