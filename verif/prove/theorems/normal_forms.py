"""Lets a theorem speak of what the normaliser really builds."""

from collections.abc import Callable
from math import prod

from verif.core import terms as t
from verif.core.sorts import BOOL, INT
from verif.prove.theorems import formula as f
from verif.prove.theorems.formula import Formula, Operand

_Ranged = Formula | int | tuple[Formula, t.Bounds]


def normalised(build: Callable[..., t.Term], *operands: _Ranged) -> Formula:
    """The term that `build` makes of core symbols, read back with `operands` in their place.

    An operand may come with a range, which the normaliser then relies on, and which the theorem must give.
    """
    meanings: dict[t.Term, Formula] = {}

    def symbol(operand: _Ranged) -> t.Term:
        if isinstance(operand, int):
            return t.const(operand)
        value, bounds = operand if isinstance(operand, tuple) else (operand, None)
        made = t.symbol(f"{value.text} in {bounds}", BOOL if value.sort == f.BOOL else INT, within=bounds)
        meanings[made] = value
        return made

    def read(term: t.Term) -> Formula:
        return meanings[term] if term in meanings else f.lift(_MEANINGS[term.op](term.param, *map(read, term.args)))

    return read(build(*map(symbol, operands)))


def wrapped(number: Formula, width: int) -> Formula:
    """The signed integer of `width` bits that equals `number` modulo 2 ** width."""
    half = 1 << width - 1
    return (number + half) % (2 * half) - half


_MEANINGS: dict[str, Callable[..., Operand]] = {
    t.CONST: lambda value: value,
    t.SUM: lambda param, *args: sum((scale * arg for scale, arg in zip(param[0], args)), param[1]),
    t.PRODUCT: lambda _, *args: prod(args),
    t.DIV: lambda _, dividend, divisor: dividend // divisor,
    t.MIN: lambda _, *args: f.ORDER.min(*args),
    t.MAX: lambda _, *args: f.ORDER.max(*args),
    t.WRAP: lambda sort, arg: wrapped(arg, sort.width),
    t.GE: lambda _, arg: arg >= 0,
    t.EQ: lambda _, arg: arg == 0,
    t.NOT: lambda _, arg: ~arg,
    t.AND: lambda _, *args: f.all_of(args),
    t.OR: lambda _, *args: f.any_of(args),
    t.ITE: lambda _, *args: f.choose(*args),
}
