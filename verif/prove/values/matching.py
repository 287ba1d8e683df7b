"""Pairs up the intermediate arrays of two large programs, so that each is proved once and then read as an unknown.

Arrays are paired by a fingerprint that tiling, fusion and reshaping leave alone: their number of elements, the inputs
that they depend on, and the longest chain of operations from those. A pair that is not proved is simply not used.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import islice, permutations

from verif.core import terms as t
from verif.core.arrays import positions, read, tabulate
from verif.core.integers import delinearize, linearize, product
from verif.core.terms import Term
from verif.prove.loops.statements import history
from verif.prove.normal.definitions import Definitions, is_computed
from verif.prove.values.compare import Comparison

#: With no more arrays than this, a program is compared as a whole.
_FEW = 24
_MAX_CANDIDATES, _REOPENINGS, _MAX_ASTRAY = 6, 3, 4


def arrays_of(roots: Iterable[Term], stop: set[Term] | None = None) -> list[Term]:
    """The computed arrays that `roots` are made from, each after its own sources."""
    parts = t.walk(roots, lambda part: (part.data or part.shape is not None) and not (stop and part in stop))
    return sorted(filter(is_computed, parts), key=t.by_id)


def reshaped(array: Term, shape: t.Terms, order: Sequence[int] | None = None) -> Term:
    """In row-major order, or else with those of its dimensions that are not 1 taken from `shape`'s in this `order`."""
    sizes = _spread(array.dims)
    if order is None and sizes == _spread(shape):
        order = range(len(sizes))

    def element(index: t.Terms) -> Term:
        kept = [at for at, size in zip(index, shape) if size is not t.ONE]
        digits = iter(delinearize(linearize(index, shape), sizes[1:]) if order is None else [kept[d] for d in order])
        return read(array, [t.ZERO if size is t.ONE else next(digits) for size in array.dims])

    return tabulate(shape, array.sort, element)


def _spread(shape: t.Terms) -> t.Terms:
    return tuple([size for size in shape if size is not t.ONE])


def _layouts(mine: t.Terms, theirs: t.Terms) -> list[Sequence[int] | None]:
    """The ways in which one array may lie in another of the same size: transposed, or reshaped."""
    mine, theirs = _spread(mine), _spread(theirs)
    orders = islice(permutations(range(len(mine))), 720 if len(mine) == len(theirs) else 0)
    fitting = [order for order in orders if tuple([theirs[d] for d in order]) == mine]
    return [*fitting[:_MAX_CANDIDATES], *[None] * (mine != theirs)]


