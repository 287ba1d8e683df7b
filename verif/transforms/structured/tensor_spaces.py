"""`tensor.pad`, `linalg.pack`, `unpack` and `softmax` on a box. Their dimensions are those of their results."""

from collections.abc import Mapping, Sequence

from verif.mlir.bindings import ir
from verif.transforms import build, index, ops
from verif.transforms.index import Index
from verif.transforms.structured import formulas
from verif.transforms.structured.box import INDICES, Box, Part, Space, Span, cut, shift_uses, slice_of, with_operands


class PadSpace(Space):
    def __init__(self, op: ir.Operation) -> None:
        super().__init__(op)
        (self.source,), low, high = ops.segments(op)
        self.low = index.mixed(ops.integers(op, "static_low"), low)
        self.high = index.mixed(ops.integers(op, "static_high"), high)
        summed = map(formulas.padded_size, self.low, index.shape(self.source), self.high)
        self.extents = [size if isinstance(size, int) else total for size, total in zip(index.shape(op.result), summed)]

    def axes(self, position: int) -> list[int | None]:
        return [dim if low == high == 0 else None for dim, (low, high) in enumerate(zip(self.low, self.high))]

    def result_axes(self, number: int) -> list[int | None]:
        return list(range(len(self.extents)))

    def result_shape(self, number: int) -> list[Index]:
        return self.extents

    def destinations(self) -> list[ir.Value]:
        return [build.cast(build.empty(self.extents, self.source.type), self.op.result.type)]

    def restrict(self, box: Box, destinations: Sequence[ir.Value], given: Mapping[int, ir.Value]) -> Part:
        low, high, spans = list(self.low), list(self.high), dict(box)
        for dim, span in box.items():
            if not low[dim] == high[dim] == 0:
                size = index.dim(self.source, dim)
                start, length, low[dim], high[dim] = formulas.pad_window(
                    low[dim], size, span.offset, span.size, INDICES
                )
                spans[dim] = Span(start, length)
        dims = range(len(self.extents))
        source = given[0] if given else cut(self.source, slice_of(self.source, [spans.get(dim) for dim in dims]))
        taken = [box.get(dim) or Span(0, self.extents[dim]) for dim in dims]
        place = build.Slice.dense([span.offset for span in taken], [span.size for span in taken])
        return Part(self.padded(source, low, high, place.sizes, place.offsets), [place])

    def padded(
        self,
        source: ir.Value,
        low: Sequence[Index],
        high: Sequence[Index],
        sizes: Sequence[Index],
        offsets: Sequence[Index],
    ) -> ir.Operation:
        """Another pad with this one's body, which sees each position moved by `offsets`."""
        (static_low, low_values), (static_high, high_values) = index.split(low), index.split(high)
        named = ops.attributes(self.op) | {"static_low": build.i64s(static_low), "static_high": build.i64s(static_high)}
        totals = map(formulas.padded_size, low, index.shape(source), high)
        kind = build.tensor_type([t if isinstance(t, int) else size for t, size in zip(totals, sizes)], source.type)
        made = build.op("tensor.pad", [source, low_values, high_values], [kind], regions=1, **named)
        entry = self.copy_body(made)
        with ir.InsertionPoint.at_block_begin(entry):
            for position, offset in zip(entry.arguments, offsets):
                shift_uses(position, offset)
        return made

    def copy_body(self, owner: ir.Operation) -> ir.Block:
        entry = build.block(owner, [ir.IndexType.get()] * len(self.extents))
        ops.clone_body(self.op, entry)
        return entry

    @property
    def uses_position(self) -> bool:
        return any(True for position in ops.body(self.op).arguments for _ in position.uses)


class _OneInput(Space):
    """An op whose first operand is its input and whose second is its destination."""

    inits = (1,)

    def _on(
        self,
        spans: Sequence[Span | None],
        box: Box,
        destinations: Sequence[ir.Value],
        given: Mapping[int, ir.Value],
    ) -> Part:
        source, init, *rest = self.op.operands
        place = slice_of(init, [box.get(dim) for dim in range(init.type.rank)])
        source = given[0] if 0 in given else cut(source, slice_of(source, spans))
        init = given[1] if 1 in given else cut(destinations[0] if destinations else init, place)
        return Part(with_operands(self.op, [source, init, *rest], self.inits), [place])


