"""The hunt itself: hands programs and findings to workers, and gathers what they give back."""

import re
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import count, islice
from random import Random

from verif.batch.runner import Settings
from verif.batch.workers import Job, Limits, Outcome, map_items, note
from verif.core import clock
from verif.core.errors import OutOfTime
from verif.hunt import passes, programs
from verif.hunt.findings import Finding, Findings
from verif.hunt.shrink import shrink
from verif.hunt.trial import TOOL_SECONDS, Bench, Trial

_SHRINK_SECONDS = 20.0


@dataclass(frozen=True)
class Plan:
    """What is tried. The same plan gives the same programs in the same order."""

    bench: Bench
    pipelines: tuple[tuple[str, ...], ...]
    seed: int = 0
    #: Empty to choose by the names of the passes.
    families: tuple[str, ...] = ()

    def attempt(self, number: int) -> Trial:
        rng = Random(f"{self.seed} {number}")
        flags = tuple(passes.settled(flag, rng) for flag in self.pipelines[number % len(self.pipelines)])
        family = rng.choice(self.families or programs.aimed_at(map(passes.name_of, flags)))
        return self.bench.attempt(programs.generate(family, rng), flags)

    def __call__(self, task: "_Task") -> Iterator[Trial]:
        """On a worker."""
        clock.watch(note)
        with clock.limit(task.seconds), suppress(OutOfTime):
            if task.found:
                yield from shrink(task.found, self.bench.attempt)
            else:
                yield self.attempt(task.number)


@dataclass(frozen=True)
class _Task:
    number: int
    seconds: float
    #: What to shrink, or None to try the program of this number.
    found: Trial | None = None


class Hunt:
    def __init__(self, plan: Plan, settings: Settings, on_finding: Callable[[Finding], object]) -> None:
        self._plan, self._settings, self._on_finding = plan, settings, on_finding
        self.findings = Findings()
        #: How many programs ended with each status, and why the unknown ones did.
        self.counts: Counter[str] = Counter()
        self.reasons: Counter[str] = Counter()
        self._unshrunk: dict[int, Trial] = {}
        self._waiting: deque[int] = deque()

    def run(self, seconds: float, most: int | None, on_progress: Callable[[], object]) -> None:
        """Until the time or the programs run out. What is found and not yet shrunk by then is kept as it is."""
        deadline, settings = time.monotonic() + seconds, self._settings
        longest = _SHRINK_SECONDS + settings.options.timeout + 2 * TOOL_SECONDS
        job = Job(self._plan, Limits(longest, settings.memory), ("verif.prove.check", "verif.prove.refinement"))
        numbers = islice(count(), most)

        def tasks() -> Iterator[_Task]:
            while (left := deadline - time.monotonic()) > 0:
                if self._waiting:
                    yield _Task(number := self._waiting.popleft(), min(left, _SHRINK_SECONDS), self._unshrunk[number])
                elif (fresh := next(numbers, None)) is not None:
                    yield _Task(fresh, left)
                else:
                    return

        try:
            # The last programs may leave something to shrink after the tasks have run dry.
            while True:
                with closing(map_items(job, tasks(), jobs=settings.jobs, cluster=settings.cluster)) as outcomes:
                    for outcome in outcomes:
                        self._take(outcome)
                        on_progress()
                if not self._waiting or time.monotonic() > deadline:
                    break
        finally:
            for number, trial in self._unshrunk.items():
                self._record(trial, number)

    def _take(self, outcome: Outcome) -> None:
        task = outcome.item
        if task.found:
            self._record([task.found, *outcome.results][-1], task.number)
            del self._unshrunk[task.number]
        elif outcome.results:
            self._count(outcome.results[0], task.number)
        elif outcome.lost:
            self.counts["unknown"] += 1
            self.reasons[f"the check {outcome.lost}"] += 1

    def _count(self, trial: Trial, number: int) -> None:
        self.counts[trial.status] += 1
        if trial.verdict and trial.status == "unknown":
            self.reasons[_without_place(trial.verdict.reason)] += 1
        if trial.kind and self.findings.worth_shrinking(trial):
            self._unshrunk[number] = trial
            self._waiting.append(number)

    def _record(self, trial: Trial, origin: int) -> None:
        if finding := self.findings.add(trial, origin):
            self._on_finding(finding)


def _without_place(reason: str) -> str:
    return re.sub(r"\S+\.mlir:\d+:\d+: ", "", reason)
