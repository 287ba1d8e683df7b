"""Compares reductions whatever their order, where the combiner is associative and commutative.

Each side is a bag of summands, each over a nest of counters. One summand is taken as a pattern, with the indices that
it reads at as a key. Every summand that is this pattern at some key joins its class, and in each class both sides must
reach every key equally often.
"""

import math
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from verif.core import terms as t
from verif.core.integers import monomials, weighted, wrap
from verif.core.logic import all_of, any_of, both, equal, indicator, ite, less, negate
from verif.core.loops import Loop
from verif.core.promises import unpromised
from verif.core.rewriting import Substitution, replace, substitute
from verif.core.scalars import neutral, value_of
from verif.core.sorts import Sort
from verif.core.terms import TRUE, Term, Terms
from verif.prove.arithmetic.facts import Facts
from verif.prove.claims.unify import guesses
from verif.prove.loops.folds import cases
from verif.prove.loops.witness import arbitrary_key, reaching

if TYPE_CHECKING:
    from verif.prove.values.compare import Comparison

_IDEMPOTENT = ("and", "or", "maximum", "minimum", "maxnum", "minnum", t.MIN, t.MAX, "unsigned min", "unsigned max")
_ROUNDING = ("add", "mul")
_MAX_SUMMANDS, _MAX_UNLIKE = 1200, 16


class Combiner(NamedTuple):
    #: A function's name, an op, or "sum" or "product" for integers that wrap.
    name: str
    sort: Sort | None = None


class Summand(NamedTuple):
    term: Term
    weight: int = 1
    guard: Term = TRUE
    counters: Terms = ()
    counts: Terms = ()


def _core(term: Term) -> Term:
    """What is computed, inside any folds and guards."""
    while term.op in (t.FOLD, t.ITE):
        branches = (
            [a for a in term.args[1:] if a.op not in (t.VAR, t.POISON)] if term.op == t.ITE else Loop.of(term).nexts
        )
        if not branches:
            break
        term = branches[0]
    return term


def _is_licensed(term: Term) -> bool:
    return _core(term).op == t.APPLY and "reassoc" in _core(term).param[1]


def _combiner(term: Term) -> Combiner | None:
    term = _core(term)
    if term.op == t.WRAP and term.args[0].op in (t.MIN, t.MAX):
        return Combiner(f"unsigned {term.args[0].op}", term.param)
    if term.op == t.WRAP:
        return Combiner("product" if term.args[0].op == t.PRODUCT and _carries(term.args[0]) else "sum", term.param)
    if term.op == t.APPLY and term.param[0] in ("add", "mul", "xor", *_IDEMPOTENT):
        return Combiner(term.param[0], term.sort)
    return Combiner(term.op) if term.op in (t.MIN, t.MAX, t.AND, t.OR) else None


def _carries(product: Term) -> bool:
    return any(factor.op == t.VAR and factor.data for factor in product.args)


