"""The types of scalars and of array elements."""

import math
from dataclasses import dataclass
from functools import cache
from typing import Literal

#: Ideal index arithmetic is taken to stay within this distance of zero.
IDEAL_LIMIT = 1 << 62

#: Bits of precision and of exponent of the formats whose arithmetic we model.
_IEEE = {"f16": (11, 5), "bf16": (8, 8), "f32": (24, 8), "f64": (53, 11)}
FLOAT_NAMES = frozenset(_IEEE)


@dataclass(frozen=True, eq=False, repr=False)
class Sort:
    name: str
    kind: Literal["int", "bool", "float", "opaque"]
    width: int = 0
    #: An integer is held as its signed value, whatever its width.
    lo: float = -math.inf
    hi: float = math.inf
    precision: int = 0

    @property
    def largest(self) -> float:
        """Of the finite floats."""
        return math.ldexp(2 - 2.0 ** (1 - self.precision), 2 ** (self.width - self.precision - 1) - 1)

    def __repr__(self) -> str:
        return self.name


def _signed(name: str, width: int) -> Sort:
    return Sort(name, "int", width, -(1 << width - 1), (1 << width - 1) - 1)


#: The sort of all computed integers: a width shows only where a term wraps.
INT = Sort("int", "int")
INDEX = _signed("index", 64)
BOOL = Sort("i1", "bool", 1)
#: The history of outside effects.
WORLD = Sort("world", "opaque")


@cache
def integer(width: int) -> Sort:
    """The integers of a width. `i1` is `BOOL`; this gives its arithmetic, on 0 and -1."""
    return _signed(f"i{width}", width)


@cache
def floating(name: str) -> Sort:
    precision, exponent = _IEEE[name]
    return Sort(name, "float", precision + exponent, precision=precision)


@cache
def opaque(name: str) -> Sort:
    """A type whose values can only be moved about and handed to opaque ops."""
    return Sort(name, "opaque")
