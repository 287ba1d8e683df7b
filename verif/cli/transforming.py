"""What `split` and `apply` share: one schedule for each chunk of FILE, and the report on what became of them."""

import argparse
import sys
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from verif.cli.common import PROVED, add_proof_flags, exit_code, proof_options, read_input, write_output
from verif.core.verdict import Verdict
from verif.report.files import check_destination
from verif.report.text import describe, printable, wants_colour

if TYPE_CHECKING:
    from verif.transforms.schedule import Schedule


def add_output_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", dest="output", metavar="OUT", help="write the program there, not to standard output")
    add_proof_flags(parser)


def schedules(arguments: argparse.Namespace) -> list["Schedule"]:
    from verif.mlir.source import read
    from verif.transforms.schedule import Schedule

    return [Schedule.in_place(module, proof_options(arguments)) for module in read(*read_input(arguments.file))]


def transform(arguments: argparse.Namespace, steps: Callable[[list["Schedule"]], None], inputs: list[str]) -> int:
    """Writes the program only if no step is refused."""
    from verif.transforms.refused import Refused

    if arguments.output not in (None, "-"):
        check_destination(arguments.output, inputs)
    chunks = schedules(arguments)
    try:
        steps(chunks)
    except Refused as refusal:
        _say(refusal.verdict)
        advice = "; --reassociate allows the new order" * (refusal.verdict.kind == "reassociation")
        print(f"refused: nothing was written{advice}", file=sys.stderr)
        return exit_code([refusal.verdict])
    write_output(arguments.output, "\n// -----\n\n".join(map(str, chunks)), inputs)
    _report(chunks, arguments.assume)
    return PROVED


def _report(chunks: list["Schedule"], conditions: list[str]) -> None:
    for schedule in chunks:
        for note in schedule.notes:
            print(f"note: {printable(note)}", file=sys.stderr)
        for verdict in schedule.skipped:
            _say(verdict, "skipped: ")
    proofs = [verdict for schedule in chunks for verdict in schedule.verdicts]
    if not proofs:
        print("nothing was changed", file=sys.stderr)
        return
    functions = ", @".join(dict.fromkeys(verdict.function for verdict in proofs))
    assumes = tuple(dict.fromkeys(item for verdict in proofs for item in verdict.assumes))
    scope = "where the assumptions hold" if conditions else "for all sizes and values"
    reason = f"{len(proofs)} change{'s' * (len(proofs) != 1)} applied, proved {scope}"
    _say(Verdict("proved", function=functions, reason=reason, assumes=assumes))


def _say(verdict: Verdict, prefix: str = "") -> None:
    print(prefix + describe(replace(verdict, before="", after=""), colour=wants_colour(sys.stderr)), file=sys.stderr)
