"""Lowers 2-D windowed ops to 1-D ones, and `tensor.pad` to a fill and an insert.

    conv_2d(in[n, s*h + kh, w + kw, c], filter[kh, kw, c, f]), kh in [0, 1)    ->    conv_1d on row s*h, for each h
    pad(x, low, high, v)                                                       ->    insert_slice(x, fill(v), low)

The first is right when the window has extent 1 in the dimension that goes; there is a loop over rows unless the output
has only one. The second is right if the pad's body is defined at every position, those that `x` covers included.
"""

from collections.abc import Sequence

from verif.mlir.bindings import ir, walk
from verif.transforms import build, index, ops
from verif.transforms.gate import Gate
from verif.transforms.index import Index
from verif.transforms.patterns.driver import Candidate, pattern
from verif.transforms.refused import Refused
from verif.transforms.structured import formulas
from verif.transforms.structured.box import Span, slice_of
from verif.transforms.structured.linalg_space import LinalgSpace, dims_in, is_structured, linear
from verif.transforms.structured.tensor_spaces import PadSpace


def can_decompose(op: ir.Operation) -> bool:
    return op.name == "tensor.pad" or (is_structured(op) and _unit_window(LinalgSpace(op)) is not None)


def decompose(gate: Gate, op: ir.Operation) -> ir.Operation:
    """Returns the 1-D op, or the insert_slice."""
    if not can_decompose(op):
        kinds = "a tensor.pad, nor a 2-D convolution or pooling whose window has the static extent 1 in one dimension"
        raise Refused.because(f"{ops.describe(op)} is neither {kinds}")
    made: list[ir.Operation] = []
    gate.swap([op], lambda: _pad(PadSpace(op), made) if op.name == "tensor.pad" else _rows(LinalgSpace(op), made))
    return made[0]


@pattern("tensor.pad")
def decompose_pad(op: ir.Operation) -> list[Candidate]:
    return [Candidate(lambda: _pad(PadSpace(op), []))]


def _pad(pad: PadSpace, made: list[ir.Operation]) -> list[ir.Value]:
    kind = build.tensor_type(pad.extents, pad.source.type)
    *steps, end = ops.listed(ops.body(pad.op))
    if pad.uses_position or any(step.name != "arith.constant" for step in steps):
        filled = build.op("tensor.generate", index.split(pad.extents)[1], [kind], regions=1)
        pad.copy_body(filled)
    else:
        values: dict[ir.Value, ir.Value] = {}
        for step in steps:
            ops.clone(step, values)
        padding = values.get(end.operands[0], end.operands[0])
        filled = build.op("linalg.fill", [[padding], [build.empty(pad.extents, kind)]], [kind], regions=1)
        entry = build.block(filled, [padding.type] * 2)
        with ir.InsertionPoint(entry):
            build.op("linalg.yield", [entry.arguments[0]])
    result = build.insert_slice(pad.source, filled.result, build.Slice.dense(pad.low, index.shape(pad.source)))
    made.append(ops.producer(result))
    return [build.cast(result, pad.op.result.type)]


def _unit_window(space: LinalgSpace) -> tuple[int, int, int] | None:
    """Which of two windowed axes can go, with its output dimension and its window dimension."""
    if len(space.inits) != 1 or any(inner.name == "linalg.index" for inner in walk(space.op)):
        return None
    windows = [sorted(used, key=space.kind) for used in map(dims_in, space.maps[0]) if len(used) > 1]
    if [[space.kind(dim) for dim in used] for used in windows] != [["parallel", "reduction"]] * 2:
        return None
    exprs = [expr for exprs in space.maps for expr in exprs]
    found = [
        (number, row, tap)
        for number, (row, tap) in enumerate(windows)
        if space.extents[tap] == 1
        and all(dims_in(e) <= {row, tap} and linear(e, len(space.extents)) for e in exprs if dims_in(e) & {row, tap})
    ]
    return min(found, key=lambda window: space.extents[window[1]] != 1, default=None)


def _rows(space: LinalgSpace, made: list[ir.Operation]) -> list[ir.Value]:
    window = _unit_window(space)
    assert window is not None
    number, row, tap = window
    others = [dim for dim in range(len(space.extents)) if dim not in (row, tap)]
    gone = [[axis for axis, expr in enumerate(exprs) if dims_in(expr) & {row, tap}] for exprs in space.maps]

    def one_row(at: Index, outputs: Sequence[ir.Value]) -> list[ir.Value]:
        corner = formulas.row_corner(len(space.extents), row, at)
        operands, place = [], None
        for position, (operand, exprs) in enumerate(zip(space.operands, space.maps)):
            spans = [Span(index.evaluate(e, corner), 1) if a in gone[position] else None for a, e in enumerate(exprs)]
            place = slice_of(operand, spans)
            operand = outputs[0] if outputs and position in space.inits else operand
            operands.append(build.extract_slice(operand, place, gone[position]) if place else operand)
        made.append(_one_dimensional(space, operands, others, gone, kept=1 - number))
        assert place is not None
        return [build.insert_slice(tile, output, place) for tile, output in zip(made[0].results, outputs)]

    def all_rows() -> list[ir.Value]:
        if space.extents[row] == 1:
            return one_row(0, space.destinations())
        return list(build.for_loop(0, space.extents[row], 1, space.destinations(), one_row).results)

    # Where another dimension is empty, nothing says that the input has the rows.
    last = formulas.row_corner(len(space.extents), row, space.extents[row] - 1)
    spare = index.dim(space.operands[0], gone[0][0]) - 1 - index.evaluate(space.maps[0][gone[0][0]], last)
    if index.is_never_negative(spare) or all(Span(0, space.extents[dim]).never_empty for dim in others):
        return all_rows()
    types = [result.type for result in space.op.results]
    return list(build.if_else(build.compare(">=", spare, 0), types, all_rows, space.destinations).results)


def _one_dimensional(
    space: LinalgSpace, operands: list[ir.Value], dims: list[int], gone: list[list[int]], kept: int
) -> ir.Operation:
    """The named op whose layout lacks the `h`, such as conv_1d_nwc_wcf for conv_2d_nhwc_hwcf; else a generic one."""
    words = space.op.name.replace("_2d", "_1d").split("_")
    name = "_".join(word.replace("h", "") if "hw" in word and "." not in word else word for word in words)
    if name != space.op.name and space.op.context.is_registered_operation(name):
        pairs = {key: ops.integers(space.op, key) for key in ("strides", "dilations")}
        steps = {key: ir.Attribute.parse(f"dense<{p[kept]}> : tensor<1xi64>") for key, p in pairs.items() if p}
        return space.rebuilt(name, operands, **steps)
    old = range(len(space.extents))
    renumber = ir.AffineMap.get(len(dims), 0, [ir.AffineDimExpr.get(dims.index(d) if d in dims else 0) for d in old])
    maps = [[e.compose(renumber) for a, e in enumerate(exprs) if a not in out] for exprs, out in zip(space.maps, gone)]
    return space.generic(operands, maps, dims)
