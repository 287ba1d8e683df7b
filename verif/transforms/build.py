"""Makes ops at the current insertion point and location, which the gate sets for a rewrite.

Wherever a number is asked for, it may be an `int`, an `index.Expr` or an SSA value.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from verif.mlir.bindings import ir
from verif.transforms import index, ops
from verif.transforms.index import Index
from verif.transforms.refused import Refused


@dataclass(frozen=True)
class Slice:
    """Offsets, sizes and strides, one of each for every dimension of the sliced value."""

    offsets: Sequence[Index]
    sizes: Sequence[Index]
    strides: Sequence[Index]

    @classmethod
    def dense(cls, offsets: Sequence[Index], sizes: Sequence[Index]) -> "Slice":
        return cls(list(offsets), list(sizes), [1] * len(sizes))

    @classmethod
    def of(cls, op: ir.Operation) -> "Slice":
        """Read from an extract_slice, insert_slice, parallel_insert_slice or subview."""
        names = ("static_offsets", "static_sizes", "static_strides")
        return cls(*(index.mixed(ops.integers(op, name), group) for name, group in zip(names, ops.segments(op)[-3:])))


def op(
    name: str, operands: Sequence[Any] = (), results: Sequence[ir.Type] = (), regions: int = 0, **attributes: Any
) -> ir.Operation:
    """Any op. If an operand is a list, all are taken as groups, and their sizes are recorded."""
    if any(isinstance(operand, list) for operand in operands):
        groups = [operand if isinstance(operand, list) else [operand] for operand in operands]
        attributes["operandSegmentSizes"] = ir.DenseI32ArrayAttr.get([len(group) for group in groups])
        operands = [operand for group in groups for operand in group]
    return ir.Operation.create(name, list(results), list(operands), attributes, regions=regions).operation


def i64s(numbers: Sequence[int]) -> ir.Attribute:
    return ir.DenseI64ArrayAttr.get(list(numbers))


def i64(number: int) -> ir.Attribute:
    return ir.IntegerAttr.get(ir.IntegerType.get_signless(64), number)


def tensor_type(sizes: Sequence[Index], like: ir.Type) -> ir.Type:
    """A tensor type with the element type and encoding of `like`."""
    return ir.RankedTensorType.get(index.static(map(index.of, sizes)), like.element_type, like.encoding)


def _slice_op(name: str, operands: list[ir.Value], results: list[ir.Type], part: Slice) -> ir.Operation:
    static, dynamic = zip(*map(index.split, (part.offsets, part.sizes, part.strides)))
    named = dict(zip(("static_offsets", "static_sizes", "static_strides"), map(i64s, static)))
    return op(name, [*operands, *dynamic], results, **named)


def _accepted(part: Slice, whole: ir.Value) -> Slice:
    """An empty slice may start at the very end, but MLIR's verifier lets it only if the offset is an operand."""
    offsets = [
        index.opaque(offset) if isinstance(offset, int) and 0 <= size <= offset else offset
        for offset, size in zip(map(index.of, part.offsets), whole.type.shape)
    ]
    return Slice(offsets, part.sizes, part.strides)


def extract_slice(source: ir.Value, part: Slice, dropped: Sequence[int] = ()) -> ir.Value:
    """A slice of a tensor, or a subview of a memref, without the unit dimensions in `dropped`."""
    part = _accepted(part, source)
    sizes = [size for axis, size in enumerate(part.sizes) if axis not in dropped]
    if not ops.is_memref(source):
        return _slice_op("tensor.extract_slice", [source], [tensor_type(sizes, source.type)], part).result
    return _slice_op("memref.subview", [source], [_subview_type(source.type, part, dropped)], part).result


def _subview_type(source: ir.Type, part: Slice, dropped: Sequence[int]) -> ir.Type:
    def times(first: int, second: int) -> int:
        return 0 if 0 in (first, second) else index.DYNAMIC if index.DYNAMIC in (first, second) else first * second

    offsets, sizes, steps = (index.static(map(index.of, row)) for row in (part.offsets, part.sizes, part.strides))
    try:
        strides, base = source.get_strides_and_offset()
    except RuntimeError:
        raise Refused.because(f"the layout of {source} has no strides, so there is no subview of it") from None
    shifts = [base, *map(times, offsets, strides)]
    kept = [axis for axis in range(source.rank) if axis not in dropped]
    layout = ir.StridedLayoutAttr.get(
        index.DYNAMIC if index.DYNAMIC in shifts else sum(shifts), [times(strides[axis], steps[axis]) for axis in kept]
    )
    return ir.MemRefType.get([sizes[axis] for axis in kept], source.element_type, layout, source.memory_space)


def _fitted(source: ir.Value, part: Slice) -> ir.Value:
    """MLIR wants an inserted tensor's type to be static exactly where the slice's sizes are."""
    return cast(source, tensor_type(part.sizes, source.type)) if source.type.rank == len(part.sizes) else source


def insert_slice(source: ir.Value, dest: ir.Value, part: Slice) -> ir.Value:
    return _slice_op("tensor.insert_slice", [_fitted(source, part), dest], [dest.type], _accepted(part, dest)).result


