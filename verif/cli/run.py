"""Evaluate a function on an input, or replay a counterexample."""

import argparse
import json
import math
import os
import re
import sys
from typing import Any, NamedTuple

from verif.batch.records import check_format
from verif.cli.common import PROVED, REFUTED, UNKNOWN, read_input, seconds
from verif.core.errors import InputError, Undecided
from verif.core.verdict import Options
from verif.mlir.text import decode
from verif.report.text import printable, show_value

_FORMS = "a JSON list with one entry for each argument, or a verdict from `verif check --json`"
_SHOWN_WHOLE = 4096


class _Inputs(NamedTuple):
    values: list[Any]
    #: What a counterexample says: the function that it was found for, and the one element to compute.
    function: str = ""
    element: list[int] | None = None


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a program; - is standard input")
    add("--inputs", metavar="JSON", default="[]", help=f"{_FORMS}; or a file that holds either; - is standard input")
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
    given = _inputs(arguments.inputs, arguments.function)
    name, function = _function(arguments.file, arguments.function or given.function)
    element = given.element if arguments.element is None else arguments.element
    try:
        done = execution.run(translate(function), given.values, arguments.timeout, element)
    except TooLarge as error:
        print(printable(f"unknown: @{name}: {error}; for a large output, try --element"), file=sys.stderr)
        return UNKNOWN
    except (Undecided, RecursionError, MemoryError) as error:
        print(printable(f"unknown: @{name} cannot be evaluated: {error or 'out of memory'}"), file=sys.stderr)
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


def _inputs(given: str, function: str | None) -> _Inputs:
    inline = given.lstrip().startswith(("[", "{")) and not os.path.exists(given)
    content, name = (given, "--inputs") if inline else read_input(given)
    documents = _documents(decode(content), name)
    if len(documents) == 1 and isinstance(documents[0], list):
        return _Inputs(documents[0])
    examples, of_layer = [], False
    for stored in documents:
        example = stored.get("counterexample", stored) if isinstance(stored, dict) else None
        if isinstance(example, dict) and isinstance(example.get("inputs"), list):
            try:
                check_format(stored)
            except ValueError as error:
                raise InputError(f"{name}: {error}") from None
            of_layer |= stored.get("verdict") == "unknown"
            if stored.get("verdict") != "unknown":
                examples.append(_Inputs(example["inputs"], str(stored.get("function") or ""), _one_element(example)))
    if len(examples) > 1 and function:
        examples = [example for example in examples if example.function == function.removeprefix("@")] or examples
    if len(examples) > 1:
        raise InputError(f"{name}: holds {len(examples)} counterexamples; keep one, or pick it with --function")
    if not examples and of_layer:
        raise InputError(f"{name}: its counterexample is an input of one layer, and not of the whole function")
    if not examples:
        raise InputError(f"{name}: holds no inputs; expected {_FORMS}")
    return examples[0]


def _one_element(example: dict[str, Any]) -> list[int] | None:
    """The element that differs, if the output that it is in is too large to show."""
    element, shape = example.get("element"), example.get("shape")
    plain = all(isinstance(part, list) and all(type(n) is int for n in part) for part in (element, shape))
    return element if plain and math.prod(shape or ()) > _SHOWN_WHOLE else None


def _documents(text: str, name: str) -> list[Any]:
    """One JSON value, or several in a row, as `--json` prints them."""
    documents, position, decoder = [], 0, json.JSONDecoder()
    try:
        while (position := json.decoder.WHITESPACE.match(text, position).end()) < len(text):  # type: ignore[attr-defined]
            document, position = decoder.raw_decode(text, position)
            documents.append(document)
    except json.JSONDecodeError as error:
        raise InputError(f"{name}:{error.lineno}:{error.colno}: is not JSON: {error.msg}") from None
    except (RecursionError, ValueError):
        raise InputError(f"{name}: is nested too deeply, or has too long a number") from None
    return documents
