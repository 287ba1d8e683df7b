"""Who made each buffer, whether it is freed, and memrefs that are one of several."""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from verif.core.arrays import Index, read
from verif.core.builder import Builder
from verif.core.errors import Unsupported
from verif.core.logic import both, ite, negate
from verif.core.memory import Buffer, View
from verif.core.poison import payload
from verif.core.scalars import opaque
from verif.core.sorts import BOOL, WORLD, Sort
from verif.core.terms import FALSE, TRUE, Term, Terms
from verif.mlir.bans import Bans, Change, Watched, spoiling
from verif.mlir.bindings import ir
from verif.mlir.types import type_of


@dataclass
class Hindsight:
    """Facts that reach back to earlier ops. A function is translated again when it has shown a new one.

    A buffer is known here by its owner: the argument or the result that first names it.
    """

    #: The buffers that outside code gets to see, and those that are freed somewhere.
    escaping: set[ir.Value] = field(default_factory=set)
    freed: set[ir.Value] = field(default_factory=set)
    #: What `memref.view` takes the bytes of a buffer for. None stands for a use of the bytes themselves.
    viewed: dict[ir.Value, set[Sort | None]] = field(default_factory=dict)
    #: The mutable globals that the function uses.
    globals: dict[str, ir.Operation] = field(default_factory=dict)
    #: The ops that reach more buffers than they name.
    wide: set[ir.Operation] = field(default_factory=set)

    def count(self) -> int:
        return sum(map(len, (self.escaping, self.freed, self.globals, self.wide, *self.viewed.values())))


@dataclass(frozen=True, eq=False)
class Either(View):
    """A memref that is one of several views. Exactly one of the conditions holds."""

    arms: tuple[tuple[Term, View], ...] = ()

    def through(self, dims: Terms, locate: Callable[[Index], Index]) -> View:
        arms = tuple([(condition, view.through(dims, locate)) for condition, view in self.arms])
        return Either(self.buffer, dims, self.sort, arms=arms)

    def cast(self, dims: Terms) -> View:
        return replace(self, dims=dims, arms=tuple([(condition, view.cast(dims)) for condition, view in self.arms]))


@dataclass(frozen=True, eq=False)
class Bytes(View):
    """The bytes of a buffer that holds the elements of its `memref.view`s instead."""

    def through(self, dims: Terms, locate: Callable[[Index], Index]) -> View:
        return Bytes(self.buffer, dims, self.sort, self.locate, derived=True)


def arms(view: View) -> tuple[tuple[Term, View], ...]:
    return view.arms if isinstance(view, Either) else ((TRUE, view),)


def either(condition: Term, then: View, otherwise: View) -> View:
    if condition is TRUE or condition is FALSE or then is otherwise:
        return otherwise if condition is FALSE else then
    if len(then.dims) != len(otherwise.dims):
        raise Unsupported("a choice between ranks is not modelled")
    sides = (condition, then), (negate(condition), otherwise)
    merged = tuple([(both(taken, inner), view) for taken, side in sides for inner, view in arms(side)])
    dims = tuple([ite(condition, a, b) for a, b in zip(then.dims, otherwise.dims)])
    return Either(Buffer(), dims, then.sort, arms=merged)


def only(view: View) -> View:
    if isinstance(view, Either):
        raise Unsupported("it is not modelled on a choice between memrefs")
    return view


def maker(value: ir.Value | None) -> str:
    """The name of the op whose result `value` is, if it is one."""
    return value.owner.operation.name if isinstance(value, ir.OpResult) else ""


def is_tensor(mlir: ir.Type) -> bool:
    return isinstance(mlir, ir.RankedTensorType | ir.UnrankedTensorType)


