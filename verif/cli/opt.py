"""Stand in for mlir-opt, and check each pass. All flags that are not listed here go to the tool."""

import argparse
import hashlib
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import islice
from typing import BinaryIO

from verif.batch.pairs import Origin
from verif.batch.records import Record
from verif.batch.runner import check_all
from verif.batch.tool import Invocation, find_tool
from verif.cli.common import PROVED, UNKNOWN, add_proof_flags
from verif.cli.reporting import Reporter, add_report_flags, add_worker_flags, settings_from
from verif.core.errors import InputError
from verif.report.files import replacing
from verif.report.jsonl import record_line
from verif.report.text import pass_label, printable


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [--tool MLIR_OPT] [options] [FILE] PASS_FLAGS..."
    parser.add_argument("--tool", metavar="MLIR_OPT", help="the binary to run ($VERIF_OPT_TOOL, or the bundled one)")
    parser.add_argument("--log", metavar="DIR", help="keep the verdicts there, for `verif report`")
    add_proof_flags(parser)
    # A test runner has a process on every core already.
    add_worker_flags(parser, jobs=1)
    add_report_flags(parser)


def parse_arguments(parser: argparse.ArgumentParser, argv: list[str]) -> argparse.Namespace:
    """Only a flag spelt just as ours is ours: argparse would take the tool's `-hoist` for `-h`."""
    ours: list[str] = []
    theirs: list[str] = []
    words = iter(argv)
    for word in words:
        # As in `-j4` and `--jobs=4`.
        flag = word[:2] if word[2:].isdigit() else word.partition("=")[0]
        if word == "--":
            theirs += words
        elif (action := parser._option_string_actions.get(flag)) is None:
            theirs.append(word)
        else:
            ours.append(word)
            if word == flag and action.nargs != 0:
                ours += islice(words, 1)
    arguments = parser.parse_args(ours)
    arguments.flags = theirs
    return arguments


def run(arguments: argparse.Namespace) -> int:
    invocation = Invocation(find_tool(arguments.tool), arguments.flags)
    if invocation.input is None:
        return _unchecked(invocation, arguments.allow_unknown)
    reporter = Reporter(arguments, sys.stderr, [invocation.name])
    # Under a test runner the log is the report, and `verif report` alone sees enough to write the baseline.
    reporter.silent, reporter.keeps_baseline = bool(arguments.log), not arguments.log
    faults: list[Origin] = []
    with ExitStack() as stack:
        stack.enter_context(reporter)
        log = stack.enter_context(_log(arguments, invocation)) if arguments.log else None
        status = invocation.run()
        reporter.silent |= status != 0

        def emit(records: list[Record]) -> None:
            faults.extend(r.pair.origin for r in reporter.add(records) if r.verdict.refuted and r.pair.origin)
            if log:
                log.writelines(f"{record_line(record)}\n".encode() for record in records)

        # Imported late, so that the tool's output does not wait for MLIR to load.
        from verif.batch.passes import pairs_of_run

        pairs = stack.enter_context(closing(pairs_of_run(invocation, status == 0)))
        check_all(pairs, settings_from(arguments), emit)
        if faults and not arguments.json:
            first = min(faults, key=lambda origin: origin.position)
            print(printable(f"first at fault: {pass_label(first)}"), file=sys.stderr)
    return status or reporter.exit_code()


def _unchecked(invocation: Invocation, allow_unknown: bool) -> int:
    """The tool answers `--help`, or explains why it has no input. If it finds one after all, that is no proof."""
    status = invocation.run()
    if status or invocation.only_tells:
        return status
    print("unknown: no pass was checked: give the input as a file name, or on standard input", file=sys.stderr)
    return PROVED if allow_unknown else UNKNOWN


@contextmanager
def _log(arguments: argparse.Namespace, invocation: Invocation) -> Iterator[BinaryIO]:
    """One file for each command line, so that tests may run at once, and a second run replaces the first."""
    try:
        os.makedirs(arguments.log, exist_ok=True)
    except OSError as error:
        raise InputError(f"{arguments.log}: cannot hold the log: {error.strerror}") from None
    command = ascii((os.path.abspath(invocation.name), invocation.tool, arguments.flags))
    interrupted = False
    with replacing(os.path.join(arguments.log, hashlib.sha256(command.encode()).hexdigest()[:20] + ".jsonl")) as file:
        try:
            yield file
        except KeyboardInterrupt:
            interrupted = True
    if interrupted:
        raise KeyboardInterrupt
