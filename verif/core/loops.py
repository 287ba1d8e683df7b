"""Loops over arrays, as programs have them, and folds over scalars, as the prover sums them up.

In both, a bound variable never also occurs free.
"""

from typing import NamedTuple

from verif.core import terms as t
from verif.core.arrays import function, open_element, read, reads_of
from verif.core.rewriting import Substitution
from verif.core.sorts import WORLD
from verif.core.terms import Term, Terms


class Loop(NamedTuple):
    """For each point of `0 <= counters < counts` in lexicographic order, `carried` becomes `nexts`.

    A count may depend on the counters before it. The loop gives what is carried at the end.
    """

    counters: Terms
    counts: Terms
    carried: Terms
    inits: Terms
    nexts: Terms

    @staticmethod
    def of(term: Term) -> "Loop":
        """The parts of a LOOP or a FOLD."""
        args, depth = term.args, term.param[0]
        width = (len(args) - 2 * depth) // 3
        return Loop(
            args[:depth],
            args[depth : 2 * depth],
            args[-3 * width : -2 * width],
            args[-2 * width : -width],
            args[-width:],
        )

    @property
    def binds(self) -> int:
        return t.mask_of(self.counters + self.carried)

    @property
    def args(self) -> Terms:
        return self.counters + self.counts + self.carried + self.inits + self.nexts

    def term(self) -> Term:
        return t.make(t.LOOP, self.args, (len(self.counters),), WORLD, binds=self.binds)

    def results(self) -> Terms:
        """The final arrays. A size that changes from one iteration to the next is itself carried, at rank 0."""
        loop = self.term()
        plain = [result(loop, k, var.dims) for k, var in enumerate(self.carried)]
        sizes = Substitution(self.carried, plain)
        return tuple([result(loop, k, sizes.all(var.dims)) for k, var in enumerate(self.carried)])

    def needed_for(self, k: int) -> list[int]:
        """The carried values that number `k` depends on, itself first."""
        order = [k]
        for position in order:
            used = self.nexts[position].free | self.carried[position].free
            order += [n for n, var in enumerate(self.carried) if t.bit_of(var) & used and n not in order]
        return order

    def only(self, kept: list[int]) -> "Loop":
        carried, inits, nexts = (tuple([part[k] for k in kept]) for part in self[2:])
        return Loop(self.counters, self.counts, carried, inits, nexts)

    def apart_from(self, taken: int) -> "Loop":
        """The same loop, binding no name in the mask `taken`."""
        if not self.binds & taken:
            return self
        names = t.unused_names(taken | self.binds | t.free_in(self.args))
        old = [var for var in self.counters + self.carried if t.bit_of(var) & taken and not var.shape]
        new = [t.renamed(var, next(names)) for var in old]
        sizes = Substitution(old, new)
        for var in self.carried:
            if var.shape and t.bit_of(var) & taken:
                old.append(var)
                new.append(t.renamed(var, next(names), sizes.all(var.dims)))
        change = Substitution(old, new)
        return Loop(*[change.all(part) for part in self])

    def outermost(self) -> "Loop":
        """The same loop with one counter, and the others as a loop in its body."""
        if len(self.counters) == 1:
            return self
        inner = Loop(self.counters[1:], self.counts[1:], self.carried, self.inits, self.nexts)
        inner = inner.apart_from(t.mask_of(self.carried))._replace(inits=self.carried)
        return Loop(self.counters[:1], self.counts[:1], self.carried, self.inits, inner.results())


def result(loop: Term, k: int, shape: Terms) -> Term:
    var = Loop.of(loop).carried[k]
    return t.make(t.RESULT, (loop, *shape), k, var.sort, shape=shape, risky=var.risky)


def finish(loop: Loop) -> Terms:
    """The results of a loop, in the simplest form that its structure shows."""
    inner, order = _perfectly_nested(loop)
    if inner:
        inits = tuple([loop.inits[order.index(k)] for k in range(len(order))])
        loop = Loop(loop.counters + inner.counters, loop.counts + inner.counts, inner.carried, inits, inner.nexts)
    results = _elementwise(loop) or loop.results()
    return tuple([results[k] for k in order]) if inner else results


