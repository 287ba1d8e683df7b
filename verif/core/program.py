"""A function in the core language: what it gives, and what must hold for it to be defined."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations_with_replacement
from typing import Literal, NamedTuple

from verif.core.logic import all_equal, any_of, within
from verif.core.rewriting import Substitution
from verif.core.terms import FALSE, Term, Terms, mask_of, renamed, unused_names


class Site(NamedTuple):
    """An op in the user's file."""

    op: str
    location: str

    def __str__(self) -> str:
        return f"{self.location}: {self.op}" if self.location else self.op


class Frame(NamedTuple):
    """One level of control flow: a loop's counter and trip count, or no counter and a branch's condition."""

    counter: Term | None
    term: Term

    @property
    def condition(self) -> Term:
        return within(self.counter, self.term) if self.counter else self.term


Scope = tuple[Frame, ...]


def substitute_scope(scope: Scope, change: Substitution) -> Scope:
    return tuple([Frame(frame.counter and change(frame.counter), change(frame.term)) for frame in scope])


class Obligation(NamedTuple):
    """A condition that must hold wherever its scope is reached."""

    scope: Scope
    condition: Term
    #: If it fails, "defined": the program is undefined. "ideal": an index left the range that it is assumed to keep.
    #: "modelled": the program does something that we have no meaning for.
    role: Literal["defined", "ideal", "modelled"]
    site: Site
    #: What is wrong then, with a `{}` for each of `shown`.
    fault: str
    shown: Terms
    #: Whether the program is undefined for certain if it fails. Only then may a proof take it as given of BEFORE.
    certain: bool = True

    @property
    def terms(self) -> Terms:
        return (self.condition, *self.shown, *[frame.term for frame in self.scope])

    def substituted(self, change: Substitution) -> "Obligation":
        if not change.touches(self.terms):
            return self
        scope = substitute_scope(self.scope, change)
        return self._replace(scope=scope, condition=change(self.condition), shown=change.all(self.shown))


class Access(NamedTuple):
    scope: Scope
    at: Terms
    writes: bool
    site: Site

    @property
    def terms(self) -> Terms:
        return (*self.at, *[frame.term for frame in self.scope])

    def substituted(self, in_scope: Substitution, in_index: Substitution) -> "Access":
        return self._replace(scope=substitute_scope(self.scope, in_scope), at=in_index.all(self.at))


class Race(NamedTuple):
    """Iterations of a parallel loop must not share an element of one array, unless they only read it."""

    #: The frames around the loop. The scope of each access starts with them.
    scope: Scope
    counters: Terms
    accesses: tuple[Access, ...]

    def substituted(self, change: Substitution) -> "Race":
        accesses = tuple([access.substituted(change, change) for access in self.accesses])
        return Race(substitute_scope(self.scope, change), self.counters, accesses)

    def obligations(self, *, reads: bool) -> Iterator[Obligation]:
        """For two writes, and if `reads` for a write and a read: they meet only within one iteration."""
        accesses = [access for access in self.accesses if reads or access.writes]
        for one, other in combinations_with_replacement(accesses, 2):
            if one.writes or other.writes:
                private = [frame.counter for frame in other.scope[len(self.scope) :] if frame.counter]
                names = unused_names(mask_of(frame.counter for frame in one.scope + other.scope if frame.counter))
                change = Substitution(private, [renamed(counter, next(names)) for counter in private])
                twin = other.substituted(change, change)
                scope = (*one.scope, *twin.scope[len(self.scope) :], Frame(None, all_equal(one.at, twin.at)))
                together = all_equal(self.counters, change.all(self.counters))
                yield Obligation(scope, together, "defined", one.site, "two iterations touch the same element", ())


class Argument(NamedTuple):
    name: str
    value: Term


class Output(NamedTuple):
    #: "result 0", "argument 2", "effects".
    label: str
    value: Term
    site: Site
    #: Whether a run shows it. One that does not must be proved equal, but a difference refutes nothing.
    visible: bool = True
    #: A truth value that only restricts other code, as freeing an argument does. One that is not listed is false.
    burden: bool = False


def comparable(before: list[Output], after: list[Output]) -> tuple[list[Output], list[Output]]:
    """Outputs that are equal just if AFTER's refine BEFORE's. AFTER may lift a burden, and may not add one."""
    borne = {output.label: output.value for output in before if output.burden}
    burdens = [(output, borne.get(output.label, FALSE)) for output in after if output.burden]
    mine = [output._replace(value=old) for output, old in burdens]
    theirs = [output._replace(value=any_of([old, output.value])) for output, old in burdens]
    return mine + [o for o in before if not o.burden], theirs + [o for o in after if not o.burden]


@dataclass
class Program:
    arguments: list[Argument] = field(default_factory=list)
    outputs: list[Output] = field(default_factory=list)
    obligations: list[Obligation] = field(default_factory=list)
    races: list[Race] = field(default_factory=list)
    #: The op that made each array, in program order.
    origins: dict[Term, Site] = field(default_factory=dict)
    #: For each op that has no model, where it is and why. A program that has one cannot be run.
    opaque: list[str] = field(default_factory=list)
    #: The standing assumptions that its meaning rests on, in words.
    assumes: set[str] = field(default_factory=set)
