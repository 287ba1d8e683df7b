"""What a program does to memory, in the order in which it does it. Positions are core terms."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from verif.core import terms as t
from verif.core.program import Obligation, Scope, Site
from verif.core.terms import Term, Terms


@dataclass(eq=False)
class Array:
    """An array that is made inside loops is fresh in each iteration, so their coordinates lead its index."""

    #: A "scalar" is an SSA value that goes from one statement to another.
    kind: Literal["argument", "temporary", "scalar"]
    #: An argument's name, such as `%a`.
    name: str
    site: Site
    shape: Terms = ()
    prefix: Terms = ()
    #: Which result of the function it is.
    result: int | None = None


class Touch(NamedTuple):
    array: Array
    at: Terms
    #: What is written; or for a read, a term that stands for what it gives.
    value: Term


@dataclass(eq=False)
class Step:
    """Some reads, and then some writes, at each point of a scope."""

    site: Site
    scope: Scope
    #: The induction variables of the loops around it, and then the `own` dimensions of its op.
    point: Terms
    own: int
    #: Steps run in the lexicographic order of these.
    time: Terms
    reads: list[Touch] = field(default_factory=list)
    writes: list[Touch] = field(default_factory=list)

    @property
    def counters(self) -> Terms:
        return counters_of(self.scope)

    @property
    def terms(self) -> list[Term]:
        """All that its effect depends on."""
        indices = [at for touch in (*self.reads, *self.writes) for at in touch.at]
        return [*indices, *(frame.term for frame in self.scope), *(touch.value for touch in self.writes)]


class Mark(NamedTuple):
    """An op that the caller asked about."""

    scope: Scope
    #: How many coordinates the loops around it have.
    depth: int
    #: The lower bound, upper bound and step of a loop; of a structured op, those of each of its dimensions.
    ranges: list[Terms]
    steps: list[Step]
    gaps: list[str]
    #: The loops in it that give their next iteration another memref than they were given.
    swaps: Sequence[Site] = ()


@dataclass
class Trace:
    steps: list[Step] = field(default_factory=list)
    #: Each size and integer argument, as the user would write it.
    symbols: dict[Term, str] = field(default_factory=dict)
    #: The terms that took the place of the other sizes and arguments, by their names.
    sizes: dict[str, Term] = field(default_factory=dict)
    obligations: list[Obligation] = field(default_factory=list)
    #: The ops whose accesses are missing from it, and why.
    gaps: list[str] = field(default_factory=list)
    marks: dict[str, Mark] = field(default_factory=dict)


def counters_of(scope: Scope) -> Terms:
    return tuple([frame.counter for frame in scope if frame.counter])


def loads_in(terms: Iterable[Term]) -> list[Term]:
    """The terms below these that stand for what a read gave. The first argument of each names the read."""
    found = t.walk(terms, lambda term: term.data)
    return [term for term in found if term.op == t.READ and term.args[0].op == t.SYMBOL]
