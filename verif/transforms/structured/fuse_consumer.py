"""Moves an op into the loop that produces its operands, tile by tile.

    r = loop { insert_slice(t, r, box) };  op(r)    ->    r, s = loop { ...;  insert_slice(op(t), s, box) }

Right when the inserted tiles are final and cover the operand, and the op on one tile needs no other. With several
operands from the loop, their tiles must be the same box of the op. The loop may be an `scf.forall`, or a nest of
`scf.for` whose innermost loop inserts the tiles. Inner loops that stay on one tile, as a tiled reduction does, finish
before the op runs.
"""

from collections.abc import Sequence
from functools import cmp_to_key, partial
from itertools import takewhile

from verif.mlir.bindings import ir, walk
from verif.transforms import build, index, loops, ops
from verif.transforms.gate import Gate
from verif.transforms.structured.box import Part, Span, cut, slice_of
from verif.transforms.structured.spaces import space_of

_LOOPS = ("scf.for", "scf.forall")


def feeding_loops(consumer: ir.Operation) -> list[ir.Operation]:
    found = (ops.producer(operand, *_LOOPS) for operand in consumer.operands)
    return list(dict.fromkeys(loop for loop in found if loop is not None and loop.block == consumer.block))


def fuse_consumer(gate: Gate, consumer: ir.Operation, loop: ir.Operation) -> tuple[ir.Operation, ir.Operation]:
    """Returns the consumer on one tile, and the new loop."""
    fusion = _Fusion(consumer, loop)
    gate.swap([loop, *fusion.between, consumer], fusion.make, twins=fusion.twins)
    return fusion.part.op, fusion.outer


def _dependents(loop: ir.Operation, consumer: ir.Operation) -> list[ir.Operation]:
    """The ops between the two that depend on the loop, in order."""
    found: dict[ir.Operation, None] = {}
    stack = [loop]
    while stack:
        for user in (user for result in stack.pop().results for user in ops.users(result)):
            peer = ops.lifted(user, loop.block)
            if peer is not None and peer not in found and ops.precedes(peer, consumer):
                found[peer] = None
                stack.append(peer)
    return sorted(found, key=cmp_to_key(lambda first, second: -1 if ops.precedes(first, second) else 1))


def _place(insert: ir.Operation, inside: set[ir.Operation]) -> build.Slice:
    part = build.Slice.of(insert)
    return build.Slice(*([index.inlined(n, inside) for n in row] for row in (part.offsets, part.sizes, part.strides)))


def _moves(box: dict[int, Span], loop: ir.Operation) -> bool:
    """Whether `box` may differ between the iterations of `loop`."""
    leaves = [leaf for span in box.values() for n in (span.offset, span.size) for leaf in index.leaves_of(n)]
    return not all(ops.is_visible(leaf, loop) for leaf in leaves)


def _renamed(span: Span, values: dict[ir.Value, ir.Value]) -> Span:
    return Span(index.renamed(span.offset, values), index.renamed(span.size, values))


