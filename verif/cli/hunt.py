"""Look for miscompiles: run an mlir-opt on small generated programs, check each result, and shrink what is wrong."""

import argparse
import shlex
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from random import Random

from verif.batch.runner import Settings
from verif.batch.tool import find_tool
from verif.cli.common import REFUTED, add_proof_flags, count, exit_code, proof_options, seconds
from verif.cli.reporting import add_worker_flags
from verif.core.errors import InputError
from verif.hunt import passes
from verif.hunt.findings import Finding
from verif.hunt.folder import Folder, title
from verif.hunt.programs import FAMILIES
from verif.hunt.search import Hunt, Plan
from verif.hunt.trial import Bench
from verif.report.text import printable

_EMPTY = "func.func @f() {\n  return\n}\n"
#: How long work that is under way may run past the end.
_GRACE_SECONDS = 0.5
_SECONDS_BETWEEN_LOG_LINES = 30


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", required=True, type=Path, metavar="DIR", help="a new or empty folder for the findings")
    add("--tool", metavar="MLIR_OPT", help="the program to test; by default $VERIF_OPT_TOOL, or the bundled one")
    add("--passes", action="append", metavar="FLAGS", help="a pipeline, as one word; may be repeated (MLIR's usual)")
    add("--family", action="append", choices=FAMILIES, help="programs to make; may be repeated (by the passes' names)")
    add("--seconds", type=seconds, default=60.0, metavar="S", help="when to stop (%(default)g)")
    add("--programs", type=count, metavar="N", help="stop sooner, after this many programs")
    add("--seed", type=int, default=0, metavar="N", help="(%(default)s)")
    add("--cluster", metavar="ADDRESS", help="hunt on the workers of this Dask scheduler")
    add_proof_flags(parser, conditions=False)
    add_worker_flags(parser)
    parser.set_defaults(timeout=2.0)


def parse_arguments(parser: argparse.ArgumentParser, argv: list[str]) -> argparse.Namespace:
    """The word after `--passes` is its value, though it looks like a flag."""
    words = iter(argv)
    return parser.parse_args([f"--passes={next(words, '')}" if word == "--passes" else word for word in words])


def run(arguments: argparse.Namespace) -> int:
    start = time.monotonic()
    options = replace(proof_options(arguments), infer=False)
    bench = Bench(tuple(find_tool(arguments.tool)), options)
    plan = Plan(bench, _pipelines(bench, arguments.passes), arguments.seed, tuple(arguments.family or ()))
    folder = Folder(arguments.output, bench.tool, _ask(bench, ("--version",)).stdout, arguments.seed)
    folder.create()
    terminal, shown = sys.stderr.isatty(), start

    def tell(finding: Finding) -> None:
        known, place = folder.has(finding), folder.write(finding)
        if not known:
            sys.stderr.write("\r\x1b[K" * terminal)
            print(printable(f"{place}: {title(finding)}"), flush=True)

    def show_progress() -> None:
        nonlocal shown
        if time.monotonic() - shown > (0.2 if terminal else _SECONDS_BETWEEN_LOG_LINES):
            shown = time.monotonic()
            line = f"{shown - start:.0f} of {arguments.seconds:g} s: {_tally(hunt)}"
            sys.stderr.write(f"\r{line}\x1b[K" if terminal else f"{line}\n")

    hunt = Hunt(plan, Settings(options, arguments.jobs, arguments.memory << 20, cluster=arguments.cluster), tell)
    try:
        with _stopped_at(start + arguments.seconds + _GRACE_SECONDS):
            hunt.run(start + arguments.seconds - time.monotonic(), arguments.programs, show_progress)
    finally:
        for finding in hunt.findings.all:
            folder.write(finding)
        sys.stderr.write("\r\x1b[K" * terminal + _summary(hunt, time.monotonic() - start))
    checked = [status for status in ("proved", "unknown") if hunt.counts[status]]
    if not checked and not hunt.findings.all:
        raise InputError("nothing was checked: the passes changed no program; try --family, or more --seconds")
    return REFUTED if hunt.findings.all else exit_code(checked)


def _pipelines(bench: Bench, given: list[str] | None) -> tuple[tuple[str, ...], ...]:
    if not given:
        if usual := passes.usual(_ask(bench, ("--help",)).stdout):
            return tuple((flag,) for flag in usual)
        raise InputError(f"{bench.tool[0]}: has none of MLIR's usual passes; name some with --passes")
    return tuple(_tried(bench, text) for text in given)


def _tried(bench: Bench, text: str) -> tuple[str, ...]:
    """A slip in the flags shows at once, on a function that does nothing."""
    try:
        flags = tuple(shlex.split(text))
    except ValueError as error:
        raise InputError(f"--passes {text}: {error}") from None
    if not flags:
        raise InputError("--passes needs the flags of at least one pass, such as --passes '--canonicalize'")
    done = _ask(bench, tuple(passes.settled(flag, Random(0)) for flag in flags))
    if done.returncode or not done.stdout.strip():
        complaint = done.stderr.strip().partition("\n")[0] or "it printed no program"
        raise InputError(printable(f"--passes {text}: the tool fails even on an empty function: {complaint}"))
    return flags


def _ask(bench: Bench, flags: tuple[str, ...]) -> subprocess.CompletedProcess[str]:
    try:
        return bench.run(flags, _EMPTY)
    except subprocess.TimeoutExpired:
        raise InputError(f"{bench.tool[0]}: does not answer to {shlex.join(flags)}") from None


@contextmanager
def _stopped_at(deadline: float) -> Iterator[None]:
    """Ends the block then, as Ctrl-C would, whatever a worker or the cluster is busy with."""
    before = {number: signal.signal(number, signal.default_int_handler) for number in (signal.SIGALRM, signal.SIGTERM)}
    signal.setitimer(signal.ITIMER_REAL, min(max(deadline - time.monotonic(), 0.001), 1e8))
    try:
        yield
    except KeyboardInterrupt:
        if time.monotonic() < deadline:
            raise
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        for number, handler in before.items():
            signal.signal(number, handler)


def _tally(hunt: Hunt) -> str:
    return f"{len(hunt.findings.all)} finding(s) from {hunt.counts.total()} programs"


def _summary(hunt: Hunt, elapsed: float) -> str:
    lines = [f"unknown {number} time(s): {reason}" for reason, number in hunt.reasons.most_common(3)]
    statuses = ", ".join(f"{number} {status}" for status, number in hunt.counts.most_common())
    lines.append(f"{_tally(hunt)} in {elapsed:.0f} s" + (statuses and f" ({statuses})"))
    return "".join(f"{printable(line)}\n" for line in lines)
