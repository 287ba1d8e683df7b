"""A generated function, in a form that is easy to cut down."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

NAME = re.compile(r"%\w+")
_OP = re.compile(r"(?<![\w#])[a-z]+\.[a-z_0-9]+")


@dataclass(frozen=True)
class Sketch:
    #: One op a line. A region opens at the end of a line, and closes at the start of one. No name is used twice.
    lines: tuple[str, ...]
    results: tuple[str, ...]
    #: Of every value that there ever was.
    types: Mapping[str, str]
    #: For each original argument, a value or shape that the generator had in mind when it kept accesses in bounds.
    example: Mapping[str, Any]

    @property
    def arguments(self) -> list[str]:
        """The values that are used and not defined."""
        defined = {name for line in self.lines for name in defines(line)}
        used = set(NAME.findall(" ".join((*self.lines, *self.results))))
        return [name for name in self.types if name in used and name not in defined]

    @property
    def ops(self) -> frozenset[str]:
        return frozenset(_OP.findall(" ".join(self.lines)))

    def __str__(self) -> str:
        arguments = ", ".join(f"{name}: {self.types[name]}" for name in self.arguments)
        types = ", ".join(self.types[name] for name in self.results)
        returned = f" -> ({types})" if len(self.results) > 1 else types and f" -> {types}"
        text, depth = [f"func.func @f({arguments}){returned} {{"], 1
        for line in (*self.lines, f"return {', '.join(self.results)} : {types}" if types else "return"):
            depth -= line.startswith("}")
            text.append("  " * (depth - line.startswith("^")) + line)
            depth += line.endswith("{")
        return "\n".join([*text, "}\n"])


def results_of(line: str) -> list[str]:
    found = re.match(r"(%\w+(?:, %\w+)*) = ", line)
    return found[1].split(", ") if found else []


def defines(line: str) -> list[str]:
    """Results, block arguments, counters and carried values."""
    if line.startswith("^"):
        return NAME.findall(line)
    return results_of(line) + NAME.findall(" ".join(re.findall(r"(%\w+|\([%\w, ]+\)) = ", line)))
