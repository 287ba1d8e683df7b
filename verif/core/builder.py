"""Builds a core program op by op, keeping track of the scope, the memory and the obligations."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from verif.core import terms as t
from verif.core.arrays import Index, choose, function, positions, read, splat, store
from verif.core.integers import wrap
from verif.core.logic import between, ite, negate
from verif.core.memory import Buffer, View
from verif.core.poison import payload, poisoned
from verif.core.program import Access, Frame, Obligation, Program, Scope, Site
from verif.core.rewriting import Substitution
from verif.core.sorts import IDEAL_LIMIT, INDEX, INT, WORLD, Sort
from verif.core.terms import FALSE, TRUE, Term, Terms

IDEAL = "index arithmetic stays within ±2^62"
DISJOINT = "distinct memref arguments do not overlap"


class Marks(NamedTuple):
    """How much had been logged at some moment."""

    obligations: int
    races: int
    touched: int
    opaque: int


class Builder:
    def __init__(self) -> None:
        self.program = Program()
        self.site = Site("", "")
        self.scope: Scope = ()
        #: Outside effects are one more buffer, so loops and branches carry them like any other.
        self.world = Buffer("effects")
        self.memory: dict[Buffer, Term] = {}
        #: How many parallel loops are open, and each access in them. For a tensor, the "index" is the element read.
        self.parallel = 0
        self.touched: list[tuple[Buffer | None, Access]] = []
        self.memory[self.world] = splat(t.symbol("world", WORLD), (), WORLD)

    def require(
        self, condition: Term, fault: str, *shown: Term, role: Literal["defined", "ideal", "modelled"] = "defined"
    ) -> None:
        """The current op is undefined unless `condition` holds; `fault` says what is wrong then."""
        if condition is not TRUE:
            self.program.obligations.append(Obligation(self.scope, condition, role, self.site, fault, shown))

    def defined(self, value: Term, what: str) -> Term:
        """`value`, which is undefined to use if it is poison."""
        if value.risky:
            self.require(negate(poisoned(value)), f"{what} is poison or uninitialised")
        return payload(value)

    def ideal(self, value: Term) -> Term:
        """An `index` that is not risky, as an ideal integer: the arithmetic that made it is taken not to wrap."""
        if value.op == t.CONST:
            return value
        value = self._unwrapped(value, {}) if _wraps(value) else value
        if not _is_huge(value):
            return self._in_range(value)
        # To assume that this is in range would rule out small inputs, such as a negative index.
        self.program.assumes.add(IDEAL)
        return wrap(value, INDEX)

    def _unwrapped(self, value: Term, done: dict[Term, Term]) -> Term:
        if value not in done and _is_arithmetic(value):
            args = tuple([self._unwrapped(arg, done) for arg in value.args])
            ideal = value.op == t.WRAP and not _is_huge(args[0])
            done[value] = self._in_range(args[0]) if ideal else t.rebuild(value, args)
        return done.get(value, value)

    def _in_range(self, value: Term) -> Term:
        if value.lo < -IDEAL_LIMIT or value.hi > IDEAL_LIMIT:
            self.program.assumes.add(IDEAL)
            self.require(between(-IDEAL_LIMIT, value, IDEAL_LIMIT), "the index {} is beyond 2^62", value, role="ideal")
        return value

    def control(self, value: Term, what: str) -> Term:
        """An `index` as a size, offset or bound."""
        return self.ideal(self.defined(value, what))

    def enter(self, count: Term) -> Term:
        """Open a loop's frame. Counters are named by depth, so that equal ops become equal terms."""
        counter = t.counter(f"i{len(self.scope)}", count)
        self.scope += (Frame(counter, count),)
        return counter

    def tabulate(self, shape: Terms, sort: Sort, element: Callable[[Terms], Term]) -> Term:
        """The array of `element(index)`, which may state obligations and read memory."""
        outer, memory = self.scope, dict(self.memory)
        variables = tuple([self.enter(size) for size in shape])
        body = element(positions(variables, shape))
        if any(self.memory[buffer] is not array for buffer, array in memory.items()):
            self.require(FALSE, "its body has side effects, whose order is not modelled", role="modelled")
        self.scope, self.memory = outer, memory
        return function(variables, shape, body, sort)

    def guarded(self, condition: Term, action: Callable[[], Term]) -> Term:
        """`action()`, whose obligations and reads count only where `condition` holds. It must not write."""
        outer = self.scope
        self.scope += () if condition is TRUE else (Frame(None, condition),)
        value = action()
        self.scope = outer
        return value

    def branch(
        self, condition: Term, then: Callable[[], Sequence[Term]], otherwise: Callable[[], Sequence[Term]]
    ) -> Sequence[Term]:
        if condition.op == t.CONST:
            return then() if condition is TRUE else otherwise()
        outer, before = self.scope, self.memory
        outcomes = []
        for taken, arm in ((condition, then), (negate(condition), otherwise)):
            self.scope, self.memory = (*outer, Frame(None, taken)), dict(before)
            outcomes.append((arm(), self.memory))
        (values, memory), (others, other_memory) = outcomes
        self.scope = outer
        self.memory = {buffer: choose(condition, memory[buffer], other_memory[buffer]) for buffer in before}
        return [(ite if a.shape is None else choose)(condition, a, b) for a, b in zip(values, others)]

    def allocate(self, contents: Term, label: str = "", *, mortal: bool = False) -> View:
        alive = (
            self.allocate(splat(TRUE, (), TRUE.sort), label and f"whether {label} is freed").buffer if mortal else None
        )
        buffer = Buffer(label, alive)
        self.memory[buffer] = contents
        return View(buffer, contents.dims, contents.sort)

    def read(self, source: Term | View, index: Index) -> Term:
        """An element of a tensor or a memref, as an op reads it."""
        if isinstance(source, View):
            index = self._touch(source, index, writes=False)
            return read(self.memory[source.buffer], index)
        element = read(source, index)
        if self.parallel and source.free:
            self.touched.append((None, Access(self.scope, (element,), False, self.site)))
        return element

    def snapshot(self, source: Term | View) -> Term:
        """All the elements of a tensor or a memref, as an op reads them."""
        return self.tabulate(source.dims, source.sort, lambda index: self.read(source, index))

    def write(self, view: View, index: Index, value: Term) -> None:
        index = self._touch(view, index, writes=True)
        self.memory[view.buffer] = array = store(self.memory[view.buffer], index, value)
        self.program.origins.setdefault(array, self.site)

    def _touch(self, view: View, index: Index, *, writes: bool) -> Terms:
        located = tuple(view.locate(index))
        if view.buffer.alive:
            self.require(read(self.memory[view.buffer.alive], ()), "the buffer has been freed")
        if self.parallel:
            self.touched.append((view.buffer, Access(self.scope, located, writes, self.site)))
            if view.buffer.alive:
                # It races with an iteration that frees the buffer.
                self.touched.append((view.buffer.alive, Access(self.scope, (), False, self.site)))
        return located

    def _logs(self) -> tuple[list, ...]:
        return self.program.obligations, self.program.races, self.touched, self.program.opaque

    def marks(self) -> Marks:
        return Marks(*map(len, self._logs()))

    def rewind(self, marks: Marks) -> None:
        for log, mark in zip(self._logs(), marks):
            del log[mark:]

    def free_since(self, marks: Marks) -> int:
        """The variables in what was logged since `marks`."""
        obligations = self.program.obligations[marks.obligations :]
        accesses = [access for _, access in self.touched[marks.touched :]]
        accesses += [access for race in self.program.races[marks.races :] for access in race.accesses]
        items: list[Obligation | Access] = [*obligations, *accesses]
        return t.free_in(term for item in items for term in item.terms)

    def restate(self, marks: Marks, change: Substitution, origin: Substitution) -> None:
        """Apply `change` to what was logged since `marks`, and `origin` to the tensor elements that were read."""
        obligations, races, touched, _ = self._logs()
        obligations[marks.obligations :] = [item.substituted(change) for item in obligations[marks.obligations :]]
        races[marks.races :] = [race.substituted(change) for race in races[marks.races :]]
        touched[marks.touched :] = [
            (owner, access.substituted(change, change if owner else origin))
            for owner, access in touched[marks.touched :]
        ]


