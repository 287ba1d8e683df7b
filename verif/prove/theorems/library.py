"""Finds theorems in Python files: those of `proofs/`, or a user's own."""

import runpy
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from verif.core.errors import InputError
from verif.prove.theorems.statement import Theorem


def load(path: Path) -> list[Theorem]:
    """The theorems of a file, or of each file in a folder, in the order of the text."""
    if not path.exists():
        raise InputError(f"{path}: there is no such file or folder")
    found = []
    for file in sorted(path.glob("*.py")) if path.is_dir() else [path]:
        with running(str(file)):
            found += [value for value in runpy.run_path(str(file)).values() if isinstance(value, Theorem)]
    if not found:
        raise InputError(f"{path}: has no function marked @theorem")
    return found


@contextmanager
def running(file: str) -> Iterator[None]:
    """Reports whatever the code in `file` raises as one message, at its line there."""
    try:
        yield
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
        line, message = (error.lineno, error.msg) if isinstance(error, SyntaxError) else (None, str(error))
        place = ":".join(map(str, filter(None, (file, lines[-1] if lines else line))))
        raise InputError(f"{place}: {type(error).__name__}: {message}") from None
