"""A pair of programs, and finding the pairs below a folder."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from verif.core.errors import InputError
from verif.mlir.text import BYTECODE_MAGIC, decode, read_file

#: How the name of BEFORE ends, and that of its AFTER.
ENDINGS = {
    f".{before}.{extension}": f".{after}.{extension}"
    for before, after in (("before", "after"), ("src", "tgt"))
    for extension in ("mlir", "mlirbc")
}


class Side(NamedTuple):
    name: str
    #: None until the file of that name is read.
    content: bytes | None = None

    def loaded(self) -> "Side":
        return self if self.content is not None else Side(self.name, read_file(self.name))

    def text(self) -> str:
        """For quoting in a report. Empty where there is nothing to quote."""
        try:
            content = self.loaded().content or b""
        except InputError:
            return ""
        return "" if content.startswith(BYTECODE_MAGIC) else decode(content)


@dataclass(frozen=True)
class Origin:
    """The run of a pass that a pair came from."""

    file: str
    line: int
    pass_name: str
    #: Counts from 1, among the passes that ran on this function.
    position: int
    #: How many functions of the same name come before this one in the file.
    repeat: int = 0


class Pair(NamedTuple):
    before: Side
    #: None where BEFORE holds both `@src` and `@tgt`.
    after: Side | None = None
    #: The one function to check, or None for all.
    function: str | None = None
    origin: Origin | None = None

    @property
    def sides(self) -> list[Side]:
        return [self.before, self.after] if self.after else [self.before]

    @property
    def names(self) -> tuple[str, str]:
        return self.before.name, (self.after or self.before).name

    def loaded(self) -> "Pair":
        return self._replace(before=self.before.loaded(), after=self.after and self.after.loaded())


def pair_of(path: str) -> Pair | None:
    """The pair that a file stands for. An AFTER stands for its pair only when BEFORE is missing, so that is noticed."""
    for before, after in ENDINGS.items():
        if path.endswith(before):
            return Pair(Side(path), Side(path.removesuffix(before) + after))
        if path.endswith(after) and not os.path.lexists(missing := path.removesuffix(after) + before):
            return Pair(Side(missing), Side(path))
    return None


def find_pairs(folder: str) -> Iterator[Pair]:
    """In an order that is the same on every machine."""

    def fail(error: OSError) -> None:
        raise InputError(f"{error.filename}: cannot be read: {error.strerror}")

    for parent, folders, files in os.walk(folder, onerror=fail):
        folders.sort()
        files.sort()
        yield from filter(None, (pair_of(os.path.join(parent, name)) for name in files))
