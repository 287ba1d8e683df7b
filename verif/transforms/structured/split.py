"""Splits an op along one dimension into parts that run one after the other.

    op(i in [0, N))    ->    op(i in [0, p)) ; op(i in [p, N))        with p clamped to [0, N]

Right along a parallel dimension, and along the outermost reduction. Along an inner reduction it changes the order in
which an element is accumulated, which is right only for an associative and commutative combiner.
"""

from collections.abc import Sequence

from verif.mlir.bindings import ir
from verif.transforms.gate import Gate
from verif.transforms.index import Index
from verif.transforms.structured import formulas
from verif.transforms.structured.box import INDICES, Span
from verif.transforms.structured.spaces import space_of


def split(gate: Gate, op: ir.Operation, dim: int, chunks: Sequence[Index]) -> list[ir.Operation | None]:
    """One part for each chunk size, and one for the rest. A part that is statically empty is None, and is not built."""
    space = space_of(op)
    spans = [Span(*part) for part in formulas.split_parts(space.extent(dim), chunks, INDICES)]
    parts: list[ir.Operation | None] = [None] * len(spans)
    filled = [number for number, span in enumerate(spans) if span.size != 0]
    if len(filled) < 2:
        parts[filled[0] if filled else 0] = op
        return parts

    def make() -> list[ir.Value]:
        results = space.destinations()
        for number in filled:
            part = space.restrict({dim: spans[number]}, results, {})
            parts[number], results = part.op, part.inserted(results)
        return results

    gate.swap([op], make)
    return parts
