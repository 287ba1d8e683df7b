"""Print each op's iteration domain, accesses and dependences in isl notation, or draw them around a rewrite."""

import argparse
import json
import re
import sys
from typing import TYPE_CHECKING

from verif.cli.common import PROVED, UNKNOWN, add_proof_flags, proof_options, read_input, write_output
from verif.core.errors import InputError, Undecided
from verif.prove.shipped import shipped
from verif.report.files import check_destination
from verif.report.text import printable

if TYPE_CHECKING:
    from verif.prove.models.reading import Kernel
    from verif.prove.polyhedra.model import Model

_EXAMPLES = shipped("models")


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", nargs="?", help="an MLIR file, or - for standard input")
    add("after", metavar="AFTER", nargs="?", help="the rewritten program, to draw beside FILE")
    add("--function", metavar="NAME", help="only this function")
    add("--html", metavar="OUT", help="draw the iteration spaces, as one page that needs no other file")
    add("--size", action="append", type=_size, default=[], metavar="NAME=N", help="fix a parameter, such as M=12")
    add("--json", action="store_true", help="one line for each function, with each set and relation in full")
    add("--example", choices=sorted(path.stem for path in _EXAMPLES.glob("*.mlir")), help="print a kernel to try")
    add_proof_flags(parser, conditions=False)


def parse_arguments(parser: argparse.ArgumentParser, argv: list[str]) -> argparse.Namespace:
    return parser.parse_intermixed_args(argv)


def run(arguments: argparse.Namespace) -> int:
    from verif.prove.models.reading import kernels
    from verif.prove.polyhedra.notation import limited

    files = [name for name in (arguments.file, arguments.after) if name is not None]
    if bool(files) == bool(arguments.example):
        raise InputError("give a FILE, or else --example NAME")
    if arguments.example:
        write_output(None, (_EXAMPLES / f"{arguments.example}.mlir").read_bytes())
        return PROVED
    if files == ["-", "-"]:
        raise InputError("standard input can be only one of FILE and AFTER")
    if arguments.html not in (None, "-"):
        check_destination(arguments.html, files)
    sides = [kernels(*read_input(name), arguments.function) for name in files]
    try:
        with limited(arguments.timeout):
            if arguments.html:
                return _draw(sides, arguments, files)
            return _print([kernel for side in sides for kernel in side], arguments)
    except Undecided as error:
        print(f"unknown: {printable(str(error))}", file=sys.stderr)
        return UNKNOWN


def _print(found: list["Kernel"], arguments: argparse.Namespace) -> int:
    complete = True
    for number, (kernel, sizes) in enumerate(zip(found, _sizes(found, dict(arguments.size)))):
        model = kernel.model(sizes)
        lines = [_json(model)] if arguments.json else [""] * bool(number) + model.lines()
        print("\n".join(map(printable, lines)))
        complete &= not model.gaps
    return PROVED if complete else UNKNOWN


def _json(model: "Model") -> str:
    relations = ("domain", "reads", "writes", "schedule", "flow", "anti", "output")
    statements = {each.name: {"op": each.op, "location": each.location} for each in model.statements}
    names = {"function": model.function, "parameters": model.parameters, "arrays": model.arrays}
    rest = {"statements": statements, "exact": model.exact, "missing": model.gaps}
    return json.dumps(names | rest | {name: str(getattr(model, name)) for name in relations})


def _draw(sides: list[list["Kernel"]], arguments: argparse.Namespace, files: list[str]) -> int:
    from verif.prove.models.drawing import draw, paired
    from verif.report.spaces import page

    pairs = paired(*sides)
    sizes = _sizes([before for before, _ in pairs], dict(arguments.size))
    drawings = [draw(*pair, fixed, proof_options(arguments)) for pair, fixed in zip(pairs, sizes)]
    write_output(arguments.html, page(drawings), files)
    return PROVED


def _sizes(found: list["Kernel"], given: dict[str, int]) -> list[dict[str, int]]:
    """For each function, the sizes that `--size` fixes, by their meanings."""
    known = [kernel.settable() if given else {} for kernel in found]
    if stray := given.keys() - {name for names in known for name in names}:
        listed = ", ".join(dict.fromkeys(name for names in known for name in names)) or "none"
        raise InputError(f"--size: there is no parameter {min(stray)}; the parameters are {listed}")
    sizes = [{names[name]: value for name, value in given.items() if name in names} for names in known]
    if any(meaning.startswith("dim") and value < 0 for fixed in sizes for meaning, value in fixed.items()):
        raise InputError("--size: the size of a dimension cannot be negative")
    return sizes


def _size(text: str) -> tuple[str, int]:
    found = re.fullmatch(r"%?(\w+)=(-?[0-9]{1,15})", text)
    if not found:
        raise argparse.ArgumentTypeError(f"expected NAME=N, such as M=12, not {text}")
    return found[1], int(found[2])
