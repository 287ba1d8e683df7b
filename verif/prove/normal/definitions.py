"""What each computed array of the two programs is, element by element. Each is worked out once."""

from verif.core import terms as t
from verif.core.arrays import function, open_element, positions, read
from verif.core.terms import Term
from verif.prove.arithmetic.facts import Facts
from verif.prove.normal.simplify import COMPUTED, Simplifier

#: An array whose expanded element has more nodes than this stays named, so that cost stays linear in the program.
_MAX_NODES = 600


def is_computed(term: Term) -> bool:
    return term.op in COMPUTED and not term.free


def size_of(term: Term, limit: int) -> int:
    count = 0
    for _ in t.walk(term.args, lambda part: part.shape is None):
        count += 1
        if count > limit:
            break
    return count


class Definitions:
    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        #: Leaves the reads of other computed arrays as they are.
        self.locally = Simplifier(lambda _: None)
        self.simplify = Simplifier(self._source)
        #: Arrays that are read as an unknown one, or as a view of it. Equal arrays get the same.
        self.cuts: dict[Term, Term] = {}
        #: What each of those unknown arrays stands for.
        self.meanings: dict[Term, Term] = {}
        self._risks: dict[Term, bool] = {}
        self._local: dict[Term, Term | None] = {}
        self._expanded: dict[Term, Term | None] = {}

    def local(self, array: Term) -> Term | None:
        """The array as a LAMBDA of the arrays that it is made from. None for a loop that has no summary."""
        if array.op == t.LAMBDA:
            return array
        if array not in self._local:
            self._local[array] = self._tabulated(array, self.locally)
        return self._local[array]

    def expanded(self, array: Term) -> Term | None:
        """Likewise, in terms of inputs and cuts alone."""
        if array not in self._expanded:
            local = self.local(array)
            if local is not None and is_computed(local):
                local = self._tabulated(local, self.simplify) if local.op == t.LAMBDA else self._source(local) or local
            self._expanded[array] = local
        return self._expanded[array]

    def _tabulated(self, array: Term, simplify: Simplifier) -> Term | None:
        shape = simplify.all(array.dims, self.facts)
        facts, variables = self.facts.over(shape)
        element = simplify.opened(array, simplify.all(positions(variables, shape), facts), facts)
        if element.op == t.READ and element.args[0] is array:
            return None
        return function(variables, shape, element, array.sort)

    def element(self, array: Term, index: t.Terms, facts: Facts) -> Term:
        """By its definition, even if the array is cut."""
        local = self.local(array)
        if local is None:
            return t.make(t.READ, (array, *index), None, array.sort, risky=array.risky)
        return self.simplify(open_element(local, index) if local.op == t.LAMBDA else read(local, index), facts)

    def cut(self, array: Term) -> Term:
        """From now on, read `array` as an unknown one."""
        if array not in self.cuts:
            shape, risky = self.locally.all(array.dims, self.facts), self._may_be_poison(array)
            # Terms outlive an attempt at a proof, and the next may give this number to another array.
            key = ("cut", len(self.meanings), risky), 0, False
            name = t.make(t.OPAQUE, shape, key, array.sort, shape=shape, risky=risky)
            self.cuts[array], self.meanings[name] = name, array
        return self.cuts[array]

    def alias(self, array: Term, other: Term) -> None:
        """From now on, read `other` in place of `array`."""
        self.cuts[array] = other
        self.simplify.forget()

    def _may_be_poison(self, array: Term) -> bool:
        """An array that starts out unspecified is often written all over."""
        if not array.risky or not is_computed(array) or array.op == t.STORE:
            return array.risky
        if array not in self._risks:
            local = self.local(array) or array
            parts = t.walk([local.args[-1] if local.op == t.LAMBDA else local], lambda p: p.risky and p.shape is None)
            self._risks[array] = (local is array and array.op == t.RESULT) or any(
                part.op == t.POISON
                or (part.op == t.OPAQUE and part.risky)
                or (part.shape is not None and self._may_be_poison(part))
                for part in parts
            )
        return self._risks[array]

    def _source(self, array: Term) -> Term | None:
        if array in self.cuts or array.op == t.STORE:
            return self.cuts.get(array, array)
        known = array in self._expanded
        expanded = self.expanded(array)
        if not known and expanded and expanded.op == t.LAMBDA and size_of(expanded, _MAX_NODES) > _MAX_NODES:
            return self.cut(array)
        return expanded
