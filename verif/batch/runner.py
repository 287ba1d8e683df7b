"""Checks many pairs: from the cache where it can, and on workers where it cannot."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from typing import NamedTuple

from verif.batch.pairs import Pair
from verif.batch.records import Record
from verif.batch.workers import Job, Limits, Outcome, map_items, note
from verif.core.errors import InputError
from verif.core.verdict import Options, Verdict

_PROVER = ("verif.prove.check", "verif.prove.refinement")
_READING = "reading the files"


class Settings(NamedTuple):
    options: Options = Options()
    jobs: int = 1
    memory: int = Limits.memory
    cache: bool = True
    cluster: str | None = None


class _Task(NamedTuple):
    number: int
    pair: Pair
    key: str = ""


class _Plan(NamedTuple):
    """A worker's first result: the functions whose verdicts will follow."""

    functions: list[str]


def check_all(pairs: Iterable[Pair | Record], settings: Settings, emit: Callable[[list[Record]], object]) -> None:
    """Calls `emit` once for each pair, in their order. A `Record` among them is settled already, and keeps its place.

    When interrupted, it still emits what is finished, and leaves no worker behind.
    """
    options = settings.options
    if settings.cluster and options.certificate:
        raise InputError("--certificate writes files where the proof runs, so it cannot be used with --cluster")
    # The prover keeps to its time by itself. The margin lets it say which question stayed open.
    job = Job(_Checker(options), Limits(options.timeout * 1.05 + 1, settings.memory), _PROVER)
    with ExitStack() as stack:
        ordered = stack.enter_context(closing(_InOrder(emit)))
        cache = None
        if settings.cache and not options.certificate:
            from verif.batch.cache import Cache

            cache = stack.enter_context(closing(Cache(options)))

        def unsettled() -> Iterator[_Task]:
            for number, pair in enumerate(pairs):
                if isinstance(pair, Record):
                    ordered.add(number, pair.pair, [pair.verdict])
                    continue
                try:
                    loaded = pair.loaded()
                except InputError as error:
                    ordered.add(number, pair, [Verdict("error", *pair.names, reason=str(error))])
                    continue
                key = cache.key(loaded) if cache else ""
                if cache and (verdicts := cache.get(key, pair)):
                    ordered.add(number, pair, verdicts)
                else:
                    sent[number] = pair
                    yield _Task(number, loaded, key)

        # The pairs as they were given, so that a file's content is not held while it waits for its turn.
        sent: dict[int, Pair] = {}
        outcomes = map_items(job, unsettled(), jobs=settings.jobs, cluster=settings.cluster)
        for outcome in stack.enter_context(closing(outcomes)):
            task, verdicts = outcome.item, _verdicts(outcome)
            ordered.add(task.number, sent.pop(task.number), verdicts)
            if cache and not outcome.lost and _lasting(verdicts, options):
                cache.put(task.key, verdicts)


@dataclass(frozen=True)
class _Checker:
    options: Options

    def __call__(self, task: _Task) -> Iterator[_Plan | Verdict]:
        from verif.core.clock import watch
        from verif.prove.check import check_pairs, pair_functions

        watch(note)
        pair = task.pair
        note(_READING)
        try:
            found = pair_functions(pair.before.content, pair.after and pair.after.content, pair.names, pair.function)
        except InputError as error:
            yield Verdict("error", *pair.names, reason=str(error))
            return
        note("")
        yield _Plan([each.name for each in found])
        yield from check_pairs(found, pair.names, self.options)


def _verdicts(outcome: Outcome) -> list[Verdict]:
    """Those that the worker gave, and *unknown* for each function that it did not get through."""
    verdicts = [result for result in outcome.results if isinstance(result, Verdict)]
    if not outcome.lost:
        return verdicts
    before, after = outcome.item.pair.names
    if outcome.doing == _READING and outcome.lost.startswith("crashed"):
        return [Verdict("error", before, after, reason=f"{before}: MLIR {outcome.lost} on reading it, or {after}")]
    planned = next((result.functions for result in outcome.results if isinstance(result, _Plan)), [""])
    seconds = outcome.seconds - sum(verdict.seconds for verdict in verdicts)
    reason = f"the check {outcome.lost}" + (f"; it was at: {outcome.doing}" if outcome.doing else "")
    for function in planned[len(verdicts) :]:
        verdicts.append(Verdict("unknown", before, after, function, seconds, reason=reason))
        seconds, reason = 0.0, f"not reached: the check of an earlier function {outcome.lost}"
    return verdicts


def _lasting(verdicts: list[Verdict], options: Options) -> bool:
    """Whether another run would say the same. One that was short of time may do better on a quieter machine."""
    if any(verdict.verdict == "error" for verdict in verdicts):
        return False
    reasons = [verdict.reason for verdict in verdicts if verdict.unknown]
    hurried = sum(verdict.seconds for verdict in verdicts) > min(options.timeout / 4, 1.0)
    return not (reasons and (hurried or any("time" in reason for reason in reasons)))


class _InOrder:
    def __init__(self, emit: Callable[[list[Record]], object]) -> None:
        self._emit = emit
        self._next = 0
        self._early: dict[int, list[Record]] = {}

    def add(self, number: int, pair: Pair, verdicts: list[Verdict]) -> None:
        self._early[number] = [Record(verdict, pair) for verdict in verdicts]
        while self._next in self._early:
            self._next += 1
            self._emit(self._early.pop(self._next - 1))

    def close(self) -> None:
        for number in sorted(self._early):
            self._emit(self._early.pop(number))
