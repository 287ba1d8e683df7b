"""The integer ops of `arith`, `index` and `math`, and constants and `select`."""

from collections.abc import Callable

from verif.core import terms as t
from verif.core.arrays import splat
from verif.core.errors import Unsupported
from verif.core.integers import ceil_divide, maximum, minimum, wrap
from verif.core.logic import (
    all_of,
    any_of,
    at_most,
    between,
    both,
    equal,
    indicator,
    is_zero,
    ite,
    less,
    negate,
    nonnegative,
    truth,
)
from verif.core.memory import View
from verif.core.poison import payload, poison, poisoned, strict, taint
from verif.core.scalars import apply
from verif.core.sorts import BOOL, INDEX, Sort, integer
from verif.core.terms import FALSE, Term
from verif.mlir.bindings import ir
from verif.mlir.buffers import either
from verif.mlir.constants import constant
from verif.mlir.dialects.elementwise import Scalar, each_element, scalar
from verif.mlir.translator import Translator, Value, meaning
from verif.mlir.types import DYNAMIC, type_of


def signed(value: Term) -> Term:
    """An `i1` is 0 or -1."""
    return -indicator(value) if value.sort is BOOL else value


def unsigned(value: Term, sort: Sort) -> Term:
    return indicator(value) if value.sort is BOOL else value + indicator(less(value, 0)) * (1 << sort.width)


def fitted(value: Term, sort: Sort) -> Term:
    """The low bits of an integer, as a value of `sort`."""
    return negate(is_zero(value % 2)) if sort is BOOL else wrap(value, sort)


def fits_signed(value: Term, sort: Sort) -> Term:
    return between(-(1 << sort.width - 1), value, (1 << sort.width - 1) - 1)


def fits_unsigned(value: Term, sort: Sort) -> Term:
    return between(0, value, (1 << sort.width) - 1)


def _in_range(value: Term, sort: Sort) -> Term:
    """A result that is known to fit, so that it needs no wrap."""
    return fitted(value, sort) if sort is BOOL else value


def pure(*names: str, attributes: str = "") -> Callable[[Callable[..., Term]], object]:
    """Register an op that is poison if an operand is, as a function of operands that are not."""
    return lambda compute: scalar(*names, attributes=attributes)(
        lambda use, *operands: strict(lambda *values: compute(use, *values), *operands)
    )


@meaning("arith.constant", "index.constant", "index.bool.constant", attributes="value")
def _constant(tr: Translator, op: ir.Operation, _: list[Value]) -> Value:
    if type_of(op.result.type).memref:
        raise Unsupported("a constant memref is not modelled")
    return constant(op, "value", op.result.type)


@meaning("ub.poison", attributes="value")
def _poison(tr: Translator, op: ir.Operation, _: list[Value]) -> Value:
    sort, shape, memref = type_of(op.result.type)
    if memref or DYNAMIC in (shape or ()) or str(op.attributes["value"]) != "#ub.poison":
        raise Unsupported("this kind of poison is not modelled")
    return poison(sort) if shape is None else splat(poison(sort), tuple(map(t.const, shape)), sort)


def _choice(_: Scalar, condition: Term, then: Term, otherwise: Term) -> Term:
    return taint(poisoned(condition), ite(payload(condition), then, otherwise))


