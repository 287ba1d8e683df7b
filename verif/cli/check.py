"""Prove or refute that AFTER refines BEFORE, for every size and value."""

import argparse
import os
import re
import sys
from collections.abc import Iterator
from itertools import islice

from verif.batch.pairs import Pair, Side, find_pairs
from verif.batch.runner import check_all
from verif.cli.common import STDIN, add_proof_flags, read_input
from verif.cli.reporting import Reporter, add_report_flags, add_worker_flags, settings_from
from verif.core.errors import InputError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s (BEFORE AFTER | FILE | DIR) [options]"
    add = parser.add_argument
    add("before", metavar="BEFORE", help="a program; or a FILE with @src and @tgt; or a DIR of pairs; - is stdin")
    add("after", metavar="AFTER", nargs="?", help="the rewritten program; functions are paired by name")
    add("--function", metavar="NAME", help="check only this function")
    add("--shard", type=_shard, default=(1, 1), metavar="K/N", help="check only the K-th of every N pairs")
    add("--cluster", metavar="ADDRESS", help="check on the workers of this Dask scheduler")
    add_proof_flags(parser)
    add_worker_flags(parser)
    add_report_flags(parser)


def parse_arguments(parser: argparse.ArgumentParser, argv: list[str]) -> argparse.Namespace:
    """Flags may stand between BEFORE and AFTER."""
    return parser.parse_intermixed_args(argv)


def run(arguments: argparse.Namespace) -> int:
    files = [name for name in (arguments.before, arguments.after) if name is not None]
    index, shards = arguments.shard

    def pairs() -> Iterator[Pair]:
        return islice(_pairs(files, arguments.function), index - 1, None, shards)

    count_all = (lambda: sum(1 for _ in pairs())) if os.path.isdir(files[0]) else None
    with Reporter(arguments, sys.stdout, files, count_all) as reporter:
        check_all(pairs(), settings_from(arguments), reporter.add)
    return reporter.exit_code()


def _pairs(files: list[str], function: str | None) -> Iterator[Pair]:
    if files == ["-", "-"]:
        raise InputError("standard input can be only one of BEFORE and AFTER")
    if len(files) == 2 or not os.path.isdir(files[0]):
        before, *after = (Side(STDIN, read_input(name)[0]) if name == "-" else Side(name) for name in files)
        yield Pair(before, after[0] if after else None, function)
        return
    pair = None
    for pair in find_pairs(files[0]):
        yield Pair(pair.before, pair.after, function)
    if pair is None:
        raise InputError(f"{files[0]}: nothing to check: no NAME.before.mlir or NAME.src.mlir is below it")


def _shard(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"([0-9]{1,9})/([0-9]{1,9})", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise argparse.ArgumentTypeError(f"expected K/N with K from 1 to N, such as 1/4, not {text}")
    return int(found[1]), int(found[2])
