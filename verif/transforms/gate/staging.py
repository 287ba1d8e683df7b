"""Builds the new ops of a change beside the old ones, and takes them away again if the change is not made."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

from verif.core.errors import InputError
from verif.mlir.bindings import content_hash, ir, walk
from verif.transforms import build, ops
from verif.transforms.gate import tidy

Make = Callable[[], Sequence[ir.Value] | None]


@dataclass(frozen=True)
class Pending:
    """A change whose old and new ops still stand side by side in the user's function."""

    #: The op before which the new ones stand.
    anchor: ir.Operation
    roots: Sequence[ir.Operation]
    created: Sequence[ir.Operation]
    replacements: dict[ir.Value, ir.Value]
    through: Sequence[ir.Operation]


class Meddling(InputError):
    """The proof is about the new ops alone, so an edit to any other would go unproved."""


class Stage:
    """The new ops of a change. They are erased when the `with` ends, unless `keep` is set."""

    def __init__(self, anchor: ir.Operation, watched: ir.Operation | None = None) -> None:
        """Raises `Meddling` if building them changes anything else in `watched`."""
        self.anchor, self.watched = anchor, watched
        self.places = [anchor.parent, anchor] if anchor.parent.name == "scf.forall.in_parallel" else [anchor]
        self.created: list[ir.Operation] = []
        self.keep = False
        self._name = watched and ops.describe(anchor)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for op in () if self.keep else reversed(self.created):
            op.erase()

    def run(self, make: Make) -> list[ir.Value] | None:
        # New ops are those between a marker and their place, so no block has to be scanned for them.
        markers, before = [], self._others()
        for place in self.places:
            with ir.InsertionPoint(place):
                markers.append(build.op("builtin.unrealized_conversion_cast"))
        try:
            with ir.InsertionPoint(self.places[0]):
                made = make()
        finally:
            for marker, place in zip(markers, self.places):
                op = marker
                while (op := ops.following(op)) != place:
                    self.created.append(op)
                marker.erase()
            if self._others() != before:
                # Old ops may be using the new ones by now, so those can only go with the whole function.
                self.keep = True
                raise Meddling(f"{self._name}: the rewrite changed an op that it neither got nor built")
        if made is None:
            return None
        values = list(made)
        self.created = tidy.tidy(self.created, values)
        return values

    def _others(self) -> list[tuple[int, int]]:
        """Which ops there are besides the new ones, and what each is."""
        if self.watched is None:
            return []
        new = {op for outer in self.created for op in walk(outer)}
        return [(hash(op), content_hash(op)) for op in walk(self.watched) if op not in new]