def parallel_insert_slice(source: ir.Value, dest: ir.Value, part: Slice, before: ir.InsertionPoint) -> ir.Operation:
    """Computes the operands at the current insertion point, and puts the op `before`, in an `in_parallel` region."""
    made = _slice_op("tensor.parallel_insert_slice", [_fitted(source, part), dest], [], _accepted(part, dest))
    before.insert(made.detach_from_parent())
    return made


def cast(source: ir.Value, to: ir.Type) -> ir.Value:
    """`source` with another static shape; itself if it has that type already."""
    if source.type == to:
        return source
    return op("memref.cast" if ops.is_memref(source) else "tensor.cast", [source], [to]).result


def empty(sizes: Sequence[Index], like: ir.Type) -> ir.Value:
    return op("tensor.empty", index.split(sizes)[1], [tensor_type(sizes, like)]).result


def compare(predicate: str, left: Index, right: Index) -> ir.Value:
    """`predicate` is one of == != < <= > >=, on signed numbers."""
    code = ("==", "!=", "<", "<=", ">", ">=").index(predicate)
    operands = [index.value(left), index.value(right)]
    return op("arith.cmpi", operands, [ir.IntegerType.get_signless(1)], predicate=i64(code)).result


def delinearize(number: Index, basis: Sequence[Index], count: int) -> list[Index]:
    """An `affine.delinearize_index` with `count` digits, whose basis has that many elements or one less."""
    static, dynamic = index.split(basis)
    types = [ir.IndexType.get()] * count
    made = op("affine.delinearize_index", [index.value(number), *dynamic], types, static_basis=i64s(static))
    return [index.of(result) for result in made.results]


def linearize(digits: Sequence[Index], basis: Sequence[Index], disjoint: bool) -> Index:
    """An `affine.linearize_index`."""
    static, dynamic = index.split(basis)
    operands = [*map(index.value, digits), *dynamic]
    # `disjoint` is a property, not an attribute, and only the parser can set it.
    blanks = ", ".join(["%x"] * len(digits))
    listed = ", ".join("%x" if base == index.DYNAMIC else str(base) for base in static)
    line = f"affine.linearize_index {'disjoint' * disjoint} [{blanks}] by ({listed}) : index"
    module = ir.Module.parse(f"%x = arith.constant 0 : index\n{line}")
    made = ops.clone_with(ops.terminator(module.body), enumerate(operands))
    made.location = ir.Location.current
    return index.of(made.result)


def block(owner: ir.Operation, types: Sequence[ir.Type] = (), region: int = 0) -> ir.Block:
    return ir.Block.create_at_start(owner.regions[region], list(types), [owner.location] * len(types))


def for_loop(
    lower: Index,
    upper: Index,
    step: Index,
    inits: Sequence[ir.Value],
    fill: Callable[[Index, list[ir.Value]], Sequence[ir.Value]],
) -> ir.Operation:
    """An `scf.for`. `fill(counter, carried)` builds the body, and returns the next carried values."""
    types = [init.type for init in inits]
    loop = op("scf.for", [*map(index.value, (lower, upper, step)), *inits], types, regions=1)
    entry = block(loop, [ir.IndexType.get(), *types])
    with ir.InsertionPoint(entry):
        counter, *carried = entry.arguments
        op("scf.yield", list(fill(index.of(counter), carried)))
    return loop


def forall_loop(
    uppers: Sequence[Index],
    inits: Sequence[ir.Value],
    fill: Callable[[list[Index], list[ir.Value]], Sequence[tuple[ir.Value, Slice]]],
    steps: Sequence[Index] | None = None,
) -> ir.Operation:
    """An `scf.forall` from 0. `fill(counters, shared)` returns, for each shared tensor, a tile and where it goes."""
    rank, types = len(uppers), [init.type for init in inits]
    static, dynamic = zip(*map(index.split, ([0] * rank, uppers, steps or [1] * rank)))
    bounds = dict(zip(("staticLowerBound", "staticUpperBound", "staticStep"), map(i64s, static)))
    loop = op("scf.forall", [*dynamic, list(inits)], types, regions=1, **bounds)
    entry = block(loop, [ir.IndexType.get()] * rank + types)
    arguments = list(entry.arguments)
    with ir.InsertionPoint(entry):
        tiles = fill([index.of(counter) for counter in arguments[:rank]], arguments[rank:])
        end = op("scf.forall.in_parallel", regions=1)
    writes = ir.InsertionPoint(block(end))
    with ir.InsertionPoint(end):
        for (tile, part), shared in zip(tiles, arguments[rank:]):
            parallel_insert_slice(tile, shared, part, writes)
    return loop


def if_else(
    condition: ir.Value,
    types: Sequence[ir.Type],
    then: Callable[[], Sequence[ir.Value]],
    otherwise: Callable[[], Sequence[ir.Value]],
) -> ir.Operation:
    branch = op("scf.if", [condition], types, regions=2)
    for region, fill in enumerate((then, otherwise)):
        with ir.InsertionPoint(block(branch, region=region)):
            op("scf.yield", list(fill()))
    return branch
