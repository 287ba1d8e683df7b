"""Tile sizes that cover an extent exactly, so that no tile is partial.

    multi-size:   N = u * low + v * (low + divisor)               split at u * low, tile each part
    continuous:   N = a * target + b * 2^k + ... + z * 1          split into runs, tile each run

Computing sizes changes no result. It is right as long as the arithmetic is defined, on an empty dimension too.
"""

from collections.abc import Sequence

from verif.core.errors import InputError
from verif.mlir.bindings import ir
from verif.transforms import index, ops
from verif.transforms.gate import Gate
from verif.transforms.index import Index
from verif.transforms.structured import formulas
from verif.transforms.structured.box import INDICES
from verif.transforms.structured.spaces import space_of


def multi_sizes(op: ir.Operation, dim: int, target: int, divisor: int) -> tuple[Index, Index, Index]:
    extent = space_of(op).extent(dim)
    require_positive(op, target=target, divisor=divisor)
    if isinstance(extent, int) and extent % divisor:
        raise InputError(f"{ops.describe(op)}: tiles that are multiples of {divisor} cannot cover the extent {extent}")
    return formulas.multi_sizes(extent, target, divisor, INDICES)


def continuous_sizes(op: ir.Operation, dim: int, target: int) -> list[tuple[int, Index]]:
    """Sizes and the lengths of their runs. Apart from the first, runs that are statically empty are left out."""
    extent = space_of(op).extent(dim)
    require_positive(op, target=target)
    first, *others = formulas.continuous_sizes(extent, target)
    return [first, *(run for run in others if run[1] != 0)]


def computed(gate: Gate, op: ir.Operation, numbers: Sequence[Index]) -> list[ir.Operation]:
    """Ops before `op` that compute `numbers`."""
    change = gate.insert(op, lambda: [_by_an_op(number) for number in numbers])
    assert change is not None
    return [ops.producer(value) for value in change.values]


def _by_an_op(number: Index) -> ir.Value:
    value = index.value(number)
    if ops.producer(value) is not None:
        return value
    identity = {"map": ir.AffineMapAttr.get(ir.AffineMap.get_identity(1))}
    return ir.Operation.create("affine.apply", [value.type], [value], identity).result


def require_positive(op: ir.Operation, **numbers: int) -> None:
    for name, number in numbers.items():
        if not isinstance(number, int) or number < 1:
            raise InputError(f"{ops.describe(op)}: the {name} must be a positive integer, not {number}")
