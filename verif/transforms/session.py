"""What every group of `Schedule` methods works on: one module, its gate and its handles."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Self

from verif.core.errors import InputError
from verif.core.verdict import Options, Verdict
from verif.mlir.bindings import ir, walk, where
from verif.mlir.source import Source, parse
from verif.transforms.gate import Gate
from verif.transforms.handles import Handle, Handles
from verif.transforms.refused import Refused, about


class Session:
    """The base of `Schedule` and of its mixins."""

    def __init__(
        self,
        source: Source,
        *,
        reassociate: bool = False,
        timeout: float = Options.timeout,
        assume: str | Iterable[str] = (),
    ) -> None:
        """`source` is MLIR text, a Path, or a module of the bindings, which is copied. `timeout` is for one proof."""
        conditions = (assume,) if isinstance(assume, str) else tuple(assume)
        self._start(parse(source), Options(timeout=timeout, reassociate=reassociate, assume=conditions))

    @classmethod
    def in_place(cls, module: ir.Operation, options: Options) -> Self:
        """Works on `module` itself, which must come from `verif.mlir.source`."""
        made = cls.__new__(cls)
        made._start(module, options)
        return made

    def _start(self, module: ir.Operation, options: Options) -> None:
        self.module = module
        self.gate = Gate(options)
        self.handles = Handles()
        self.gate.listeners.append(self.handles.forget)
        self.gate.followers.append(self.handles.follow)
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

    @contextmanager
    def atomic(self) -> Iterator[None]:
        """If the block raises, the module and the handles are again as they were when it began."""
        skipped, notes = len(self.skipped), len(self.notes)

        def undone() -> None:
            self.handles.revive(targets)
            del self.skipped[skipped:], self.notes[notes:]

        with self.gate.undoing(self.module, undone) as copy:
            twins = dict(zip(walk(self.module), [self.module, *walk(copy)[1:]]))
            targets = {handle: twins[handle.op] for handle in self.handles.live()}
            yield

    def try_each(self, handles: Iterable[Handle], step: Callable[[ir.Operation], object]) -> None:
        """Runs `step` on each op that is still there, and lists the refusals in `skipped`."""
        for handle in handles:
            try:
                if not handle.stale:
                    step(handle.op)
            except Refused as refusal:
                self.skipped.append(about(refusal.verdict, handle.op))

    def find_all(self, *names: str, within: Handle | None = None) -> list[Handle]:
        """Every op with one of these names, in the order of the text."""
        root = self.module if within is None else self.handles.resolve(within)
        return [self.handles.of(op) for op in walk(root) if op.name in names]

    def find(self, name: str, within: Handle | None = None) -> Handle:
        """The one op called `name`, or for `NAME:K` the K-th, counted from 0."""
        return choose(self.find_all(name.partition(":")[0], within=within), name, self.module)


def choose(found: Sequence[Handle], name: str, module: ir.Operation) -> Handle:
    """The one op that `NAME` or `NAME:K` means, among `found`. An error lists them in that spelling."""
    name, colon, number = name.partition(":")
    file = where(module.location).rsplit(":", 2)[0]
    if not found:
        raise InputError(f"{file}: there is no {name}".removeprefix(": "))
    if (number.isdecimal() and int(number) < len(found)) if colon else len(found) == 1:
        return found[int(number or 0)]
    counts: Counter[str] = Counter()
    listed = []
    for handle in found:
        listed.append(f"{handle.name}:{counts[handle.name]} (at {where(handle.op.location) or 'no line'})")
        counts[handle.name] += 1
    problem = f"there is no {name}:{number}" if colon else f"there is more than one {name}"
    raise InputError(f"{file}: {problem}; choose from {', '.join(listed)}".removeprefix(": "))
