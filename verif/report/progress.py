"""A progress bar that appears only in a terminal, and only once a run has proved long."""

import sys
import time
from collections.abc import Callable
from typing import Any, TextIO

_PATIENCE_SECONDS = 1.0


class Progress:
    def __init__(self, count_all: Callable[[], int] | None) -> None:
        self._count_all = count_all if sys.stderr.isatty() else None
        self._start = time.monotonic()
        self._done = 0
        self._bar: Any = None

    def advance(self) -> None:
        self._done += 1
        if self._bar is not None:
            self._bar.update()
        elif self._count_all and time.monotonic() - self._start > _PATIENCE_SECONDS:
            from tqdm import tqdm

            # Its monitor is a thread, and workers are forked.
            tqdm.monitor_interval = 0
            self._bar = tqdm(total=self._count_all(), initial=self._done, unit="pair", leave=False, miniters=1)

    def print(self, text: str, stream: TextIO) -> None:
        if self._bar is not None and stream.isatty():
            self._bar.write(text, stream)
        else:
            stream.write(text + "\n")
        stream.flush()

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
        self._bar = None
