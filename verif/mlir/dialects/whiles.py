"""`scf.while` loops that count. Any other is left to `opaque`, which compares its regions."""

from typing import NamedTuple

from verif.core import terms as t
from verif.core.errors import Unsupported
from verif.core.integers import ceil_divide, maximum
from verif.core.logic import less
from verif.core.nests import nest
from verif.core.sorts import INDEX
from verif.core.terms import Term, Terms
from verif.mlir.bindings import ir
from verif.mlir.buffers import maker
from verif.mlir.constants import constant
from verif.mlir.dialects.integers import PREDICATES, fits_signed
from verif.mlir.translator import Translator, Value, meaning
from verif.mlir.types import flags, type_of

_NOT_COUNTED = "a loop that does not count towards a fixed bound is not modelled"


class _Count(NamedTuple):
    """Argument `number` changes by `step` each time, for as long as `direction * it < direction * bound + slack`."""

    number: int
    step: Term
    bound: Term
    direction: int
    slack: int


def _invariant(tr: Translator, op: ir.Operation, value: ir.Value) -> Term:
    if maker(value) == "arith.constant":
        return constant(value.owner.operation, "value", value.type)
    block = value.owner.operation.block if isinstance(value, ir.OpResult) else value.owner
    if any(block == inner for region in op.regions for inner in region) or tr.values[value].risky:
        raise Unsupported(_NOT_COUNTED)
    return tr.values[value]


def _counted(tr: Translator, op: ir.Operation) -> _Count:
    test, body = (region.blocks[0] for region in op.regions)
    condition, *passed = test.operations[-1].operands
    arguments = list(test.arguments)
    if maker(condition) != "arith.cmpi":
        raise Unsupported(_NOT_COUNTED)
    predicate, (counter, bound) = PREDICATES[condition.owner.attributes["predicate"].value], condition.owner.operands
    direction = 1 if predicate[1] == "l" else -1
    if counter not in arguments:
        counter, bound, direction = bound, counter, -direction
    if predicate[0] != "s" or counter not in arguments or type_of(counter.type).sort.kind != "int":
        raise Unsupported(_NOT_COUNTED)
    number = arguments.index(counter)
    seen = [argument for argument, value in zip(body.arguments, passed) if value == counter]
    moved = body.operations[-1].operands[number]
    if maker(moved) not in ("arith.addi", "arith.subi") or "nuw" in flags(moved.owner.attributes["overflowFlags"]):
        raise Unsupported(_NOT_COUNTED)
    (old, step), sign = moved.owner.operands, 1 if maker(moved) == "arith.addi" else -1
    old, step = (step, old) if sign > 0 and old not in seen else (old, step)
    if old not in seen:
        raise Unsupported(_NOT_COUNTED)
    return _Count(number, _invariant(tr, op, step) * sign, _invariant(tr, op, bound), direction, predicate[2] == "e")


@meaning("scf.while")
def _while(tr: Translator, op: ir.Operation, operands: list[Value]) -> list[Value]:
    number, step, bound, direction, slack = _counted(tr, op)
    sort, start = type_of(op.operands[number].type).sort, tr.defined(operands[number], "the counter")
    if sort is INDEX:
        start, step, bound = map(tr.ideal, (start, step, bound))
    tr.require(less(0, step * direction), "a step of {} does not lead to the bound", step, role="modelled")
    count = ceil_divide((bound - start) * direction + slack, step * direction)
    last = start + maximum(count, t.ZERO) * step
    # An index is assumed to stay in range, unless it plainly does not.
    if sort is not INDEX or last.op == t.CONST or tr.ideal(last) is not last:
        tr.require(fits_signed(last, sort), "the counter wraps, which is not modelled", role="modelled")

    def test(counter: Term, others: list[Value]) -> list[Value]:
        return tr.region(op.regions[0], [*others[:number], counter, *others[number:]])[1:]

    def without_counter(values: list[Value]) -> list[Value]:
        return values[:number] + values[number + 1 :]

    def body(point: Terms, carried: list[Value]) -> list[Value]:
        return without_counter(tr.region(op.regions[1], test(start + point[0] * step, carried)))

    types = without_counter([operand.type for operand in op.operands])
    return test(last, tr.carry(nest, [count], without_counter(operands), types, body))