@t.cached
def _wraps(value: Term) -> bool:
    return any(part.op == t.WRAP and part.param is INDEX for part in t.walk([value], _is_arithmetic))


@t.cached
def _is_huge(value: Term) -> bool:
    """Whether small inputs can make it huge, as a sentinel or an unsigned reading does. What follows really wraps."""
    numbers = [0]
    for part in t.walk([value], _is_wide):
        if part.op == t.SUM:
            numbers += [*part.param[0], part.param[1]]
        elif part.op == t.CONST and part.sort is INT and part.shape is None:
            numbers.append(part.param)
    return max(map(abs, numbers)) >= IDEAL_LIMIT or value.lo > INDEX.hi


def _is_wide(term: Term) -> bool:
    """Whether a huge number among its parts can come through it."""
    sort = term.param if term.op == t.WRAP else term.sort
    return term.op == t.LOOP or sort is INT or (sort.kind == "int" and sort.width >= INDEX.width)


def _is_arithmetic(term: Term) -> bool:
    return term.op in _ARITHMETIC or (term.op == t.WRAP and term.param is INDEX)


_ARITHMETIC = frozenset((t.SUM, t.PRODUCT, t.DIV, t.MIN, t.MAX, t.ITE, t.GE, t.EQ, t.NOT, t.AND, t.OR))
