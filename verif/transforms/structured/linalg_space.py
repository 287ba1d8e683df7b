"""A structured linalg op on a box, with each operand's slice worked out from its indexing map.

| index of an axis                          | what the part gets                                                    |
|-------------------------------------------|-----------------------------------------------------------------------|
| uses no dimension that is cut             | the whole axis                                                        |
| a bare dimension                          | its span                                                              |
| linear, such as `2 * i + k` or `63 - i`   | the window that the box reaches; a reversed one needs a static size   |
| anything else, at a static offset         | the whole axis, with the offset added inside the map                  |
| anything else, at a dynamic offset        | maps take no symbols, so the body reads the element by `linalg.index` |
"""

from collections.abc import Mapping, Sequence
from typing import Any

from verif.mlir.bindings import get_indexing_maps, ir, walk
from verif.transforms import build, index, ops
from verif.transforms.index import Index
from verif.transforms.structured import formulas
from verif.transforms.structured.box import INDICES, Box, Part, Space, Span, cut, shift_uses, slice_of, with_operands

#: What a named op's definition uses up. Its other attributes are the user's, and stay.
_DEFINING = {"strides", "dilations", "cast", "kind", "dimensions", "permutation", "linalg.memoized_indexing_maps"}
_NO_MAPS = ("linalg.yield", "linalg.index", "linalg.pack", "linalg.unpack", "linalg.softmax")


def is_structured(op: ir.Operation) -> bool:
    return op.name.startswith("linalg.") and op.name not in _NO_MAPS and len(op.regions) == 1


def bare(expr: ir.AffineExpr) -> int | None:
    expr = expr.maybe_downcast()
    return expr.position if isinstance(expr, ir.AffineDimExpr) else None


def dims_in(expr: ir.AffineExpr) -> set[int]:
    expr = expr.maybe_downcast()
    if isinstance(expr, ir.AffineBinaryExpr):
        return dims_in(expr.lhs) | dims_in(expr.rhs)
    return {expr.position} if isinstance(expr, ir.AffineDimExpr) else set()


def linear(expr: ir.AffineExpr, rank: int) -> tuple[list[int], int] | None:
    """The coefficient of each dimension, and the constant, if `expr` is no more than that."""
    atoms = [index.Atom("counter", (dim,)) for dim in range(rank)]
    total = index.evaluate(expr, [index.Expr({atom: 1}) for atom in atoms])
    if isinstance(total, int):
        return [0] * rank, total
    return ([total.terms.get(atom, 0) for atom in atoms], total.constant) if set(total.terms) <= set(atoms) else None