class Matching:
    def __init__(self, comparison: Comparison, definitions: Definitions) -> None:
        self.comparison, self.definitions = comparison, definitions
        self._shared: set[Term] = set()
        self._prints: dict[Term, tuple[int, int]] = {}
        self._astray: dict[Term, int] = {}
        self._numbers: dict[Term, int] = {}
        #: Pairs with equal fingerprints that were not proved equal, earliest first.
        self.suspects: list[tuple[Term, Term]] = []

    def run(self, before: list[Term], after: list[Term]) -> None:
        mine, theirs = arrays_of(before), arrays_of(after)
        if len({*mine, *theirs}) <= _FEW:
            for array in mine:
                if array.op == t.RESULT and array not in theirs and [array] != before:
                    self._match_recurrence(array, [other for other in theirs if other not in mine])
            return
        self._shared = set(mine) & set(theirs)
        mine, theirs = ([a for a in arrays_of(side, self._shared) if a.op != t.STORE] for side in (before, after))
        candidates: dict[object, list[Term]] = defaultdict(list)
        for array in mine:
            if array in self._shared:
                self._keep(array)
            elif not self._is_view(array):
                candidates[self._key(array)].append(array)
        for array in theirs:
            if array not in self._shared and not self._is_view(array) and self._is_promising(array):
                self._match(array, candidates.get(self._key(array), []))

    def _match_recurrence(self, array: Term, others: list[Term]) -> None:
        """A loop that has no summary can only be compared whole, so that is done before anything reads from it."""
        if self.definitions.local(array) is not None:
            return
        compare, facts = self.comparison.values, self.definitions.facts
        alike = [other for other in others if other.sort is array.sort and history(other)[-1] is history(array)[-1]]
        for other in alike[::-1][:_MAX_CANDIDATES]:
            sides = [(array, other), (other, array)][: 1 + array.risky]
            if all(self.comparison.settles(partial(compare, *pair, facts), _REOPENINGS) for pair in sides):
                self.definitions.alias(other, array)
                return

    def _is_promising(self, array: Term) -> bool:
        """What is computed from a chain of suspects will not match either."""
        if not self.suspects:
            self._astray[array] = 0
            return True
        sources = t.walk(array.args, lambda part: part not in self._astray and part not in self.definitions.cuts)
        failed = {after for _, after in self.suspects}
        self._astray[array] = max(
            (self._astray.get(p, 0) + (p in failed) for p in sources if p not in self.definitions.cuts), default=0
        )
        return self._astray[array] < _MAX_ASTRAY

    def _keep(self, array: Term) -> None:
        if array.op != t.LAMBDA or not self._is_view(array):
            self.definitions.cut(array)

    def _is_view(self, array: Term) -> bool:
        local = self.definitions.local(array)
        return local is not None and (local.op != t.LAMBDA or _only_moves(local.args[-1]))

    def _match(self, array: Term, candidates: list[Term]) -> None:
        definitions = self.definitions
        shape = self._shape(array)
        candidates = sorted(candidates, key=lambda other: other in definitions.cuts)[:_MAX_CANDIDATES]
        guesses = [(other, order) for other in candidates for order in _layouts(self._shape(other), shape)]
        for n, (other, order) in enumerate(guesses + guesses[:1]):
            question = partial(self._are_equal, other, order, array)
            if self.comparison.settles(question, _REOPENINGS, glancing=n < len(guesses)):
                definitions.cuts[array] = reshaped(definitions.cut(other), shape, order)
                return
        if candidates:
            self.suspects.append((candidates[0], array))

    def _shape(self, array: Term) -> t.Terms:
        return self.definitions.locally.all(array.dims, self.definitions.facts)

    def _are_equal(self, before: Term, order: Sequence[int] | None, after: Term) -> bool:
        definitions, comparison, shape = self.definitions, self.comparison, self._shape(after)
        facts, index = definitions.facts.over(shape)
        index = definitions.simplify.all(positions(index, shape), facts)
        other = reshaped(t.variable("matched", before.sort, shape=self._shape(before)), shape, order)
        place = definitions.simplify.all(read(other, index).args[1:], facts)
        mine, theirs = definitions.element(before, place, facts), definitions.element(after, index, facts)
        return comparison.refines(mine, theirs, facts) and (not mine.risky or comparison.refines(theirs, mine, facts))

    def _key(self, array: Term) -> object:
        size = product(self._shape(array))
        return array.sort, size, self._print(array)

    def _print(self, term: Term) -> tuple[int, int]:
        """A mask of the inputs that it depends on, and the length of the longest chain of operations."""
        if term not in self._prints:
            self._prints[term] = self._fingerprint(term)
        return self._prints[term]

    def _fingerprint(self, term: Term) -> tuple[int, int]:
        if term.shape is None:
            if not term.data:
                return 0, 0
            parts = term.args[:1] if term.op == t.READ else term.args
        elif is_computed(term) and not (term.op == t.RESULT and term in self._shared):
            local = self.definitions.local(term) if term.op != t.STORE else None
            parts = term.args if local is None else (local.args[-1] if local.op == t.LAMBDA else local,)
        elif term.free:
            parts = term.args
        else:
            return 1 << self._numbers.setdefault(term, len(self._numbers)), 0
        mask = depth = 0
        for part in parts:
            inputs, length = self._print(part)
            mask, depth = mask | inputs, max(depth, length)
        return mask, depth + (term.op == t.APPLY and term.param[0] != "neg")


def _only_moves(element: Term) -> bool:
    if element.op == t.ITE and not element.args[0].data:
        return _only_moves(element.args[1]) and _only_moves(element.args[2])
    return element.op in (t.READ, t.CONST, t.POISON, t.SYMBOL) or not element.data
