"""Runs a function on many items, each in a process that may crash, hang or swell without harm to the rest."""

import gc
import mmap
import os
import resource
import signal
import sys
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import import_module
from multiprocessing.connection import Connection, Pipe, wait
from typing import Any, NoReturn

_POLL_SECONDS = 0.1
_NOTE_BYTES = 512
#: MLIR's context and our tables of terms only ever grow, so a worker makes way for a fresh one after this much.
_ITEMS_IN_A_LIFE = 1000
_GROWTH_IN_A_LIFE = 256 << 20

_board: mmap.mmap | None = None


@dataclass(frozen=True)
class Limits:
    """For one item: wall time, and resident bytes."""

    seconds: float
    memory: int = 4096 << 20


@dataclass(frozen=True)
class Job:
    """What to do with each item. `function` is picklable, and yields any number of picklable results."""

    function: Callable[[Any], Iterable[Any]]
    limits: Limits
    #: Modules to import once, before the first worker starts, rather than in each.
    preload: tuple[str, ...] = ()


@dataclass
class Outcome:
    item: Any
    #: All that the function yielded, also if it did not finish.
    results: list[Any] = field(default_factory=list)
    #: Why it did not finish, or None if it did.
    lost: str | None = None
    #: The last thing that it told `note`.
    doing: str = ""
    seconds: float = 0.0


def note(doing: str) -> None:
    """Says what this worker is busy with, in memory that outlives it. Costs no system call."""
    if _board is not None:
        data = doing.encode(errors="replace")[: _NOTE_BYTES - 1] + b"\0"
        _board[: len(data)] = data


def default_jobs() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_items(
    job: Job, items: Iterable[Any], *, jobs: int = 1, cluster: str | None = None
) -> Generator[Outcome, None, None]:
    """One outcome for each item, as they finish: on `jobs` local workers, or on the Dask scheduler at `cluster`.

    Items are drawn only as workers come free, so there may be no end to them. Closing the iterator ends the workers.
    """
    if cluster:
        from verif.batch.cluster import map_on_cluster

        yield from map_on_cluster(job, items, cluster)
        return
    workers = [Worker(job) for _ in range(jobs)]
    try:
        yield from map_on_workers(workers, items)
    finally:
        for worker in workers:
            worker.stop()


def map_on_workers(workers: list["Worker"], items: Iterable[Any]) -> Iterator[Outcome]:
    waiting = iter(items)
    finished: list[Outcome] = []
    while True:
        try:
            # Workers get their next item first, so that they work while the caller deals with the last.
            for worker, item in zip([worker for worker in workers if not worker.busy], waiting):
                worker.start(item)
        except KeyboardInterrupt:
            yield from finished
            raise
        yield from finished
        if not (busy := [worker for worker in workers if worker.busy]):
            return
        ready = wait([worker.pipe for worker in busy], _POLL_SECONDS)
        finished = [outcome for worker in busy if (outcome := worker.poll(worker.pipe in ready))]


