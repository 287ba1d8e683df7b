"""Has cvc5 answer again the questions that another solver found unsatisfiable."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Literal

from verif.batch.workers import Job, Limits, default_jobs, map_items
from verif.prove.smt.scripts import Unreadable, ask_cvc5

Finding = Literal["confirmed", "disagreed", "timed out", "unreadable"]
_FINDINGS: dict[str, Finding] = {"unsat": "confirmed", "sat": "disagreed", "unknown": "timed out"}


def recheck(questions: Iterable[tuple[str, str]], seconds: float) -> Iterator[tuple[str, Finding, str]]:
    """For each name and its SMT-LIB, in any order: the name, what cvc5 found, and any details."""
    # cvc5 can overrun its own limit without end, so it runs where it can be stopped.
    job = Job(partial(_ask, seconds), Limits(seconds + 2), preload=("cvc5",))
    for outcome in map_items(job, questions, jobs=default_jobs()):
        name = outcome.item[0]
        yield (name, *outcome.results[0]) if outcome.results else (name, "timed out", outcome.lost or "")


def _ask(seconds: float, question: tuple[str, str]) -> Iterator[tuple[Finding, str]]:
    try:
        yield _FINDINGS[ask_cvc5(question[1], seconds).status], ""
    except Unreadable as error:
        yield "unreadable", str(error)
