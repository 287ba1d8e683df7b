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
    if name == "neg" and first.op == t.APPLY and first.param == ("neg", ()):
        return first.args[0]
    return None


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
