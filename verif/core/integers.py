"""Integer terms, kept as polynomials over atoms.

There is no `mod`: `x mod d` is `x - d * (x div d)`. With the rules of `divide`, the digits of a mixed-radix number
then cancel by plain polynomial arithmetic. `proofs/` holds each rule as a lemma.
"""

from __future__ import annotations

import math
from collections.abc import Iterable

from verif.core import terms as t
from verif.core.sorts import INDEX, INT, Sort

#: Coefficients by monomial, and the constant.
Polynomial = tuple[dict["t.Term", int], int]

#: A product with more monomials than this is left unexpanded.
_MAX_MONOMIALS = 256
#: A polynomial of a higher degree keeps its wrap, or repeated squaring would give numbers of a billion digits.
_MAX_DEGREE = 16
_HUGE = 1 << 400


def expand(term: t.Term) -> Polynomial:
    if term.op == t.SUM:
        return dict(zip(term.args, term.param[0])), term.param[1]
    if term.op == t.CONST:
        return {}, term.param
    return {term: 1}, 0


def polynomial(parts: dict[t.Term, int], constant: int) -> t.Term:
    monomials = [monomial for monomial, scale in parts.items() if scale]
    if not monomials:
        return t.const(constant)
    if len(monomials) > 1:
        monomials.sort(key=t.by_id)
    elif not constant and parts[monomials[0]] == 1:
        return monomials[0]
    return t.make(t.SUM, tuple(monomials), (tuple([parts[m] for m in monomials]), constant), INT, bounds=_sum_bounds)


def _sum_bounds(term: t.Term) -> t.Bounds:
    scales, lo = term.param
    hi = lo
    for monomial, scale in zip(term.args, scales):
        least, most = (monomial.lo, monomial.hi) if scale > 0 else (monomial.hi, monomial.lo)
        if not -_HUGE <= scale <= _HUGE and math.inf in (-monomial.lo, monomial.hi):
            scale = _HUGE if scale > 0 else -_HUGE
        lo, hi = lo + scale * least, hi + scale * most
        if lo < -_HUGE or hi > _HUGE:
            lo, hi = _loosened(lo, hi)
    return lo, hi


def _loosened(lo: float, hi: float) -> t.Bounds:
    """Keep bounds small enough to be mixed with infinities, which are floats."""
    if lo >= -_HUGE and hi <= _HUGE:
        return lo, hi
    return (min(lo, _HUGE) if lo >= -_HUGE else -math.inf), (max(hi, -_HUGE) if hi <= _HUGE else math.inf)


def _accumulate(parts: dict[t.Term, int], term: t.Term, scale: int) -> int:
    """Add `scale * term` to `parts`, and return its constant."""
    if term.op == t.CONST:
        return scale * term.param
    if term.op != t.SUM:
        parts[term] = parts.get(term, 0) + scale
        return 0
    for monomial, inner in zip(term.args, term.param[0]):
        parts[monomial] = parts.get(monomial, 0) + scale * inner
    return scale * term.param[1]


@t.cached
def add(left: t.Term, right: t.Term | int, scale: int = 1) -> t.Term:
    """`left + scale * right`."""
    if right is t.ZERO:
        return left
    parts, constant = expand(left)
    constant += scale * right if isinstance(right, int) else _accumulate(parts, right, scale)
    return polynomial(parts, constant)


def weighted(addends: Iterable[t.Term], scales: Iterable[int], constant: int = 0) -> t.Term:
    parts: dict[t.Term, int] = {}
    for addend, scale in zip(addends, scales):
        constant += _accumulate(parts, addend, scale)
    return polynomial(parts, constant)


def factors(monomial: t.Term) -> t.Terms:
    return monomial.args if monomial.op == t.PRODUCT else () if monomial is t.ONE else (monomial,)


def _monomial(atoms: Iterable[t.Term]) -> t.Term:
    args = tuple(sorted(atoms, key=t.by_id))
    if len(args) < 2:
        return args[0] if args else t.ONE
    return t.make(t.PRODUCT, args, None, INT, bounds=_product_bounds)


def _product_bounds(term: t.Term) -> t.Bounds:
    lo: float = 1
    hi: float = 1
    for factor in term.args:
        corners = [a * b if a and b else 0 for a in (lo, hi) for b in (factor.lo, factor.hi)]
        lo, hi = _loosened(min(corners), max(corners))
    return lo, hi