class Buffers(Builder):
    def __init__(self, hindsight: Hindsight) -> None:
        super().__init__()
        self.hindsight = hindsight
        self.values: dict[ir.Value, Any] = {}
        #: The owners that were known to have a `memref.view` when this translation began.
        self.viewed = frozenset(hindsight.viewed)
        self.owners: dict[Buffer, ir.Value] = {}
        self.bans = Bans(self)
        self.globals: dict[str, View] = {}
        #: The open ops that see only the buffers that they name.
        self.narrowed: list[ir.Operation] = []
        self._ages: dict[Buffer, int] = {self.world: 0}
        self._numbers: dict[Buffer, int] = {}

    def allocate(self, contents: Term, label: str = "", *, mortal: bool = False) -> View:
        view = super().allocate(contents, label, mortal=mortal)
        self._ages[view.buffer] = len(self._ages)
        self.bans.note_birth(view.buffer)
        return view

    def own(self, owner: ir.Value, contents: Term, label: str = "") -> View:
        """A new buffer."""
        view = self.allocate(contents, label, mortal=owner in self.hindsight.freed)
        self.owners[view.buffer] = owner
        return view

    def in_order(self, buffers: Iterable[Buffer]) -> list[Buffer]:
        return sorted(buffers, key=self._ages.__getitem__)

    def reached(self, view: View) -> Iterator[Buffer]:
        """The buffers that an access through `view` can concern."""
        for _, arm in arms(view):
            yield from (arm.buffer, arm.buffer.alive) if arm.buffer.alive else (arm.buffer,)

    def widen(self) -> None:
        """The current op reaches buffers that it does not name, and so do the ops around it."""
        self.hindsight.wide.update(self.narrowed)

    def escapes(self, buffer: Buffer) -> bool:
        return self.owners.get(buffer) in self.hindsight.escaping

    def is_exposed(self, buffer: Buffer) -> bool:
        """Whether outside code can reach a buffer now."""
        if buffer.label or not self.escapes(buffer):
            return bool(buffer.label) and buffer is not self.world
        if buffer.alive is None:
            # One that is freed and does not track it belongs to a translation that will be done again.
            return self.owners[buffer] not in self.hindsight.freed
        return self.is_alive(buffer) is not FALSE

    def introduce(self, exposed: Sequence[Buffer]) -> None:
        """Number the function's own buffers, so that no two which outside code can reach at one time look alike."""
        for buffer in exposed:
            if not buffer.label and buffer not in self._numbers:
                self._numbers[buffer] = max(self._numbers.get(other, 0) for other in exposed) + 1

    def known_as(self, buffer: Buffer) -> str:
        """What tells a buffer from the others, to outside code."""
        return buffer.label or f"outside buffer {self._numbers.get(buffer, 0)}"

    def is_alive(self, buffer: Buffer) -> Term:
        return read(self.memory[buffer.alive], ()) if buffer.alive else TRUE

    def _event(self, what: str, buffer: Buffer) -> Term:
        """That outside code does something to a buffer, at this point among the outside effects."""
        return payload(opaque((what, self.known_as(buffer)), (read(self.memory[self.world], ()),), BOOL))

    def disturb(self, buffer: Buffer, how: Change, by: str, *, at_once: bool = False) -> None:
        """A buffer is freed, or outside code may write it. Any tensor so far may lie in it, and must not be used again.

        `at_once` says that one is used all the same.
        """
        self.bans.change(buffer, how, by, self._event(how, buffer) if buffer in self.bans else None)
        if not self.bans.spoils(buffer, how):
            return
        # The memory of a tensor may be the caller's, who can use it again.
        borrowed = self.bans.borrowed
        if at_once or buffer in borrowed:
            self.bans.burden(spoiling(buffer, how, by))
            return
        values = self.values = self.values if isinstance(self.values, Watched) else Watched(self.values, self.bans)
        views = [ssa for ssa, x in values.items() if isinstance(x, View) and not borrowed.isdisjoint(self.reached(x))]
        values.spoil([ssa for ssa in values if is_tensor(ssa.type)] + views, spoiling(buffer, how, by))

    def branch(
        self, condition: Term, then: Callable[[], Sequence[Term]], otherwise: Callable[[], Sequence[Term]]
    ) -> Sequence[Term]:
        older = len(self.memory)

        def closed(arm: Callable[[], Sequence[Term]]) -> Sequence[Term]:
            values = arm()
            if condition is not TRUE and condition is not FALSE:
                self.abandon(older)
            return values

        return super().branch(condition, lambda: closed(then), lambda: closed(otherwise))

    def when(self, condition: Term, action: Callable[[], object]) -> None:
        def arm() -> Terms:
            action()
            return ()

        self.branch(condition, arm, tuple)

    def read(self, source: Term | View, index: Index) -> Term:
        if not isinstance(source, Either):
            return super().read(source, index)

        def element(condition: Term, view: View) -> Term:
            return self.guarded(condition, lambda: self.read(view, index))

        value = element(*source.arms[-1])
        for condition, view in reversed(source.arms[:-1]):
            value = ite(condition, element(condition, view), value)
        return value

    def write(self, view: View, index: Index, value: Term, guard: Term = TRUE) -> None:
        if guard is not TRUE:
            self.when(guard, lambda: self.write(view, index, value))
        elif isinstance(view, Either):
            for condition, arm in view.arms:
                self.write(arm, index, value, condition)
        else:
            self.bans.change(view.buffer, "write", self.site.op)
            super().write(view, index, value)

    def free(self, view: View, guard: Term = TRUE) -> None:
        def release(arm: View) -> None:
            buffer, owner = arm.buffer, self.owners.get(arm.buffer)
            if arm.derived:
                self.require(FALSE, "a view is freed, and not the allocation itself")
            elif buffer in self.bans.borrowed:
                self.require(FALSE, "freeing the buffer of a tensor is not modelled", role="modelled")
            elif owner is None or maker(owner) in ("memref.alloca", "memref.get_global"):
                self.require(FALSE, "a buffer that is not on the heap is freed")
            elif buffer.alive is None:
                self.hindsight.freed.add(owner)
            else:
                alive = View(buffer.alive, (), BOOL)
                self.require(self.read(alive, ()), "the buffer has been freed already")
                self.write(alive, (), FALSE)
                self.disturb(buffer, "free", self.site.op)

        for condition, arm in arms(view):
            self.when(both(guard, condition), partial(release, arm))

    def record(self, key: tuple[str, int, Any], given: Terms) -> Term:
        """Add an outside effect. `key` is its name, how many of `given` a run shows, and what else tells it apart."""
        world = opaque(key, (read(self.memory[self.world], ()), *given), WORLD)
        self.write(View(self.world, (), WORLD), (), world)
        return world

    def release_stack(self, older: Container[Buffer], results: Sequence[ir.Type]) -> set[Buffer]:
        """A call or an `alloca_scope` ends, and gives `results`. Gives the buffers that end with it."""
        gone = self.end_stack([buffer for buffer in self.memory if buffer not in older], results)
        for buffer in filter(self.escapes, gone):
            label = f"whether outside code can keep a buffer past the end of its {self.site.op}"
            self.bans.burden(label, self._event("keeps", buffer))
        return set(gone)

    def end_stack(self, buffers: Iterable[Buffer], results: Sequence[ir.Type] = ()) -> list[Buffer]:
        """Those of `buffers` that are on the stack end, and any of `results` that lies in one ends with it."""
        gone = list(filter(self._on_stack, buffers))
        shared = any(is_tensor(mlir) or (self.bans.borrowed and type_of(mlir).memref) for mlir in results)
        for buffer in gone:
            self.disturb(buffer, "free", self.site.op, at_once=shared)
        return gone

    def _on_stack(self, buffer: Buffer) -> bool:
        return maker(self.owners.get(buffer)) == "memref.alloca"

    def abandon(self, older: int, *, stack: bool = True) -> None:
        """We lose sight of all but the `older` oldest buffers. Outside code that was given one can still read it."""
        for buffer in filter(self.escapes, self.in_order(self.memory)[older:] if len(self.memory) > older else ()):
            if stack or not self._on_stack(buffer):
                key = ("", 0, ("left", self.known_as(buffer), self._on_stack(buffer)))
                self.when(self.is_alive(buffer), partial(self.record, key, (self.memory[buffer],)))
