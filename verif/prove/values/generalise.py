"""Forgets how intricate sizes were computed, such as tile sizes that are quotients of quotients.

Each becomes a symbol of which only a few proved bounds are known. What holds for any such symbol holds for the size,
and is often far easier to show.
"""

from collections.abc import Iterator

from verif.core import terms as t
from verif.core.logic import all_of, at_most, implies
from verif.core.program import Obligation, Program, Site
from verif.core.rewriting import replace_everywhere
from verif.core.sorts import INT
from verif.core.terms import Term
from verif.prove.arithmetic.facts import Facts
from verif.prove.claims.premises import instance, is_quantified


def _is_intricate(term: Term) -> bool:
    if term.free or term.data or term.op not in (t.DIV, t.MIN, t.MAX):
        return False
    parts = t.walk(term.args[1:] if term.op == t.DIV else term.args)
    return any(part.op == t.DIV and (term.op == t.DIV or part.args[1].op != t.CONST) for part in parts)


def generalised(before: Program, after: Program, facts: Facts) -> tuple[Program, Program] | None:
    """Programs with no more than outputs to compare, given that AFTER is already known to be defined."""
    if not any(part.op == t.DIV for each in after.obligations for part in t.walk(each.terms, lambda p: not p.data)):
        return None
    values = [output.value for output in (*before.outputs, *after.outputs)]
    # A quotient that multiplies nothing is a trip count, whose link to the step is needed.
    factors = {factor for part in t.walk(values) if part.op == t.PRODUCT for factor in part.args}

    def is_size(term: Term) -> bool:
        return _is_intricate(term) and (term.op != t.DIV or term in factors)

    sizes = list(filter(is_size, t.walk(values, lambda part: not is_size(part))))
    if not sizes:
        return None
    symbols = {size: t.symbol(f"size{n}", INT, within=(size.lo, size.hi)) for n, size in enumerate(sizes)}
    certain = [each for each in (*before.obligations, *after.obligations) if each.role == "defined" and each.certain]
    plain = [each for each in certain if not is_quantified(each)]
    known = [instance(each, ()) for each in plain if not each.condition.data]
    general = list(replace_everywhere(known, symbols))
    for reached in dict.fromkeys([all_of([frame.term for frame in each.scope]) for each in plain]):
        inside = facts.assume(all_of([reached, *known]))
        bounds = all_of([bound for size in sizes for bound in _bounds(size, symbols[size], inside)])
        general.append(implies(replace_everywhere([reached], symbols)[0], bounds))
    given = [Obligation((), condition, "defined", Site("", ""), "", ()) for condition in general]
    outputs = [
        o._replace(value=v) for o, v in zip((*before.outputs, *after.outputs), replace_everywhere(values, symbols))
    ]
    count = len(before.outputs)
    return Program(before.arguments, outputs[:count], given), Program(after.arguments, outputs[count:])


def _bounds(size: Term, symbol: Term, facts: Facts) -> Iterator[Term]:
    for least in (1, 0):
        if facts.proves(at_most(least, size)):
            yield at_most(least, symbol)
            break
    for other in t.walk([size]):
        if other.op == t.SYMBOL and size.op != t.DIV and facts.proves(at_most(size, other)):
            yield at_most(symbol, other)
