"""The deadline of the check under way, and the question that it is working on."""

import math
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from verif.core.errors import OutOfTime, Undecided

#: The deadline, the table of terms and the MLIR context belong to one check at a time.
turn = threading.RLock()
_deadline = math.inf
_watcher: Callable[[str], None] | None = None


@contextmanager
def limit(seconds: float) -> Iterator[None]:
    """Allow the block `seconds`, or what is left of an enclosing limit if that is less."""
    global _deadline
    with turn:
        outer = _deadline
        _deadline = min(outer, time.monotonic() + seconds)
        try:
            yield
        finally:
            _deadline = outer


@contextmanager
def deep() -> Iterator[None]:
    """Let the block recurse along terms, which are as deep as a program is long, and give up cleanly past that."""
    with turn:
        outer = sys.getrecursionlimit()
        sys.setrecursionlimit(max(outer, 12_000))
        try:
            yield
        except RecursionError:
            raise Undecided("a chain of dependent values is too long to follow") from None
        finally:
            sys.setrecursionlimit(outer)


def remaining() -> float:
    return _deadline - time.monotonic()


def tick() -> None:
    if time.monotonic() > _deadline:
        raise OutOfTime("time ran out")


def watch(callback: Callable[[str], None] | None) -> None:
    """Tell `callback` of each new question, so that a process that is killed can still say where it was."""
    global _watcher
    _watcher = callback


@contextmanager
def overheard(callback: Callable[[str], None]) -> Iterator[None]:
    """Tell `callback` too, for the length of the block."""
    outer = _watcher

    def both(question: str) -> None:
        callback(question)
        if outer:
            outer(question)

    watch(both)
    try:
        yield
    finally:
        watch(outer)


def announce(question: str) -> None:
    tick()
    if _watcher:
        _watcher(question)
