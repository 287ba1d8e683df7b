"""What each named function computes, on NumPy arrays or plain numbers. Floats of every format are held as `float64`."""

import math
import operator
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from verif.core.integers import signed
from verif.core.sorts import Sort

if TYPE_CHECKING:
    from fractions import Fraction

_NATIVE: dict[str, Any] = {"f16": np.float16, "f32": np.float32, "f64": np.float64}


def rounded(value: Any, sort: Sort) -> Any:
    """Round to nearest, ties to even. For + - * / and sqrt, going through `float64` first changes nothing."""
    with np.errstate(all="ignore"):
        if sort.name in _NATIVE:
            return np.float64(_NATIVE[sort.name](value))
        # bf16 has the exponents of f32, so that conversion supplies the overflow.
        exponent = np.maximum(np.frexp(np.float64(value))[1], -125) - sort.precision
        return np.float64(np.float32(np.ldexp(np.rint(np.ldexp(np.float64(value), -exponent)), exponent)))


def _each(function: Callable[..., Any], kind: Any = np.float64) -> Callable[..., Any]:
    return lambda *args: np.vectorize(function, otypes=[kind])(*args)[()]


def _nearest(exact: "Fraction | int", sort: Sort) -> float:
    """A `float64` that `rounded` takes to the value of `sort` nearest to `exact`."""
    try:
        near = float(exact)
    except OverflowError:
        return math.inf if exact > 0 else -math.inf
    if sort.width < 64 and near != exact and not int(np.float64(near).view(np.int64)) & 1:
        return math.nextafter(near, math.inf if exact > near else -math.inf)  # round to odd: no tie is invented
    return near


def _fma(a: float, b: float, c: float, sort: Sort) -> float:
    from fractions import Fraction

    if not (math.isfinite(a) and math.isfinite(b)):
        return a * b + c
    if not math.isfinite(c):
        return c
    exact = Fraction(a) * Fraction(b) + Fraction(c)
    return _nearest(exact, sort) if exact else a * b + c


def _from_int(value: Any, sort: Sort) -> Any:
    if np.all(np.abs(np.asarray(value, dtype=np.float64)) < 2.0**53):
        return np.asarray(value, dtype=np.float64)[()]
    return _each(lambda n: _nearest(int(n), sort))(value)


def _bits(value: Any, sort: Sort) -> Any:
    if sort.name == "bf16":
        return np.int64(np.float32(value).view(np.int32) >> 16)
    return np.int64(_NATIVE[sort.name](value).view(f"i{sort.width // 8}"))


def _from_bits(value: Any, sort: Sort) -> Any:
    if sort.name == "bf16":
        return np.float64(np.int32(np.int64(value) << 16).view(np.float32))
    return np.float64(np.asarray(value).astype(f"i{sort.width // 8}").view(_NATIVE[sort.name]))


def _maximum(a: Any, b: Any) -> Any:
    return np.where((a == 0) & (b == 0), a + b, np.maximum(a, b))[()]


def _maxnum(a: Any, b: Any) -> Any:
    return np.where((a == 0) & (b == 0), a + b, np.fmax(a, b))[()]


def _round_away(x: Any) -> Any:
    whole = np.trunc(x)
    return np.copysign(whole + np.where(np.abs(x - whole) >= 0.5, np.sign(x), 0), x)


def _power(base: int, exponent: int, width: int) -> int:
    if exponent < 0:
        return base ** (exponent % 2) if abs(base) == 1 else 0
    return pow(base, exponent, 1 << width)


def _trailing_zeros(value: int, width: int) -> int:
    return (value & -value).bit_length() - 1 if value else width


def _on_ints(function: Callable[..., int]) -> Callable[..., Any]:
    return _each(lambda *args: function(*map(int, args)), object)


def _bitwise(operation: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    """NumPy does not mix an array of `int64` with a number that is wider."""
    return lambda *args: (
        _on_ints(operation) if any(type(n) is int and n.bit_length() > 63 for n in args) else operation
    )(*args)


def _on_words(function: Callable[..., int]) -> Callable[[Sort, Sort], Callable[..., Any]]:
    """A function of integers and a width. Its result is signed like any other: two set bits count as -2 in `i2`."""
    return lambda _, to: _on_ints(lambda *args: signed(function(*args, to.width), to.width))


#: Functions that only a library defines, so that two correct runs may differ in the last place.
INEXACT: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in ("exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "cbrt")},
    **{name: getattr(np, name) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{f"a{name}": getattr(np, f"arc{name}") for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh", "tan2")},
    "erf": _each(math.erf),
    "erfc": _each(math.erfc),
    "rsqrt": lambda x: 1 / np.sqrt(x),
    # `np.power` takes a square root for an exponent of 0.5, which is wrong at -0.0 and at -inf.
    "pow": np.float_power,
    "powi": lambda x, n: np.float_power(x, np.asarray(n, dtype=np.float64)),
}

FUNCTIONS: dict[str, Callable[..., Any]] = {
    **INEXACT,
    "add": np.add,
    "mul": np.multiply,
    "div": np.divide,
    "rem": np.fmod,
    "neg": np.negative,
    "abs": np.abs,
    "sqrt": np.sqrt,
    "copysign": np.copysign,
    "floor": np.floor,
    "ceil": np.ceil,
    "trunc": np.trunc,
    "roundeven": np.rint,
    "round": _round_away,
    "maximum": _maximum,
    "minimum": lambda a, b: -_maximum(-a, -b),
    "maxnum": _maxnum,
    "minnum": lambda a, b: -_maxnum(-a, -b),
    "convert": lambda x: x,
    "lt": np.less,
    "eq": np.equal,
    "same": lambda a, b: (np.isnan(a) & np.isnan(b)) | ((a == b) & (np.signbit(a) == np.signbit(b))),
    "unordered": lambda a, b: np.isnan(a) | np.isnan(b),
    "to_int": _each(lambda x: int(x) if math.isfinite(x) else 0, object),
    "and": _bitwise(operator.and_),
    "or": _bitwise(operator.or_),
    "xor": _bitwise(operator.xor),
    "pow2": _on_ints(lambda n: 1 << min(max(n, 0), 1024)),
    "times": _on_ints(lambda a, b: a * b),
}

#: Functions that also need the sorts of their first argument and of their result.
_SORTED: dict[str, Callable[[Sort, Sort], Callable[..., Any]]] = {
    "fma": lambda _, to: _each(lambda a, b, c: _fma(float(a), float(b), float(c), to)),
    "from_int": lambda _, to: lambda n: _from_int(n, to),
    "bits": lambda of, _: lambda x: _bits(x, of),
    "from_bits": lambda _, to: lambda n: _from_bits(n, to),
    "ipow": _on_words(_power),
    "ctpop": _on_words(lambda n, width: (n % (1 << width)).bit_count()),
    "ctlz": _on_words(lambda n, width: width - (n % (1 << width)).bit_length()),
    "cttz": _on_words(_trailing_zeros),
}


def compute(name: str, args: Sequence[Any], of: Sort, to: Sort) -> Any:
    with np.errstate(all="ignore"):
        value = (FUNCTIONS[name] if name in FUNCTIONS else _SORTED[name](of, to))(*args)
    return rounded(value, to) if to.kind == "float" else value


def is_open(name: str, args: Sequence[Any]) -> bool:
    """Whether MLIR allows more than one result for some of these arguments."""
    if name in ("maxnum", "minnum"):
        return bool(np.any((args[0] == 0) & (args[1] == 0) & (np.signbit(args[0]) != np.signbit(args[1]))))
    return name in ("bits", "copysign") and bool(np.any(np.isnan(args[-1])))
