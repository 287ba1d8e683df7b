"""How time is taken: as processor time, in a process that has not seen the question before."""

import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import mkdtemp
from typing import Any, NamedTuple

import verif
from verif.batch.pairs import find_pairs
from verif.batch.workers import Job, Limits, map_items

VERIF = str(Path(sys.executable).with_name("verif"))
_PRELOADED = ("verif.prove.check", "verif.prove.refinement", "islpy", "z3")


class Row(NamedTuple):
    measure: str
    ratio: float
    detail: str
    at_most: float = 0
    at_least: float = 0
    #: False if a pair behind the ratio was not decided. Giving up quickly meets no target.
    decided: bool = True

    @property
    def met(self) -> bool:
        return self.decided and self.at_least <= self.ratio <= (self.at_most or self.ratio)


class Pair(NamedTuple):
    name: str
    before: Path
    after: Path
    reassociate: bool = False


class Timed(NamedTuple):
    verdict: str
    seconds: float
    #: By how many bytes the peak of resident memory rose.
    memory: int = 0

    @property
    def decided(self) -> bool:
        return self.verdict in ("proved", "refuted")


@dataclass(frozen=True)
class Setup:
    scratch: Path
    cores: list[int]
    corpus: Path | None
    peer: Path | None
    peer_tests: Path | None
    timeout: float
    mlir_opt: str
    verbose: bool

    def tell(self, line: str) -> None:
        if self.verbose:
            print(line, file=sys.stderr)


def pairs_below(folder: Path) -> list[Pair]:
    found = [[Path(name) for name in pair.names] for pair in find_pairs(str(folder))]
    return [Pair(f"{before.parent.name}/{before.name.rsplit('.', 2)[0]}", before, after) for before, after in found]


def run(*command: object, timeout: float | None = None) -> tuple[int | None, float]:
    """The exit code, or None after a time-out, and the processor time of the command with all that it started."""
    start = _children_seconds()
    try:
        quiet = subprocess.DEVNULL
        code = subprocess.run(list(map(str, command)), stdout=quiet, stderr=quiet, timeout=timeout).returncode
    except subprocess.TimeoutExpired:
        code = None
    return code, _children_seconds() - start


def typical(*command: object, runs: int = 5) -> Timed:
    """The median of several runs of a command that ought to succeed."""
    codes, seconds = zip(*[run(*command) for _ in range(runs)])
    return Timed("proved" if set(codes) == {0} else "unknown", median(seconds))


def batch_seconds(setup: Setup, pairs: Sequence[Pair]) -> float:
    """`verif check` on a folder of these pairs, start-up included. Those that need `--reassociate` get their own."""
    seconds = 0.0
    for reassociate in {pair.reassociate for pair in pairs}:
        folder = Path(mkdtemp(dir=setup.scratch))
        for number, pair in enumerate(pair for pair in pairs if pair.reassociate == reassociate):
            (folder / f"{number}.before.mlir").symlink_to(pair.before)
            (folder / f"{number}.after.mlir").symlink_to(pair.after)
        flags = ["--no-cache", "-j1", "--timeout", setup.timeout, *["--reassociate"] * reassociate]
        seconds += run(VERIF, "check", folder, *flags)[1]
    return seconds


def in_one_worker(calls: Iterable[Callable[[], Timed]], timeout: float) -> list[Timed]:
    """Makes the calls in order, in a new process. One that is lost counts as unknown, with the time that it took."""
    outcomes = map_items(Job(_call, Limits(timeout * 1.1 + 2), _PRELOADED), calls)
    return [outcome.results[0] if outcome.results else Timed("unknown", outcome.seconds) for outcome in outcomes]


def check_in_turn(pairs: Iterable[Pair], timeout: float) -> list[Timed]:
    """Reading, parsing and deciding each pair, as one worker of a batch does."""
    return in_one_worker((partial(timed, _verdict, pair, timeout) for pair in pairs), timeout)


def timed(function: Callable[..., str], *arguments: Any) -> Timed:
    # The clock of the whole process moves in steps of 4 ms while a worker's timer is set. That of the thread does not.
    peak, start = _peak_bytes(), time.thread_time()
    return Timed(function(*arguments), time.thread_time() - start, _peak_bytes() - peak)


def middle(runs: Iterable[Timed]) -> Timed:
    ordered = sorted(runs, key=lambda each: each.seconds)
    return ordered[len(ordered) // 2]


def spelled(*runs: Timed | float) -> str:
    """Such as "1.2 ms / 3.4 s (unknown)"."""
    words = []
    for each in runs:
        seconds, note = (
            (each, "") if isinstance(each, float) else (each.seconds, f" ({each.verdict})" * (not each.decided))
        )
        words.append((f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s") + note)
    return " / ".join(words)


def _verdict(pair: Pair, timeout: float) -> str:
    try:
        return verif.check(pair.before, pair.after, timeout=timeout, reassociate=pair.reassociate).verdict
    except verif.InputError:
        return "error"


def _call(call: Callable[[], Timed]) -> Iterator[Timed]:
    yield call()


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _peak_bytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