def monomials(term: t.Term) -> dict[t.Term, int]:
    """Coefficients by monomial, with the constant as that of ONE."""
    parts, constant = expand(term)
    if constant:
        parts[t.ONE] = constant
    return parts


@t.cached
def multiply(left: t.Term, right: t.Term) -> t.Term:
    if left.op == t.CONST:
        left, right = right, left
    if right.op == t.CONST:
        return left if right is t.ONE else add(t.ZERO, left, right.param)
    first, second = monomials(left), monomials(right)
    if len(first) * len(second) > _MAX_MONOMIALS or len(factors(left)) + len(factors(right)) > _MAX_MONOMIALS:
        return t.make(t.APPLY, tuple(sorted((left, right), key=t.by_id)), ("times", ()), INT, bounds=_product_bounds)
    pairs = [(a, b) for a in first for b in second]
    return weighted([_monomial(factors(a) + factors(b)) for a, b in pairs], [first[a] * second[b] for a, b in pairs])


def product(terms: Iterable[t.Term]) -> t.Term:
    result = t.ONE
    for term in terms:
        result = multiply(result, term)
    return result


def cofactor(monomial: t.Term, divisor: t.Term) -> t.Term | None:
    """`monomial / divisor`, if that is a monomial."""
    rest = list(factors(monomial))
    for factor in factors(divisor):
        if factor not in rest:
            return None
        rest.remove(factor)
    return _monomial(rest)


def pull_multiples(dividend: t.Term, divisor: t.Term) -> tuple[t.Term, t.Term]:
    """`(q, r)` with `dividend == q * divisor + r`, and `r` as short as one pass makes it."""
    parts, below = monomials(dividend), monomials(divisor)
    lead = max(below, key=lambda monomial: (len(factors(monomial)), monomial.id))
    found = {}
    for monomial, scale in parts.items():
        if scale % below[lead] == 0 and (rest := cofactor(monomial, lead)) is not None:
            found[rest] = scale // below[lead]
    if not found:
        return t.ZERO, dividend
    quotient = weighted(found, found.values())
    remainder = dividend - quotient * divisor
    shorter = len(below) == 1 or len(expand(remainder)[0]) < len(expand(dividend)[0])
    return (quotient, remainder) if shorter else (t.ZERO, dividend)


