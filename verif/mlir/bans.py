"""Buffers that must not change: read-only ones, and those that a tensor or a clone may share.

We take a tensor or a clone to be a copy, and an implementation may share the memory instead. The two agree for as long
as nothing changes that memory.
"""

from collections import defaultdict
from typing import Literal

from verif.core.builder import Builder
from verif.core.memory import Buffer
from verif.core.program import Output, Scope
from verif.core.terms import FALSE, TRUE

#: Bufferization knows of this write, and keeps the tensors that share the buffer safe from it.
_KNOWN_WRITE = "bufferization.materialize_in_destination"

Change = Literal["write", "free", "outside"]


class Bans:
    def __init__(self, builder: Builder) -> None:
        self._builder = builder
        #: For a buffer that is never written: what is wrong if it is.
        self.read_only: dict[Buffer, str] = {}
        self._tensors: set[Buffer] = set()
        #: For a clone or its source: the scope in which all its elements are certain to be shared, if there is one.
        self._clones: dict[Buffer, Scope | None] = {}
        #: Where each buffer was made, and where each kind of op last changed it.
        self._born: dict[Buffer, Scope] = {}
        self._changes: defaultdict[Buffer, dict[tuple[Change, str], Scope]] = defaultdict(dict)
        self._burdens: set[str] = set()

    def __contains__(self, buffer: Buffer) -> bool:
        return buffer in self.read_only or buffer in self._tensors or buffer in self._clones

    def note_birth(self, buffer: Buffer) -> None:
        self._born[buffer] = self._builder.scope

    def share_with_tensor(self, buffer: Buffer) -> None:
        self._tensors.add(buffer)
        self._judge_next_iteration(buffer)

    def share_with_clone(self, buffer: Buffer, *, whole: bool) -> None:
        self._clones.setdefault(buffer, None)
        self._judge_next_iteration(buffer)
        if whole and not self._is_open(self._clones[buffer]):
            self._clones[buffer] = self._builder.scope
        if buffer.label:
            # The caller may then no longer write to it either.
            self.burden(f"whether {buffer.label} is cloned")

    def change(self, buffer: Buffer, how: Change, by: str) -> None:
        """The op or function `by` writes or frees a buffer, or is outside code that may do either."""
        self._changes[buffer][how, by] = self._builder.scope
        self._judge(buffer, how, by, certain=self._is_open(self._clones.get(buffer)))

    def _judge(self, buffer: Buffer, how: Change, by: str, *, certain: bool) -> None:
        require, name = self._builder.require, buffer.label or "a buffer"
        tensor, clone = buffer in self._tensors, buffer in self._clones
        if how == "free":
            if tensor:
                self.burden(f"whether {name} is freed while a tensor shares it")
        elif buffer in self.read_only:
            if how == "write":
                require(FALSE, self.read_only[buffer])
        elif how == "outside":
            if tensor or clone:
                self.burden(f"whether {by} can change {name} while a tensor or a clone shares it")
        elif clone and certain:
            require(FALSE, "a clone or its source is written")
        elif clone:
            require(FALSE, "a clone may share this element, so a write to it is not modelled", role="modelled")
        elif tensor and by != _KNOWN_WRITE:
            require(FALSE, "a tensor may share this buffer, so a write to it is not modelled", role="modelled")

    def _judge_next_iteration(self, buffer: Buffer) -> None:
        """What a loop that is still open did to a buffer from outside it, it will do again after the current op."""
        inner = _common_depth(self._born[buffer], self._builder.scope)
        for (how, by), scope in self._changes[buffer].items():
            if any(frame.counter for frame in scope[inner : _common_depth(scope, self._builder.scope)]):
                self._judge(buffer, how, by, certain=False)

    def _is_open(self, scope: Scope | None) -> bool:
        """Whether an op in `scope` has run whenever the current op does."""
        return scope is not None and _common_depth(scope, self._builder.scope) == len(scope)

    def burden(self, label: str) -> None:
        """Whether it does harm depends on code that we do not see, so AFTER may do it only if BEFORE does."""
        if label not in self._burdens:
            self._burdens.add(label)
            self._builder.program.outputs.append(Output(label, TRUE, self._builder.site, visible=False, burden=True))


def _common_depth(one: Scope, other: Scope) -> int:
    """Frames are told apart by identity, since those of two loops in a row can be equal."""
    return next((depth for depth, (a, b) in enumerate(zip(one, other)) if a is not b), min(len(one), len(other)))
