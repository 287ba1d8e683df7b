"""What every group of `Schedule` methods works on: one module, its gate and its handles."""

from typing import Any

from verif.core.errors import InputError
from verif.core.verdict import Options, Verdict
from verif.mlir.bindings import ir, where
from verif.transforms import ops
from verif.transforms.gate import Gate
from verif.transforms.handles import Handle, Handles


class Session:
    """The base of `Schedule` and of its mixins."""

    def __init__(
        self, source: Any, *, reassociate: bool = False, timeout: float = 60.0, assume: tuple[str, ...] = ()
    ) -> None:
        """`source` is MLIR text, a Path, or a module of the bindings, which is copied."""
        from verif.mlir.source import parse

        parsed = parse(source)
        self.module: ir.Operation = parsed if not hasattr(source, "operation") else parsed.clone(ip=False).operation
        self.gate = Gate(Options(timeout=timeout, reassociate=reassociate, assume=tuple(assume)))
        self.handles = Handles()
        self.gate.listeners.append(self.handles.forget)
        #: Matches of named rewrites that were not proved, and so not applied.
        self.skipped: list[Verdict] = []
        #: Remarks on steps that had nothing to do.
        self.notes: list[str] = []

    def __str__(self) -> str:
        return str(self.module.get_asm())

    @property
    def verdicts(self) -> list[Verdict]:
        """The proof of each change made so far."""
        return self.gate.verdicts

    def find_all(self, *names: str, within: Handle | None = None) -> list[Handle]:
        """Every op with one of these names, in the order of the text."""
        root = self.module if within is None else self.handles.resolve(within)
        return [self.handles.of(op) for op in ops.walk(root) if op.name in names]

    def find(self, name: str, within: Handle | None = None) -> Handle:
        """The one op called `name`, or for `NAME:K` the K-th, counted from 0."""
        name, colon, number = name.partition(":")
        found = self.find_all(name, within=within)
        if not found:
            place = where(self.module.location).rsplit(":", 2)[0]
            raise InputError(f"{place}: there is no {name}".removeprefix(": "))
        listed = ", ".join(f"{name}:{k} at {where(handle.op.location) or '?'}" for k, handle in enumerate(found))
        if not colon and len(found) > 1:
            raise InputError(f"{name} is ambiguous; choose one of {listed}")
        if colon and not (number.isdecimal() and int(number) < len(found)):
            raise InputError(f"there is no {name}:{number}; choose one of {listed}")
        return found[int(number or 0)]