@t.cached
def divide(dividend: t.Term, divisor: t.Term) -> t.Term:
    """Floor division. Where the divisor is not positive the value means nothing, and nothing may depend on it."""
    if divisor is t.ONE:
        return dividend
    if divisor.hi <= 0:
        return t.ZERO
    if dividend.op == t.CONST and divisor.op == t.CONST:
        return t.const(dividend.param // divisor.param)
    lo, hi = _quotient_bounds(dividend, divisor)
    if lo == hi:
        return t.const(int(lo))
    # (q * d + r) div d == q + r div d
    quotient, rest = pull_multiples(dividend, divisor)
    parts, constant = expand(rest)
    if divisor.op == t.CONST:
        whole, constant = divmod(constant, divisor.param)
        quotient, rest = quotient + whole, polynomial(parts, constant)
    if quotient is not t.ZERO:
        return quotient + divide(rest, divisor)
    # (g * x + r) div (g * d) == x div d, if 0 <= r < g
    below = monomials(divisor)
    common = math.gcd(*below.values())
    for scale in sorted(map(abs, parts.values()), reverse=True):
        common = math.gcd(common, scale)
        if common == 1:
            break
        low = polynomial({m: c for m, c in parts.items() if c % common}, constant % common)
        if low.lo >= 0 and low.hi < common:
            high = polynomial({m: c // common for m, c in parts.items() if c % common == 0}, constant // common)
            return divide(high, weighted(below, [c // common for c in below.values()]))
    # (x div a + c) div b == (x + c * a) div (a * b)
    if len(parts) == 1:
        [(inner, scale)] = parts.items()
        if inner.op == t.DIV and scale == 1:
            return divide(inner.args[0] + inner.args[1] * constant, inner.args[1] * divisor)
    return t.make(t.DIV, (rest, divisor), None, INT, bounds=lambda _: (lo, hi))


def _quotient_bounds(dividend: t.Term, divisor: t.Term) -> t.Bounds:
    least, most = max(divisor.lo, 1), divisor.hi

    def floor(value: float, by: float) -> float:
        if abs(value) == math.inf:
            return value
        return value // by if by != math.inf else -1 if value < 0 else 0

    lo, hi = dividend.lo, dividend.hi
    return floor(lo, least if lo < 0 else most), floor(hi, most if hi < 0 else least)


def ceil_divide(dividend: t.Term, divisor: t.Term) -> t.Term:
    return divide(dividend - 1, divisor) + 1


def _extreme(op: str, operands: Iterable[t.Term]) -> t.Term:
    flat = {arg for operand in operands for arg in (operand.args if operand.op == op else (operand,))}

    def beats(a: t.Term, b: t.Term) -> bool:
        return (b - a if op == t.MIN else a - b).lo >= 0

    kept: list[t.Term] = []
    for candidate in sorted(flat, key=t.by_id):
        if not any(beats(other, candidate) for other in kept):
            kept = [other for other in kept if not beats(candidate, other)] + [candidate]
    if len(kept) == 1:
        return kept[0]
    pick = min if op == t.MIN else max
    return t.make(op, tuple(kept), None, INT, bounds=lambda _: (pick(k.lo for k in kept), pick(k.hi for k in kept)))


def minimum(*operands: t.Term) -> t.Term:
    return _extreme(t.MIN, operands)


def maximum(*operands: t.Term) -> t.Term:
    return _extreme(t.MAX, operands)


def signed(value: int, width: int) -> int:
    half = 1 << width - 1
    return (value + half) % (half * 2) - half


@t.cached
def _degree(term: t.Term) -> int:
    if term.op == t.PRODUCT or (term.op == t.APPLY and term.param[0] == "times"):
        return sum(map(_degree, term.args))
    return max(map(_degree, term.args)) if term.op == t.SUM else 1


def wrap(term: t.Term, sort: Sort) -> t.Term:
    """The value of `sort` that equals `term` modulo 2 ** width.

    Inner wraps that are at least as wide drop out, which makes the ring laws of machine integers syntactic.
    An `index` wrap keeps the others, since it may later be taken as ideal and they may not.
    """

    def absorbed(atom: t.Term) -> bool:
        if atom.op != t.WRAP or _degree(atom.args[0]) > _MAX_DEGREE:
            return False
        return atom.param is INDEX if sort is INDEX else atom.param.width >= sort.width

    parts, constant = expand(term)
    if any(absorbed(atom) for monomial in parts for atom in factors(monomial)):
        opened = [product(atom.args[0] if absorbed(atom) else atom for atom in factors(m)) for m in parts]
        parts, constant = expand(weighted(opened, parts.values(), constant))
    elif term.lo >= sort.lo and term.hi <= sort.hi:
        return term
    term = polynomial({m: signed(c, sort.width) for m, c in parts.items()}, signed(constant, sort.width))
    if term.lo >= sort.lo and term.hi <= sort.hi:
        return term
    return t.make(t.WRAP, (term,), sort, INT, bounds=lambda _: (sort.lo, sort.hi))


def linear_in(total: t.Term, atom: t.Term, mask: int) -> tuple[t.Term, t.Term] | None:
    """`(a, r)` with `total == a * atom + r`, where `a` is not 0, and neither has a variable that is in `mask`."""
    scale, rest = pull_multiples(total, atom)
    return None if scale is t.ZERO or (scale.free | rest.free) & mask else (scale, rest)


def linearize(index: Iterable[t.Term], basis: Iterable[t.Term]) -> t.Term:
    """The row-major position of `index` in a box of shape `basis`."""
    position = t.ZERO
    for digit, base in zip(index, basis):
        position = position * base + digit
    return position


def delinearize(position: t.Term, inner: t.Terms) -> list[t.Term]:
    """The digits of `position`: one for each base in `inner`, after a leading one that has no bound."""
    digits = []
    stride, quotient = t.ONE, position
    for base in reversed(inner):
        stride = stride * base
        above = position // stride
        digits.append(quotient - above * base)
        quotient = above
    return [quotient, *reversed(digits)]


t.rebuilds(t.SUM)(lambda term, args: weighted(args, *term.param))
t.rebuilds(t.PRODUCT)(lambda term, args: product(args))
t.rebuilds(t.DIV)(lambda term, args: divide(*args))
t.rebuilds(t.MIN, t.MAX)(lambda term, args: _extreme(term.op, args))
t.rebuilds(t.WRAP)(lambda term, args: wrap(args[0], term.param))