class Worker:
    """A forked process that takes one item at a time, and is forked anew whenever it has ended."""

    pipe: Connection

    def __init__(self, job: Job) -> None:
        self.job = job
        self.busy = False
        self._pid = 0

    def start(self, item: Any) -> None:
        if not self._pid:
            self._fork()
        self._board[0] = 0
        self._outcome = Outcome(item)
        self._started = self._weighed = time.monotonic()
        self.busy = True
        # If it died while idle, `poll` finds out.
        with suppress(ConnectionError):
            self.pipe.send(item)

    def poll(self, readable: bool) -> Outcome | None:
        """The outcome, once there is one. Enforces the limits."""
        try:
            while readable:
                kind, value = self.pipe.recv()
                if kind != "result":
                    return self._finish(value, stop=kind == "last")
                self._outcome.results.append(value)
                readable = self.pipe.poll()
        except (EOFError, OSError):
            return self._finish(_cause_of_death(self.stop()))
        now, limits = time.monotonic(), self.job.limits
        if now - self._started > limits.seconds and not self.pipe.poll():
            return self._finish(f"ran out of time, and was stopped after {limits.seconds:.3g} s", stop=True)
        if now - self._weighed > 2 * _POLL_SECONDS:
            self._weighed = now
            if _resident_bytes(self._pid) > limits.memory:
                return self._finish(f"ran out of memory: the limit is {limits.memory >> 20} MiB", stop=True)
        return None

    def stop(self) -> int:
        """Ends the process, and any that it started. Gives its exit code."""
        if not self._pid:
            return 0
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._pid, signal.SIGKILL)
        self.pipe.close()
        _, status = os.waitpid(self._pid, 0)
        self._pid = 0
        return os.waitstatus_to_exitcode(status)

    def _finish(self, lost: str | None, stop: bool = False) -> Outcome:
        if stop:
            self.stop()
        self.busy = False
        outcome = self._outcome
        outcome.lost, outcome.seconds = lost, time.monotonic() - self._started
        outcome.doing = self._board[:].partition(b"\0")[0].decode(errors="replace")
        return outcome

    def _fork(self) -> None:
        # Not `multiprocessing.Process`: Dask's workers are daemons, which it does not let have children.
        for module in self.job.preload:
            import_module(module)
        self.pipe, theirs = Pipe()
        self._board = mmap.mmap(-1, _NOTE_BYTES)
        self._pid = os.fork()
        if not self._pid:
            _serve(self.job, theirs, self._board)
        with suppress(ProcessLookupError, PermissionError):
            os.setpgid(self._pid, self._pid)
        theirs.close()


def _serve(job: Job, pipe: Connection, board: mmap.mmap) -> NoReturn:
    global _board
    _board = board
    try:
        _detach(pipe.fileno())
        heaviest = _peak_bytes() + _GROWTH_IN_A_LIFE
        for served in range(1, _ITEMS_IN_A_LIFE + 1):
            item = pipe.recv()
            # Should the parent be killed outright, this ends a worker that would spin for ever.
            signal.setitimer(signal.ITIMER_PROF, min(2 * job.limits.seconds + 5, 1e8))
            lost = _attempt(job, item, pipe)
            last = lost or served == _ITEMS_IN_A_LIFE or _peak_bytes() > heaviest
            pipe.send(("last" if last else "done", lost))
    finally:
        os._exit(1)


def _detach(keep: int) -> None:
    """Leaves the parent its signals, its standard output and its other files."""
    gc.freeze()
    os.setpgid(0, 0)
    signal.set_wakeup_fd(-1)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGPROF):
        signal.signal(number, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    for descriptor in map(int, os.listdir("/dev/fd")):
        if descriptor > 2 and descriptor != keep:
            # Pointed at nothing rather than closed, so that no inherited object can reach a file opened later.
            os.dup2(0, descriptor, inheritable=False)


def _attempt(job: Job, item: Any, pipe: Connection) -> str | None:
    try:
        for result in job.function(item):
            pipe.send(("result", result))
    except MemoryError:
        return "ran out of memory"
    except Exception as error:
        from traceback import extract_tb

        frame = extract_tb(error.__traceback__)[-1]
        place = f"{os.path.basename(frame.filename)}:{frame.lineno}"
        return f"hit a fault in verif itself ({place}: {type(error).__name__}: {str(error)[:200]})"
    return None


def _cause_of_death(code: int) -> str:
    if code == -signal.SIGKILL:
        return "was killed, perhaps for lack of memory"
    return f"crashed ({signal.strsignal(-code)})" if code < 0 else f"crashed (exit code {code})"


def _peak_bytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def _resident_bytes(pid: int) -> int:
    import psutil

    try:
        return psutil.Process(pid).memory_info().rss
    except psutil.Error:
        return 0
