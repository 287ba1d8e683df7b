"""Translates ops on memrefs with the prover's own meanings, but logs each access instead of carrying memory along."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import count

from verif.core import terms as t
from verif.core.arrays import Index, read
from verif.core.errors import Unsupported
from verif.core.integers import maximum, minimum
from verif.core.memory import Buffer, View
from verif.core.nests import nest
from verif.core.program import Site
from verif.core.scalars import opaque
from verif.core.sorts import IDEAL_LIMIT, INT, Sort
from verif.core.terms import TRUE, Term, Terms
from verif.mlir import dialects  # noqa: F401  (registers the meanings)
from verif.mlir.bindings import get_indexing_maps, ir
from verif.mlir.buffers import Either, Hindsight
from verif.mlir.dialects import affine
from verif.mlir.layouts import refuse_overlap
from verif.mlir.opaque import unmodelled
from verif.mlir.translator import MEANINGS, STRUCTURED, Loop, Translator, Value, segments
from verif.mlir.types import affine_map, type_of
from verif.prove.models.steps import Array, Mark, Step, Touch, Trace, counters_of, loads_in

#: An attribute whose name starts with this gives its op an entry in `Trace.marks`, under the rest of the name.
MARK = "verif_mark_"
TENSORS = ir.RankedTensorType | ir.UnrankedTensorType
_LOOPS = ("scf.for", "affine.for", "scf.forall", "scf.parallel", "affine.parallel")


class Tracer(Translator):
    def __init__(self, function: ir.Operation, sizes: Mapping[str, Term]) -> None:
        """`sizes` has terms to use in place of some symbols, by their names."""
        super().__init__(function, unmodelled, Hindsight())
        self.trace, self.sizes = Trace(obligations=self.program.obligations), sizes
        self._arrays: dict[Buffer | str, Array] = {}
        self._clock = count()
        #: By its depth in the scope: when each open loop began.
        self._began: dict[int, int] = {}
        #: The coordinates of the open loop ops, and how many frames they account for.
        self._place: tuple[Terms, int] = (), 0
        #: For each read, by the symbol that stands for it: its step.
        self._readers: dict[Term, Step] = {}
        self._open: list[ir.Operation] = []
        #: How many steps take no more accesses.
        self._closed = 0
        #: For the value that a loop carries now: its array.
        self._carriers: dict[Term, Array] = {}
        self._swaps: list[Site] = []

    def argument(self, value: ir.Value, name: str) -> Value:
        """Any value of the type of `value`. A tensor is taken as a buffer of its own."""
        kind = type_of(value.type)
        if kind.memref:
            refuse_overlap(self, value.type)
        shape = kind.dims(lambda d: self._symbol(f"dim({name}, {d})", INT, (0, IDEAL_LIMIT)))
        if shape is None:
            self.values[value] = self._symbol(name, kind.sort, None)
        elif isinstance(value.type, ir.VectorType):
            self.values[value] = opaque(name, (), kind.sort, shape)
        else:
            self.values[value] = self.own(value, t.symbol(name, kind.sort, shape), name)
        return self.values[value]

    def alone(self, op: ir.Operation, names: Sequence[str]) -> None:
        """Runs a structured op on operands that are all different, even if they are one tensor, and marks it "op"."""
        around, self._open = dict(self.values), [op]
        operands = [self.argument(value, name) for value, name in zip(op.operands, names)]
        for number, view in enumerate(operands):
            if isinstance(view, View):
                self._arrays[view.buffer] = Array("argument", names[number], self.site, view.dims)
        self.values |= around
        self.visit(op)
        MEANINGS[STRUCTURED].handler(self, op, operands)
        self.trace.gaps += self.program.opaque
        self.trace.marks["op"] = Mark((), 0, self._ranges(op), list(self.trace.steps), self.trace.gaps)

    def _symbol(self, name: str, sort: Sort, bounds: t.Bounds | None) -> Term:
        symbol = self.sizes.get(name) or t.symbol(name, sort, within=bounds)
        if symbol.op == t.SYMBOL and sort.kind == "int":
            self.trace.symbols.setdefault(symbol, symbol.param[0])
        if name in self.sizes:
            self.trace.sizes[name] = symbol
        return symbol

    def finish(self, results: Sequence[Value]) -> Trace:
        """Drops the reads that nothing uses, and connects the others to the steps that use them."""
        for number, value in enumerate(results):
            if isinstance(value, View) and value.buffer in self._arrays:
                self._arrays[value.buffer].result = number
        steps = self.trace.steps
        shown = [*(x for x in results if isinstance(x, Term)), *(x for o in self.program.obligations for x in o.terms)]
        used = {load.args[0] for load in loads_in(shown)}
        scalars: dict[Term, Array] = {}
        for step in reversed(steps):
            needs = loads_in(step.terms) if step.writes or any(x.value.args[0] in used for x in step.reads) else []
            used.update(load.args[0] for load in needs)
            step.reads = [touch for touch in step.reads if touch.value.args[0] in used]
            for load in needs:
                name, source = load.args[0], self._readers[load.args[0]]
                if source is not step:
                    if name not in scalars:
                        scalars[name] = Array("scalar", "", source.site)
                        source.writes.append(Touch(scalars[name], source.point, read(name, source.point)))
                    step.reads.append(Touch(scalars[name], load.args[1:], load))
        for listed in (steps, *(mark.steps for mark in self.trace.marks.values())):
            listed[:] = [step for step in listed if step.reads or step.writes]
        return self.trace

    def operation(self, op: ir.Operation) -> None:
        trace, (point, _) = self.trace, self._point()
        steps, gaps, swaps = len(trace.steps), len(trace.gaps), len(self._swaps)
        marks = [name.removeprefix(MARK) for name in op.attributes if name.startswith(MARK)]
        # These share no step with their neighbours.
        apart = marks or get_indexing_maps(op) is not None
        if apart:
            self._closed = steps
        self._follow(op)
        if apart:
            self._closed = len(trace.steps)
        for key in marks:
            if key in trace.marks:
                self._gap("it is reached along several paths, which may give it different operands")
            found = trace.steps[steps:], trace.gaps[gaps:], self._swaps[swaps:]
            trace.marks[key] = Mark(self.scope, len(point), self._ranges(op), *found)

    def _follow(self, op: ir.Operation) -> None:
        """Logs the accesses of an op, or else a gap."""
        trace, memory = self.trace, dict(self.memory)
        gaps, unknown = len(trace.gaps), len(self.program.opaque)
        self._open.append(op)
        if op.name == "memref.copy" and all(isinstance(self.values[x], View) for x in op.operands):
            self.visit(op)
            self._copy(*[self.values[operand] for operand in op.operands])
        else:
            super().operation(op)
        self._open.pop()
        # Our own writes leave memory as it is.
        changed = any(self.memory.get(buffer, array) is not array for buffer, array in memory.items())
        if len(trace.gaps) == gaps and (changed or any(isinstance(x, TENSORS) for x in op.results.types)):
            self._gap("its accesses are not known")
        if self.program.opaque[unknown:]:
            trace.gaps[gaps:] = dict.fromkeys([*self.program.opaque[unknown:], *trace.gaps[gaps:]])

    def _gap(self, why: str) -> None:
        self.trace.gaps.append(f"{self.site}: {why}")

    def _copy(self, source: View, target: View) -> None:
        def element(at: Terms, _: Terms) -> Terms:
            self.write(target, at, self.read(source, at))
            return ()

        self.same_shape(source.dims, target.dims)
        nest(self, target.dims, (), element)

    def _ranges(self, op: ir.Operation) -> list[Terms]:
        operands = [self.values[operand] for operand in op.operands]
        if op.name == "scf.for":
            return [self.controls(operands[:3], "a bound")]
        if op.name == "affine.for":
            maps = zip(("lowerBoundMap", "upperBoundMap"), segments(op, operands))
            lows, highs = (affine.controls(self, op.attributes[name], given, "a bound") for name, given in maps)
            return [(maximum(*lows), minimum(*highs), t.const(op.attributes["step"].value))]
        extents: dict[int, Term] = {}
        for attribute, operand in zip(get_indexing_maps(op), operands):
            for axis, dim in enumerate(affine_map(attribute).bare):
                if dim is not None and (dim not in extents or operand.dims[axis].op == t.CONST):
                    extents[dim] = operand.dims[axis]
        return [(t.ZERO, extents[dim], t.ONE) for dim in sorted(extents)]

    def enter(self, count: Term) -> Term:
        self._began[len(self.scope)] = next(self._clock)
        return super().enter(count)

    def block_until_end(self, block: ir.Block, arguments: Iterable[Value] = ()) -> ir.Operation:
        outer, arguments, op = self._place, list(arguments), block.owner.operation
        if op.name not in _LOOPS:
            return super().block_until_end(block, arguments)
        variables = len(arguments) - (0 if op.name.endswith(".parallel") else len(op.results))
        self._place = (*outer[0], *arguments[:variables]), len(self.scope)
        end = super().block_until_end(block, arguments)
        self._place = outer
        self._note_handover(op, arguments[variables:], [self.values[x] for x in end.operands])
        return end

    def _note_handover(self, loop: ir.Operation, carried: Sequence[Value], yielded: Sequence[Value]) -> None:
        """Memrefs that take turns are followed by the number of the iteration. The contents of a new one are lost."""
        handed = [new for old, new in zip(carried, yielded) if isinstance(new, View) and new is not old]
        if handed:
            self._swaps.append(self.visit(loop))
        if not all(any(new is old for old in carried) for new in handed):
            self._gap("it passes a new memref to its next iteration")

    def _point(self) -> tuple[Terms, int]:
        """The coordinates of what runs now, and how many of them are the current op's own."""
        loops, frames = self._place
        own = counters_of(self.scope[frames:])
        structured = next((op for op in reversed(self._open) if op.name in _LOOPS or get_indexing_maps(op)), None)
        if structured is not None and structured.name not in _LOOPS:
            # A dimension of extent 1 has no loop, and is a coordinate all the same.
            rest = iter(own)
            dims = [t.ZERO if extent is t.ONE else next(rest, None) for _, extent, _ in self._ranges(structured)]
            own = (*filter(None, dims), *rest)
        return (*loops, *own), len(own)

    def _step(self, *, fresh: bool) -> Step:
        """The step that the next access belongs to. One that is `fresh` cannot follow a write."""
        (point, own), time = self._point(), list[Term]()
        for depth, frame in enumerate(self.scope):
            time += (t.const(self._began[depth]), frame.counter) if frame.counter else ()
        last = self.trace.steps[-1] if len(self.trace.steps) > self._closed else None
        same = last and (last.scope, last.point, last.time[:-1]) == (self.scope, point, tuple(time))
        if not last or not same or (fresh and last.writes):
            self.trace.steps.append(Step(self.site, self.scope, point, own, (*time, t.const(next(self._clock)))))
        return self.trace.steps[-1]

    def allocate(self, contents: Term, label: str = "", *, mortal: bool = False) -> View:
        view = super().allocate(contents, label)
        if not label and loads_in([contents]):
            self._gap("what it starts with is not followed")
        array = Array("argument", label.removeprefix("global "), self.site, contents.dims)
        if not label:
            array.kind, array.prefix = "temporary", self._point()[0]
        self._arrays[view.buffer] = self._arrays.setdefault(label or view.buffer, array)
        return view

    def free(self, view: View, guard: Term = TRUE) -> None:
        if view.buffer not in self._arrays or self._arrays[view.buffer].prefix != self._point()[0]:
            self._gap("it frees a buffer that other iterations may use")

    def read(self, source: Term | View, index: Index) -> Term:
        if isinstance(source, Term | Either):
            return super().read(source, index)
        return self._load(self._arrays[source.buffer], source.locate(index), source.sort)

    def write(self, view: View, index: Index, value: Term, guard: Term = TRUE) -> None:
        if guard is not TRUE or isinstance(view, Either):
            super().write(view, index, value, guard)
        elif view.buffer is self.world:
            self._gap("it has an outside effect")
        else:
            self._store(self._arrays[view.buffer], view.locate(index), value)

    def _load(self, array: Array, index: Index, sort: Sort) -> Term:
        step = self._step(fresh=True)
        name = t.symbol(f"read{len(self._readers)}", sort, (t.const(IDEAL_LIMIT),) * len(step.point))
        self._readers[name] = step
        step.reads.append(Touch(array, (*array.prefix, *index), read(name, step.point)))
        return step.reads[-1].value

    def _store(self, array: Array, index: Index, value: Term) -> None:
        touch = Touch(array, (*array.prefix, *index), value)
        # Putting back what was just read, as bufferization does with each tile, is no access.
        last = self.trace.steps[-1] if self.trace.steps else None
        just_read = last and last.scope == self.scope and touch in last.reads
        if last and just_read and all(each.array is not array for each in last.writes):
            return
        step = self._step(fresh=not loads_in([value]))
        step.site = step.site if step.writes else self.site
        step.writes.append(touch)

    def carry(
        self,
        loop: Loop,
        counts: Sequence[Term],
        inits: Sequence[Value],
        types: Iterable[ir.Type],
        body: Callable[[Terms, list[Value]], Sequence[Value]],
    ) -> list[Value]:
        """A carried scalar lives in an array of rank 0."""
        op, sorts = self._open[-1], [type_of(mlir).sort for mlir in types]
        if any(isinstance(init, Term) and init.shape is not None for init in inits):
            raise Unsupported("the accesses of a loop that carries a vector or a tensor are not known")
        homes = {k: self._home(op, init) for k, init in enumerate(inits) if isinstance(init, Term)}

        def current() -> list[Value]:
            values = [self._load(homes[k], (), sorts[k]) if k in homes else init for k, init in enumerate(inits)]
            self._carriers.update({values[k]: home for k, home in homes.items()})
            return values

        def iteration(point: Terms, _: Terms) -> Terms:
            outer = self._place
            if homes:
                self._place = (*outer[0], *self._variables(op, point)), len(self.scope)
            old, inner, self._place = current(), self._place, outer
            new = body(point, old)
            self._place = inner
            for k, (value, init) in enumerate(zip(new, inits)):
                if k in homes:
                    self._store(homes[k], (), value)
                elif value is not init:
                    raise Unsupported("a loop that changes the memref it carries in this way is not modelled")
            self._place = outer
            return ()

        nest(self, counts, (), iteration)
        return current()

    def _variables(self, op: ir.Operation, point: Terms) -> Terms:
        if op.name not in ("scf.for", "affine.for"):
            return point
        [(lower, _, step)] = self._ranges(op)
        return (lower + point[0] * step,)

    def _home(self, op: ir.Operation, init: Term) -> Array:
        """A loop that takes over a scalar from the loop around it, which has no other use for it, shares its array."""
        given = [x for x in op.operands if self.values[x] is init and isinstance(x, ir.BlockArgument)]
        if init in self._carriers and len(given) == 1 == len(list(given[0].uses)) and given[0].owner == op.block:
            return self._carriers[init]
        home = Array("temporary", "", self.site, (), self._point()[0])
        self._store(home, (), init)
        return home
