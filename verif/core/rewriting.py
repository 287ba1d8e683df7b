"""Replacing variables, or whole subterms, in a term. The result is simplified as it is built."""

from collections.abc import Iterable, Mapping

from verif.core import terms as t
from verif.core.terms import Term


class Substitution:
    """Terms for variables, applied all at once and without capture."""

    def __init__(self, variables: Iterable[Term] = (), values: Iterable[Term] = ()) -> None:
        #: By a variable's bit: its value, or just a new name.
        self._mapping: dict[int, Term | str] = {}
        self._domain = self._range = 0
        self._done: dict[Term, Term] = {}
        for var, value in zip(variables, values):
            if var is not value:
                self._put(t.bit_of(var), value)

    def _put(self, bit: int, value: Term | str) -> None:
        self._mapping[bit] = value
        self._domain |= bit
        self._range |= t.bit(value) if isinstance(value, str) else value.free

    def __call__(self, term: Term) -> Term:
        if not term.free & self._domain:
            return term
        done = self._done.get(term)
        if done is None:
            value = self._mapping.get(term.param[1]) if term.op == t.VAR else None
            if isinstance(value, Term):
                return value
            inner = self._below(term) if term.binds & (self._domain | self._range) else self
            args = tuple([inner(arg) for arg in term.args])
            done = self._done[term] = t.renamed(term, value, args) if value else t.rebuild(term, args)
        return done

    def all(self, terms: Iterable[Term]) -> t.Terms:
        return tuple([self(term) for term in terms])

    def touches(self, terms: Iterable[Term]) -> bool:
        return bool(t.free_in(terms) & self._domain)

    def _below(self, binder: Term) -> "Substitution":
        inner = Substitution()
        for bit, value in self._mapping.items():
            if bit & binder.free:
                inner._put(bit, value)
        captured = binder.binds & inner._range
        names = t.unused_names(inner._range | binder.binds | binder.free)
        for arg in binder.args:
            if arg.op == t.VAR and t.bit_of(arg) & captured:
                captured &= ~t.bit_of(arg)
                inner._put(t.bit_of(arg), next(names))
        return inner


def substitute(term: Term, variables: Iterable[Term], values: Iterable[Term]) -> Term:
    return Substitution(variables, values)(term)


def replace(term: Term, replacements: Mapping[Term, Term]) -> Term:
    """Swap whole scalars. Those in arrays, or under a binder that could capture a variable of theirs, are left."""
    done = dict(replacements)
    lowest = min((old.height for old in replacements), default=term.height)
    involved = t.free_in(replacements) | t.free_in(replacements.values())

    def visit(node: Term) -> Term:
        if node not in done:
            skip = node.height <= lowest or node.shape is not None or node.binds & involved
            done[node] = node if skip else t.rebuild(node, tuple([visit(arg) for arg in node.args]))
        return done[node]

    return visit(term)


def replace_everywhere(terms: Iterable[Term], replacements: Mapping[Term, Term]) -> t.Terms:
    """Swap subterms that have no free variable, in arrays and loops too."""
    done = dict(replacements)

    def visit(node: Term) -> Term:
        if node not in done:
            done[node] = t.rebuild(node, tuple([visit(arg) for arg in node.args]))
        return done[node]

    return tuple([visit(term) for term in terms])
