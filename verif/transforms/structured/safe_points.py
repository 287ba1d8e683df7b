"""Where an op or a loop nest may be split. The prover is then asked for a counterexample just outside that set."""

from dataclasses import replace

from verif.core.errors import Undecided
from verif.core.verdict import Options, Verdict
from verif.mlir.bindings import ir, walk
from verif.mlir.source import argument_names
from verif.prove.models.steps import Trace
from verif.prove.models.tracing import on_buffers, trace_alone, trace_extent, trace_function
from verif.prove.polyhedra.notation import limited
from verif.prove.polyhedra.safe_points import SafePoints, safe_points
from verif.transforms import ops
from verif.transforms.gate import Gate
from verif.transforms.refused import Refused
from verif.transforms.structured.linalg_space import is_structured
from verif.transforms.structured.nests import NESTS, loop_of, split_nest
from verif.transforms.structured.spaces import space_of
from verif.transforms.structured.split import split

#: For one counterexample.
_SECONDS = 10


def find(op: ir.Operation, dim: int, options: Options) -> SafePoints:
    """Raises `Refused` if there is no exact model of the loops."""
    try:
        with limited(options.timeout):
            found = safe_points(_trace(op, dim), dim, options.reassociate)
    except Undecided as error:
        raise Refused.because(f"{ops.describe(op)}: its safe points are not known: {error}") from None
    for point in found.outside:
        if not found.exact:
            break
        verdict = _attempt(op, dim, point, options)
        if verdict.refuted:
            found.refutation = found.refutation or replace(verdict, reason=f"at {point}, {verdict.reason}")
        else:
            outcome = "is proved all the same" if verdict.proved else f"is not refuted: {verdict.reason}"
            found.doubt = f"a split at {point} changes the order of accesses to {found.broken[0]}, but {outcome}"
    return found


def _trace(op: ir.Operation, dim: int) -> Trace:
    marks = {"op": op}
    if op.name in NESTS:
        marks["loop"] = loop_of(op, dim)
    else:
        space_of(op).extent(dim)
    function = ops.enclosing(op, "func.func")
    if function is None:
        raise Undecided("it is not inside a func.func")
    on_memrefs = op.name in NESTS or any(ops.is_memref(value) for value in ops.free_values([op]))
    if op.name not in NESTS and not is_structured(op):
        space = space_of(op)
        if on_memrefs or space.kind(dim) != "parallel":
            raise Undecided("only its parallel dimensions can be split, and only on tensors")
        return trace_extent(dim, extent if isinstance(extent := space.extents[dim], int) else None)
    if not on_memrefs:
        return trace_alone(op, function)
    with on_buffers(function, marks) as copy:
        trace = trace_function(copy, argument_names(function))
    if trace.marks.keys() != marks.keys():
        raise Undecided(trace.gaps[0] if trace.gaps else "it never runs")
    return trace


def _attempt(op: ir.Operation, dim: int, point: int, options: Options) -> Verdict:
    """The verdict on a split of a copy."""
    *_, module = ops.ancestors(op)
    copy = module.clone(ip=False).operation
    gate = Gate(Options(min(options.timeout, _SECONDS), options.reassociate, infer=False))
    twin = walk(copy)[walk(module).index(op)]
    try:
        split_nest(gate, twin, dim, point) if op.name in NESTS else split(gate, twin, dim, [point])
    except Refused as refusal:
        return refusal.verdict
    return Verdict("proved")