class _Bag:
    """Takes one side apart."""

    def __init__(self, combiner: Combiner, taken: int, *, free: bool) -> None:
        self.combiner, self.taken = combiner, taken
        #: Whether floats may be reordered whatever their flags.
        self.free = free
        self.rounds = combiner.name in _ROUNDING
        self.flags: list[set[str]] = []
        self.dropped_extreme = False

    def of(self, term: Term) -> list[Summand]:
        if term.op == t.ITE and not term.args[0].data:
            condition, then, otherwise = term.args
            arms = ((condition, then), (negate(condition), otherwise))
            return [each._replace(guard=both(each.guard, case)) for case, value in arms for each in self.of(value)]
        if term.op == t.FOLD and (summands := self._of_fold(Loop.of(term))) is not None:
            return summands
        parts = self._operands(term)
        for condition, then, otherwise in cases(term) if parts is None else ():
            if self._is_neutral(then) or self._is_neutral(otherwise):
                return self.of(ite(condition, then, otherwise))
        if parts is None:
            if not self._is_neutral(term):
                return [Summand(term)]
            self.dropped_extreme |= term.sort.kind == "float" and not math.isfinite(value_of(term))
            return []
        whole = [
            Summand(part, weight) for part, weight in parts.items() if part is t.ONE and self.combiner.name == "sum"
        ]
        rest = [(part, weight) for part, weight in parts.items() if not whole or part is not t.ONE]
        return whole + [each._replace(weight=each.weight * weight) for part, weight in rest for each in self.of(part)]

    def _operands(self, term: Term) -> dict[Term, int] | None:
        (name, sort), (term, promises) = self.combiner, unpromised(term)
        if term.op == t.WRAP and term.param is sort and name == "sum":
            return monomials(term.args[0])
        if term.op == t.WRAP and term.param is sort and name == "product" and term.args[0].op == t.PRODUCT:
            args = term.args[0].args
        elif sort and term.op == t.WRAP and term.param is sort and name == f"unsigned {term.args[0].op}":
            args = tuple([wrap(arg, term.param) for arg in term.args[0].args])
            if term.args[0].args != tuple([x + indicator(less(x, 0)) * (1 << term.param.width) for x in args]):
                return None
        elif term.op == t.APPLY and term.param[0] == name and term.sort is sort:
            if self.rounds and not self.free and "reassoc" not in term.param[1]:
                return None
            self.flags.append({*term.param[1], *promises})
            args = term.args
        elif term.op == name and sort is None:
            args = term.args
        elif term.op in (t.SUM, t.CONST) and name == "sum":
            return monomials(term)
        else:
            return None
        return {arg: args.count(arg) for arg in args}

    def _is_neutral(self, term: Term) -> bool:
        name, sort = self.combiner
        if name in ("sum", "product"):
            return term is (t.ZERO if name == "sum" else t.ONE)
        if name.startswith("unsigned"):
            return term is t.const(-1 if name.endswith("min") else 0)
        if name == "add" and self.free:
            return term.op == t.CONST and value_of(term) == 0
        return term is {t.AND: TRUE, t.OR: t.FALSE}.get(name) if sort is None else term is neutral(name, sort)

    def _of_fold(self, loop: Loop) -> list[Summand] | None:
        if len(loop.carried) > 1 or (self.combiner.sort or loop.carried[0].sort) is not loop.carried[0].sort:
            return None
        loop = loop.apart_from(self.taken)
        [counter], [count], [old] = loop.counters, loop.counts, loop.carried
        outer, self.taken = self.taken, self.taken | loop.binds
        step = self._added(loop.nexts[0], old)
        self.taken = outer
        if step is None:
            return None
        inner = [each._replace(counters=(counter, *each.counters), counts=(count, *each.counts)) for each in step]
        return self.of(loop.inits[0]) + inner

    def _added(self, step: Term, old: Term) -> list[Summand] | None:
        """What a step combines with `old`, if that is all that it does."""
        if step.op == t.ITE and not step.args[0].free & t.bit_of(old):
            arms = [
                (step.args[0], self._added(step.args[1], old)),
                (negate(step.args[0]), self._added(step.args[2], old)),
            ]
            if any(found is None for _, found in arms):
                return None
            return [each._replace(guard=both(each.guard, case)) for case, found in arms for each in found or ()]
        found = self.of(step)
        rest = [each for each in found if each != Summand(old)]
        clean = not any(t.free_in((each.term, each.guard, *each.counts)) & t.bit_of(old) for each in rest)
        return rest if clean and len(rest) == len(found) - 1 else None


class Reordering:
    def __init__(self, comparison: "Comparison") -> None:
        self.comparison, self.simplify = comparison, comparison.simplify
        #: Whether a proof took the freedom to reorder floats.
        self.used = False

    def _combiners(self, before: Term, after: Term) -> list[Combiner]:
        found = dict.fromkeys(filter(None, map(_combiner, (before, after))))
        free = self.comparison.reassociate
        return [combiner for combiner in found if combiner.name not in _ROUNDING or free or _is_licensed(before)]

    def applies(self, before: Term, after: Term) -> bool:
        return bool(self._combiners(before, after))

    def refines(self, before: Term, after: Term, facts: Facts) -> bool:
        return any(self._under(combiner, before, after, facts) for combiner in self._combiners(before, after))

    def _under(self, combiner: Combiner, before: Term, after: Term, facts: Facts) -> bool:
        taken, free = facts.taken | before.free | after.free, self.comparison.reassociate
        if combiner.name in ("sum", "product") and not all(_fits(side, combiner) for side in (before, after)):
            return False
        mine = _Bag(combiner, taken, free=free)
        these = mine.of(before)
        if mine.rounds and not mine.flags:
            return False
        # The licence to reorder is BEFORE's to give.
        theirs = _Bag(combiner, taken, free=free)
        theirs.rounds = False
        those = theirs.of(after)
        allowed = set.intersection(*mine.flags) if mine.flags else set()
        if any(flags - allowed - ({"reassoc"} if free else set()) for flags in theirs.flags):
            return False
        sides = [(each, True) for each in these] + [(each, False) for each in those]
        plain = not any(each.counters for each, _ in sides)
        trivial = these == [Summand(before)] and those == [Summand(after)]
        if (
            trivial
            or len(sides) > _MAX_SUMMANDS
            or (plain and (combiner.name in ("sum", "product") or not combiner.sort))
        ):
            return False
        if plain and len(these) == len(those) <= 2:
            return False
        # A promise holds of BEFORE's summands only if it combines any, and never of a neutral infinity or NaN.
        promised = any(flags & {"nnan", "ninf"} for flags in theirs.flags)
        if promised and (theirs.dropped_extreme or sum(_certain(each, facts) for each in these) < 2):
            return False
        # `maxnum` of nothing but NaNs is NaN, which a finite start would beat.
        finite = {"ninf", "nnan"} if combiner.name.endswith("num") else {"ninf"}
        if finite <= allowed and all("ninf" in flags for flags in theirs.flags):
            sides = [side for side in sides if side[1] or not _is_last_finite(side[0].term, combiner.name)]
        if combiner.name in (t.MIN, t.MAX):
            sides = _without_limits(sides, combiner)
        if plain and len(set(these) ^ set(those)) > _MAX_UNLIKE:
            return False
        for first in (True, False):
            ordered = sorted(sides, key=lambda side: (not side[0].counters, side[1] != first, -len(side[0].counters)))
            if self._balanced(ordered, combiner, facts, taken):
                self.used |= mine.rounds and free
                return True
            if plain:
                break
        return False

    def _balanced(self, sides: list[tuple[Summand, bool]], combiner: Combiner, facts: Facts, taken: int) -> bool:
        for each, _ in sides:
            taken |= t.mask_of(each.counters)
        shared = {each.term for each, side in sides if side} & {each.term for each, side in sides if not side}
        while sides:
            model = sides[0][0]
            pattern, key, own = _pattern(model, taken)
            hits: dict[bool, list[tuple[Term, int]]] = {True: [], False: []}
            rest = []
            for each, is_before in sides:
                if not key and each.term is not pattern and each.term in shared and pattern in shared:
                    rest.append((each, is_before))
                    continue
                keys = [own] if each is model else guesses(pattern, each.term, key)
                reached = next(self._reaching(each, is_before, pattern, key, keys, facts), None)
                if reached is None:
                    rest.append((each, is_before))
                else:
                    hits[is_before].append((reached, each.weight))
            if rest[:1] == sides[:1] or not self.comparison.goals.shows(self._even(hits, combiner, facts), facts):
                return False
            sides = rest
        return True

    def _even(self, hits: dict[bool, list[tuple[Term, int]]], combiner: Combiner, facts: Facts) -> Term:
        if combiner.name in _IDEMPOTENT or combiner.sort is None:
            mine, theirs = (any_of([hit for hit, _ in hits[side]]) for side in (True, False))
        else:
            mine, theirs = (
                weighted([indicator(h) for h, _ in hits[s]], [w for _, w in hits[s]]) for s in (True, False)
            )
        return self.simplify(equal(mine, theirs), facts)

    def _reaching(
        self, summand: Summand, is_before: bool, pattern: Term, key: Terms, keys: Iterable[Terms], facts: Facts
    ) -> Iterator[Term]:
        """The condition on `key` under which `summand` gives the pattern there, which it does at most once."""
        inside = facts
        for counter, count in zip(summand.counters, summand.counts):
            inside = inside.enter(counter, count)
        inside = inside.assume(summand.guard)
        for values in keys:
            pair = self.simplify.all((summand.term, Substitution(key, values)(pattern)), inside)
            if self.comparison.part(pair[not is_before], pair[is_before], inside) and (
                found := reaching(summand.counters, summand.counts, summand.guard, key, values, facts)
            ):
                yield found


