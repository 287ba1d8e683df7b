"""Apply a Transform script or named rewrites. Each step is proved before it is applied."""

import argparse
from typing import TYPE_CHECKING

from verif.cli.common import PROVED, read_input
from verif.cli.transforming import add_output_flags, transform
from verif.core.errors import InputError
from verif.report.text import printable

if TYPE_CHECKING:
    from verif.transforms.schedule import Schedule


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", metavar="FILE", help="an MLIR file, or - for standard input")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--script", metavar="SCHEDULE", help="a Transform-dialect script; by default, the one inside FILE")
    add("--rewrite", action="append", metavar="NAME[,NAME...]", help="named rewrites, in this order")
    add("--list", action="store_true", help="describe the named rewrites")
    add_output_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    from verif.transforms import registry

    if arguments.list:
        for name, rewrite in registry.rewrites().items():
            print(printable(f"{name:32}{rewrite.summary}"))
        return PROVED
    if arguments.file is None:
        raise InputError("give a FILE to transform, or --list")
    if arguments.file == arguments.script == "-":
        raise InputError("FILE and --script cannot both be standard input")

    def steps(chunks: list["Schedule"]) -> None:
        if arguments.rewrite:
            for schedule in chunks:
                schedule.rewrite(*(name.strip() for names in arguments.rewrite for name in names.split(",")))
        else:
            _run_script(chunks, arguments.script)

    return transform(arguments, steps, [arguments.file, *filter(None, [arguments.script])])


def _run_script(chunks: list["Schedule"], path: str | None) -> None:
    from verif.mlir.bindings import walk
    from verif.mlir.source import parse
    from verif.transforms.script.driver import entry_point, run_script

    script = parse(*read_input(path)) if path else None
    # A chunk that is empty, or that has no script of its own, stays as it is.
    wanted = [each for each in chunks if (walk(each.module)[1:] if script else entry_point(each.module))]
    for schedule in wanted or chunks[:1]:
        run_script(schedule, script)
