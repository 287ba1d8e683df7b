"""The `scf` dialect: loops and branches."""

from collections.abc import Callable, Sequence

from verif.core import terms as t
from verif.core.errors import Unsupported
from verif.core.integers import ceil_divide
from verif.core.logic import equal, less
from verif.core.parallel import SharedTensor, forall, parallel
from verif.core.scalars import apply
from verif.core.sorts import INDEX
from verif.core.terms import Term, Terms
from verif.mlir.bindings import ir
from verif.mlir.dialects.handover import counted_loop
from verif.mlir.dialects.integers import fitted, signed, unsigned
from verif.mlir.dialects.shapes import copy, slice_of
from verif.mlir.flow import follow
from verif.mlir.translator import Translator, Value, meaning, segments, shaped
from verif.mlir.types import flags, type_of


def ranges(
    tr: Translator, lows: Sequence[Term], highs: Sequence[Term], steps: Sequence[Term]
) -> tuple[list[Term], Callable[[Terms], list[Term]]]:
    """The trip counts of some loops, and the function from their counters to their induction variables."""
    for step in steps:
        tr.require(less(0, step), "the step is {}", step)
    counts = [ceil_divide(high - low, step) for low, high, step in zip(lows, highs, steps)]
    return counts, lambda point: [low + counter * step for low, counter, step in zip(lows, point, steps)]


@meaning("scf.for", attributes="unsignedCmp")
def _for(tr: Translator, op: ir.Operation, operands: list[Value]) -> list[Value]:
    sort, is_unsigned = type_of(op.operands[0].type).sort, "unsignedCmp" in op.attributes
    bounds = [(tr.control if sort is INDEX else tr.defined)(bound, "a bound") for bound in operands[:3]]
    low, high, step = ([unsigned(bound, sort) if is_unsigned else signed(bound)] for bound in bounds)
    counts, variables = ranges(tr, low, high, step)

    def variable(point: Terms) -> Term:
        [value] = variables(point)
        return fitted(value, sort) if is_unsigned or sort.width == 1 else value

    return counted_loop(tr, op, counts[0], operands[3:], variable)


@meaning("scf.if")
def _if(tr: Translator, op: ir.Operation, operands: list[Value]) -> list[Value]:
    condition = tr.defined(operands[0], "the condition")
    return tr.fork(condition, lambda: tr.region(op.regions[0]), lambda: tr.region(op.regions[1]))


@meaning("scf.index_switch", attributes="cases")
def _switch(tr: Translator, op: ir.Operation, operands: list[Value]) -> list[Value]:
    value, cases = tr.defined(operands[0], "the index"), list(op.attributes["cases"])

    def case(k: int) -> list[Value]:
        if k == len(cases):
            return tr.region(op.regions[0])
        return tr.fork(equal(value, cases[k]), lambda: tr.region(op.regions[k + 1]), lambda: case(k + 1))

    return case(0)


@meaning("scf.execute_region", attributes="no_inline")
def _execute_region(tr: Translator, op: ir.Operation, _: list[Value]) -> list[Value]:
    return follow(tr, op.regions[0], [])


@meaning("scf.forall", attributes="staticLowerBound staticUpperBound staticStep mapping")
def _forall(tr: Translator, op: ir.Operation, operands: list[Value]) -> Terms:
    *dynamic, outputs = segments(op, operands)
    names = ("staticLowerBound", "staticUpperBound", "staticStep")
    counts, variables = ranges(tr, *[tr.mixed(op.attributes[n], given, "a bound") for n, given in zip(names, dynamic)])
    block = op.regions[0].blocks[0]

    def body(point: Terms, shared: list[SharedTensor]) -> None:
        end = tr.block_until_end(block, [*variables(point), *[tensor.variable for tensor in shared]])
        targets = dict(zip(list(block.arguments)[len(point) :], shared))
        for insert in (view.operation for view in end.regions[0].blocks[0].operations):
            if insert.name != "tensor.parallel_insert_slice" or insert.operands[1] not in targets:
                raise Unsupported(f"{insert.name} in its terminator is not modelled")
            tr.visit(insert)
            [source], _, *bounds = segments(insert, [tr.values[operand] for operand in insert.operands])
            target = targets[insert.operands[1]].view
            shape, locate, _ = slice_of(tr, insert, target, bounds, insert.operands[0].type)
            copy(tr, source, target.through(shape, locate))

    return forall(tr, counts, [shaped(output) for output in outputs], body)


def any_order(combined: Term, accumulator: Term) -> Term:
    """The step of a reduction whose order is left open. Only float sums and products can show it."""
    if combined.op == t.APPLY and combined.param[0] in ("add", "mul") and accumulator in combined.args:
        return apply(combined.param[0], combined.args, combined.sort, tuple(sorted({*combined.param[1], "reassoc"})))
    return combined


#: Combiners that are associative and commutative, at least up to rounding.
_COMBINERS = {
    *(f"arith.{name}i" for name in ("add", "mul", "and", "or", "xor", "maxs", "mins", "maxu", "minu")),
    *(f"arith.{name}f" for name in ("add", "mul", "maximum", "minimum", "maxnum", "minnum")),
}


@meaning("scf.parallel")
def _parallel(tr: Translator, op: ir.Operation, operands: list[Value]) -> list[Value]:
    *bounds, inits = segments(op, operands)
    counts, variables = ranges(tr, *[tr.controls(given, "a bound") for given in bounds])

    def body(point: Terms, carried: list[Value]) -> list[Value]:
        end = tr.block_until_end(op.regions[0].blocks[0], variables(point))
        return [reduce(*parts) for parts in zip(end.regions, carried, [tr.values[x] for x in end.operands])]

    def reduce(region: ir.Region, accumulator: Term, value: Term) -> Term:
        block = region.blocks[0]
        *ops, end = block.operations
        plain = len(ops) == 1 and ops[0].name in _COMBINERS and set(ops[0].operands) == set(block.arguments)
        if not plain or end.operands[0] != ops[0].result or accumulator.shape is not None:
            raise Unsupported("a reduction that may depend on its order is not modelled")
        if any(name in ops[0].attributes and flags(ops[0].attributes[name]) for name in ("overflowFlags", "fastmath")):
            raise Unsupported("flags on a reduction in any order are not modelled")
        return any_order(tr.block(block, [accumulator, value])[0], accumulator)

    return tr.carry(parallel, counts, inits, op.results.types, body)
