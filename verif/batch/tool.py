"""Runs an `mlir-opt`: once as the user asked, and once more to watch its passes."""

import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any, cast

from verif.core.errors import InputError
from verif.mlir.text import BYTECODE_MAGIC, read_file, read_stream

#: Flags that would change what the watched run prints, or make it write the user's files again.
_LEFT_OUT = re.compile(
    r"o|verify-diagnostics|emit-bytecode.*|elide-resource.*|output-split-marker|log-actions-to|remarks-output-file"
    r"|mlir-(print-.*|elide-.*|pretty-debuginfo|use-nameloc-as-prefix|disable-threading|.*reproducer)"
)
#: Flags whose value may be the next word, and may look like the name of the input.
_TAKES_VALUE = re.compile(
    r"o|p|pass-pipeline|irdl-file|load-(dialect|pass)-plugin|log-actions-to|remarks-output-file|output-split-marker"
    r"|emit-bytecode-version|mlir-(print-ir-(before|after|tree-dir)|.*-if-larger|generate-reproducer|.*crash-reproducer)"
)
_ONLY_TELLS = re.compile(r"h|help(-.*)?|version|show-dialects|list-passes")


def find_tool(named: str | None) -> list[str]:
    """The user's binary, perhaps with words of its own, or else the pass manager that comes with the bindings."""
    if not (named := named or os.environ.get("VERIF_OPT_TOOL")):
        spec = find_spec("iree.compiler")
        folder, *_ = (spec and spec.submodule_search_locations) or [""]
        return [os.path.join(folder, "_mlir_libs", "iree-opt")]
    try:
        words = [named] if shutil.which(named) else shlex.split(named)
    except ValueError:
        words = []
    if not words or not shutil.which(words[0]):
        raise InputError(f"{named}: no such program; --tool and VERIF_OPT_TOOL name an mlir-opt to run")
    return words


@dataclass(frozen=True)
class _Word:
    """A flag with its value, or a word that stands alone."""

    spelling: tuple[str, ...]

    @property
    def flag(self) -> str:
        first = self.spelling[0]
        return first.lstrip("-").partition("=")[0] if first.startswith("-") else ""

    @property
    def value(self) -> str:
        return self.spelling[1] if len(self.spelling) > 1 else self.spelling[0].partition("=")[2]


class Invocation:
    """A command line of the tool. The input is read at once, since the tool may use it up or write over it."""

    def __init__(self, tool: list[str], argv: list[str]) -> None:
        self.tool = tool
        self._words = list(_words(argv))
        alone = [word for word in self._words if not word.flag]
        self._file = next((word for word in alone if word.spelling == ("-",) or os.path.exists(word.spelling[0])), None)
        path = self._file.spelling[0] if self._file else "-"
        self._piped = path == "-" or not (os.path.isfile(path) or os.path.isdir(path))
        # Any other word that stands alone may be the value of a flag that we do not know.
        missing = not self._file and any(word is self._words[0] or ".mlir" in word.spelling[0] for word in alone)
        #: None if there is nothing to read, which is for the tool to explain.
        self.input = None if missing or self.only_tells else _content(path)
        self.name = f"<stdin {hashlib.sha256(self.input or b'').hexdigest()[:8]}>" if self._piped else path

    @property
    def only_tells(self) -> bool:
        """Whether it asks about the tool, and runs no pass."""
        return any(_ONLY_TELLS.fullmatch(word.flag) for word in self._words)

    @property
    def expects_errors(self) -> bool:
        return any(word.flag == "verify-diagnostics" for word in self._words)

    def chunks(self) -> list[bytes]:
        content, marker = self.input or b"", self._marker()
        return content.split(marker) if marker and not content.startswith(BYTECODE_MAGIC) else [content]

    def run(self) -> int:
        """With our standard output and error as its own, so that nothing can differ by a byte."""
        fed = self.input if self._piped else None
        words = [word for word in self._words if fed is None or word is not self._file]
        with self._started(words, [], stdin=None if fed is None else subprocess.PIPE) as process:
            process.communicate(fed)
        return process.returncode if process.returncode >= 0 else 128 - process.returncode

    @contextmanager
    def watch(self, flags: tuple[str, ...], between_chunks: str) -> Iterator[tuple[IO[str], Path]]:
        """The standard error of a second run with `flags`, and the file that its output goes to."""
        marker = self._marker()
        words = [word for word in self._words if word is not self._file and not _LEFT_OUT.fullmatch(word.flag)]
        with TemporaryDirectory(prefix="verif-") as folder:
            source, output = Path(folder, "input.mlir"), Path(folder, "output.mlir")
            source.write_bytes(b"\n".join((marker, between_chunks.encode(), marker)).join(self.chunks()))
            streams = {"stdin": subprocess.DEVNULL, "stderr": subprocess.PIPE}
            decoding = {"encoding": "utf-8", "errors": "backslashreplace"}
            with (
                output.open("wb") as sink,
                self._started(words, [*flags, str(source)], stdout=sink, **streams, **decoding) as process,
            ):
                yield cast(IO[str], process.stderr), output

    def _marker(self) -> bytes:
        split = [word.value for word in self._words if word.flag == "split-input-file"]
        return os.fsencode(split[-1] or "// -----") if split else b""

    @contextmanager
    def _started(self, words: list[_Word], more: list[str], **streams: Any) -> Iterator[subprocess.Popen]:
        command = [*self.tool, *(part for word in words for part in word.spelling), *more]
        try:
            process = subprocess.Popen(command, **streams)
        except OSError as error:
            raise InputError(f"{self.tool[0]}: cannot be run: {error.strerror}") from None
        with process:
            try:
                yield process
            finally:
                process.kill()
                process.wait()


def _content(path: str) -> bytes | None:
    if path == "-":
        return read_stream(sys.stdin.buffer, "<stdin>")
    return read_file(path) if os.access(path, os.R_OK) and not os.path.isdir(path) else None


def _words(argv: list[str]) -> Iterator[_Word]:
    remaining = iter(argv)
    for first in remaining:
        takes_next = first.startswith("-") and _TAKES_VALUE.fullmatch(first.lstrip("-"))
        value = next(remaining, None) if takes_next else None
        yield _Word((first,) if value is None else (first, value))
