"""Transforms from other packages, which name a `Transform` in the entry-point group `verif.transforms`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.metadata import EntryPoint
from typing import TYPE_CHECKING

from verif.core.errors import InputError
from verif.mlir.bindings import ir
from verif.transforms import ops
from verif.transforms.registry import Rewrite

if TYPE_CHECKING:
    from verif.transforms.session import Session


@dataclass(frozen=True)
class Transform:
    """A rewrite of single ops. The gate proves each application; the author need not think of it."""

    summary: str
    #: The names of the ops to try it on.
    matches: Sequence[str]
    #: Gets a copy of such an op, to edit, keep or erase, and builds other ops at the insertion point, after it.
    #: Returns the values that replace the op's results, or None to leave the op alone.
    rewrite: Callable[[ir.Operation], Sequence[ir.Value] | None]

    def apply(self, session: "Session") -> None:
        def step(op: ir.Operation) -> None:
            session.gate.replace([op], lambda: self._on_copy(op))

        session.try_each(session.find_all(*self.matches), step)

    def _on_copy(self, op: ir.Operation) -> Sequence[ir.Value] | None:
        return self.rewrite(ops.clone(op))


def load(entry: EntryPoint) -> Rewrite:
    try:
        transform = entry.load()
    except Exception as error:
        raise InputError(f"the rewrite {entry.name!r} cannot be loaded from {entry.value}: {error}") from error
    if not isinstance(transform, Transform):
        raise InputError(f"the rewrite {entry.name!r} names {entry.value}, which is not a verif.Transform")
    return Rewrite(transform.summary, transform.apply)
