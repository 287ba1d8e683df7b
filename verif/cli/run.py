"""Evaluate a function on an input, or replay a counterexample."""

import argparse
import json
import re
import sys
from typing import Any

from verif.cli.common import PROVED, REFUTED, UNKNOWN, read_input, seconds
from verif.cli.inputs import FORMS, read_inputs
from verif.core.errors import InputError, Undecided
from verif.core.verdict import Options
from verif.report.text import printable, show_value


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a program; - is standard input")
    add("--inputs", metavar="JSON", default="[]", help=f"{FORMS}; or a file that holds either; - is standard input")
    add("--function", metavar="NAME", help="needed where FILE has several, and the inputs name none")
    add("--element", type=_index, metavar="I,J,...", help="compute only this element, so that any size will do")
    add("--timeout", type=seconds, default=Options.timeout, metavar="SECONDS", help="(%(default)g)")
    add("--json", action="store_true", help="print the outputs as JSON, in the forms that --inputs takes")


def run(arguments: argparse.Namespace) -> int:
    from verif.core import execution
    from verif.core.evaluator.storage import TooLarge
    from verif.mlir.functions import translate

    if arguments.file == arguments.inputs == "-":
        raise InputError("standard input can be only one of FILE and --inputs")
    given = read_inputs(arguments.inputs, arguments.function)
    name, function = _function(arguments.file, arguments.function or given.function)
    element = given.element if arguments.element is None else arguments.element
    try:
        done = execution.run(translate(function), given.values, arguments.timeout, element)
    except TooLarge as error:
        print(printable(f"unknown: @{name}: {error}; for a large output, try --element"), file=sys.stderr)
        return UNKNOWN
    except (Undecided, RecursionError, MemoryError) as error:
        print(printable(f"unknown: @{name} cannot be evaluated: {str(error) or 'out of memory'}"), file=sys.stderr)
        return UNKNOWN
    if arguments.element and not (done.undefined or any(map(_is_element, dict(done.outputs).values()))):
        raise InputError(f"--element: no output of @{name} has an element at {element}")
    if arguments.json:
        outputs = [{"name": label, "value": value} for label, value in done.outputs]
        print(json.dumps({"function": name, "undefined": done.undefined, "outputs": outputs, "effects": done.effects}))
    else:
        lines = [f"effect: {effect}" for effect in done.effects]
        lines += [_shown(label, value) for label, value in done.outputs]
        for line in [f"undefined: {done.undefined}"] if done.undefined else lines:
            print(printable(line))
    return REFUTED if done.undefined else PROVED


def _is_element(value: Any) -> bool:
    return isinstance(value, dict) and "at" in value


def _shown(label: str, value: Any) -> str:
    if _is_element(value):
        [(index, value)] = value["at"]
        label += f" at {index}"
    return f"{label} = {show_value(value)}"


def _index(text: str) -> list[int]:
    if not re.fullmatch(r"[0-9]{1,19}(, ?[0-9]{1,19})*", text := text.strip("[]")):
        raise argparse.ArgumentTypeError(f"expected an index such as 3,0, not {text}")
    return list(map(int, text.split(",")))


def _function(file: str, wanted: str | None) -> tuple[str, Any]:
    from verif.mlir.source import read
    from verif.prove.check import all_functions

    content, name = read_input(file)
    found = all_functions(read(content, name))
    if not found:
        raise InputError(f"{name}: nothing to run: it has no func.func with a body")
    wanted = wanted.removeprefix("@") if wanted else next(iter(found)) if len(found) == 1 else None
    if wanted not in found:
        problem = f"has no function @{wanted}" if wanted else "has several functions"
        raise InputError(f"{name}: {problem}; give --function one of {', '.join(found)}")
    return wanted, found[wanted]