class _Fusion:
    part: Part
    outer: ir.Operation

    def __init__(self, consumer: ir.Operation, loop: ir.Operation) -> None:
        self.space, self.consumer, self.loop = space_of(consumer), consumer, loop
        if loop not in feeding_loops(consumer) or not len(consumer.results):
            raise self.space.refusal("it takes no result of that loop, or is not in the same block")
        results = list(loop.results)
        #: For each operand that comes from the loop: the loops down to its insert, and that insert.
        self.paths = {
            position: self._path(loop, results.index(operand))
            for position, operand in enumerate(consumer.operands)
            if operand in results
        }
        inside = set(walk(loop))
        #: Where each tile goes, in terms of counters and of values from outside, so that two can be compared.
        self.places = {position: _place(path[-1], inside) for position, path in self.paths.items()}
        self.box = self._box()
        nests = {self._moving(path[:-1]) for path in self.paths.values()}
        if len(nests) > 1:
            raise self.space.refusal("its operands are inserted in different loops")
        #: The loops that will carry the consumer's results.
        self.nest = nests.pop()
        if not self.nest:
            raise self.space.refusal("the loop does not move from tile to tile of its operands")
        self.between = _dependents(loop, consumer)
        self.values: dict[ir.Value, ir.Value] = {}
        self.twins: dict[ir.Operation, ir.Operation] = {}

    def _path(self, loop: ir.Operation, number: int) -> list[ir.Operation]:
        end = ops.terminator(ops.body(loop))
        if loop.name == "scf.forall":
            shared = loops.carried(loop)[number][1]
            inserts = [op for op in ops.listed(ops.body(end)) if op.operands[1] == shared]
        else:
            inner = ops.producer(end.operands[number], "tensor.insert_slice", *_LOOPS)
            inserts = [inner] if inner is not None and inner.block == end.block else []
            if inserts and inserts[0].name in _LOOPS:
                return [loop, *self._path(inner, end.operands[number].result_number)]
        if len(inserts) != 1:
            raise self.space.refusal("the loop does not build its operand with one insert_slice in each iteration")
        return [loop, inserts[0]]

    def _moving(self, nest: list[ir.Operation]) -> tuple[ir.Operation, ...]:
        """`nest` without the inner loops that stay on one tile."""
        return tuple(takewhile(partial(_moves, self.box), nest))

    def _box(self) -> dict[int, Span]:
        """The consumer's box, in terms of the old loop's values."""
        box: dict[int, Span] = {}
        whole: set[int | None] = set()
        for position, path in self.paths.items():
            insert, axes = path[-1], self.space.axes(position)
            start = loops.carried(self.loop)[self.space.op.operands[position].result_number][0]
            shapes = (index.shape(insert.operands[1]), index.shape(start))
            own = self.space.operand_box(position, self.places[position], *shapes)
            whole |= set(axes) - own.keys()
            if any(box.setdefault(dim, span) != span for dim, span in own.items()) or whole & box.keys():
                raise self.space.refusal("the tiles of its operands are different boxes of its iterations")
        return box

    def make(self) -> list[ir.Value]:
        # A size of a result is that of its initial value, which is there before the loop.
        starts = {result: init for result, (init, _) in zip(self.loop.results, loops.carried(self.loop))}
        late = {*self.loop.results}
        for op in self.between:
            measures = op.name == "tensor.dim" and op.operands[0] in starts
            if late.isdisjoint(ops.free_values([op])[measures:]):
                self._copy(op, starts)
            else:
                late.update(op.results)
        if any(value in late and value not in starts for value in ops.free_values([self.space.op])):
            raise self.space.refusal("it also needs a value that is computed from all of the loop's result")
        self.values.update({old: new for old, new in starts.items() if old not in late})
        stand_in = ops.clone(self.space.op, starts)
        self.space = space_of(stand_in)
        self.outer = self._extend(0, self.space.destinations())
        stand_in.erase()
        for op in self.between:
            if op not in self.twins:
                self._copy(op, self.values)
        moved = [self.values[result] for op in (self.loop, *self.between) for result in op.results]
        return [*moved, *self.outer.results[len(self.loop.results) :]]

    def _copy(self, op: ir.Operation, values: dict[ir.Value, ir.Value]) -> ir.Operation:
        copy = ops.clone(op, values)
        self.twins.update(zip(walk(op), walk(copy)))
        return copy

    def _extend(self, depth: int, extra: Sequence[ir.Value]) -> ir.Operation:
        """A copy of one loop of the nest that also carries the consumer's results."""
        old, values = self.nest[depth], self.values
        operands = [*(values.get(operand, operand) for operand in old.operands), *extra]
        named, added = ops.attributes(old), [value.type for value in extra]
        if old.name == "scf.forall":
            *bounds, shared = ops.integers(old, "operandSegmentSizes")
            named["operandSegmentSizes"] = ir.DenseI32ArrayAttr.get([*bounds, shared + len(extra)])
        with old.location:
            new = build.op(old.name, operands, [*(result.type for result in old.results), *added], regions=1, **named)
        entry = build.block(new, [*(argument.type for argument in ops.body(old).arguments), *added])
        values.update(
            zip([*old.results, *ops.body(old).arguments], [*new.results[: len(old.results)], *entry.arguments])
        )
        self.twins[old] = new
        carried = list(entry.arguments)[-len(extra) :]
        *steps, end = ops.listed(ops.body(old))
        with ir.InsertionPoint(entry):
            results = None
            for step in steps:
                if step in self.nest:
                    results = list(self._extend(depth + 1, carried).results)[-len(extra) :]
                else:
                    self._copy(step, values)
            if results is None:
                self.part = self._on_tile(carried)
            if old.name == "scf.for":
                yielded = [values.get(value, value) for value in end.operands]
                build.op("scf.yield", [*yielded, *(results or self.part.inserted(carried))])
                return new
            copy = self._copy(end, values)
        with ir.InsertionPoint(copy):
            for (tile, place), dest in zip(self.part.tiles(extra), carried):
                build.parallel_insert_slice(tile, dest, place, ir.InsertionPoint(ops.body(copy)))
        return new

    def _on_tile(self, carried: list[ir.Value]) -> Part:
        box = {dim: _renamed(span, self.values) for dim, span in self.box.items()}
        is_last = {position: len(path) == len(self.nest) + 1 for position, path in self.paths.items()}
        tiles = {at: self._inserted(at) if is_last[at] else self._finished(at) for at in self.paths}
        return self.space.restrict(box, carried, tiles)

    def _inserted(self, position: int) -> ir.Value:
        """The tile that an iteration inserts, with any unit dimensions that it lacks."""
        insert = self.paths[position][-1]
        tile, dest = (self.values.get(operand, operand) for operand in list(insert.operands)[:2])
        sizes = [index.renamed(size, self.values) for size in build.Slice.of(insert).sizes]
        if tile.type.rank == len(sizes):
            return tile
        return build.insert_slice(tile, build.empty(sizes, dest.type), build.Slice.dense([0] * len(sizes), sizes))

    def _finished(self, position: int) -> ir.Value:
        """The tile as the inner loops leave it."""
        value, part = self.consumer.operands[position], self.places[position]
        for loop in self.nest:
            value = ops.terminator(ops.body(loop)).operands[value.result_number]
        places = zip(self.space.axes(position), part.offsets, part.sizes)
        spans = [_renamed(Span(offset, size), self.values) if dim in self.box else None for dim, offset, size in places]
        return cut(self.values[value], slice_of(self.values[value], spans))
