"""Replaces a slice of an op's result by that op on just the slice.

    extract_slice(op(x), box)    ->    op(extract_slice(x, what the box reads))

Right when the slice is a box of the op's parallel dimensions. A loop that starts from the op's result can instead
start from the op's destination and run the op on each tile; that is right only if the tiles cover the result once.
"""

from functools import partial

from verif.mlir.bindings import ir, walk
from verif.transforms import build, index, loops, ops
from verif.transforms.gate import Gate
from verif.transforms.index import Index
from verif.transforms.patterns.views import Window
from verif.transforms.refused import Refused
from verif.transforms.structured.box import Space
from verif.transforms.structured.spaces import has_space, space_of
from verif.transforms.structured.tensor_spaces import UnpackSpace

_UNPACK = "linalg.unpack"


def _space(producer: ir.Operation) -> Space:
    """An unpack on a box repeats work at the edges, which is worth it only to fuse."""
    return UnpackSpace(producer) if producer.name == _UNPACK else space_of(producer)


def origin(value: ir.Value) -> tuple[ir.Value, list[tuple[ir.Operation, int]]]:
    """The value that a carried tensor starts as, and the loops that carry it, innermost first, with its number."""
    path = []
    while ops.producer(value) is None and (loop := ops.definer(value)).name in ("scf.for", "scf.forall"):
        inits, inside = zip(*loops.carried(loop))
        path.append((loop, inside.index(value)))
        value = inits[path[-1][1]]
    return value, path


def fuse_producer(gate: Gate, taken: ir.Operation) -> ir.Operation:
    """Returns the op that now computes the slice."""
    if taken.name != "tensor.extract_slice":
        raise Refused.because(f"{ops.describe(taken)} is not a tensor.extract_slice, so it has no producer to fuse")
    result, path = origin(taken.operands[0])
    producer = ops.producer(result)
    if producer is None:
        raise Refused.because(f"{ops.describe(taken)} slices an argument, so it has no producer to fuse")
    space, number = _space(producer), result.result_number
    made: list[ir.Operation] = []

    def tile(of: ir.Operation, destinations: list[ir.Value]) -> ir.Value:
        part = build.Slice.of(of)
        box = space.box_of(space.result_axes(number), part, index.shape(result), space.result_shape(number))
        fused = space.restrict(box, destinations, {})
        made.append(fused.op)
        return _as_taken(fused.results[number], of)

    if not path:
        gate.swap([taken], lambda: [tile(taken, [])], through=[producer])
        return made[0]
    outer, slot = path[-1]
    twins: dict[ir.Operation, ir.Operation] = {}

    def make() -> list[ir.Value]:
        destinations = space.destinations()
        copy = ops.clone_with(outer, [(len(outer.operands) - len(outer.results) + slot, destinations[number])])
        twins.update(zip(walk(outer), walk(copy)))
        inner = twins.pop(taken)
        destinations[number] = inner.operands[0]
        with ir.InsertionPoint(inner):
            inner.result.replace_all_uses_with(tile(inner, destinations))
        return list(copy.results)

    gate.swap([outer], make, through=[producer], twins=twins)
    return made[0]


def _as_taken(tile: ir.Value, taken: ir.Operation) -> ir.Value:
    """The tile with the type of the slice, which may lack unit dimensions."""
    rank, kept = tile.type.rank, Window.of(taken).kept
    if dropped := [axis for axis in range(rank) if axis not in kept]:
        tile = build.extract_slice(tile, build.Slice.dense([0] * rank, build.Slice.of(taken).sizes), dropped)
    return build.cast(tile, taken.result.type)


def producer_of(taken: ir.Operation) -> ir.Operation | None:
    """The op whose result `taken` is a slice of, if it is one."""
    return ops.producer(origin(taken.operands[0])[0]) if taken.name == "tensor.extract_slice" else None


def can_fuse(taken: ir.Operation) -> bool:
    producer = producer_of(taken)
    return producer is not None and (has_space(producer) or producer.name == _UNPACK)


def bypass_dims(gate: Gate, producer: ir.Operation) -> None:
    """If only the sizes of `producer`'s results are still used, takes those from its operands, so that it goes."""
    users = [user for result in producer.results for user in ops.users(result)]
    if all(user.name == "tensor.dim" for user in users):
        for user in users:
            axis, result = index.of(user.operands[1]), user.operands[0]
            if isinstance(axis, int) and axis in range(result.type.rank):
                size = _space(producer).result_shape(result.result_number)[axis]
                gate.swap([user], partial(_as_value, size), through=[producer], thorough=False)


def _as_value(size: Index) -> list[ir.Value]:
    return [index.value(size)]
