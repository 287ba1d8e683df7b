"""The models of the functions in what a user gives us."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass

from verif.core.errors import InputError
from verif.mlir import text
from verif.mlir.bindings import ir, walk, where
from verif.mlir.source import Source, argument_names, name_of, read
from verif.prove.check import all_functions
from verif.prove.models.steps import Trace
from verif.prove.models.tracing import on_buffers, trace_function
from verif.prove.polyhedra.model import Model
from verif.prove.polyhedra.notation import Notation


@dataclass
class Kernel:
    """A function, with the text that it came from, if any."""

    name: str
    function: ir.Operation
    lines: list[str]

    def model(self, sizes: Mapping[str, int] | None = None) -> Model:
        """`sizes` fixes some parameters, by their meanings."""
        trace = self.trace(sizes)
        return Model(self.name, trace.steps, Notation(trace.symbols), trace.gaps, self._spelling)

    def settable(self) -> dict[str, str]:
        """The parameters that are sizes or arguments, with their meanings."""
        model = self.model()
        symbols = model.notation.symbols.values()
        return {name: meaning for name, meaning in model.parameters.items() if meaning in symbols}

    def trace(self, sizes: Mapping[str, int] | None = None, names: list[str] | None = None) -> Trace:
        with on_buffers(self.function) as function:
            trace = trace_function(function, names or argument_names(self.function), sizes)
        # Bufferization turns a pad, say, into a map and a copy, which keep its location.
        written = {where(op.location): op.name for op in reversed(walk(self.function))}
        for step in trace.steps:
            step.site = step.site._replace(op=written.get(step.site.location, step.site.op))
        return trace

    def _spelling(self, location: str) -> str:
        """The name that the text gives to the result of the op at `location`."""
        place = re.search(r":(\d+):(\d+)$", location)
        if not place or not 0 < int(place[1]) <= len(self.lines):
            return ""
        found = re.search(r"(%[\w$.-]+)(:\d+)?\s*=\s*$", self.lines[int(place[1]) - 1][: int(place[2]) - 1])
        return found[1] if found else ""


def kernels(source: Source, name: str | None = None, only: str | None = None) -> list[Kernel]:
    """At least one."""
    name = name or name_of(source)
    content = text.read_file(source) if isinstance(source, os.PathLike) else source
    found = all_functions(read(content, name))
    is_text = isinstance(content, str) or (isinstance(content, bytes) and not content.startswith(text.BYTECODE_MAGIC))
    lines = text.decode(content).split("\n") if is_text else []
    if not found:
        raise InputError(f"{name}: has no func.func with a body")
    if only is not None and only.removeprefix("@") not in found:
        raise InputError(f"{name}: has no function @{only.removeprefix('@')}, only @{', @'.join(found)}")
    return [Kernel(key, each, lines) for key, each in found.items() if only in (None, key, f"@{key}")]


def model(source: Source, function: str | None = None) -> Model:
    """The polyhedral model of the one function of `source`, or of the one named, with islpy objects."""
    first, *others = kernels(source, only=function)
    if others:
        listed = ", ".join(f"@{kernel.name}" for kernel in (first, *others))
        raise InputError(f"{name_of(source)}: has several functions; name one of {listed}")
    return first.model()