def _pattern(model: Summand, taken: int) -> tuple[Term, Terms, Terms]:
    """A summand with a variable for each index that it reads at, those variables, and their values in it."""
    mask = t.mask_of(model.counters)
    parts = t.walk([model.term], lambda part: part.shape is None and not part.binds)
    reads = [part for part in parts if part.op == t.READ and not any(at.data for at in part.args[1:])]
    indices = tuple(dict.fromkeys([at for read in reads for at in read.args[1:] if at.free & mask]))
    key = arbitrary_key(len(indices) + len(model.counters), taken)
    keys = dict(zip(indices, key))
    pattern = replace(model.term, {r: t.rebuild(r, (r.args[0], *[keys.get(i, i) for i in r.args[1:]])) for r in reads})
    rest = tuple([counter for counter in model.counters if t.bit_of(counter) & pattern.free])
    key = key[: len(indices) + len(rest)]
    return substitute(pattern, rest, key[len(indices) :]), key, indices + rest


def _fits(term: Term, combiner: Combiner) -> bool:
    """Sums that agree modulo a power of two are equal only if both are in its range."""
    return combiner.sort is not None and term.lo >= combiner.sort.lo and term.hi <= combiner.sort.hi


def _certain(summand: Summand, facts: Facts) -> bool:
    """Whether it occurs at least once."""
    counts = [less(0, count) for count in summand.counts]
    return (
        not t.free_in(counts) & t.mask_of(summand.counters) and summand.guard is TRUE and facts.proves(all_of(counts))
    )


def _is_last_finite(term: Term, name: str) -> bool:
    """Whether it is what a maximum or a minimum of finite floats can start from."""
    sign = {"maximum": -1, "maxnum": -1, "minimum": 1, "minnum": 1}.get(name)
    return sign is not None and term.op == t.CONST and value_of(term) == sign * term.sort.largest


def _without_limits(sides: list[tuple[Summand, bool]], combiner: Combiner) -> list[tuple[Summand, bool]]:
    """Drop a constant that cannot beat some other summand which its side always has."""

    def beaten(constant: Term, side: bool) -> bool:
        always = [e.term for e, s in sides if s == side and e.guard is TRUE and not e.counters and e.term.op != t.CONST]
        return any(x.hi <= constant.lo if combiner.name == t.MIN else x.lo >= constant.hi for x in always)

    return [(each, side) for each, side in sides if each.term.op != t.CONST or not beaten(each.term, side)]
