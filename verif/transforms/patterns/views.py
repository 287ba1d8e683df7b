"""Slices and reshapes as the patterns read and build them.

Sizes are read through the ops that only pass them on, so that a rewritten op does not keep the old one alive. They
can thus be more static than the op's type, which the builders make up for with a `tensor.cast`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from verif.mlir.bindings import ir
from verif.transforms import build, index, ops
from verif.transforms.index import Index
from verif.transforms.patterns import indices
from verif.transforms.patterns.indices import Range

EXTRACT, INSERT = "tensor.extract_slice", "tensor.insert_slice"
INSERTS = (INSERT, "tensor.parallel_insert_slice")
EXPAND, COLLAPSE = "tensor.expand_shape", "tensor.collapse_shape"

#: How many producers a size is followed through. Bounded, so that a long chain costs linear time.
_DEPTH = 4


@dataclass(frozen=True)
class Window:
    """The part of a tensor that a slice op reads or writes."""

    ranges: Sequence[Range]
    #: The dimensions that the small tensor has; a rank-reducing slice drops the others, which have size 1.
    kept: Sequence[int]

    @classmethod
    def of(cls, op: ir.Operation, depth: int = _DEPTH) -> "Window":
        part = build.Slice.of(op)
        columns = ([_unwrapped(number, depth) for number in row] for row in (part.offsets, part.sizes, part.strides))
        small = op.result if op.name == EXTRACT else op.operands[0]
        return cls(list(map(Range, *columns)), kept_axes(ops.integers(op, "static_sizes"), small.type.shape) or [])

    @property
    def shape(self) -> list[Index]:
        return [self.ranges[axis].size for axis in self.kept]

    @property
    def slice(self) -> build.Slice:
        return build.Slice(*([taken[field] for taken in self.ranges] for field in range(3)))

    def narrowed(self, inner: "Window") -> "Window":
        """The window `inner` of this one's small tensor, as a window of its large one."""
        ranges = list(self.ranges)
        for axis, taken in zip(self.kept, inner.ranges):
            ranges[axis] = indices.compose(ranges[axis], taken)
        return Window(ranges, [self.kept[axis] for axis in inner.kept])

    @classmethod
    def retyped(cls, op: ir.Operation, small: ir.Value) -> "Window | None":
        """The window of `op` for a small tensor with other unit dimensions, if the same sizes allow for it."""
        kept = kept_axes(ops.integers(op, "static_sizes"), small.type.shape)
        return None if kept is None else cls(cls.of(op).ranges, kept)

    def covers(self, tensor: ir.Value) -> bool:
        """Whether this is plainly all of `tensor`."""
        return all(map(is_whole, self.ranges, shape(tensor)))

    def may_cover(self, tensor: ir.Value) -> bool:
        return not any(differ(taken.size, extent) for taken, extent in zip(self.ranges, shape(tensor)))

    def or_clamped(self, tensor: ir.Value) -> Iterator["Window"]:
        """This window, then the same with offsets that stay in `tensor` when a size is 0."""
        yield self
        ranges = [
            taken if is_positive(taken.size) else indices.clamp(taken, extent, index.minimum, index.maximum)
            for taken, extent in zip(self.ranges, shape(tensor))
        ]
        if ranges != self.ranges:
            yield Window(ranges, self.kept)


def is_whole(taken: Range, extent: Index) -> bool:
    return taken.offset == 0 and taken.size == extent and (taken.stride == 1 or extent in (0, 1))


def is_positive(number: Index) -> bool:
    return index.is_never_negative(number - 1)


def differ(first: Index, second: Index) -> bool:
    """Whether two numbers are plainly unequal."""
    gap = first - second
    return isinstance(gap, int) and gap != 0


def kept_axes(sizes: Sequence[int], reduced: Sequence[int]) -> list[int] | None:
    """Which of `sizes` remain in `reduced`, if that is `sizes` without some of its ones."""
    kept: list[int] = []
    for axis, size in enumerate(sizes):
        if len(kept) < len(reduced) and size == reduced[len(kept)]:
            kept.append(axis)
        elif size != 1:
            return None
    return kept if len(kept) == len(reduced) else None


def groups(reshape: ir.Operation) -> list[list[int]]:
    return [[axis.value for axis in group] for group in reshape.attributes["reassociation"]]


def consecutive(lengths: Sequence[int]) -> list[list[int]]:
    """Groups of these lengths."""
    starts = indices.concat_offsets(lengths)
    return [list(range(start, stop)) for start, stop in pairwise(starts)]


