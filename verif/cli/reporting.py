"""What `check`, `opt` and `report` do with verdicts: print them, write reports, and turn them into an exit code."""

import argparse
import os
import signal
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable
from importlib import import_module
from types import TracebackType
from typing import TYPE_CHECKING, TextIO

from verif.batch.records import Record
from verif.batch.runner import Settings
from verif.batch.workers import Limits, default_jobs
from verif.cli.common import PROVED, count, exit_code, proof_options
from verif.core.errors import InputError
from verif.report.files import check_destination
from verif.report.jsonl import record_line
from verif.report.progress import Progress
from verif.report.text import describe_record, printable, summary, wants_colour

if TYPE_CHECKING:
    from verif.report.baseline import Baseline
    from verif.report.document import Document

#: Each flag, and the module and class that write its file.
_DOCUMENTS = {"junit": ("junit", "JUnit"), "sarif": ("sarif", "Sarif"), "html": ("page", "Page")}
_KNOWN, _ALLOWED = "in the baseline", "allowed"


def add_worker_flags(parser: argparse.ArgumentParser, jobs: int | None = None) -> None:
    add = parser.add_argument_group("workers").add_argument
    add("-j", "--jobs", type=count, default=jobs or default_jobs(), metavar="N", help="processes (%(default)s)")
    add("--memory", type=count, default=Limits.memory >> 20, metavar="MIB", help="for one pair (%(default)s)")
    add("--no-cache", action="store_true", help="neither use nor keep verdicts of earlier runs")
    parser.set_defaults(cluster=None)


def settings_from(arguments: argparse.Namespace) -> Settings:
    cache = not arguments.no_cache
    return Settings(proof_options(arguments), arguments.jobs, arguments.memory << 20, cache, arguments.cluster)


def add_report_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reports").add_argument
    add("--json", action="store_true", help="print one line of JSON for each function")
    add("-q", "--quiet", action="store_true", help="print only what fails the run, and the summary")
    add("--junit", metavar="FILE", help="write JUnit XML")
    add("--sarif", metavar="FILE", help="write SARIF")
    add("--html", metavar="FILE", help="write a page with the programs and counterexamples")
    add("--github", action="store_true", help="print GitHub Actions annotations to standard error")
    add("--allow-unknown", action="store_true", help="count unknown verdicts, but do not fail on them")
    add("--baseline", metavar="FILE", help="fail only on findings that FILE lacks; it is written if it is missing")
    add("--update-baseline", action="store_true", help="write today's findings to the --baseline FILE")


class Reporter:
    """A context in which `add` takes the verdicts. Leaving it writes the reports, also after Ctrl-C."""

    def __init__(
        self,
        arguments: argparse.Namespace,
        stream: TextIO,
        inputs: Iterable[str] = (),
        count_all: Callable[[], int] | None = None,
    ) -> None:
        self._arguments, self._stream = arguments, stream
        self._colour = wants_colour(stream)
        self._progress = Progress(count_all)
        self._start = time.monotonic()
        self._baseline = _baseline(arguments)
        self._documents = _documents(arguments, [*inputs, *filter(None, [arguments.baseline])])
        self._excused: Counter[str] = Counter()
        self.counts: Counter[str] = Counter()
        self.failing: set[str] = set()
        #: Whether the run sees all that the baseline is about, and whether it may write the baseline.
        self.whole, self.keeps_baseline = False, True
        #: Whether a run that passes says nothing at all.
        self.silent = False

    def __enter__(self) -> "Reporter":
        # A CI runner cancels a job with SIGTERM, which should end as well as Ctrl-C does.
        self._on_term = signal.signal(signal.SIGTERM, signal.default_int_handler)
        return self

    def add(self, records: list[Record]) -> list[Record]:
        """Takes the verdicts of one pair, and gives back those that fail the run."""
        failures = []
        for record in records:
            status, excuse = record.verdict.verdict, self._excuse(record)
            self.counts[status] += 1
            if excuse:
                self._excused[excuse] += 1
            elif status != "proved":
                self.failing.add(status)
                failures.append(record)
            for document in self._documents:
                document.add(record, excuse)
            self._print(record, excuse)
        self._progress.advance()
        return failures

    def __exit__(self, kind: type | None, error: BaseException | None, _: TracebackType | None) -> None:
        signal.signal(signal.SIGTERM, self._on_term)
        self._progress.close()
        if isinstance(error, InputError) and not self.counts:
            return
        note = "the run was cut short, and these are its results so far" if kind else ""
        for document in self._documents:
            document.close(note)
        notes = [note] if note else self._settle_baseline()
        lone_error = self.failing == {"error"} and self.counts.total() == 1 and not notes
        if kind is not BrokenPipeError and not lone_error and (self.failing or not self.silent):
            for line in [*map(printable, notes), self._summary()]:
                print(line, file=sys.stderr)

    def exit_code(self) -> int:
        return exit_code(self.failing) if self.failing else PROVED

    def _excuse(self, record: Record) -> str | None:
        if self._baseline and self._baseline.knows(record):
            return _KNOWN
        return _ALLOWED if record.verdict.unknown and self._arguments.allow_unknown else None

    def _print(self, record: Record, excuse: str | None) -> None:
        verdict, arguments = record.verdict, self._arguments
        if arguments.json:
            self._progress.print(record_line(record, excuse == _KNOWN), self._stream)
        elif not ((arguments.quiet or self.silent) and (verdict.proved or excuse)) and excuse != _KNOWN:
            stream = sys.stderr if verdict.verdict == "error" else self._stream
            self._progress.print(describe_record(record, self._colour and wants_colour(stream)), stream)
        if arguments.github and not verdict.proved:
            from verif.report.github import annotation

            self._progress.print(annotation(record, excuse), sys.stderr)

    def _settle_baseline(self) -> list[str]:
        if not (baseline := self._baseline):
            return []
        gone = [f"gone from the baseline: {finding}" for finding in baseline.gone(self.whole)]
        if baseline.recording and self.keeps_baseline:
            return [*gone, f"recorded {baseline.save(self.whole)} finding(s) in {baseline.path}"]
        return gone

    def _summary(self) -> str:
        excused = ", ".join(f"{number} {excuse}" for excuse, number in self._excused.items())
        counts = summary(self.counts, wants_colour(sys.stderr)) + (f" ({excused})" if excused else "")
        return f"{counts} in {time.monotonic() - self._start:.2f} s"


def _baseline(arguments: argparse.Namespace) -> "Baseline | None":
    if not arguments.baseline:
        if arguments.update_baseline:
            raise InputError("--update-baseline needs --baseline FILE")
        return None
    from verif.report.baseline import Baseline

    return Baseline(arguments.baseline, arguments.update_baseline)


def _documents(arguments: argparse.Namespace, inputs: list[str]) -> "list[Document]":
    documents = []
    for flag, (module, name) in _DOCUMENTS.items():
        if path := getattr(arguments, flag):
            check_destination(path, inputs)
            if path.endswith((".mlir", ".mlirbc")) and os.path.exists(path):
                raise InputError(f"{path}: is a program, and --{flag} would overwrite it")
            documents.append(getattr(import_module(f"verif.report.{module}"), name)(path))
    return documents
