"""Replaces a `tensor.concat` by insertions into an empty tensor.

    concat dim(0) %a, %b   ->  insert_slice %b into (insert_slice %a into empty(m + n)[0] [m])[m] [n]

Always right.
"""

from collections.abc import Iterator

from verif.mlir.bindings import ir
from verif.transforms import build
from verif.transforms.index import Index
from verif.transforms.patterns import indices, views
from verif.transforms.patterns.driver import Candidate, pattern

CONCAT = "tensor.concat"


def layout(concat: ir.Operation) -> tuple[list[Index], list[build.Slice]]:
    """The shape of a concatenation, and the place of each piece in it."""
    along, shapes = concat.attributes["dim"].value, [views.shape(piece) for piece in concat.operands]
    *starts, total = indices.concat_offsets([shape[along] for shape in shapes])
    # The pieces agree in every other dimension, so any that knows its size speaks for all.
    whole = [next((size for size in sizes if isinstance(size, int)), sizes[0]) for sizes in zip(*shapes)]
    places = []
    for start, shape in zip(starts, shapes):
        offsets = [start if axis == along else 0 for axis in range(len(whole))]
        places.append(build.Slice.dense(offsets, [*whole[:along], shape[along], *whole[along + 1 :]]))
    whole[along] = total
    known = concat.result.type
    return [size if known.is_dynamic_dim(axis) else known.shape[axis] for axis, size in enumerate(whole)], places


@pattern(CONCAT)
def decompose_concat(op: ir.Operation) -> Iterator[Candidate]:
    def make() -> list[ir.Value]:
        shape, places = layout(op)
        result = build.empty(shape, op.result.type)
        for piece, place in zip(op.operands, places):
            result = build.insert_slice(piece, result, place)
        return views.result_for(op, result)

    yield Candidate(make)
