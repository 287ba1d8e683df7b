"""Buffers that must not change: read-only ones, and those that a tensor or a clone may share.

We take a tensor or a clone to be a copy, and an implementation may share the memory instead. The two agree for as long
as nothing changes that memory.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any, Literal

from verif.core.builder import Builder
from verif.core.logic import all_of, any_of
from verif.core.memory import Buffer
from verif.core.program import Output, Scope, Site
from verif.core.terms import FALSE, TRUE, Term
from verif.mlir.bindings import ir

#: Bufferization knows of this write, and keeps the tensors that share the buffer safe from it, but not their memrefs.
_KNOWN_WRITE = "bufferization.materialize_in_destination"

Change = Literal["write", "free", "outside"]


class Bans:
    def __init__(self, builder: Builder) -> None:
        self._builder = builder
        #: For a buffer that is never written: what is wrong if it is.
        self.read_only: dict[Buffer, str] = {}
        self.tensors: set[Buffer] = set()
        #: Those of them that a tensor had first, and may lend to any number of memrefs.
        self.borrowed: set[Buffer] = set()
        #: For a clone or its source: the scope in which all its elements are certain to be shared, if there is one.
        self._clones: dict[Buffer, Scope | None] = {}
        #: Where each buffer was made, and where each kind of op last changed it.
        self._born: dict[Buffer, Scope] = {}
        self._changes: defaultdict[Buffer, dict[tuple[Change, str], Scope]] = defaultdict(dict)
        self._burdens: dict[str, tuple[Site, list[Term | None]]] = {}

    def __contains__(self, buffer: Buffer) -> bool:
        return buffer in self.read_only or buffer in self.tensors or buffer in self._clones

    def note_birth(self, buffer: Buffer) -> None:
        self._born[buffer] = self._builder.scope

    def share_with_tensor(self, buffer: Buffer) -> None:
        self.tensors.add(buffer)
        self._judge_next_iteration(buffer)

    def share_with_clone(self, buffer: Buffer, *, whole: bool) -> None:
        self._clones.setdefault(buffer, None)
        self._judge_next_iteration(buffer)
        if whole and not self._is_open(self._clones[buffer]):
            self._clones[buffer] = self._builder.scope
        if buffer.label:
            # The caller may then no longer write to it either.
            self.burden(f"whether {buffer.label} is cloned", TRUE if whole else None)

    def change(self, buffer: Buffer, how: Change, by: str, event: Term | None = None) -> None:
        """The op or function `by` writes or frees a buffer, or is outside code that may. `event` is that it does."""
        scope = self._changes[buffer][how, by] = self._builder.scope
        self._judge(buffer, how, by, event, certain=self._is_open(self._clones.get(buffer)))
        if self.spoils(buffer, how) and _repeats(scope[_common_depth(self._born[buffer], scope) :]):
            self.burden(spoiling(buffer, how, by))

    def spoils(self, buffer: Buffer, how: Change) -> bool:
        """Whether a change is one after which the tensors made so far may no longer be used."""
        return buffer in self.tensors and (how == "free" or (how == "outside" and buffer not in self.read_only))

    def _judge(self, buffer: Buffer, how: Change, by: str, event: Term | None, *, certain: bool) -> None:
        require, clone = self._builder.require, buffer in self._clones
        if how != "write":
            if how == "outside" and clone and buffer not in self.read_only:
                label = f"whether {by} can change {buffer.label or 'a buffer'} while a clone shares it"
                self.burden(label, event if certain else None)
        elif buffer in self.read_only:
            require(FALSE, self.read_only[buffer])
        elif clone and certain:
            require(FALSE, "a clone or its source is written")
        elif clone:
            require(FALSE, "a clone may share this element, so a write to it is not modelled", role="modelled")
        elif buffer in self.tensors and (by != _KNOWN_WRITE or self.borrowed):
            require(FALSE, "a tensor may share this buffer, so a write to it is not modelled", role="modelled")

    def _judge_next_iteration(self, buffer: Buffer) -> None:
        """What a loop that is still open did to a buffer from outside it, it will do again after the current op."""
        inner = _common_depth(self._born[buffer], self._builder.scope)
        for (how, by), scope in self._changes[buffer].items():
            if _repeats(scope[inner : _common_depth(scope, self._builder.scope)]):
                self._judge(buffer, how, by, None, certain=False)
                if self.spoils(buffer, how):
                    self.burden(spoiling(buffer, how, by))

    def _is_open(self, scope: Scope | None) -> bool:
        """Whether an op in `scope` has run whenever the current op does."""
        return scope is not None and _common_depth(scope, self._builder.scope) == len(scope)

    def burden(self, label: str, event: Term | None = None) -> None:
        """Whether it does harm depends on code that we do not see, so AFTER may risk it only where BEFORE does.

        `event` is when the current op does harm. If that cannot be said, only the very same function excuses it.
        """
        scope = self._builder.scope
        harm = None if event is None or _repeats(scope) else all_of([*[frame.term for frame in scope], event])
        self._burdens.setdefault(label, (self._builder.site, []))[1].append(None if harm and harm.free else harm)

    def burdens(self, itself: Callable[[], Term]) -> list[Output]:
        """`itself` gives a truth value that only equal functions have in common."""
        return [
            Output(label, any_of([harm or itself() for harm in dict.fromkeys(harms)]), site, visible=False, burden=True)
            for label, (site, harms) in self._burdens.items()
        ]


class Watched(dict[ir.Value, Any]):
    """The values of a function, once some of them are spoilt. To look up one of those is a burden."""

    def __init__(self, values: dict[ir.Value, Any], bans: Bans) -> None:
        super().__init__(values)
        self._bans = bans
        self._spoilt: dict[ir.Value, str] = {}

    def spoil(self, values: Iterable[ir.Value], label: str) -> None:
        self._spoilt.update(dict.fromkeys(values, label))

    def __getitem__(self, key: ir.Value) -> Any:
        if key in self._spoilt:
            self._bans.burden(self._spoilt[key])
        return super().__getitem__(key)

    def __setitem__(self, key: ir.Value, value: Any) -> None:
        self._spoilt.pop(key, None)
        super().__setitem__(key, value)


def spoiling(buffer: Buffer, how: Change, by: str) -> str:
    name = buffer.label or "a buffer"
    return f"whether {f'{name} is freed' if how == 'free' else f'{by} can change {name}'} while a tensor shares it"


def _repeats(frames: Scope) -> bool:
    return any(frame.counter for frame in frames)


def _common_depth(one: Scope, other: Scope) -> int:
    """Frames are told apart by identity, since those of two loops in a row can be equal."""
    return next((depth for depth, (a, b) in enumerate(zip(one, other)) if a is not b), min(len(one), len(other)))
