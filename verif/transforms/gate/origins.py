"""Each function as it was before its first change.

A step can make a function defined on more inputs: once a matmul is tiled, nothing says that its operands agree in size.
A later step may then be wrong on those inputs alone. What is promised is that the result refines the *source*, so the
gate may compare such a step with the origin instead.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from verif.core.errors import Undecided
from verif.mlir.bindings import ir, walk
from verif.transforms import ops


class Origins:
    def __init__(self) -> None:
        self._saved: dict[ir.Operation, ir.Operation] = {}
        self._changed: set[ir.Operation] = set()

    def save(self, function: ir.Operation) -> None:
        """To be called before anything is built in `function`."""
        if function not in self._saved:
            self._saved[function] = function.clone(ip=False).operation

    def mark_changed(self, function: ir.Operation) -> None:
        self._changed.add(self._saved[function])

    def carry_over(self, module: ir.Operation, twins: dict[ir.Operation, ir.Operation]) -> None:
        """For a module that is about to be replaced. If it loses a symbol, an origin might refer to that."""
        complete = all(op in twins for op in walk(module) if "sym_name" in op.attributes)
        self._saved = {twins[function]: origin for function, origin in self._saved.items() if complete}

    @contextmanager
    def beside(self, function: ir.Operation) -> Iterator[ir.Operation | None]:
        """The origin, in the function's module; None if it would tell nothing new, or must not be used."""
        origin = self._saved.get(function)
        # A step in a caller may have relied on all that the function is defined on now.
        if origin is None or origin not in self._changed or _is_called(function):
            yield None
            return
        with ir.InsertionPoint(function):
            copy = ops.clone(origin)
        try:
            yield copy
        finally:
            copy.erase()


def is_defined(function: ir.Operation, inputs: list[Any], timeout: float) -> bool:
    """False also if a run cannot tell."""
    from verif.core.execution import run
    from verif.mlir.functions import translate

    try:
        return run(translate(function), inputs, timeout, element=[]).undefined is None
    except Undecided:
        return False


def _is_called(function: ir.Operation) -> bool:
    users = (op for op in walk(function.parent) if op.name in ("func.call", "func.constant"))
    symbol = ir.FlatSymbolRefAttr.get(function.attributes["sym_name"].value, function.context)
    return any(symbol in ops.attributes(op).values() for op in users)
