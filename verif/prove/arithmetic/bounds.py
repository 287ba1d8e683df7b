"""Inequalities that follow from a few others in a few steps, found with no solver."""

import math

from verif.core import terms as t
from verif.core.integers import Polynomial, expand, factors, monomials, pull_multiples
from verif.core.terms import Term

_STEPS = 24


class Bounds:
    """A set of facts `row >= 0`, with the range that they give each monomial."""

    def __init__(self, earlier: "Bounds | None" = None) -> None:
        self._rows: dict[tuple[Term, bool], tuple[Polynomial, ...]] = dict(earlier._rows) if earlier else {}
        self._ends: dict[Term, t.Bounds] = dict(earlier._ends) if earlier else {}
        self._ranges: dict[Term, t.Bounds] = {}
        self._steps = 0

    def add(self, row: Term) -> None:
        parts, constant = expand(row)
        for monomial, scale in parts.items():
            if len(parts) > 1:
                key = monomial, scale > 0
                self._rows[key] = ((parts, constant), *self._rows.get(key, ()))
            rest = self._least({m: -c for m, c in parts.items() if m is not monomial}, -constant)
            if rest > -math.inf:
                self._narrow(monomial, scale, int(rest))

    def _narrow(self, monomial: Term, scale: int, least: int) -> None:
        """Note that `scale * monomial >= least`."""
        lo, hi = old = self.range(monomial)
        lo, hi = (max(lo, -(-least // scale)), hi) if scale > 0 else (lo, min(hi, least // scale))
        if (lo, hi) != old and max(lo, -hi) < 1 << 200:
            self._ends[monomial] = lo, hi
            self._ranges = {}
            if lo > 0 and monomial.op == t.PRODUCT and all(self.range(factor)[0] >= 0 for factor in monomial.args):
                for factor in monomial.args:
                    self._narrow(factor, 1, 1)

    def range(self, term: Term) -> t.Bounds:
        found = self._ranges.get(term)
        if found is None:
            found = self._ends.get(term) or (term.lo, term.hi)
            if term.args and self._ends:
                lo, hi = self._derived(term)
                found = max(lo, found[0]), min(hi, found[1])
            self._ranges[term] = found
        return found

    def _derived(self, term: Term) -> t.Bounds:
        op = term.op
        if op == t.SUM:
            parts, constant = expand(term)
            return self._least(parts, constant), -self._least({m: -c for m, c in parts.items()}, -constant)
        if op in (t.MIN, t.MAX):
            los, his = zip(*map(self.range, term.args))
            return (min(los), min(his)) if op == t.MIN else (max(los), max(his))
        if op == t.PRODUCT:
            los, his = zip(*map(self.range, term.args))
            if min(los) >= 0 and len(los) < 4:
                return math.prod(los), math.inf if math.inf in his else math.prod(his)
            return (int(min(los) > 0) if min(los) >= 0 else -math.inf), math.inf
        if op == t.DIV:
            (lo, hi), (least, _) = map(self.range, term.args)
            if least > 0 and term.args[1].op == t.CONST:
                return (lo // least if lo > -math.inf else lo), (hi // least if hi < math.inf else hi)
            if least > 0:
                return min(lo, 0), max(hi, 0)
        return -math.inf, math.inf

    def _least(self, parts: dict[Term, int], total: float) -> float:
        for monomial, scale in parts.items():
            end = self.range(monomial)[scale < 0]
            if abs(end) > 1 << 400:
                return -math.inf
            total += scale * end
        return total if abs(total) <= 1 << 400 else -math.inf if total < 0 else 1 << 400

    def shows(self, term: Term) -> bool:
        """Whether `term >= 0` follows."""
        self._steps = _STEPS * 4
        return self._nonnegative(term)

    def _nonnegative(self, term: Term) -> bool:
        parts, constant = expand(term)
        rest, self._steps = self._steps, _STEPS
        if self._positive(parts, constant + 1, ()):
            self._steps = rest
            return True
        self._steps = rest - 4
        # m * h + r >= 0, if m >= 0 and either h >= 0 and r >= 0, or h >= 1 and r + m >= 0
        shared = [factor for monomial in parts if monomial.op == t.PRODUCT for factor in monomial.args]
        for factor in sorted(dict.fromkeys(shared), key=lambda f: -sum([f in factors(m) for m in parts]))[:2]:
            if self._steps > 0 and self.range(factor)[0] >= 0:
                h, r = pull_multiples(term, factor)
                for k in (0, 1):
                    if self._nonnegative(r + factor * k) and self._nonnegative(h - k):
                        return True
        return False

    def _positive(self, parts: dict[Term, int], constant: int, used: tuple[dict[Term, int], ...]) -> bool:
        """Cancel the innermost monomial against a row that bounds it, or against its range, and go on."""
        if self._least(parts, constant) > 0:
            return True
        self._steps -= 1
        if not parts or self._steps < 0:
            return False
        monomial = max(parts, key=_depth)
        scale = parts[monomial]
        for row, row_constant in (*self._rows.get((monomial, scale > 0), ()), *self._defining(monomial, scale > 0)):
            if row not in used:
                mine, its = abs(row[monomial]), abs(scale)
                rest = {m: c * mine for m, c in parts.items()}
                for m, c in row.items():
                    rest[m] = rest.get(m, 0) - c * its
                rest = {m: c for m, c in rest.items() if c}
                if self._positive(rest, constant * mine - row_constant * its, (*used, row)):
                    return True
        end = self.range(monomial)[scale < 0]
        others = {m: c for m, c in parts.items() if m is not monomial}
        return abs(end) < math.inf and self._positive(others, constant + scale * int(end), used)

    def _defining(self, monomial: Term, lower: bool) -> list[Polynomial]:
        return [row for divisor, row in _defining(monomial, lower) if self.range(divisor)[0] > 0]


def _depth(monomial: Term) -> tuple[bool, int, int]:
    return monomial.free != 0, monomial.height, monomial.id


@t.cached
def _defining(monomial: Term, lower: bool) -> list[tuple[Term, Polynomial]]:
    """Rows that bound a monomial by its meaning, each with a term that must be positive for it to hold."""
    if monomial.op == (t.MAX if lower else t.MIN):
        return [(t.ONE, expand(monomial - arg if lower else arg - monomial)) for arg in monomial.args]
    rows = []
    for quotient in [factor for factor in factors(monomial) if factor.op == t.DIV]:
        dividend, divisor = quotient.args
        rest = dividend - quotient * divisor
        for row in (rest, divisor - 1 - rest):
            if monomials(row).get(monomial, 0) * (1 if lower else -1) > 0:
                rows.append((divisor, expand(row)))
    return rows
