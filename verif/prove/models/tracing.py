"""Traces a function, or one op of it. Tensors are first given buffers by MLIR's One-Shot Bufferize, on a copy."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from verif.core import clock
from verif.core import terms as t
from verif.core.errors import Unsupported
from verif.core.logic import conjuncts
from verif.core.sorts import IDEAL_LIMIT, INT
from verif.core.terms import Term
from verif.mlir.bindings import ir, plain_ops, run_passes, walk, where
from verif.mlir.flow import follow
from verif.mlir.source import argument_names
from verif.prove.models.steps import Mark, Trace
from verif.prove.models.tracer import MARK, TENSORS, Tracer

_BUFFERIZE = """builtin.module(one-shot-bufferize{allow-unknown-ops allow-return-allocs-from-loops
    bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map})"""
_FUNCTION = "verif_traced"


@contextmanager
def on_buffers(function: ir.Operation, marks: Mapping[str, ir.Operation] | None = None) -> Iterator[ir.Operation]:
    """A copy of `function` that works on memrefs. The copies of the ops in `marks` carry their keys."""
    module = function
    while module.parent is not None:
        module = module.parent
    copy = module.clone(ip=False).operation
    twins = dict(zip(walk(module), walk(copy)))
    twins[function].attributes[_FUNCTION] = ir.UnitAttr.get(module.context)
    for key, op in (marks or {}).items():
        twins[op].attributes[f"{MARK}{key}"] = ir.UnitAttr.get(module.context)
    has_tensors = any(isinstance(value.type, TENSORS) for op in twins for value in op.operands)
    twins.clear()
    try:
        if has_tensors:
            run_passes(_BUFFERIZE, copy)
    except ir.MLIRError as error:
        first = error.error_diagnostics[0] if error.error_diagnostics else None
        place = (first and where(first.location)) or where(function.location)
        reason = first.message if first else error
        raise Unsupported(f"{place}: its tensors cannot be given buffers: {reason}") from None
    yield next(op for op in walk(copy) if _FUNCTION in op.attributes)


def trace_function(function: ir.Operation, names: list[str], values: Mapping[str, int] | None = None) -> Trace:
    """`function` comes from `on_buffers`, and `names` are its arguments'. `values` fixes some sizes, by their names."""

    def run(sizes: Mapping[str, Term]) -> Trace:
        tracer, body = Tracer(function, sizes), function.regions[0]
        try:
            with clock.deep(), plain_ops():
                arguments = [tracer.argument(value, name) for value, name in zip(body.blocks[0].arguments, names)]
                return tracer.finish(follow(tracer, body, arguments))
        except Unsupported as error:
            raise Unsupported(f"{tracer.site if tracer.site.op else where(function.location)}: {error}") from None

    fixed = {name: t.const(value) for name, value in (values or {}).items()}
    first = run(fixed)
    equal = _equal_sizes(first)
    return run(equal | fixed) if equal else first


def trace_alone(op: ir.Operation, function: ir.Operation) -> Trace:
    """A structured op on tensors, marked as "op". Values do not alias, so what is around it does not matter."""
    arguments = dict(zip(function.regions[0].blocks[0].arguments, argument_names(function)))
    inner = {x for each in walk(op) for region in each.regions for block in region for x in block.arguments}
    inner |= {result for each in walk(op) for result in each.results}

    def run(sizes: Mapping[str, Term]) -> Trace:
        tracer = Tracer(function, sizes)
        for number, value in enumerate(x for each in walk(op)[1:] for x in each.operands if x not in inner):
            tracer.argument(value, arguments.get(value, f"value {number}"))
        names = [arguments.get(value, f"operand {number}") for number, value in enumerate(op.operands)]
        with clock.deep(), plain_ops():
            tracer.alone(op, names)
        return tracer.finish([])

    return run(_equal_sizes(run({})))


def trace_extent(dim: int, extent: int | None) -> Trace:
    """An op whose iterations along `dim` have nothing to do with each other. `extent` is None if it is dynamic."""
    size = (
        t.symbol(f"the extent of dimension {dim}", INT, within=(0, IDEAL_LIMIT)) if extent is None else t.const(extent)
    )
    return Trace(marks={"op": Mark((), 0, [(t.ZERO, size, t.ONE)] * (dim + 1), [], [])})


def _equal_sizes(trace: Trace) -> dict[str, Term]:
    """For each size that must equal a constant or an earlier size, that one."""
    order, leader = list(trace.symbols), dict[Term, Term]()

    def root(term: Term) -> Term:
        return root(leader[term]) if term in leader else term

    always = [each.condition for each in trace.obligations if not each.scope and each.role == "defined"]
    for gap in (part.args[0] for whole in always for part in conjuncts(whole) if part.op == t.EQ):
        symbols = [part for part in (gap.args if gap.op == t.SUM else (gap,)) if part in trace.symbols]
        for last, other in ((size, size + gap * sign) for size in symbols if size.lo == 0 for sign in (1, -1)):
            if (other in trace.symbols and other.lo == 0) or (other.op == t.CONST and other.param >= 0):
                ends = sorted({root(last), root(other)}, key=lambda end: order.index(end) if end in order else -1)
                if len(ends) == 2 and ends[1].op != t.CONST:
                    leader[ends[1]] = ends[0]
    return {trace.symbols[symbol]: root(symbol) for symbol in leader}
