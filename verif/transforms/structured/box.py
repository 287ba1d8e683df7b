"""The one primitive behind split, tile, peel and both fusions: an op restricted to a box of its iteration space."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from verif.core.errors import InputError
from verif.mlir.bindings import ir
from verif.transforms import build, index, ops
from verif.transforms.build import Slice
from verif.transforms.index import Index
from verif.transforms.refused import Refused
from verif.transforms.structured.formulas import Order

INDICES = Order(index.minimum, index.maximum)


@dataclass(frozen=True)
class Span:
    """The positions `offset` to `offset + size` of one dimension."""

    offset: Index
    size: Index
    #: Set where the size is dynamic, yet known to be positive.
    filled: bool = False

    @property
    def never_empty(self) -> bool:
        return self.filled or (isinstance(self.size, int) and self.size > 0)


#: A dimension that is left out is taken whole.
Box = Mapping[int, Span]


@dataclass(frozen=True)
class Part:
    """An op on a box. Its results are tiles, and `places` says where each belongs; None stands for everywhere."""

    op: ir.Operation
    places: list[Slice | None]
    #: Set where the op computes more than the box: the part of its one result that is the tile.
    trimmed: ir.Value | None = None

    @property
    def results(self) -> list[ir.Value]:
        return list(self.op.results) if self.trimmed is None else [self.trimmed]

    def inserted(self, destinations: Sequence[ir.Value]) -> list[ir.Value]:
        return [
            build.cast(tile, dest.type) if place is None else build.insert_slice(tile, dest, place)
            for tile, dest, place in zip(self.results, destinations, self.places)
        ]

    def tiles(self, destinations: Sequence[ir.Value]) -> list[tuple[ir.Value, Slice]]:
        pairs = zip(self.results, destinations, self.places)
        return [(tile, place or whole_slice(dest)) for tile, dest, place in pairs]


class Space(ABC):
    """An op, seen as a box of iterations. Making one builds no IR."""

    extents: list[Index]
    #: The positions of the operands that the results start from.
    inits: Sequence[int] = ()

    def __init__(self, op: ir.Operation) -> None:
        self.op = op

    @abstractmethod
    def restrict(self, box: Box, destinations: Sequence[ir.Value], given: Mapping[int, ir.Value]) -> Part:
        """Builds the op on `box`, starting from `destinations`. `given` has operands that are already cut to it."""

    @abstractmethod
    def axes(self, position: int) -> list[int | None]:
        """For each axis of an operand, the dimension that alone indexes it, if there is one."""

    def result_axes(self, number: int) -> list[int | None]:
        return self.axes(self.inits[number])

    def result_shape(self, number: int) -> list[Index]:
        return index.shape(self.op.operands[self.inits[number]])

    def destinations(self) -> list[ir.Value]:
        """One tensor for each result, into which its tiles can be inserted."""
        return [self.op.operands[position] for position in self.inits] if len(self.op.results) else []

    def kind(self, dim: int) -> str:
        return "parallel"

    def extent(self, dim: int) -> Index:
        """The extent of a dimension that the user named."""
        if isinstance(dim, bool) or not isinstance(dim, int) or not 0 <= dim < len(self.extents):
            raise InputError(f"{ops.describe(self.op)} has no dimension {dim}; {self.dimensions()}")
        return self.extents[dim]

    def dimensions(self) -> str:
        sizes = (size if isinstance(size, int) else "?" for size in self.extents)
        listed = ", ".join(f"{dim} ({self.kind(dim)}, extent {size})" for dim, size in enumerate(sizes))
        return f"its dimensions are {listed}" if listed else "it has none"

    def box_of(self, axes: Sequence[int | None], part: Slice, *shapes: Sequence[Index]) -> dict[int, Span]:
        """The box that touches exactly `part` of a value indexed by `axes`, whose sizes are any of `shapes`."""
        box: dict[int, Span] = {}
        for axis, (dim, offset, size) in enumerate(zip(axes, part.offsets, part.sizes)):
            if part.strides[axis] != 1 and size != 1:
                raise self.refusal("a slice with a stride is not a box of its iterations")
            if offset == 0 and any(size == shape[axis] for shape in shapes):
                continue
            if dim is None or box.setdefault(dim, Span(offset, size)) != Span(offset, size):
                raise self.refusal(f"the slice cuts axis {axis}, which no one dimension indexes")
        return box

    def operand_box(self, position: int, part: Slice, *shapes: Sequence[Index]) -> dict[int, Span]:
        """The box that reads exactly `part` of an operand."""
        return self.box_of(self.axes(position), part, *shapes)

    def refusal(self, reason: str) -> Refused:
        return Refused.because(f"{ops.describe(self.op)}: {reason}")


def whole_slice(value: ir.Value) -> Slice:
    return Slice.dense([0] * value.type.rank, index.shape(value))


def slice_of(value: ir.Value, spans: Sequence[Span | None]) -> Slice | None:
    """The slice that takes a span of some axes and all of the others; None if that is all of `value`."""
    if not any(spans):
        return None
    taken = [span or Span(0, index.dim(value, axis)) for axis, span in enumerate(spans)]
    return Slice.dense([span.offset for span in taken], [span.size for span in taken])


def cut(value: ir.Value, place: Slice | None) -> ir.Value:
    return value if place is None else build.extract_slice(value, place)


def with_operands(op: ir.Operation, operands: Sequence[ir.Value], inits: Sequence[int]) -> ir.Operation:
    """A copy of a destination-style op on other operands, whose types its results follow."""
    copy = ops.clone_with(op, enumerate(operands))
    for result, position in zip(copy.results, inits):
        result.set_type(operands[position].type)
    return copy


def shift_uses(counter: ir.Value, offset: Index) -> None:
    """Makes the users of `counter` see `counter + offset`, computed at the insertion point."""
    uses = [(use.owner, use.operand_number) for use in counter.uses]
    if uses and offset != 0:
        shifted = index.value(index.of(counter) + offset)
        for owner, position in uses:
            owner.operands[position] = shifted