def shape(tensor: ir.Value, depth: int = _DEPTH) -> list[Index]:
    plain = index.shape(tensor)
    op = ops.producer(tensor, "tensor.empty", EXTRACT, EXPAND, COLLAPSE)
    if op is None or depth == 0 or tensor.type.has_static_shape:
        return plain
    if op.name == EXTRACT:
        found = Window.of(op, depth - 1).shape
    elif op.name == COLLAPSE:
        source = shape(op.operands[0], depth - 1)
        found = [indices.product([source[axis] for axis in group]) for group in groups(op)]
    elif op.name == EXPAND:
        found = index.mixed(ops.integers(op, "static_output_shape"), list(op.operands)[1:])
    else:
        found = index.mixed(tensor.type.shape, op.operands)
    return [known if isinstance(known, int) else _unwrapped(size, depth - 1) for known, size in zip(plain, found)]


def _unwrapped(number: Index, depth: int) -> Index:
    atom = number.atom if isinstance(number, index.Expr) else None
    return shape(atom.args[0], depth)[atom.args[1]] if atom and atom.kind == "dim" else number


def extract(source: ir.Value, window: Window) -> ir.Value:
    dropped = [axis for axis in range(len(window.ranges)) if axis not in window.kept]
    if not dropped and window.covers(source):
        return source
    return build.extract_slice(source, window.slice, dropped)


def insert(source: ir.Value, dest: ir.Value, window: Window) -> ir.Value:
    return build.insert_slice(fitted(source, window.shape), dest, window.slice)


def reextract(op: ir.Operation, source: ir.Value, window: Window) -> list[ir.Value]:
    """Builds a slice that replaces `op`, and returns its results."""
    return result_for(op, extract(source, window))


def reinsert(op: ir.Operation, source: ir.Value, window: Window) -> list[ir.Value]:
    """Builds what replaces `op`, an insertion of either kind, and returns its results."""
    if op.name == INSERT:
        return [insert(source, op.operands[1], window)]
    build.parallel_insert_slice(fitted(source, window.shape), op.operands[1], window.slice, ir.InsertionPoint(op))
    return []


def fitted(tensor: ir.Value, sizes: Sequence[Index]) -> ir.Value:
    """`tensor`, with a type that is static exactly where `sizes` are."""
    return build.cast(tensor, build.tensor_type(sizes, tensor.type))


def result_for(op: ir.Operation, tensor: ir.Value) -> list[ir.Value]:
    """`tensor`, as what replaces the result of `op`."""
    return [build.cast(tensor, op.result.type)]


def collapse(source: ir.Value, lengths: Sequence[int]) -> ir.Value:
    """Joins runs of dimensions of these lengths."""
    if len(lengths) == source.type.rank:
        return source
    joined = _joined(index.shape(source), lengths, source.type)
    return build.op(COLLAPSE, [source], [joined], reassociation=_reassociation(lengths)).result


def expand(source: ir.Value, lengths: Sequence[int], sizes: Sequence[Index]) -> ir.Value:
    """Splits each dimension into a run of `sizes`, of these lengths."""
    if len(sizes) == source.type.rank:
        return source
    static, dynamic = index.split(sizes)
    source = build.cast(source, _joined(sizes, lengths, source.type))
    named = {"reassociation": _reassociation(lengths), "static_output_shape": build.i64s(static)}
    return build.op(EXPAND, [source, *dynamic], [build.tensor_type(sizes, source.type)], **named).result


def _joined(sizes: Sequence[Index], lengths: Sequence[int], like: ir.Type) -> ir.Type:
    """The type of a collapse. MLIR calls a product dynamic if any factor is, even beside a 0."""
    runs = ([sizes[axis] for axis in group] for group in consecutive(lengths))
    static = [index.DYNAMIC if index.DYNAMIC in index.static(run) else indices.product(run) for run in runs]
    return build.tensor_type(static, like)


def _reassociation(lengths: Sequence[int]) -> ir.Attribute:
    return ir.ArrayAttr.get([ir.ArrayAttr.get([build.i64(axis) for axis in group]) for group in consecutive(lengths)])


def extract_collapsed(source: ir.Value, boxes: Sequence[Window]) -> ir.Value:
    """Slices consecutive groups of dimensions by one window each, and joins the dimensions that each keeps."""
    starts = indices.concat_offsets([len(box.ranges) for box in boxes])
    ranges = [taken for box in boxes for taken in box.ranges]
    kept = [start + axis for start, box in zip(starts, boxes) for axis in box.kept]
    return collapse(extract(source, Window(ranges, kept)), [len(box.kept) for box in boxes if box.kept])


def wide_axes(sizes: Sequence[Index]) -> list[int]:
    """The dimensions that are not statically 1, or the last if all are."""
    return [axis for axis, size in enumerate(sizes) if size != 1] or [len(sizes) - 1]


def spread(rank: int, axes: Sequence[int], ranges: Sequence[Range]) -> list[Range]:
    """`ranges` at `axes`, and the one element of a unit dimension everywhere else."""
    given = dict(zip(axes, ranges))
    return [given.get(axis, Range(0, 1)) for axis in range(rank)]
