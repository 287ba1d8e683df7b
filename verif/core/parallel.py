"""Parallel loops. One that has no race means the same in any order, so it is built as a sequential one."""

from collections.abc import Callable, Iterator, Sequence

from verif.core import terms as t
from verif.core.arrays import open_element, read
from verif.core.builder import Builder
from verif.core.logic import negate
from verif.core.loops import Loop
from verif.core.memory import Buffer
from verif.core.nests import Body, nest
from verif.core.program import Access, Frame, Race, Scope
from verif.core.rewriting import Substitution
from verif.core.terms import Term, Terms


def parallel(builder: Builder, counts: Sequence[Term], inits: Sequence[Term], body: Body) -> Terms:
    """Like `nest`, with the obligation that no two iterations race on a buffer."""
    outer, shared, mark = builder.scope, list(builder.memory), len(builder.touched)
    counters: Terms = ()

    def iteration(point: Terms, carried: Terms) -> Sequence[Term]:
        nonlocal counters
        counters = tuple([counter for counter in point if counter.op == t.VAR])
        return body(point, carried)

    builder.parallel += 1
    results = nest(builder, counts, inits, iteration)
    builder.parallel -= 1
    for buffer in shared:
        accesses = tuple(dict.fromkeys(access for owner, access in builder.touched[mark:] if owner is buffer))
        if counters and any(access.writes for access in accesses):
            builder.program.races.append(Race(outer, counters, accesses))
    if not builder.parallel:
        builder.touched.clear()
    return results


class SharedTensor:
    """A tensor that the iterations of a parallel loop read from and insert into, as if it were a buffer."""

    def __init__(self, builder: Builder, contents: Term, number: int) -> None:
        self.view = builder.allocate(contents)
        #: What the body sees. With no race that is the first contents; the variable lets us find who reads them.
        name = f"shared{len(builder.scope)}.{builder.parallel}.{number}"
        self.variable = t.variable(name, contents.sort, shape=contents.dims, risky=contents.risky)

    def reads(self, touched: Sequence[tuple[Buffer | None, Access]]) -> list[tuple[Buffer | None, Access]]:
        """The accesses to it that the reads of tensors in `touched` amount to."""
        return [
            (self.view.buffer, access._replace(scope=scope, at=index))
            for owner, access in touched
            if owner is None
            for scope, index in self._sources(access.at[0], access.scope)
        ]

    def _sources(self, element: Term, scope: Scope) -> Iterator[tuple[Scope, Terms]]:
        """Follow an element back through views and updates. The ops that computed from it logged their own reads."""
        if not element.free & t.bit_of(self.variable):
            return
        if element.op == t.ITE:
            condition, then, otherwise = element.args
            yield from self._sources(then, (*scope, Frame(None, condition)))
            yield from self._sources(otherwise, (*scope, Frame(None, negate(condition))))
        elif element.op == t.READ:
            array, index = element.args[0], element.args[1:]
            if array is self.variable:
                yield scope, index
            elif array.op == t.RESULT:
                yield from self._sources(read(Loop.of(array.args[0]).inits[array.param], index), scope)
            elif array.op in (t.LAMBDA, t.STORE):
                yield from self._sources(open_element(array, index), scope)


def forall(
    builder: Builder, counts: Sequence[Term], inits: Sequence[Term], body: Callable[[Terms, list[SharedTensor]], None]
) -> Terms:
    """A parallel loop whose body reads each shared tensor's `variable`, and writes to its `view`."""
    shared = [SharedTensor(builder, init, number) for number, init in enumerate(inits)]

    def iteration(point: Terms, _: Terms) -> Terms:
        marks = builder.marks()
        body(point, shared)
        for tensor in shared:
            builder.touched += tensor.reads(builder.touched[marks.touched :])
        first = Substitution([tensor.variable for tensor in shared], inits)
        builder.restate(marks, first, first)
        builder.memory = {buffer: first(array) for buffer, array in builder.memory.items()}
        return ()

    parallel(builder, counts, (), iteration)
    return tuple([builder.memory.pop(tensor.view.buffer) for tensor in shared])
