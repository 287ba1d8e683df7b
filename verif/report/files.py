"""Writing a file whole or not at all."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

from verif.core.errors import InputError


def check_destination(path: str, inputs: Iterable[str] = ()) -> None:
    """Fails now for what would fail, or lose an input, after all the work is done."""
    if os.path.isdir(path) or not os.path.isdir(os.path.dirname(path) or "."):
        problem = "it is a folder" if os.path.isdir(path) else "its folder does not exist"
        raise InputError(f"{path}: cannot be written: {problem}")
    if os.path.isfile(path) and any(os.path.exists(source) and os.path.samefile(path, source) for source in inputs):
        raise InputError(f"{path}: is also an input, and would be lost; write to another file")


@contextmanager
def replacing(path: str) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only if the block ends well."""
    target = os.path.realpath(path)
    draft = os.path.join(os.path.dirname(target), f".verif-{os.urandom(6).hex()}.tmp")
    try:
        stream = _stream_to(path)
        if stream or (os.path.exists(path) and not os.path.isfile(path)):
            # A device or a pipe must stay what it is, and a log that our output goes to must keep what it holds.
            with open(os.dup(stream) if stream else path, "wb") as file:
                yield file
            return
        with open(draft, "xb") as file:
            yield file
        with suppress(FileNotFoundError):
            os.chmod(draft, stat.S_IMODE(os.stat(target).st_mode))
        os.replace(draft, target)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None
    finally:
        with suppress(OSError):
            os.unlink(draft)


def _stream_to(path: str) -> int | None:
    """The descriptor of standard output or error, if it leads to `path`, as it does to `/dev/stdout`."""
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(os.stat(path), os.fstat(descriptor)):
                return descriptor
    return None