class LinalgSpace(Space):
    def __init__(self, op: ir.Operation) -> None:
        super().__init__(op)
        # MLIR caches a named op's maps on the op itself, and a refused step must leave no trace.
        cached = "linalg.memoized_indexing_maps"
        fresh = cached not in op.attributes
        maps = [attribute.value for attribute in get_indexing_maps(op)]
        if fresh and cached in op.attributes:
            del op.attributes[cached]
        self.maps: list[list[ir.AffineExpr]] = [list(each.results) for each in maps]
        self.operands = list(op.operands)
        count = len(self.operands)
        outputs = ops.integers(op, "operandSegmentSizes") or [count // 2 if op.name == "linalg.reduce" else 1]
        self.inits = range(count - outputs[-1], count)
        sizes: list[list[Index]] = [[] for _ in range(maps[0].n_dims)]
        # Outputs first: tiles then cover the result even where the operands disagree, which a later fusion relies on.
        for position in (*self.inits, *range(self.inits[0])):
            for axis, dim in enumerate(self.axes(position)):
                if dim is not None:
                    sizes[dim].append(index.dim(self.operands[position], axis))
        self.extents = [next((size for size in known if isinstance(size, int)), known[0]) for known in sizes]

    def axes(self, position: int) -> list[int | None]:
        return [bare(expr) for expr in self.maps[position]]

    def kind(self, dim: int) -> str:
        if "iterator_types" in self.op.attributes:
            return "reduction" if "reduction" in str(self.op.attributes["iterator_types"][dim]) else "parallel"
        written = any(dim in dims_in(expr) for position in self.inits for expr in self.maps[position])
        return "parallel" if written else "reduction"

    def restrict(self, box: Box, destinations: Sequence[ir.Value], given: Mapping[int, ir.Value]) -> Part:
        sources = dict(enumerate(self.operands)) | dict(zip(self.inits, destinations))
        operands, maps, places, gathered = [], [], [], []
        for position, exprs in enumerate(self.maps):
            cuts = [self._cut_axis(box, position, axis) for axis in range(len(exprs))]
            if None in cuts:
                if position in self.inits:
                    raise self.refusal("the map of an output cannot be shifted by an offset that is not static")
                gathered.append(position)
            # A gathered operand stays, for the extents that it gives. Position 0 is there whenever any is.
            spans, kept = zip(*(each or (None, ir.AffineConstantExpr.get(0)) for each in cuts)) if cuts else ((), ())
            places.append(slice_of(self.operands[position], spans))
            operands.append(given[position] if position in given else cut(sources[position], places[-1]))
            maps.append(list(kept))
        hidden_index = self.op.name not in ("linalg.generic", "linalg.map", "linalg.reduce") and _indices(self.op)
        if maps != self.maps or hidden_index:
            part = self.generic(operands, maps, range(len(self.extents)))
        else:
            part = with_operands(self.op, operands, self.inits)
        for position in gathered:
            self._gather(part, position)
        for counter in _indices(part):
            if span := box.get(counter.attributes["dim"].value):
                with ir.InsertionPoint.after(counter):
                    shift_uses(counter.result, span.offset)
        return Part(part, [places[position] for position in self.inits])

    def _cut_axis(self, box: Box, position: int, axis: int) -> tuple[Span | None, ir.AffineExpr] | None:
        """The span of one axis that the part takes, and its index into that span; None if there is no such index."""
        expr, rank = self.maps[position][axis], len(self.extents)
        used = dims_in(expr)
        if not used & box.keys():
            return None, expr
        if (dim := bare(expr)) is not None:
            return box[dim], expr
        spans = [box.get(dim) or Span(0, extent) for dim, extent in enumerate(self.extents)]
        offsets = [span.offset for span in spans]
        if form := linear(expr, rank):
            start, length, lead = formulas.window(*form, offsets, [span.size for span in spans])
            if isinstance(lead, int):
                size = index.dim(self.operands[position], axis)
                # Where an op has no iterations, nothing says that its operands are large enough.
                needed = used if self._fits(form, size) else range(rank)
                if not all(spans[dim].never_empty for dim in needed):
                    start, length = formulas.clipped(start, length, size, INDICES)
                return Span(start, length), expr if lead == form[1] else expr + (lead - form[1])
        if all(isinstance(offsets[dim], int) for dim in used):
            moved = [ir.AffineDimExpr.get(dim) + (offsets[dim] if dim in used else 0) for dim in range(rank)]
            return None, expr.compose(ir.AffineMap.get(rank, 0, moved))
        return None

    def _fits(self, form: tuple[list[int], int], size: Index) -> bool:
        """Whether the types alone show that a linear index stays inside an axis."""
        start, length, _ = formulas.window(*form, [0] * len(self.extents), self.extents)
        return index.is_never_negative(start) and index.is_never_negative(size - start - length)

    def _gather(self, part: ir.Operation, position: int) -> None:
        source, entry = self.operands[position], ops.body(part)
        with ir.InsertionPoint.at_block_begin(entry):
            counters = [
                index.of(build.op("linalg.index", results=[ir.IndexType.get()], dim=build.i64(dim)).result)
                for dim in range(len(self.extents))
            ]
            at = [index.value(index.evaluate(expr, counters)) for expr in self.maps[position]]
            read = "memref.load" if ops.is_memref(source) else "tensor.extract"
            element = build.op(read, [source, *at], [source.type.element_type]).result
        entry.arguments[position].replace_all_uses_with(element)

    def generic(
        self, operands: Sequence[ir.Value], maps: Sequence[Sequence[ir.AffineExpr]], dims: Sequence[int]
    ) -> ir.Operation:
        """A `linalg.generic` with this op's body, and with loops of the same kinds as `dims`."""
        kinds = [ir.Attribute.parse(f"#linalg.iterator_type<{self.kind(dim)}>") for dim in dims]
        return self.rebuilt(
            "linalg.generic",
            operands,
            indexing_maps=ir.ArrayAttr.get([ir.AffineMapAttr.get(ir.AffineMap.get(len(dims), 0, m)) for m in maps]),
            iterator_types=ir.ArrayAttr.get(kinds),
        )

    def rebuilt(self, name: str, operands: Sequence[ir.Value], **attributes: Any) -> ir.Operation:
        """Another structured op with this op's body."""
        inputs, outputs = list(operands[: self.inits[0]]), list(operands[self.inits[0] :])
        kept = {key: value for key, value in ops.attributes(self.op).items() if key not in _DEFINING}
        results = [output.type for output in outputs][: len(self.op.results)]
        made = build.op(name, [inputs, outputs], results, regions=1, **kept | attributes)
        ops.clone_body(self.op, build.block(made, [o.type.element_type if _is_array(o) else o.type for o in operands]))
        return made


def _is_array(value: ir.Value) -> bool:
    return isinstance(value.type, ir.RankedTensorType | ir.MemRefType)


def _indices(op: ir.Operation) -> list[ir.Operation]:
    """The `linalg.index` ops that count the loops of `op` itself."""
    found = (inner for inner in walk(op) if inner.name == "linalg.index")
    return [inner for inner in found if next(filter(is_structured, ops.ancestors(inner))) == op]
