"""Guesses values for some counters that make one term read what another reads. Whoever uses a guess must check it."""

from collections.abc import Iterator
from itertools import islice, product

from verif.core import terms as t
from verif.core.integers import expand
from verif.core.rewriting import Substitution
from verif.core.terms import Term, Terms

_MAX_GUESSES = 8


def guesses(pattern: Term, target: Term, counters: Terms) -> Iterator[Terms]:
    """Values for `counters`, which must not be free in `target`. One that nothing suggests a value for gets 0."""
    mask = t.mask_of(counters)
    there = _anchors(target, -1)
    choices = [
        [list(zip(args, other)) for other_key, other in there if other_key == key] or [[]]
        for key, args in _anchors(pattern, mask)
    ]
    seen = set()
    for choice in islice(product(*choices), _MAX_GUESSES):
        equations = [a - b for pairs in choice for a, b in pairs if not (a.risky or b.risky)]
        values = solved([zero for zero in equations if not zero.free & ~(pattern.free | target.free)], counters)
        if values not in seen:
            seen.add(values)
            yield values


def _anchors(term: Term, mask: int) -> list[tuple[object, Terms]]:
    """The places where integers go into something other than a sum, each with a key that says into what."""
    found: list[tuple[object, Terms]] = []
    for part in t.walk([term], lambda part: part.shape is None):
        if mask != -1 and not part.free & mask:
            continue
        if part.op == t.READ:
            found.append((part.args[0], part.args[1:]))
        elif part.op == t.DIV:
            found.append((part.args[1], part.args[:1]))
        elif part.op in (t.WRAP, t.APPLY) and part.args[0].sort.kind == "int" and not part.args[0].data:
            found.append((part.param, part.args[:1]))
    return found


def solved(equations: list[Term], counters: Terms) -> Terms:
    """Values that make the `equations` zero, as far as taking one counter at a time gets."""
    values: dict[Term, Term] = {}
    while open_ := [counter for counter in counters if counter not in values]:
        mask, best = t.mask_of(open_), None
        for zero in Substitution(values, values.values()).all(equations):
            parts = {monomial: scale for monomial, scale in expand(zero)[0].items() if monomial.free & mask}
            if parts and all(monomial in open_ for monomial in parts) and (best is None or len(parts) < len(best[0])):
                best = parts, zero
        if best is None:
            break
        parts, rest = best[0], Substitution(open_, [t.ZERO] * len(open_))(best[1])
        counter = max(parts, key=lambda monomial: abs(parts[monomial]))
        values[counter] = (-rest if parts[counter] > 0 else rest) // abs(parts[counter])
    return tuple([values.get(counter, t.ZERO) for counter in counters])
