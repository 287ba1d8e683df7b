"""Looks for the weakest condition on sizes and integer arguments under which a refuted rewrite is right.

The sizes at which a goal of the proof fails are taken away, and the proof is tried again, until it goes through.
"""

from collections.abc import Callable
from functools import reduce

from verif.core import terms as t
from verif.core.errors import OutOfTime, Undecided
from verif.core.logic import all_of, any_of, conjuncts, equal, negate
from verif.core.program import Argument
from verif.core.terms import TRUE, Term, Terms
from verif.prove.arithmetic.facts import Facts, is_limit
from verif.prove.arithmetic.questions import WIDE, Question
from verif.prove.claims.goals import Doubt
from verif.prove.conditions import MAX_LENGTH, Printer, parse
from verif.prove.polyhedra.project import Region

_MAX_ROUNDS, _MAX_DOUBTS, _MAX_CASES = 10, 6, 6

#: What stays open under a condition: None if nothing does, and an empty list if the condition cannot hold.
Attempt = Callable[[Term], list[Doubt] | None]


def weakest(arguments: list[Argument], facts: Facts, doubts: list[Doubt], attempt: Attempt) -> str | None:
    """`facts` hold wherever BEFORE is defined, and `doubts` are what stays open with no condition."""
    printer, excluded = Printer(arguments), list[Question]()
    symbols = tuple([symbol for symbol in printer.names if symbol.sort.kind == "int"])
    # Each would be repeated in the condition, with each of its cases, though it holds wherever BEFORE is defined.
    spared = {fact for fact in facts.known if fact.op == t.OR and any(p.op == t.PRODUCT for p in t.walk([fact]))}
    allowed: Region | None = None
    for _ in range(_MAX_ROUNDS):
        distinct = list(dict.fromkeys(doubts))
        questions = [_question(doubt, spared) for doubt in dict.fromkeys([*distinct[:_MAX_DOUBTS], *doubts[-1:]])]
        terms = _terms(symbols, [*excluded, *questions])
        if allowed is None or allowed.terms != terms:
            possible = Region.of(_question(Doubt(facts, TRUE), spared), terms)
            allowed = reduce(Region.without, [Region.of(question, terms) for question in excluded], possible)
        best = _mildest(questions, allowed, terms)
        if best is None:
            return None
        excluded.append(best[0])
        allowed = best[1]
        condition = _tidied(_shortest(allowed, possible), facts, linear=terms == symbols and not spared)
        if condition.op == t.CONST or _is_unreadable(condition):
            return None
        text = printer.condition(condition)
        found = attempt(parse(text, arguments)) if len(text) <= MAX_LENGTH else []
        if found is None:
            return text
        doubts = found
    return None


def _shortest(allowed: Region, possible: Region) -> Term:
    """What is allowed, or that it is not the rest, which is often shorter to say than a list of cases."""
    direct = allowed.condition(possible)
    if direct.op in (t.GE, t.EQ):
        return direct
    return min(direct, negate(possible.without(allowed).condition(possible)), key=lambda x: len(list(t.walk([x]))))


def _is_unreadable(condition: Term) -> bool:
    """A condition with many cases, or on 64-bit overflow, would help nobody."""
    if condition.op == t.OR and sum(case.op == t.AND for case in condition.args) > _MAX_CASES:
        return True
    return any(part.op == t.SUM and max(map(abs, part.param[0])) >= WIDE for part in t.walk([condition]))


def _tidied(condition: Term, facts: Facts, *, linear: bool) -> Term:
    """Without the comparisons and the cases that make no difference, and with what all cases share in front.

    Unless it is `linear`, each comparison is only looked at on its own, since a solver would be slow on the whole.
    """
    if condition.op == t.AND:
        return negate(_tidied(negate(condition), facts, linear=linear))
    if condition.op != t.OR:
        return condition
    cases = [[facts.decide(part) for part in conjuncts(case)] for case in condition.args]
    for case in cases[:_MAX_CASES] if linear else ():
        for part in list(case):
            if facts.assume(all_of([other for other in case if other is not part])).proves(condition):
                case.remove(part)
    kept = [whole for whole in dict.fromkeys(map(all_of, cases)) if whole is not t.FALSE]
    for whole in kept[:_MAX_CASES] if linear else ():
        if facts.assume(whole).proves(any_of([other for other in kept if other is not whole])):
            kept.remove(whole)
    shared = set.intersection(*[set(conjuncts(whole)) for whole in kept]) if kept else set()
    rest = any_of([all_of(set(conjuncts(whole)) - shared) for whole in kept])
    return all_of([*shared, _tidied(rest, facts.assume(all_of(shared)), linear=linear)]) if shared else rest


def _question(doubt: Doubt, spared: set[Term]) -> Question:
    """Whatever the values, which only a data-dependent guard would make too strict."""
    facts = doubt.facts
    question = Question(lambda term: (term.lo, term.hi) if term.op in (t.SYMBOL, t.VAR) else facts.bounds.range(term))
    known = [
        *[fact for fact in facts.known if fact not in spared],
        *[equal(symbol, value) for symbol, value in facts.solved.items()],
        doubt.violation,
    ]
    question.add([part for fact in known for part in conjuncts(fact) if not part.data and not is_limit(part)])
    return question


def _terms(symbols: Terms, questions: list[Question]) -> Terms:
    """What is not linear in the symbols alone is a coordinate of its own."""
    products = [
        unknown
        for question in questions
        for unknown in question.unknowns
        if unknown.op == t.PRODUCT or (unknown.op == t.DIV and unknown.args[1].op != t.CONST)
    ]
    return (*symbols, *dict.fromkeys(filter(_is_printable, products)))


def _is_printable(term: Term) -> bool:
    return all(part.op in (t.CONST, t.SYMBOL, t.SUM, t.PRODUCT, t.DIV, t.MIN, t.MAX) for part in t.walk([term]))


def _mildest(questions: list[Question], allowed: Region, terms: Terms) -> tuple[Question, Region] | None:
    """The question whose solutions take the least away, with what they leave."""
    best = None
    for question in questions:
        try:
            left = allowed.without(Region.of(question, terms))
            if not left.is_empty() and not allowed.is_inside(left) and (best is None or not left.is_inside(best[1])):
                best = (question, left) if best is None or best[1].is_inside(left) else best
        except OutOfTime:
            raise
        except Undecided:
            continue
    return best
