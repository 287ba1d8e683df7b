"""Named functions of scalars: all float arithmetic, the bitwise operations, and ops that we know nothing about."""

import math
from collections.abc import Hashable

from verif.core import numerics
from verif.core import terms as t
from verif.core.integers import multiply
from verif.core.logic import truth
from verif.core.poison import poison
from verif.core.sorts import BOOL, WORLD, Sort
from verif.core.terms import Term

COMMUTATIVE = frozenset(("add", "mul", "maximum", "minimum", "maxnum", "minnum", "and", "or", "xor", "eq", "unordered"))
_UNDOES = {"neg": "neg", "bits": "from_bits"}


def number(value: float, sort: Sort) -> Term:
    """The constant of `sort` nearest to `value`."""
    if sort.kind == "float":
        return t.make(t.CONST, (), float(numerics.rounded(value, sort)).hex(), sort)
    return truth(bool(value)) if sort is BOOL else t.const(int(value))


def value_of(constant: Term) -> float:
    return float.fromhex(constant.param) if isinstance(constant.param, str) else constant.param


def neutral(name: str, sort: Sort) -> Term | None:
    """The `e` for which `name(x, e)` is exactly `x`, for every `x`."""
    values = {
        "add": -0.0,
        "mul": 1.0,
        "maximum": -math.inf,
        "minimum": math.inf,
        "maxnum": math.nan,
        "minnum": math.nan,
    }
    value = (values if sort.kind == "float" else {"and": -1, "or": 0, "xor": 0}).get(name)
    return None if value is None else number(value, sort)


def apply(name: str, args: t.Terms, sort: Sort, flags: tuple[str, ...] = ()) -> Term:
    """One of `numerics.FUNCTIONS`. It is poison if an argument is. `flags` are fast-math licences to be inexact."""
    constants = 0
    for arg in args:
        if arg.op == t.POISON:
            return poison(sort, unspecified=arg.param)
        constants += arg.op == t.CONST
    if name == "times":
        return multiply(*args)
    if name in COMMUTATIVE and args[0].id > args[1].id:
        args = args[::-1]
    elif name == "fma" and args[0].id > args[1].id:
        args = (args[1], args[0], args[2])
    if not flags and (simpler := _exact_identity(name, args, sort, constants)):
        return simpler
    return t.make(t.APPLY, args, (name, flags), sort, risky=any(arg.risky for arg in args))


def _exact_identity(name: str, args: t.Terms, sort: Sort, constants: int) -> Term | None:
    first = args[0]
    if constants == len(args) and name not in numerics.INEXACT:
        values = [value_of(arg) for arg in args]
        if not numerics.is_open(name, values):
            return number(numerics.compute(name, values, first.sort, sort), sort)
    if constants and name in COMMUTATIVE and (unit := neutral(name, sort)) in args:
        return args[1] if first is unit else first
    if name in ("and", "or", "maximum", "minimum", "maxnum", "minnum") and first is args[1]:
        return first
    if name == "div" and args[1].op == t.CONST and _has_exact_inverse(value_of(args[1]), sort):
        return apply("mul", (first, number(1 / value_of(args[1]), sort)), sort)
    if name == "mul" and constants and (minus_one := number(-1, sort)) in args:
        return apply("neg", (args[1] if first is minus_one else first,), sort)
    if name == "convert" and first.op == t.APPLY and first.param == ("convert", ()) and _widens(first):
        return first.args[0] if first.args[0].sort is sort else apply(name, first.args, sort)
    if name in ("abs", "unordered") and first is args[-1] and first.op == t.APPLY and first.param == ("neg", ()):
        return apply(name, first.args * len(args), sort)
    if name in _UNDOES and first.op == t.APPLY and first.param == (_UNDOES[name], ()):
        return first.args[0]
    return None


def _has_exact_inverse(value: float, sort: Sort) -> bool:
    return (
        abs(math.frexp(value)[0]) == 0.5 and math.isfinite(1 / value) and numerics.rounded(1 / value, sort) == 1 / value
    )


def _widens(conversion: Term) -> bool:
    """Whether it is exact. Of two formats of one width, neither holds the other."""
    return conversion.sort.width > conversion.args[0].sort.width


def opaque(key: Hashable, args: t.Terms, sort: Sort, shape: t.Terms | None = None) -> Term:
    """A value of which we know only that equal keys and arguments, which may be arrays, give equal values."""
    risky = sort is not WORLD and any(arg.risky for arg in args)
    param = (key, len(args), shape is None)
    return t.make(t.OPAQUE, args + (shape or ()), param, sort, shape=shape, risky=risky)


@t.rebuilds(t.OPAQUE)
def _opaque(term: Term, args: t.Terms) -> Term:
    key, count, scalar = term.param
    return opaque(key, args[:count], term.sort, None if scalar else args[count:])


t.rebuilds(t.APPLY)(lambda term, args: apply(term.param[0], args, term.sort, term.param[1]))
