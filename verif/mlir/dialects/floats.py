"""The floating-point ops of `arith` and `math`."""

from collections.abc import Callable

from verif.core import numerics
from verif.core.errors import Unsupported
from verif.core.logic import any_of, both, negate
from verif.core.poison import payload, strict, taint
from verif.core.promises import is_infinite, is_nan, promising
from verif.core.scalars import apply, number
from verif.core.sorts import BOOL, integer
from verif.core.terms import Term
from verif.mlir.dialects.elementwise import Scalar, scalar
from verif.mlir.dialects.integers import fitted, signed, unsigned

_LICENCES = frozenset(("reassoc", "nsz", "arcp", "contract", "afn"))


def floating(*names: str) -> Callable[[Callable[..., Term]], object]:
    """Register a function of a `Scalar`, its fast-math licences and the operands. `nnan` and `ninf` are promises."""

    def register(compute: Callable[..., Term]) -> object:
        def promised(use: Scalar, *operands: Term) -> Term:
            flags = use.flags("fastmath")
            if not flags:
                return compute(use, (), *operands)
            flags = _LICENCES | {"nnan", "ninf"} if "fast" in flags else flags
            value = compute(use, tuple(sorted(flags & _LICENCES)), *operands)
            return promising(flags, operands, value)

        return scalar(*names, attributes="fastmath predicate")(promised)

    return register


_FUNCTIONS = {
    **{
        f"arith.{name}f": name for name in ("add", "mul", "div", "rem", "neg", "maximum", "minimum", "maxnum", "minnum")
    },
    **{f"math.{name}": name for name in ("sqrt", "copysign", "floor", "ceil", "trunc", "round", "roundeven", "fma")},
    **{f"math.{name}": name for name in numerics.INEXACT if not name.startswith("pow")},
    "vector.fma": "fma",
    "math.absf": "abs",
    "math.powf": "pow",
    "arith.extf": "convert",
    "arith.truncf": "convert",
}

for _op, _name in _FUNCTIONS.items():
    floating(_op)(lambda use, flags, *operands, name=_name: apply(name, operands, use.to, flags))


@floating("arith.subf")
def _subtract(use: Scalar, flags: tuple[str, ...], a: Term, b: Term) -> Term:
    return apply("add", (a, apply("neg", (b,), use.to)), use.to, flags)


@floating("math.fpowi")
def _integer_power(use: Scalar, flags: tuple[str, ...], base: Term, exponent: Term) -> Term:
    return strict(lambda n: apply("powi", (base, signed(n)), use.to, flags), exponent)


@floating("math.sincos")
def _sine_and_cosine(use: Scalar, flags: tuple[str, ...], x: Term) -> Term:
    return apply(("sin", "cos")[use.result], (x,), use.to, flags)


@floating("math.clampf")
def _clamp(use: Scalar, flags: tuple[str, ...], x: Term, least: Term, most: Term) -> Term:
    clamped = apply("maximum", (apply("minimum", (x, most), use.to, flags), least), use.to, flags)
    return taint(apply("lt", (payload(most), payload(least)), BOOL), clamped)


@floating("math.isnan", "math.isinf", "math.isfinite", "math.isnormal")
def _classify(use: Scalar, _: tuple[str, ...], operand: Term) -> Term:
    def test(x: Term) -> Term:
        finite = negate(any_of([is_nan(x), is_infinite(x)]))
        smallest = number(2.0 ** (2 - 2 ** (x.sort.width - x.sort.precision - 1)), x.sort)
        normal = both(finite, negate(apply("lt", (apply("abs", (x,), x.sort), smallest), BOOL)))
        classes = {"nan": is_nan(x), "inf": is_infinite(x), "finite": finite, "normal": normal}
        return classes[use.op.name.removeprefix("math.is")]

    return strict(test, operand)


#: The predicates of `arith.cmpf`, by number. Those that hold of a NaN are given as the negation of one that does not.
_PREDICATES = (
    *("false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord"),
    *("not one", "not ole", "not olt", "not oge", "not ogt", "not oeq", "not ord", "not false"),
)


@floating("arith.cmpf")
def _compare(use: Scalar, _: tuple[str, ...], left: Term, right: Term) -> Term:
    negated, _space, name = _PREDICATES[use.op.attributes["predicate"].value].rpartition(" ")

    def test(a: Term, b: Term) -> Term:
        below, above, same = apply("lt", (a, b), BOOL), apply("lt", (b, a), BOOL), apply("eq", (a, b), BOOL)
        cases = {
            "false": [],
            "oeq": [same],
            "ogt": [above],
            "oge": [above, same],
            "olt": [below],
            "ole": [below, same],
            "one": [below, above],
            "ord": [negate(apply("unordered", (a, b), BOOL))],
        }
        return negate(any_of(cases[name])) if negated else any_of(cases[name])

    return strict(test, left, right)


@scalar("arith.sitofp", "arith.uitofp", attributes="nonNeg")
def _from_integer(use: Scalar, operand: Term) -> Term:
    if "nonNeg" in use.op.attributes:
        raise Unsupported("its flag `nneg` is not modelled")
    value = signed if use.op.name == "arith.sitofp" else lambda n: unsigned(n, use.of)
    return strict(lambda n: apply("from_int", (value(n),), use.to), operand)


@scalar("arith.fptosi", "arith.fptoui")
def _to_integer(use: Scalar, operand: Term) -> Term:
    width = use.to.width
    least, beyond = (-(2.0 ** (width - 1)), 2.0 ** (width - 1)) if use.op.name == "arith.fptosi" else (0.0, 2.0**width)

    def convert(x: Term) -> Term:
        whole = apply("trunc", (x,), x.sort)
        too_low = any_of([apply("lt", (whole, number(least, x.sort)), BOOL), is_infinite(x)])
        fits = both(negate(too_low), apply("lt", (whole, number(beyond, x.sort)), BOOL))
        return taint(negate(fits), fitted(apply("to_int", (x,), integer(width + 1)), use.to))

    return strict(convert, operand)


@scalar("arith.bitcast", "tensor.bitcast", "vector.bitcast")
def _bitcast(use: Scalar, operand: Term) -> Term:
    if use.of.width != use.to.width:
        raise Unsupported("a cast between widths is not modelled")

    def cast(x: Term) -> Term:
        bits = apply("bits", (x,), integer(use.of.width)) if use.of.kind == "float" else x
        return apply("from_bits", (bits,), use.to) if use.to.kind == "float" else bits

    return operand if use.of is use.to else strict(cast, operand)
