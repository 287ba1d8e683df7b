"""SMT-LIB terms with Python's operators, so that a transform's own arithmetic can be run on them.

Nothing is simplified: the normaliser is among the things on trial. Each term knows the condition under which it is
defined, which is that every divisor in it is positive.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple, TypeAlias

INT, BOOL, VALUE = "Int", "Bool", "Value"
Operand: TypeAlias = "Formula | int"


def _operator(name: str, sort: str, swapped: bool = False) -> Callable[["Formula", Operand], "Formula"]:
    return lambda left, right: call(name, sort, *((right, left) if swapped else (left, right)))


@dataclass(frozen=True, eq=False)
class Formula:
    text: str
    sort: str
    #: Conditions, as text, that must all hold for it to have a value.
    needs: frozenset[str] = frozenset()

    __add__, __radd__ = _operator("+", INT), _operator("+", INT, swapped=True)
    __sub__, __rsub__ = _operator("-", INT), _operator("-", INT, swapped=True)
    __mul__, __rmul__ = _operator("*", INT), _operator("*", INT, swapped=True)
    __floordiv__, __rfloordiv__ = _operator("div", INT), _operator("div", INT, swapped=True)
    __mod__, __rmod__ = _operator("mod", INT), _operator("mod", INT, swapped=True)
    __lt__, __le__ = _operator("<", BOOL), _operator("<=", BOOL)
    __gt__, __ge__ = _operator(">", BOOL), _operator(">=", BOOL)
    __eq__, __ne__ = _operator("=", BOOL), _operator("distinct", BOOL)  # type: ignore[assignment]
    __and__ = __rand__ = _operator("and", BOOL)
    __or__ = __ror__ = _operator("or", BOOL)

    def __neg__(self) -> "Formula":
        return call("-", INT, self)

    def __invert__(self) -> "Formula":
        return call("not", BOOL, self)

    def __bool__(self) -> bool:
        raise TypeError("a formula has no truth value; write `&`, `|`, `~` and `within`, not `and` or `a <= b < c`")

    @property
    def defined(self) -> "Formula":
        return all_of(Formula(need, BOOL) for need in sorted(self.needs))


def lift(value: Operand) -> Formula:
    if isinstance(value, Formula):
        return value
    if isinstance(value, bool):
        return Formula(str(value).lower(), BOOL)
    if not isinstance(value, int):
        raise TypeError(f"expected an integer or a formula, but got {value!r}")
    return Formula(str(value) if value >= 0 else f"(- {-value})", INT)


def call(name: str, sort: str, *operands: Operand) -> Formula:
    args = [lift(operand) for operand in operands]
    needs = frozenset().union(*(arg.needs for arg in args))
    if name in ("div", "mod"):
        # SMT-LIB's division floors just where the divisor is positive.
        needs |= {f"(> {args[1].text} 0)"}
    return Formula(f"({name} {' '.join(arg.text for arg in args)})", sort, needs)


def _only_if(condition: Formula, value: Operand) -> Formula:
    """`value`, which need be defined only where `condition` holds."""
    value = lift(value)
    return Formula(value.text, value.sort, frozenset(f"(=> {condition.text} {need})" for need in value.needs))


def implies(premise: Operand, conclusion: Operand) -> Formula:
    return call("=>", BOOL, premise, _only_if(lift(premise), conclusion))


def choose(condition: Operand, then: Operand, otherwise: Operand) -> Formula:
    condition = lift(condition)
    return call("ite", lift(then).sort, condition, _only_if(condition, then), _only_if(~condition, otherwise))


def _joined(name: str, conditions: Iterable[Operand], neutral: bool) -> Formula:
    found = list(conditions) or [neutral]
    return call(name, BOOL, *found) if len(found) > 1 else lift(found[0])


def all_of(conditions: Iterable[Operand]) -> Formula:
    return _joined("and", conditions, True)


def any_of(conditions: Iterable[Operand]) -> Formula:
    return _joined("or", conditions, False)


def within(position: Operand, size: Operand) -> Formula:
    """`0 <= position < size`."""
    return (lift(position) >= 0) & (lift(position) < size)


def inside(index: Sequence[Operand], shape: Sequence[Operand]) -> Formula:
    return all_of(within(position, size) for position, size in zip(index, shape, strict=True))


def equal(left: Sequence[Operand], right: Sequence[Operand]) -> Formula:
    """Whether two lists are the same, in their length too."""
    return all_of(lift(a) == b for a, b in zip(left, right)) if len(left) == len(right) else lift(False)


def unique_quotient(dividend: Formula, divisor: Formula, quotient: Formula) -> Formula:
    """The lemma that most claims about division need: what leaves a remainder in range is the quotient."""
    return implies(within(dividend - quotient * divisor, divisor), dividend // divisor == quotient)


def scaling(factor: Formula, number: Formula) -> Formula:
    """A lemma for inequalities: a positive factor keeps a sign, and a negative number stays a whole factor below 0."""
    return implies(factor > 0, choose(number >= 0, factor * number >= 0, factor * number <= -factor))


def scaled_division(dividend: Formula, divisor: Formula, weight: Formula) -> Formula:
    """A lemma for sums of digits: quotient and remainder add up under any weight."""
    parts = weight * divisor * (dividend // divisor) + weight * (dividend % divisor)
    return implies(divisor > 0, weight * dividend == parts)


class _Order(NamedTuple):
    min: Callable[..., Formula]
    max: Callable[..., Formula]


#: The minimum and the maximum of formulas, in the form that the transforms take them.
ORDER = _Order(
    lambda *numbers: reduce(lambda a, b: choose(lift(a) <= b, a, b), numbers),
    lambda *numbers: reduce(lambda a, b: choose(lift(a) >= b, a, b), numbers),
)
