"""What the report files have in common: they grow on disk, so any number of verdicts fits in flat memory."""

import os
import shutil
import tempfile
from collections import Counter

from verif.batch.records import Record
from verif.report.files import replacing


class Document:
    """A head, one entry for each verdict, and a tail. Subclasses say how each is spelt."""

    separator = "\n"

    def __init__(self, path: str) -> None:
        self.path = path
        self.counts: Counter[str] = Counter()
        self._entries = tempfile.TemporaryFile()  # noqa: SIM115 - closed by `close`

    def add(self, record: Record, excuse: str | None) -> None:
        """`excuse` says why a finding does not fail the run, if it does not."""
        self.counts[record.verdict.verdict] += 1
        if entry := self.entry(record, excuse):
            self._entries.write(_encoded((self.separator if self._entries.tell() else "") + entry))

    def close(self, note: str = "") -> None:
        """`note` says that the run was cut short, if it was."""
        with self._entries, replacing(self.path) as file:
            file.write(_encoded(self.head(note)))
            self._entries.seek(0)
            shutil.copyfileobj(self._entries, file)
            file.write(_encoded(self.tail()))

    def head(self, note: str) -> str:
        raise NotImplementedError

    def entry(self, record: Record, excuse: str | None) -> str:
        raise NotImplementedError

    def tail(self) -> str:
        raise NotImplementedError


def repository_path(path: str) -> str:
    """Services find a file by its path from the top of the checkout, which is where CI jobs run."""
    relative = os.path.relpath(path, os.environ.get("GITHUB_WORKSPACE") or ".")
    return os.path.abspath(path) if relative.startswith("../") else relative


def _encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")
