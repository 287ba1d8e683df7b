"""Runs MLIR's interpreter in a child process, since its transforms can abort, or never end."""

import multiprocessing
import os
import sys
import warnings
from collections.abc import Callable
from multiprocessing.connection import Connection

from verif.transforms.refused import Refused


def isolated(work: Callable[[], bytes], timeout: float) -> bytes:
    """What `work` returns. If it fails in any way, the step is refused."""
    outcome = _in_child(work, timeout) if hasattr(os, "fork") else _attempt(work)
    if isinstance(outcome, str):
        raise Refused.because(f"MLIR's interpreter {outcome}")
    return outcome


def _attempt(work: Callable[[], bytes]) -> bytes | str:
    try:
        return work()
    except Exception as error:
        return "failed: " + " ".join(str(error).split()).rpartition("Diagnostic message ")[2][:400]


def _in_child(work: Callable[[], bytes], timeout: float) -> bytes | str:
    reader, writer = multiprocessing.Pipe(duplex=False)
    sys.stdout.flush()
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        # Python warns of other threads, but the child runs only MLIR, whose context has none.
        child = os.fork()
    if not child:
        _serve(work, writer)
    writer.close()
    try:
        return reader.recv() if reader.poll(timeout) else f"gave no answer in {timeout:g} s"
    except EOFError:
        return "crashed"
    finally:
        reader.close()
        os.kill(child, 9)
        os.waitpid(child, 0)


def _serve(work: Callable[[], bytes], writer: Connection) -> None:
    try:
        os.dup2(2, 1)  # `transform.print` must not end up in the program.
        writer.send(_attempt(work))
    finally:
        os._exit(0)
