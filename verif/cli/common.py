"""What commands share: the flags of a proof, reading FILE, writing `-o`, and exit codes."""

import argparse
import math
import sys
from collections.abc import Iterable

from verif.core.verdict import Options, Verdict
from verif.mlir.text import read_file, read_stream
from verif.report.files import check_destination, replacing

PROVED, REFUTED, BAD_INPUT, UNKNOWN = 0, 1, 2, 3
STDIN = "<stdin>"


def exit_code(verdicts: Iterable[Verdict | str]) -> int:
    """For verdicts, or their names. Having none is bad input, since nothing was checked."""
    seen = {verdict if isinstance(verdict, str) else verdict.verdict for verdict in verdicts}
    if "refuted" in seen:
        return REFUTED
    if "error" in seen or not seen:
        return BAD_INPUT
    return UNKNOWN if "unknown" in seen else PROVED


def read_input(argument: str) -> tuple[bytes, str]:
    """The content and name of FILE or `-`, as `verif.mlir.source.parse` takes them."""
    if argument == "-":
        return read_stream(sys.stdin.buffer, STDIN), STDIN
    return read_file(argument), argument


def write_output(destination: str | None, content: str | bytes, inputs: Iterable[str] = ()) -> None:
    """To standard output, or to a file: whole or not at all, and never over one of `inputs`."""
    data = content.encode() if isinstance(content, str) else content
    if destination is None or destination == "-":
        sys.stdout.flush()
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
        return
    check_destination(destination, inputs)
    with replacing(destination) as file:
        file.write(data)


def seconds(text: str) -> float:
    value = float(text)
    if not 0 < value < math.inf:
        raise argparse.ArgumentTypeError(f"expected a positive number of seconds, not {text}")
    return value


def count(text: str) -> int:
    value = int(text)
    if value < 1:
        raise argparse.ArgumentTypeError(f"expected at least 1, not {text}")
    return value


def add_proof_flags(parser: argparse.ArgumentParser, *, conditions: bool = True) -> None:
    """`--timeout` and `--reassociate`, and with `conditions` also `--assume` and `--certificate`."""
    add = parser.add_argument_group("the proof").add_argument
    add("--timeout", type=seconds, default=Options.timeout, metavar="SECONDS", help="for one pair (%(default)g)")
    add("--reassociate", action="store_true", help="allow float reductions to change their order")
    parser.set_defaults(assume=[], certificate=None)
    if conditions:
        add("--assume", action="append", metavar="CONDITION", help="consider only inputs where, say, '%%p >= 0'")
        add("--certificate", metavar="DIR", help="write the solver questions behind each proof there")


def proof_options(arguments: argparse.Namespace) -> Options:
    return Options(
        timeout=arguments.timeout,
        reassociate=arguments.reassociate,
        assume=tuple(arguments.assume),
        certificate=arguments.certificate,
    )
