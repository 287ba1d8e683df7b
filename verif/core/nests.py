"""Building loops: the body is translated once, with a symbolic counter and a variable for all that it carries."""

from collections.abc import Callable, Sequence

from verif.core import clock
from verif.core import terms as t
from verif.core.arrays import read, splat
from verif.core.builder import Builder
from verif.core.integers import maximum, wrap
from verif.core.loops import Loop, finish
from verif.core.rewriting import Substitution, substitute
from verif.core.sorts import INT
from verif.core.terms import Term, Terms

#: From the counters and the carried arrays to the next arrays. A scalar is carried as an array of rank 0.
Body = Callable[[Terms, Terms], Sequence[Term]]


def nest(builder: Builder, counts: Sequence[Term], inits: Sequence[Term], body: Body, outer: Terms = ()) -> Terms:
    """Run `body` on each point of a box, in lexicographic order, and give the final arrays."""
    if not counts:
        return tuple(body(outer, tuple(inits)))

    def inner(counter: Term, carried: Terms) -> Terms:
        return nest(builder, counts[1:], carried, body, (*outer, counter))

    if counts[0].hi <= 0:
        return tuple(inits)
    if counts[0] is t.ONE:
        return inner(t.ZERO, tuple(inits))
    return _Level(builder, counts[0], inits, inner).build()


class _Level:
    """One loop. It first assumes the best of what it carries, and translates the body again if that was wrong."""

    def __init__(self, builder: Builder, count: Term, inits: Sequence[Term], body: Callable[[Term, Terms], Terms]):
        self.builder, self.count, self.body = builder, count, body
        self.buffers = list(builder.memory)
        self.explicit = len(inits)
        self.inits = (*inits, *builder.memory.values())
        self.risky = {k for k, init in enumerate(self.inits) if init.risky}
        #: (array, dimension) of the sizes that change from one iteration to the next.
        self.resized: list[tuple[int, int]] = []
        #: For integers that grow by the same amount each time: their value after so many iterations.
        self.closed: dict[int, Callable[[Term], Term]] = {}

    def build(self) -> Terms:
        builder, program = self.builder, self.builder.program
        outer, site = builder.scope, builder.site
        marks = builder.marks()
        while True:
            clock.tick()
            loop = self._attempt()
            builder.scope, builder.site = outer, site
            if not self._learn(loop):
                break
            builder.rewind(marks)
        changed = [k for k, var in enumerate(loop.carried) if loop.nexts[k] is not var]
        kept = [k for k in range(len(loop.carried)) if k not in changed]
        constant = Substitution([loop.carried[k] for k in kept], [loop.inits[k] for k in kept])
        loop = loop.only(changed)
        loop = loop._replace(carried=constant.all(loop.carried), nexts=constant.all(loop.nexts))
        builder.restate(marks, constant, constant)
        if builder.free_since(marks) & t.mask_of(loop.carried):
            builder.restate(marks, _so_far(loop), Substitution(loop.carried, loop.inits))
        finals = dict(zip(changed, finish(loop) if changed else ()))
        finals |= {k: after(maximum(self.count, t.ZERO)) for k, after in self.closed.items()}
        for array in finals.values():
            program.origins.setdefault(array, site)
        results = tuple([finals.get(k, init) for k, init in enumerate(self.inits)])
        builder.memory = dict(zip(self.buffers, results[self.explicit :]))
        return results[: self.explicit]

    def _attempt(self) -> Loop:
        builder = self.builder
        prefix = f"c{len(builder.scope)}."
        counter = builder.enter(self.count)
        sizes = [t.variable(f"{prefix}size{n}", INT, shape=()) for n in range(len(self.resized))]
        varying = {place: read(size, ()) for place, size in zip(self.resized, sizes)}
        carried = []
        for k, init in enumerate(self.inits):
            shape = tuple([varying.get((k, d), size) for d, size in enumerate(init.dims)]) if varying else init.dims
            carried.append(t.variable(f"{prefix}{k}", init.sort, shape=shape, risky=k in self.risky))
        seen = [self.closed[k](counter) if k in self.closed else var for k, var in enumerate(carried)]
        builder.memory = dict(zip(self.buffers, seen[self.explicit :]))
        nexts = [*self.body(counter, tuple(seen[: self.explicit]))]
        for var, step in zip(carried, nexts) if builder.parallel else ():
            if var.shape is not None and step is not var and not (step.op == t.STORE and step.args[0] is var):
                # A read of the result counts as one of the initial array. What else is handed on is read here.
                builder.snapshot(substitute(step, [var], [t.symbol("carried", var.sort, var.dims)]))
        nexts += [builder.memory[buffer] for buffer in self.buffers]
        for k in self.closed:
            nexts[k] = carried[k]
        inits = (*self.inits, *[splat(self.inits[k].dims[d], (), INT) for k, d in self.resized])
        nexts += [splat(nexts[k].dims[d], (), INT) for k, d in self.resized]
        return Loop((counter,), (self.count,), (*carried, *sizes), inits, tuple(nexts))

    def _learn(self, loop: Loop) -> bool:
        """Note what the body did that was not assumed, and say whether there was any."""
        known = len(self.risky), len(self.resized), len(self.closed)
        changed = [(k, *pair) for k, pair in enumerate(zip(loop.carried[: len(self.inits)], loop.nexts))]
        changed = [(k, var, step) for k, var, step in changed if step is not var]
        for k, var, step in changed:
            if step.risky:
                self.risky.add(k)
            if step.shape != var.shape:
                moved = [(k, d) for d, (new, old) in enumerate(zip(step.dims, var.dims)) if new is not old]
                self.resized += [place for place in moved if place not in self.resized]
        # A stride that was worked out from sizes that do change, or from values that can be poison, is wrong.
        for k, var, step in changed if known[:2] == (len(self.risky), len(self.resized)) else ():
            if k < self.explicit and not var.shape and var.sort.kind == "int" and k not in self.risky:
                self._learn_stride(k, var, read(step, ()), loop.binds)
        return known != (len(self.risky), len(self.resized), len(self.closed))

    def _learn_stride(self, k: int, var: Term, step: Term, bound: int) -> None:
        sort = step.param if step.op == t.WRAP else None
        stride = (step.args[0] if sort else step) - read(var, ())
        if not stride.free & bound and sort in (None, var.sort):
            start = read(self.inits[k], ())
            fit = (lambda value: wrap(value, sort)) if sort else (lambda value: value)
            self.closed[k] = lambda steps: splat(fit(start + stride * steps), (), var.sort)


def _so_far(loop: Loop) -> Substitution:
    """For each carried array, the result of the iterations before this one. It lets an obligation stand alone."""
    [counter] = loop.counters
    earlier = t.renamed(counter, next(t.unused_names(t.free_in(loop.args))))
    nexts = Substitution([counter], [earlier]).all(loop.nexts)
    whole = Loop((earlier,), (counter,), loop.carried, loop.inits, nexts)
    # Each with only what it needs, and under neutral names, so that it is the same whatever else the loop carries.
    parts = [whole.only(whole.needed_for(k)) for k in range(len(loop.carried))]
    return Substitution(loop.carried, [part.apart_from(t.mask_of(loop.carried)).results()[0] for part in parts])