def _perfectly_nested(loop: Loop) -> tuple[Loop | None, list[int]]:
    """The loop that is this one's whole body, and which of its results each carried array takes."""
    if any(step.op != t.RESULT or step.args[0] is not loop.nexts[0].args[0] for step in loop.nexts):
        return None, []
    inner, order = Loop.of(loop.nexts[0].args[0]), [step.param for step in loop.nexts]
    fits = (
        len(inner.carried) == len(order)
        and all(inner.inits[k] is var and inner.carried[k].shape == var.shape for k, var in zip(order, loop.carried))
        and not t.free_in(inner.counts + inner.carried + inner.nexts) & t.mask_of(loop.carried)
        and not inner.binds & (loop.binds | t.free_in(loop.counts + loop.inits))
    )
    return (inner if fits else None), order


def as_store(old: Term, new: Term) -> Term:
    """An array of one element is replaced whole, which is also a store."""
    index = (t.ZERO,) * len(old.dims)
    value = open_element(new, index) if new.op in (t.LAMBDA, t.STORE) else read(new, index)
    return t.make(t.STORE, (old, t.TRUE, value, *index), None, old.sort, shape=old.dims, risky=old.risky or value.risky)


def scatters(loop: Loop) -> bool:
    """Whether each iteration only stores once to each array, and reads no carried element but the ones it replaces."""
    mask = t.mask_of(loop.carried)
    if any(step.op != t.STORE or step.args[0] is not var for var, step in zip(loop.carried, loop.nexts)):
        return False
    if any(t.free_in((step.args[1], *step.args[3:], *step.dims)) & mask for step in loop.nexts):
        return False
    index = {var: step.args[3:] for var, step in zip(loop.carried, loop.nexts)}
    found = reads_of([step.args[2] for step in loop.nexts], mask)
    return found is not None and all(each.args[1:] == index[each.args[0]] for each in found)


def _elementwise(loop: Loop) -> Terms | None:
    """The results as plain functions, if every element of every array is stored exactly once."""
    extents = dict(zip(loop.counters, loop.counts))
    for step in loop.nexts:
        if step.op != t.STORE or step.args[1] is not t.TRUE:
            return None
        axes = [(at, size) for at, size in zip(step.args[3:], step.dims) if not (at is t.ZERO and size is t.ONE)]
        if len(axes) != len(extents) or dict(axes) != extents:
            return None
    if not scatters(loop):
        return None
    initial = Substitution(loop.carried, loop.inits)
    results = []
    for step in loop.nexts:
        spare = t.unused_names(loop.binds | t.free_in(loop.args))
        variables = tuple([t.counter(next(spare), t.ONE) if at is t.ZERO else at for at in step.args[3:]])
        results.append(function(variables, step.dims, initial(step.args[2]), step.sort))
    return tuple(results)


def fold(loop: Loop, k: int) -> Term:
    """Scalar number `k` at the end of a loop that has one counter and carries scalars."""
    loop = loop.only(loop.needed_for(k))
    [counter], [count] = loop.counters, loop.counts
    if count.hi <= 0 or loop.nexts[0] is loop.carried[0]:
        return loop.inits[0]
    if count is t.ONE:
        return Substitution((counter, *loop.carried), (t.ZERO, *loop.inits))(loop.nexts[0])
    clash = loop.binds & t.free_in((count, *loop.inits))
    names = t.unused_names(loop.binds | t.free_in(loop.args))
    counter = t.counter(next(names) if clash else counter.param[0], count)
    # Assume that nothing is poison, until an initial value or a step shows otherwise.
    risky = [init.risky for init in loop.inits]
    fresh = [next(names) if clash else var.param[0] for var in loop.carried]
    while True:
        carried = tuple([t.variable(n, var.sort, risky=r) for n, var, r in zip(fresh, loop.carried, risky)])
        nexts = Substitution(loop.counters + loop.carried, (counter, *carried)).all(loop.nexts)
        found = [r or step.risky for r, step in zip(risky, nexts)]
        if found == risky:
            break
        risky = found
    loop = Loop((counter,), (count,), carried, loop.inits, nexts)
    return t.make(t.FOLD, loop.args, (1,), carried[0].sort, risky=risky[0], binds=loop.binds)


def _reshaped(term: Term, args: Terms) -> Loop:
    parts, start = [], 0
    for part in Loop.of(term):
        parts.append(args[start : start + len(part)])
        start += len(part)
    return Loop(*parts)


t.rebuilds(t.LOOP)(lambda term, args: _reshaped(term, args).term())
t.rebuilds(t.FOLD)(lambda term, args: fold(_reshaped(term, args), 0))
t.rebuilds(t.RESULT)(lambda term, args: result(args[0], term.param, args[1:]))