class SoftmaxSpace(_OneInput):
    def __init__(self, op: ir.Operation) -> None:
        super().__init__(op)
        self.normalised = op.attributes["dimension"].value
        pairs = zip(*map(index.shape, op.operands))
        self.extents = [second if isinstance(second, int) else first for first, second in pairs]

    def axes(self, position: int) -> list[int | None]:
        return list(range(len(self.extents)))

    def kind(self, dim: int) -> str:
        return "reduction" if dim == self.normalised else "parallel"

    def restrict(self, box: Box, destinations: Sequence[ir.Value], given: Mapping[int, ir.Value]) -> Part:
        if self.normalised in box:
            raise self.refusal(f"dimension {self.normalised} cannot be cut, since each element depends on all of it")
        return self._on([box.get(dim) for dim in range(len(self.extents))], box, destinations, given)


class PackSpace(_OneInput):
    """The dimensions are the outer ones of the result, so that a box holds whole inner tiles."""

    def __init__(self, op: ir.Operation) -> None:
        super().__init__(op)
        rank = op.operands[0].type.rank
        self.extents = index.shape(op.operands[1])[:rank]
        self.order, self.tiles = _layout(op, rank, ops.segments(op)[-1])

    def axes(self, position: int) -> list[int | None]:
        if position == 0:
            return [self.order.index(axis) for axis in range(len(self.order))]
        return [*range(len(self.order)), *(None for _ in self.tiles)]

    def operand_box(self, position: int, part: build.Slice, *shapes: Sequence[Index]) -> dict[int, Span]:
        """For the source, that is so only if `part` holds whole tiles."""
        box = super().operand_box(position, part, *shapes)
        for dim, span in box.items() if position == 0 else ():
            tile = self.tiles.get(self.order[dim], 1)
            box[dim] = Span(span.offset // tile, index.ceildiv(span.size, tile))
        return box

    def restrict(self, box: Box, destinations: Sequence[ir.Value], given: Mapping[int, ir.Value]) -> Part:
        spans: list[Span | None] = [None] * len(self.order)
        padded = bool(ops.segments(self.op)[2])
        for dim, span in box.items():
            axis = self.order[dim]
            start, length = formulas.pack_window(span.offset, span.size, self.tiles.get(axis, 1))
            if padded and axis in self.tiles:
                start, length = formulas.clipped(start, length, index.dim(self.op.operands[0], axis), INDICES)
            spans[axis] = Span(start, length)
        return self._on(spans, box, destinations, given)


class UnpackSpace(_OneInput):
    """A box may start and end inside a tile. The tiles that it touches are unpacked, and then trimmed."""

    def __init__(self, op: ir.Operation) -> None:
        super().__init__(op)
        self.extents = index.shape(op.operands[1])
        self.order, self.tiles = _layout(op, len(self.extents), list(op.operands)[2:])

    def axes(self, position: int) -> list[int | None]:
        if position == 0:
            return [None if axis in self.tiles else axis for axis in self.order] + [None] * len(self.tiles)
        return list(range(len(self.extents)))

    def restrict(self, box: Box, destinations: Sequence[ir.Value], given: Mapping[int, ir.Value]) -> Part:
        source, init, *rest = self.op.operands
        spans: list[Span | None] = [None] * source.type.rank
        sizes, inside = list(self.extents), dict(box)
        for dim, span in box.items():
            first, count, skipped = formulas.unpack_window(span.offset, span.size, self.tiles.get(dim, 1))
            spans[self.order.index(dim)], inside[dim] = Span(first, count), Span(skipped, span.size)
            sizes[dim] = skipped + span.size
        operands = [cut(source, slice_of(source, spans)), build.empty(sizes, init.type), *rest]
        made, dims = with_operands(self.op, operands, self.inits), range(len(sizes))
        trim = [inside[dim] if dim in inside and inside[dim].offset != 0 else None for dim in dims]
        trimmed = cut(made.result, slice_of(made.result, trim))
        return Part(made, [slice_of(init, [box.get(dim) for dim in dims])], trimmed)


def _layout(op: ir.Operation, rank: int, dynamic: Sequence[ir.Value]) -> tuple[list[int], dict[int, Index]]:
    """Of a pack or an unpack: the plain axis behind each outer packed one, and the tile size of the plain axes."""
    sizes = index.mixed(ops.integers(op, "static_inner_tiles"), dynamic)
    order = ops.integers(op, "outer_dims_perm") or list(range(rank))
    return order, dict(zip(ops.integers(op, "inner_dims_pos"), sizes))
