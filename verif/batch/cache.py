"""Verdicts kept between runs, keyed by both sides' content, the options and the code."""

import hashlib
import json
import os
import re
import sqlite3
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import diskcache

from verif.batch.pairs import Pair
from verif.batch.records import from_json, to_json
from verif.batch.version import code_version
from verif.core.verdict import Options, Verdict

_SIZE_LIMIT = 256 << 20
_TROUBLE = (sqlite3.Error, OSError, ValueError, diskcache.Timeout)


def cache_folder() -> Path:
    shared = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return Path(os.environ.get("VERIF_CACHE_DIR") or Path(shared, "verif"))


class _TextOnly(diskcache.Disk):
    """Never unpickles, whatever a damaged row claims to be."""

    def fetch(self, mode: int, filename: str | None, value: Any, read: bool) -> Any:
        return value


class Cache:
    """Never fails: at worst it has nothing, and the pair is checked again."""

    def __init__(self, options: Options) -> None:
        self._salt = f"{code_version()} {options!r}"
        self._folder = cache_folder()
        self._store: diskcache.Cache | None = None
        self._repaired = False
        self._open()

    def key(self, pair: Pair) -> str:
        contents = [hashlib.sha256(side.content or b"").hexdigest() for side in pair.sides]
        return _digest(repr((self._salt, contents, pair.function, len(set(pair.names)))))

    def get(self, key: str, pair: Pair) -> list[Verdict] | None:
        try:
            entry = self._store.get(key) if self._store is not None else None
        except _TROUBLE as error:
            self._recover(error)
            return None
        if not isinstance(entry, str):
            return None
        checksum, _, body = entry.partition(" ")
        if checksum != _digest(key + body):
            return None
        return [_renamed(from_json(stored), pair.names) for stored in json.loads(body)]

    def put(self, key: str, verdicts: list[Verdict]) -> None:
        body = json.dumps([to_json(verdict) for verdict in verdicts])
        try:
            if self._store is not None:
                self._store.set(key, f"{_digest(key + body)} {body}")
        except _TROUBLE as error:
            self._recover(error)

    def close(self) -> None:
        if self._store is not None:
            self._store.close()
        self._store = None

    def _open(self) -> None:
        try:
            self._store = diskcache.Cache(
                self._folder, timeout=5, disk=_TextOnly, size_limit=_SIZE_LIMIT, disk_min_file_size=_SIZE_LIMIT
            )
        except _TROUBLE as error:
            self._recover(error)

    def _recover(self, error: Exception) -> None:
        """A busy cache is a miss, a damaged one starts afresh, and one that cannot be used is done without."""
        if isinstance(error, diskcache.Timeout):
            return
        self.close()
        if self._repaired or isinstance(error, OSError) or "locked" in str(error):
            print(f"note: going on without the cache in {self._folder}: {error}", file=sys.stderr)
            return
        self._repaired = True
        for ending in ("", "-wal", "-shm"):
            with suppress(OSError):
                (self._folder / f"{diskcache.core.DBNAME}{ending}").unlink()
        self._open()


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _renamed(verdict: Verdict, names: tuple[str, str]) -> Verdict:
    """The same content may have been checked under other file names."""
    if (verdict.before, verdict.after) == names:
        return verdict
    new = {verdict.before: names[0], verdict.after: names[1]}
    old = re.compile("(" + "|".join(map(re.escape, sorted(new, key=len, reverse=True))) + r")(?=:\d)")

    def rename(text: str) -> str:
        return old.sub(lambda found: new[found[0]], text)

    example = verdict.counterexample
    return replace(
        verdict,
        before=names[0],
        after=names[1],
        reason=rename(verdict.reason),
        location=rename(verdict.location),
        assumes=tuple(map(rename, verdict.assumes)),
        counterexample=example and replace(example, before=rename(example.before), after=rename(example.after)),
    )