@meaning("arith.select")
def _select(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    condition, then, otherwise = operands
    if not isinstance(then, View):
        # Even under one condition the shapes must agree: the op is elementwise, and is lowered as such.
        return each_element(tr, op, operands, _choice)
    tr.require(negate(poisoned(condition)), "a memref that is poison is not modelled", role="modelled")
    return either(payload(condition), then, otherwise)


def _promised(use: Scalar, operation: Callable[..., Term], *operands: Term) -> Term:
    """An op that wraps, unless its flags promise that it need not."""
    promises, exact = use.flags("overflowFlags"), operation(*map(signed, operands))
    broken = []
    if "nuw" in promises:
        broken.append(negate(fits_unsigned(operation(*[unsigned(x, use.of) for x in operands]), use.to)))
    if "nsw" in promises and use.to is INDEX:
        return taint(any_of(broken), use.tr.ideal(exact))
    if "nsw" in promises:
        broken.append(negate(fits_signed(exact, use.to)))
    return taint(any_of(broken), fitted(exact, use.to))


for _name, _operation in {"add": Term.__add__, "sub": Term.__sub__, "mul": Term.__mul__}.items():
    pure(f"arith.{_name}i", f"index.{_name}", attributes="overflowFlags")(
        lambda use, a, b, operation=_operation: _promised(use, operation, a, b)
    )
pure("arith.trunci", attributes="overflowFlags")(lambda use, a: _promised(use, lambda value: value, a))


@pure(
    "arith.extsi",
    "arith.extui",
    "arith.index_cast",
    "arith.index_castui",
    "index.casts",
    "index.castu",
    attributes="nonNeg",
)
def _cast(use: Scalar, value: Term) -> Term:
    broken = less(signed(value), 0) if "nonNeg" in use.op.attributes else FALSE
    if use.to.width > use.of.width:
        return taint(broken, unsigned(value, use.of) if use.op.name.endswith(("ui", "u")) else signed(value))
    # A cast is no index arithmetic: with an `index` wrap around it, it might be taken as ideal.
    sort = integer(INDEX.width) if use.to is INDEX else use.to
    return taint(broken, value if use.of is sort else fitted(value, sort))


def _floor(a: Term, b: Term) -> Term:
    return a // b if b.lo > 0 else ite(less(0, b), a // b, -a // -b)


def _inexact(a: Term, b: Term) -> Term:
    return negate(is_zero(a - _floor(a, b) * b))


def _truncated(a: Term, b: Term) -> Term:
    def positive(a: Term, b: Term) -> Term:
        return a // b + indicator(both(less(a, 0), negate(is_zero(a % b))))

    return positive(a, b) if b.lo > 0 else ite(less(0, b), positive(a, b), positive(-a, -b))


def _may_be(value: Term, test: Callable[[Term], Term]) -> Term:
    """Poison and uninitialised memory may be the very value at which an op traps."""
    return any_of([poisoned(value), test(signed(payload(value)))])


def _division(name: str, on_index: str, compute: Callable[[Term, Term], Term]) -> None:
    is_signed = name.endswith("si")

    @scalar(f"arith.{name}", f"index.{on_index}", attributes="isExact")
    def divide(use: Scalar, dividend: Term, divisor: Term) -> Term:
        tr, sort = use.tr, use.to
        divisor = tr.defined(divisor, "the divisor")
        tr.require(negate(is_zero(signed(divisor))), "the divisor is 0")
        if is_signed:
            least = _may_be(dividend, lambda a: equal(a, -(1 << sort.width - 1)))
            tr.require(negate(both(least, equal(signed(divisor), -1))), "the smallest integer is divided by -1")

        def result(dividend: Term) -> Term:
            a, b = (signed(x) if is_signed else unsigned(x, sort) for x in (dividend, divisor))
            value = _in_range(compute(a, b), sort) if is_signed else fitted(compute(a, b), sort)
            return taint(_inexact(a, b) if "isExact" in use.op.attributes else FALSE, value)

        return strict(result, dividend)


_division("divsi", "divs", _truncated)
_division("remsi", "rems", lambda a, b: a - b * _truncated(a, b))
_division("floordivsi", "floordivs", _floor)
_division("ceildivsi", "ceildivs", lambda a, b: ite(less(0, b), ceil_divide(a, b), ceil_divide(-a, -b)))
_division("divui", "divu", Term.__floordiv__)
_division("remui", "remu", Term.__mod__)
_division("ceildivui", "ceildivu", ceil_divide)


@pure(
    "arith.shli",
    "arith.shrsi",
    "arith.shrui",
    "index.shl",
    "index.shrs",
    "index.shru",
    attributes="overflowFlags isExact",
)
def _shift(use: Scalar, value: Term, amount: Term) -> Term:
    sort, amount = use.to, signed(amount)
    scale = maximum(apply("pow2", (minimum(amount, t.const(sort.width - 1)),), integer(sort.width + 1)), t.ONE)
    valid = between(0, amount, sort.width - 1)
    if "shl" in use.op.name:
        shifted = use.tr.guarded(valid, lambda: _promised(use, lambda a: a * scale, value))
    else:
        a = signed(value) if "shrs" in use.op.name else unsigned(value, sort)
        shifted = taint(_inexact(a, scale) if "isExact" in use.op.attributes else FALSE, fitted(a // scale, sort))
    return taint(negate(valid), shifted)


def bitwise(name: str, a: Term, b: Term, sort: Sort) -> Term:
    if sort is BOOL:
        return {"and": all_of, "or": any_of}[name]((a, b)) if name != "xor" else negate(equal(a, b))
    a, b = (b, a) if a.op == t.CONST else (a, b)
    if b.op == t.CONST:
        # Masks of low or of high bits are arithmetic, which the solvers for indices understand.
        mask = b.param
        if mask == -1:
            return {"and": a, "or": b, "xor": wrap(-1 - a, sort)}[name]
        if name == "and" and mask >= 0 and mask & (mask + 1) == 0:
            return a % (mask + 1)
        if name == "and" and mask < 0 and -mask & (-mask - 1) == 0:
            return a // -mask * -mask
    return t.ZERO if name == "xor" and a is b else apply(name, (a, b), sort)


def extreme(name: str, a: Term, b: Term, sort: Sort) -> Term:
    """`maxs`, `mins`, `maxu` or `minu`."""
    pick = maximum if name.startswith("max") else minimum
    if name.endswith("s"):
        return _in_range(pick(signed(a), signed(b)), sort)
    return fitted(pick(unsigned(a, sort), unsigned(b, sort)), sort)


for _name in ("and", "or", "xor"):
    pure(f"arith.{_name}i", f"index.{_name}")(lambda use, a, b, name=_name: bitwise(name, a, b, use.to))
for _name in ("maxs", "mins", "maxu", "minu"):
    pure(f"arith.{_name}i", f"index.{_name}")(lambda use, a, b, name=_name: extreme(name, a, b, use.to))

PREDICATES = ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")


@pure("arith.cmpi", "index.cmp", attributes="predicate pred")
def _compare(use: Scalar, a: Term, b: Term) -> Term:
    attributes = use.op.attributes
    if "predicate" in attributes:
        name = PREDICATES[attributes["predicate"].value]
    else:
        # The bindings give that of `index.cmp` only as text: `#index<cmp_predicate slt>`.
        name = str(attributes["pred"]).removesuffix(">").split()[-1]
    if name in ("eq", "ne"):
        return equal(equal(a, b), truth(name == "eq"))
    a, b = (signed(x) if name[0] == "s" else unsigned(x, use.of) for x in (a, b))
    return (less if name[2] == "t" else at_most)(*((a, b) if name[1] == "l" else (b, a)))


@pure("arith.addui_extended")
def _add_with_carry(use: Scalar, a: Term, b: Term) -> Term:
    total = unsigned(a, use.of) + unsigned(b, use.of)
    return negate(fits_unsigned(total, use.of)) if use.result else fitted(total, use.to)


@pure("arith.mulsi_extended", "arith.mului_extended")
def _wide_product(use: Scalar, a: Term, b: Term) -> Term:
    a, b = (signed(x) if "mulsi" in use.op.name else unsigned(x, use.of) for x in (a, b))
    return fitted(a * b // (1 << use.to.width * use.result), use.to)


@pure("math.absi")
def _absolute(use: Scalar, value: Term) -> Term:
    return fitted(ite(nonnegative(signed(value)), signed(value), -signed(value)), use.to)


@pure("math.ctlz", "math.cttz", "math.ctpop")
def _count_bits(use: Scalar, value: Term) -> Term:
    return fitted(apply(use.op.name.removeprefix("math."), (signed(value),), integer(use.to.width)), use.to)


@scalar("math.ipowi")
def _power(use: Scalar, base: Term, exponent: Term) -> Term:
    divides_by_zero = both(_may_be(base, is_zero), _may_be(exponent, lambda n: less(n, 0)))
    use.tr.require(negate(divides_by_zero), "0 is raised to a negative power")
    return strict(
        lambda a, b: fitted(apply("ipow", (signed(a), signed(b)), integer(use.to.width)), use.to), base, exponent
    )
