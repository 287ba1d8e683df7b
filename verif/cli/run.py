"""Evaluate a function on an input, or replay a counterexample."""

import argparse
import json
import os
import sys
from typing import Any

from verif.batch.records import check_format
from verif.cli.common import PROVED, REFUTED, UNKNOWN, read_input, seconds
from verif.core.errors import InputError, Undecided
from verif.core.verdict import Options
from verif.mlir.text import decode
from verif.report.text import printable, show_value

_FORMS = "a JSON list with one entry for each argument, or a verdict from `verif check --json`"


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a program; - is standard input")
    add("--inputs", metavar="JSON", default="[]", help=f"{_FORMS}; or a file that holds either; - is standard input")
    add("--function", metavar="NAME", help="needed where FILE has several, and the inputs name none")
    add("--timeout", type=seconds, default=Options.timeout, metavar="SECONDS", help="(%(default)g)")
    add("--json", action="store_true", help="print the outputs as JSON, in the forms that --inputs takes")


def run(arguments: argparse.Namespace) -> int:
    from verif.core import execution
    from verif.mlir.functions import translate

    if arguments.file == arguments.inputs == "-":
        raise InputError("standard input can be only one of FILE and --inputs")
    inputs, named = _inputs(arguments.inputs, arguments.function)
    name, function = _function(arguments.file, arguments.function or named)
    try:
        done = execution.run(translate(function), inputs, arguments.timeout)
    except (Undecided, RecursionError, MemoryError) as error:
        print(printable(f"unknown: @{name} cannot be evaluated: {error or 'out of memory'}"), file=sys.stderr)
        return UNKNOWN
    if arguments.json:
        outputs = [{"name": label, "value": value} for label, value in done.outputs]
        print(json.dumps({"function": name, "undefined": done.undefined, "outputs": outputs, "effects": done.effects}))
    else:
        lines = [f"effect: {effect}" for effect in done.effects]
        lines += [f"{label} = {show_value(value)}" for label, value in done.outputs]
        for line in [f"undefined: {done.undefined}"] if done.undefined else lines:
            print(printable(line))
    return REFUTED if done.undefined else PROVED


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


def _inputs(given: str, function: str | None) -> tuple[list[Any], str | None]:
    """The inputs, and the function that they were found for, where they say."""
    inline = given.lstrip().startswith(("[", "{")) and not os.path.exists(given)
    content, name = (given, "--inputs") if inline else read_input(given)
    documents = _documents(decode(content), name)
    if len(documents) == 1 and isinstance(documents[0], list):
        return documents[0], None
    examples = []
    for stored in documents:
        example = stored.get("counterexample", stored) if isinstance(stored, dict) else None
        if isinstance(example, dict) and isinstance(example.get("inputs"), list):
            try:
                check_format(stored)
            except ValueError as error:
                raise InputError(f"{name}: {error}") from None
            examples.append((example["inputs"], str(stored.get("function") or "") or None))
    if len(examples) > 1 and function:
        examples = [example for example in examples if example[1] == function.removeprefix("@")] or examples
    if len(examples) > 1:
        raise InputError(f"{name}: holds {len(examples)} counterexamples; keep one, or pick it with --function")
    if not examples:
        raise InputError(f"{name}: holds no inputs; expected {_FORMS}")
    return examples[0]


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
