"""Handles: names for ops that say so when their op is gone, where the bindings would crash."""

from verif.core.errors import InputError
from verif.mlir.bindings import ir
from verif.transforms import ops


class StaleHandle(InputError):
    """A handle's op was replaced by an earlier step."""


class Handle:
    """An op of a `Schedule`'s module."""

    def __init__(self, op: ir.Operation, owner: "Handles") -> None:
        self._op: ir.Operation | None = op
        self._owner = owner
        self.name: str = op.name
        self._described = ops.describe(op)

    @property
    def stale(self) -> bool:
        return self._op is None

    @property
    def op(self) -> ir.Operation:
        """The op itself, to be read before the next step and not changed."""
        if self._op is None:
            raise StaleHandle(f"{self._described} was replaced by an earlier step; use a handle that the step returned")
        return self._op

    def __repr__(self) -> str:
        return f"<{'stale ' * self.stale}handle to {self._described}>"


class Handles:
    """The live handles of one module: at most one for each op."""

    def __init__(self) -> None:
        self._live: dict[ir.Operation, Handle] = {}

    def of(self, op: ir.Operation) -> Handle:
        op = op.operation
        if op not in self._live:
            self._live[op] = Handle(op, self)
        return self._live[op]

    def resolve(self, handle: Handle) -> ir.Operation:
        if not isinstance(handle, Handle):
            raise InputError(f"expected a handle, such as Schedule.find returns, but got {handle!r}")
        if handle._owner is not self:
            raise InputError(f"{handle!r} belongs to another schedule")
        return handle.op

    def follow(self, twins: dict[ir.Operation, ir.Operation]) -> None:
        moved = [(self._live.pop(old), new) for old, new in twins.items() if old in self._live]
        for handle, new in moved:
            # Two ops may have become one. The second handle then goes stale.
            handle._op = new if self._live.setdefault(new, handle) is handle else None

    def live(self) -> list[Handle]:
        return list(self._live.values())

    def revive(self, targets: dict[Handle, ir.Operation]) -> None:
        for handle, op in targets.items():
            handle._op, self._live[op] = op, handle

    def forget(self, op: ir.Operation) -> None:
        if handle := self._live.pop(op, None):
            handle._op = None
