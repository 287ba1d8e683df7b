"""Lets the arguments of an outlined function be poison or unspecified, as the values that they stand for may be.

The prover takes arguments to be ordinary values. So each doubtful one gets a second argument, a mask, and is replaced
by poison wherever the mask is set. Otherwise `y` could be rewritten to `y + (x - x)` for an `x` that is poison.
"""

from collections.abc import Sequence

from verif.mlir.bindings import ir
from verif.transforms import build, loops, ops

#: Ops whose results are ordinary if their operands are, unless a flag promises more.
_TOTAL = {
    *(f"affine.{name}" for name in ("apply", "min", "max")),
    *(f"arith.{name}" for name in ("addi", "subi", "muli", "minsi", "maxsi", "index_cast", "cmpi", "select")),
    *(f"tensor.{name}" for name in ("extract_slice", "expand_shape", "collapse_shape", "cast")),
}
_STEPS = 24


def is_doubtful(value: ir.Value) -> bool:
    """False only if a short look shows that no part of `value` can be poison or unspecified."""
    stack = [value]
    for _ in range(_STEPS):
        if not stack:
            return False
        value = stack.pop()
        op = ops.producer(value)
        if ops.is_memref(value):
            return True
        if op is None:
            counters = [counted.counter for counted in loops.ranges(ops.definer(value))]
            if not ops.is_argument(value) and value not in counters:
                return True
        elif op.name in _TOTAL and "none" in str(ops.attributes(op).get("overflowFlags", "none")):
            stack += op.operands
        elif op.name not in ("arith.constant", "linalg.index", "tensor.dim", "memref.dim"):
            return True
    return True


def masks(arguments: Sequence[ir.Value]) -> list[ir.Type]:
    """The types of the arguments that follow those standing for `arguments`."""
    bit = ir.IntegerType.get_signless(1)

    def mask(kind: ir.Type) -> ir.Type:
        shaped = (ir.RankedTensorType, ir.MemRefType, ir.VectorType)
        return next((each.get(kind.shape, bit) for each in shaped if isinstance(kind, each)), bit)

    return [mask(value.type) for value in arguments if is_doubtful(value)]


def cast_on(entry: ir.Block, values: dict[ir.Value, ir.Value]) -> None:
    """Applies the masks at the insertion point. `values` maps the user's values to the first arguments of `entry`."""
    for value, mask in zip([value for value in values if is_doubtful(value)], list(entry.arguments)[len(values) :]):
        argument = values[value]
        if not isinstance(value.type, ir.RankedTensorType | ir.MemRefType):
            values[value] = _masked(argument, mask)
            continue
        rank = value.type.rank
        each = build.op(
            "linalg.generic",
            [[mask], [argument]],
            [] if ops.is_memref(value) else [value.type],
            regions=1,
            indexing_maps=ir.ArrayAttr.get([ir.AffineMapAttr.get(ir.AffineMap.get_identity(rank))] * 2),
            iterator_types=ir.ArrayAttr.get([ir.Attribute.parse("#linalg.iterator_type<parallel>")] * rank),
        )
        inner = build.block(each, [mask.type.element_type, value.type.element_type])
        with ir.InsertionPoint(inner):
            build.op("linalg.yield", [_masked(inner.arguments[1], inner.arguments[0])])
        values[value] = next(iter(each.results), argument)


def _masked(value: ir.Value, mask: ir.Value) -> ir.Value:
    poison = build.op("ub.poison", results=[value.type]).result
    return build.op("arith.select", [mask, poison, value], [value.type]).result
