"""Prove or refute that AFTER refines BEFORE, for every size and value."""

import argparse

from verif.cli.common import add_proof_flags, exit_code, proof_options, read_input
from verif.report.jsonl import to_line
from verif.report.text import describe


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("before")
    parser.add_argument("after", nargs="?")
    parser.add_argument("--json", action="store_true")
    add_proof_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    from verif.prove.check import check_pairs, pair_functions

    before, first = read_input(arguments.before)
    after, second = read_input(arguments.after) if arguments.after else (None, first)
    names = first, second
    verdicts = list(check_pairs(pair_functions(before, after, names), names, proof_options(arguments)))
    for verdict in verdicts:
        print(to_line(verdict) if arguments.json else describe(verdict))
    return exit_code(verdicts)
