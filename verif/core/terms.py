"""One interned node type for scalars and arrays: equal terms are the same object.

    op        arguments                                  built in
    CONST     -                                          here
    SYMBOL    its shape, if it is an array               here      an input of the program
    VAR       its shape, if it is an array               here      bound by a LAMBDA, LOOP or FOLD
    SUM, PRODUCT, DIV, MIN, MAX, WRAP                    integers
    GE, EQ, NOT, AND, OR, ITE                            logic
    POISON, POISONED, PAYLOAD                            poison
    APPLY, OPAQUE                                        scalars
    LAMBDA, STORE, READ                                  arrays
    LOOP, RESULT, FOLD                                   loops

A term is *risky* if it may be poison. Integer arithmetic and conditions are built from terms that are not, so they
simplify freely; `poison.strict` puts the poison back.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterable, Iterator
from operator import attrgetter
from typing import Any, TypeVar

from verif.core.sorts import BOOL, INT, Sort

CONST, SYMBOL, VAR = "const", "symbol", "var"
SUM, PRODUCT, DIV, MIN, MAX, WRAP = "sum", "product", "div", "min", "max", "wrap"
GE, EQ, NOT, AND, OR, ITE = "ge", "eq", "not", "and", "or", "ite"
POISON, POISONED, PAYLOAD = "poison", "poisoned", "payload"
APPLY, OPAQUE = "apply", "opaque"
LAMBDA, STORE, READ = "lambda", "store", "read"
LOOP, RESULT, FOLD = "loop", "result", "fold"

_DATA = frozenset((POISON, APPLY, OPAQUE, READ, FOLD, POISONED, PAYLOAD))

Terms = tuple["Term", ...]
Bounds = tuple[float, float]
F = TypeVar("F", bound=Callable[..., Any])


class Term:
    __slots__ = (
        "args", "binds", "data", "free", "height", "hi", "id", "leaves", "lo", "op", "param", "risky", "shape", "sort",
    )  # fmt: skip

    op: str
    args: Terms
    param: Any
    #: For an array, the sort of its elements.
    sort: Sort
    #: None for a scalar.
    shape: Terms | None
    id: int
    height: int
    #: The variables that occur free, and those that this node binds: one bit for each name.
    free: int
    binds: int
    #: The inputs and the free variables that it may depend on, as a mask.
    leaves: int
    risky: bool
    #: Whether it depends on more than sizes, integer arguments and loop counters.
    data: bool
    #: What an integer can be, given the ranges of its variables.
    lo: float
    hi: float

    @property
    def dims(self) -> Terms:
        assert self.shape is not None
        return self.shape

    def __add__(self, other: Term | int) -> Term:
        return _integers.add(self, other)

    def __sub__(self, other: Term | int) -> Term:
        return _integers.add(self, other, -1)

    def __rsub__(self, other: int) -> Term:
        return _integers.add(const(other), self, -1)

    def __neg__(self) -> Term:
        return _integers.add(ZERO, self, -1)

    def __mul__(self, other: Term | int) -> Term:
        return _integers.multiply(self, lift(other))

    def __floordiv__(self, other: Term | int) -> Term:
        return _integers.divide(self, lift(other))

    def __mod__(self, other: Term | int) -> Term:
        return self - (self // other) * other

    __radd__ = __add__
    __rmul__ = __mul__

    def __repr__(self) -> str:
        from verif.core.printing import show

        return show(self)


#: The order in which terms were made, which is also that of the arguments of a commutative op.
by_id = attrgetter("id")

_table: dict[tuple, Term] = {}
_caches: list[Any] = []
_bits: dict[str, int] = {}
_inputs: dict[str, int] = {}
_INPUT_BITS = 128
_constructors: dict[str, Callable[[Term, Terms], Term]] = {}


def make(
    op: str,
    args: Terms,
    param: Any,
    sort: Sort,
    *,
    bounds: Callable[[Term], Bounds] | None = None,
    risky: bool = False,
    shape: Terms | None = None,
    binds: int = 0,
) -> Term:
    """The node as given, with no simplification. The keywords must follow from the rest."""
    key = (op, args, param, sort)
    term = _table.get(key)
    if term is not None:
        return term
    term = Term()
    term.op, term.args, term.param, term.sort = key
    term.id, term.risky, term.shape, term.binds = len(_table), risky, shape, binds
    leaves = param[1] if op == VAR else _input_bit(param[0]) if op == SYMBOL else 0
    free, height, data = 0, 0, op in _DATA or sort.kind in ("float", "opaque")
    for arg in args:
        free |= arg.free
        leaves |= arg.leaves
        data = data or arg.data
        if arg.height > height:
            height = arg.height
    term.free, term.leaves, term.height, term.data = free & ~binds, leaves & ~binds, height + 1, data
    term.lo, term.hi = bounds(term) if bounds else (sort.lo, sort.hi)
    _table[key] = term
    return term


def const(value: int) -> Term:
    return _table.get((CONST, (), value, INT)) or make(CONST, (), value, INT, bounds=lambda _: (value, value))


def lift(value: Term | int) -> Term:
    return value if isinstance(value, Term) else const(value)


def symbol(name: str, sort: Sort, shape: Terms | None = None, within: Bounds | None = None) -> Term:
    """An input. Inputs are never poison."""
    bounds = (lambda _: within) if within else None
    return make(SYMBOL, shape or (), (name, shape is None, within), sort, shape=shape, bounds=bounds)


def bit(name: str) -> int:
    return _bits.setdefault(name, 1 << len(_bits))


def _input_bit(name: str) -> int:
    """In a large program several inputs share a bit, so that masks stay short."""
    return bit(f"input {_inputs.setdefault(name, len(_inputs)) % _INPUT_BITS}")


def variable(
    name: str, sort: Sort, *, shape: Terms | None = None, risky: bool = False, within: Bounds | None = None
) -> Term:
    param = (name, bit(name), shape is None, risky, within)
    term = make(VAR, shape or (), param, sort, shape=shape, risky=risky, bounds=(lambda _: within) if within else None)
    term.free |= param[1]
    term.data = term.data or within is None
    return term


def counter(name: str, count: Term) -> Term:
    """A variable for `0 <= it < count`.

    Terms are simplified by its range as they are built. Whoever substitutes for it must therefore guard the result
    by `logic.within` of the new value.
    """
    return variable(name, INT, within=(0, max(count.hi - 1, 0)))


def renamed(var: Term, name: str, shape: Terms | None = None) -> Term:
    _, _, scalar, risky, within = var.param
    return variable(name, var.sort, shape=None if scalar else shape or var.shape, risky=risky, within=within)


def bit_of(var: Term) -> int:
    return var.param[1]


def mask_of(variables: Iterable[Term]) -> int:
    mask = 0
    for var in variables:
        mask |= var.param[1]
    return mask


def free_in(terms: Iterable[Term]) -> int:
    mask = 0
    for term in terms:
        mask |= term.free
    return mask


def unused_names(taken: int) -> Iterator[str]:
    """Names of variables outside the mask `taken`."""
    number = 0
    while True:
        if not bit(f"r{number}") & taken:
            yield f"r{number}"
        number += 1


def rebuilds(*ops: str) -> Callable[[F], F]:
    """Register how a node is built again, simplified, from new arguments."""

    def register(constructor: F) -> F:
        _constructors.update(dict.fromkeys(ops, constructor))
        return constructor

    return register


def rebuild(term: Term, args: Terms) -> Term:
    return term if args == term.args else _constructors[term.op](term, args)


@rebuilds(SYMBOL)
def _symbol(term: Term, shape: Terms) -> Term:
    return symbol(term.param[0], term.sort, shape)


@rebuilds(VAR)
def _variable(term: Term, shape: Terms) -> Term:
    return renamed(term, term.param[0], shape)


def walk(roots: Iterable[Term], enter: Callable[[Term], object] | None = None) -> Iterator[Term]:
    """Each term below `roots` once, parents first. Only the arguments of terms that pass `enter` are visited."""
    stack = list(roots)[::-1]
    seen: set[Term] = set()
    while stack:
        term = stack.pop()
        if term not in seen:
            seen.add(term)
            yield term
            if enter is None or enter(term):
                stack.extend(term.args[::-1])


def cached(function: F) -> F:
    """Remember a function of terms, for as long as the terms are kept."""
    remembered = functools.cache(function)
    _caches.append(remembered)
    return remembered  # type: ignore[return-value]


def forget() -> None:
    """Drop all terms but the four below, so that memory stays flat and no check depends on those before it."""
    _table.clear()
    _inputs.clear()
    _table.update(_kept)
    for remembered in _caches:
        remembered.cache_clear()


INFINITY = math.inf
ZERO, ONE = const(0), const(1)
FALSE, TRUE = make(CONST, (), False, BOOL), make(CONST, (), True, BOOL)
_kept = dict(_table)

from verif.core import integers as _integers  # noqa: E402  (it builds on all of the above)
