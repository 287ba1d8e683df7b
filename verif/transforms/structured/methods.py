"""The structured transforms as methods of `Schedule`: handles in, handles out."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from verif.core.errors import InputError
from verif.mlir.bindings import ir, walk
from verif.transforms import loops, ops
from verif.transforms.handles import Handle
from verif.transforms.index import Index
from verif.transforms.patterns import sets
from verif.transforms.patterns.driver import Pattern, apply_patterns
from verif.transforms.refused import Refused
from verif.transforms.session import Session
from verif.transforms.structured import (
    decompose,
    fuse_consumer,
    fuse_producer,
    generalize,
    independent,
    nests,
    points,
    sizes,
    split,
)
from verif.transforms.structured.peel import Iteration, peel_loop
from verif.transforms.structured.points import Point
from verif.transforms.structured.spaces import space_of
from verif.transforms.structured.tile import Tiling, tile_for, tile_forall, tile_runs

if TYPE_CHECKING:
    from verif.prove.polyhedra.safe_points import SafePoints

Cleanup = bool | Sequence[Pattern]


class Tiled(NamedTuple):
    #: The op on one tile.
    op: Handle
    #: Outermost first.
    loops: list[Handle]


class StructuredMethods(Session):
    def split(self, op: Handle, dim: int, at: Point) -> tuple[Handle | None, Handle | None]:
        """The parts before and from `at`. If one is statically empty it is None, and the other is `op` as it was."""
        if (target := self.handles.resolve(op)).name in nests.NESTS:
            point = points.number(at, target, loops.ranges(nests.loop_of(target, dim))[0].upper, self.handles)
            first, second = map(self.handles.of, nests.split_nest(self.gate, target, dim, point))
            return first, second
        low, high = self.split_many(op, dim, [at])
        return low, high

    def safe_points(self, op: Handle, dim: int) -> "SafePoints":
        """Where an op or a loop nest may be split along `dim` with no clamp, as an islpy set and in words."""
        from verif.transforms.structured.safe_points import find

        return find(self.handles.resolve(op), dim, self.gate.options)

    def split_many(self, op: Handle, dim: int, chunks: Sequence[Point]) -> list[Handle | None]:
        """One part for each chunk size, and one for the rest."""
        target = self.handles.resolve(op)
        return self._split(target, dim, [self._number(chunk, target, dim) for chunk in chunks])

    def peel(self, op: Handle, dim: int, multiple: int) -> tuple[Handle | None, Handle | None]:
        """Splits off the remainder, so that the extent of the first part is a multiple of `multiple`."""
        target = self.handles.resolve(op)
        sizes.require_positive(target, multiple=multiple)
        whole, rest = self._split(target, dim, [space_of(target).extent(dim) // multiple * multiple])
        return whole, rest

    def peel_loop(self, loop: Handle, iteration: Iteration = "partial") -> tuple[Handle, Handle | None]:
        """The main loop, and one for the `"first"` or `"last"` iteration, or for the last if it is `"partial"`."""
        main, peeled = peel_loop(self.gate, self.handles.resolve(loop), iteration)
        if peeled is None:
            self.notes.append(f"{ops.describe(main)} is left as it is: it has no {iteration} iteration")
        return self.handles.of(main), peeled and self.handles.of(peeled)

    def tile(self, op: Handle, sizes: Sequence[Point], interchange: Sequence[int] = ()) -> Tiled:
        """One `scf.for` for each size that is not 0. `interchange` lists dimensions from the outermost loop in."""
        target = self.handles.resolve(op)
        return self._tiled(tile_for(self.gate, target, self._sizes(sizes, target), interchange))

    def tile_forall(
        self,
        op: Handle,
        sizes: Sequence[Point] = (),
        *,
        threads: Sequence[Point] = (),
        interchange: Sequence[int] = (),
        mapping: ir.Attribute | None = None,
    ) -> Tiled:
        """One `scf.forall`, with tiles of these `sizes`, or with this many `threads` in each dimension."""
        target = self.handles.resolve(op)
        if sizes and threads:
            raise InputError(f"{ops.describe(target)}: give tile sizes or numbers of threads, not both")
        numbers = self._sizes(sizes or threads, target)
        return self._tiled(tile_forall(self.gate, target, numbers, interchange, bool(threads), mapping))

    def multi_tile_sizes(self, op: Handle, dim: int, target: int, divisor: int = 1) -> list[int | Handle]:
        """The smaller size, the larger size, and the point at which to split between them."""
        root = self.handles.resolve(op)
        return self._computed(root, sizes.multi_sizes(root, dim, target, divisor))

    def continuous_tile_sizes(self, op: Handle, dim: int, target: int) -> list[tuple[int, int | Handle]]:
        """`target` and each lower power of two, with the chunk that tiles of that size cover."""
        root = self.handles.resolve(op)
        widths, chunks = zip(*sizes.continuous_sizes(root, dim, target))
        return list(zip(widths, self._computed(root, chunks)))

    def tile_multi_size(self, op: Handle, dim: int, target: int, divisor: int = 1) -> list[Tiled]:
        """Tiles `dim` with two sizes near `target`, both multiples of `divisor`, and no partial tile."""
        root = self.handles.resolve(op)
        numbers = sizes.multi_sizes(root, dim, target, divisor)
        with self.atomic():
            # Each step is right whatever the three numbers are, which is much easier to prove than all of them at once.
            *widths, point = (self._number(each, root, dim) for each in self._computed(root, numbers))
            parts = zip(split.split(self.gate, root, dim, [point]), widths)
            return [self._tiled(tile_for(self.gate, part, [*[0] * dim, width])) for part, width in parts if part]

    def tile_continuous(self, op: Handle, dim: int, target: int) -> list[Tiled]:
        """Tiles `dim` by `target` as far as that goes, and the rest by falling powers of two."""
        root = self.handles.resolve(op)
        return [
            self._tiled(each) for each in tile_runs(self.gate, root, dim, sizes.continuous_sizes(root, dim, target))
        ]

    def fuse_producer(self, extract_slice: Handle) -> Handle:
        """Replaces a `tensor.extract_slice` by its producer on that slice, which is returned."""
        taken = self.handles.resolve(extract_slice)
        source = fuse_producer.producer_of(taken)
        producer = source and self.handles.of(source)
        fused = self.handles.of(fuse_producer.fuse_producer(self.gate, taken))
        if producer and not producer.stale:
            with suppress(Refused):
                fuse_producer.bypass_dims(self.gate, producer.op)
        return fused

    def fuse_into(self, producer: Handle, loop: Handle) -> list[Handle]:
        """Computes `producer` inside `loop`, at each slice that the loop takes of it. Returns the new ops."""
        source, inside = self.handles.resolve(producer), walk(self.handles.resolve(loop))
        sliced = ((op, fuse_producer.producer_of(op)) for op in inside)
        found = [self.handles.of(op) for op, whole in sliced if whole is not None and whole == source]
        if not found:
            raise Refused.because(f"{ops.describe(inside[0])} takes no slice of {source.name}")
        fused = [self.fuse_producer(found[0])]
        self.try_each(found[1:], lambda op: fused.append(self.fuse_producer(self.handles.of(op))))
        return fused

    def fuse_producers(self, op: Handle, cleanup: Cleanup = False) -> list[Handle]:
        """Fuses the producers of the slices that `op` reads, then theirs, as far as that is proved.

        `cleanup` gives patterns for the slices whose producer cannot be fused. True stands for those that merge
        slices and move them up through reshapes.
        """
        patterns = (*sets.BUBBLE_UP_SLICE, *sets.MERGE_SLICES) if cleanup is True else cleanup
        fused: list[Handle] = []
        pending = self._slices_behind(self.handles.resolve(op))

        def step(taken: ir.Operation) -> None:
            if fuse_producer.can_fuse(taken):
                fused.append(self.fuse_producer(self.handles.of(taken)))
                pending.extend(self._slices_behind(fused[-1].op))
            elif patterns:
                outcome = apply_patterns(self.gate, patterns, [taken], thorough=True)
                self.skipped += outcome.skipped
                pending.extend(self.handles.of(made) for made in outcome.created if fuse_producer.can_fuse(made))

        self.try_each(pending, step)
        return fused

    def tile_and_fuse(
        self,
        op: Handle,
        sizes: Sequence[Point],
        interchange: Sequence[int] = (),
        *,
        forall: bool = False,
        cleanup: Cleanup = False,
    ) -> Tiled:
        """`tile` or `tile_forall`, then `fuse_producers`. Producers that stay outside are listed in `skipped`."""
        tiled = self.tile_forall(op, sizes, interchange=interchange) if forall else self.tile(op, sizes, interchange)
        if tiled.loops:
            self.fuse_producers(tiled.op, cleanup)
        return tiled

    def fuse_consumer(self, consumer: Handle, loop: Handle | None = None) -> Tiled:
        """Moves `consumer` into the loop that builds its operands; by default, the last such loop."""
        op = self.handles.resolve(consumer)
        feeding = fuse_consumer.feeding_loops(op) if loop is None else [self.handles.resolve(loop)]
        if not feeding:
            raise Refused.because(f"{ops.describe(op)} takes no result of an scf.for or scf.forall in its block")
        last = next(each for each in feeding if not any(ops.precedes(each, other) for other in feeding))
        fused, outer = fuse_consumer.fuse_consumer(self.gate, op, last)
        return Tiled(self.handles.of(fused), [self.handles.of(outer)])

    def generalize(self, op: Handle) -> Handle:
        """The `linalg.generic` that a named op stands for."""
        return self.handles.of(generalize.generalize(self.gate, self.handles.resolve(op)))

    def decompose(self, op: Handle) -> Handle:
        """The 1-D form of a 2-D convolution or pooling with a unit window, or the insert that a pad becomes."""
        return self.handles.of(decompose.decompose(self.gate, self.handles.resolve(op)))

    def make_independent(self, op: Handle, of: int | Sequence[Handle] = 1) -> Handle:
        """Frees a pad or an empty tensor from the counters of the given loops, or of that many around it."""
        target = self.handles.resolve(op)
        if isinstance(of, int):
            around = [outer for outer in ops.ancestors(target) if outer.name in loops.LOOPS]
            if of not in range(len(around) + 1):
                raise InputError(f"{ops.describe(target)} is inside {len(around)} loops, not {of}")
        chosen = around[:of] if isinstance(of, int) else [self.handles.resolve(loop) for loop in of]
        return self.handles.of(independent.make_independent(self.gate, target, chosen))

    def _split(self, op: ir.Operation, dim: int, chunks: list[Index]) -> list[Handle | None]:
        before = len(self.verdicts)
        parts = split.split(self.gate, op, dim, chunks)
        if len(self.verdicts) == before:
            self.notes.append(f"{ops.describe(op)} is left as it is: that split of dimension {dim} has an empty part")
        return [part and self.handles.of(part) for part in parts]

    def _number(self, point: Point, op: ir.Operation, dim: int) -> Index:
        return points.number(point, op, space_of(op).extent(dim), self.handles)

    def _sizes(self, given: Sequence[Point], op: ir.Operation) -> list[Index]:
        extents = [*space_of(op).extents, *[0] * len(given)]
        return [points.number(size, op, extent, self.handles) for size, extent in zip(given, extents)]

    def _computed(self, op: ir.Operation, numbers: Sequence[Index]) -> list[int | Handle]:
        dynamic = [number for number in numbers if not isinstance(number, int)]
        made = iter(sizes.computed(self.gate, op, dynamic) if dynamic else ())
        return [number if isinstance(number, int) else self.handles.of(next(made)) for number in numbers]

    def _tiled(self, tiling: Tiling) -> Tiled:
        return Tiled(self.handles.of(tiling.op), [self.handles.of(loop) for loop in tiling.loops])

    def _slices_behind(self, op: ir.Operation) -> list[Handle]:
        found = (ops.producer(operand, "tensor.extract_slice") for operand in op.operands)
        return [self.handles.of(taken) for taken in found if taken is not None]
