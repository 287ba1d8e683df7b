"""Replaces a `tensor.generate` or `tensor.pad` by a constant.

    generate { yield 7 } : tensor<3x2xi32>        ->  dense<7> : tensor<3x2xi32>
    pad dense<[1, 2]> low[1] high[0] { yield 9 }  ->  dense<[9, 1, 2]>

The shape and the yielded value must be constant. A pad marked `nofold` is left alone.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import prod

from verif.mlir.bindings import ir
from verif.transforms import build, index, ops
from verif.transforms.patterns import indices, views
from verif.transforms.patterns.driver import Candidate, Pattern, has_one_use, pattern
from verif.transforms.refused import Refused

#: Is given a `tensor.pad` of a constant, and says whether to fold it.
Control = Callable[[ir.Operation], bool]
#: A few bytes of padding can stand for more elements than memory holds.
MAX_ELEMENTS = 1 << 22


def sole_user(pad: ir.Operation) -> bool:
    """The default control: fold only if the old constant goes away, so that its data is not stored twice."""
    return has_one_use(pad.operands[0])


@pattern("tensor.generate")
def generate_as_constant(op: ir.Operation) -> Iterator[Candidate]:
    shape, element = _naturals(index.mixed(op.result.type.shape, op.operands)), _yielded(op)
    if shape is not None and element is not None:
        yield Candidate(lambda: _replacement(op, ir.DenseElementsAttr.get_splat(_type(op, shape), element)))


def pad_as_constant(control: Control = sole_user) -> Pattern:
    def match(op: ir.Operation) -> Iterator[Candidate]:
        source, element = ops.producer(op.operands[0], "arith.constant"), _yielded(op)
        if source is None or element is None or "nofold" in op.attributes:
            return
        sides = zip(("static_low", "static_high"), ops.segments(op)[1:])
        low, high = (_naturals(index.mixed(ops.integers(op, name), dynamic)) for name, dynamic in sides)
        data = source.attributes["value"]
        if low is not None and high is not None and isinstance(data, ir.DenseElementsAttr) and control(op):
            yield Candidate(partial(_padded, op, data, element, low, high), [source])

    return Pattern("pad-as-constant", ("tensor.pad",), match)


def _padded(
    op: ir.Operation, data: ir.Attribute, element: ir.Attribute, low: list[int], high: list[int]
) -> list[ir.Value]:
    import numpy as np

    places = [indices.concat_offsets(pieces) for pieces in zip(low, data.type.shape, high)]
    shape = [size for *_, size in places]
    kind = _type(op, shape)
    if 0 in data.type.shape or (data.is_splat and data.get_splat_value() == element):
        return _replacement(op, ir.DenseElementsAttr.get_splat(kind, element))
    if prod(shape) > MAX_ELEMENTS:
        raise Refused.because(f"the constant would have {prod(shape)} elements; the limit is {MAX_ELEMENTS}")
    # Elements move as attributes or raw bits, and never as Python floats, which would change some NaNs.
    widths = list(zip(low, high))
    if data.is_splat:
        inside = np.pad(np.ones(data.type.shape, bool), widths).ravel().tolist()
        choices = (element, data.get_splat_value())
        return _replacement(op, ir.DenseElementsAttr.get([choices[flag] for flag in inside], type=kind))
    try:
        array, fill = (
            np.asarray(memoryview(data)),
            np.asarray(memoryview(ir.DenseElementsAttr.get_splat(_type(op, [1]), element))),
        )
    except (BufferError, TypeError, ValueError):
        raise Refused.because(f"the elements of a constant of {kind.element_type} cannot be read") from None
    padded = np.broadcast_to(fill[0], shape).copy()
    padded[tuple(slice(start, stop) for _, start, stop, _ in places)] = array
    return _replacement(op, ir.DenseElementsAttr.get(padded, type=kind))


def _naturals(numbers: Sequence[index.Index]) -> list[int] | None:
    static = index.static(numbers)
    return static if all(number >= 0 for number in static) else None


def _yielded(op: ir.Operation) -> ir.Attribute | None:
    """The constant that the region of `op` yields."""
    constant = ops.producer(ops.terminator(ops.body(op)).operands[0], "arith.constant")
    value = None if constant is None else constant.attributes["value"]
    return value if isinstance(value, ir.IntegerAttr | ir.BoolAttr | ir.FloatAttr) else None


def _type(op: ir.Operation, shape: Sequence[int]) -> ir.Type:
    return build.tensor_type(shape, op.result.type)


def _replacement(op: ir.Operation, data: ir.Attribute) -> list[ir.Value]:
    return views.result_for(op, build.op("arith.constant", results=[data.type], value=data).result)
