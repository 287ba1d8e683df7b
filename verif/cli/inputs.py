"""What `verif run --inputs` takes: a list of arguments, or verdicts that hold a counterexample."""

import json
import math
import os
import re
from typing import Any, NamedTuple

from verif.batch.records import check_format
from verif.cli.common import read_input
from verif.core.errors import InputError
from verif.mlir.text import decode

FORMS = "a JSON list with one entry for each argument, or a verdict from `verif check --json`"
_SHOWN_WHOLE = 4096
_NOT_SPACE = re.compile(r"\S")


class Inputs(NamedTuple):
    values: list[Any]
    #: What a counterexample says: the function that it was found for, and the one element to compute.
    function: str = ""
    element: list[int] | None = None


def read_inputs(given: str, function: str | None) -> Inputs:
    """`given` is JSON, a file or `-`. `function` picks among several counterexamples."""
    inline = given.lstrip().startswith(("[", "{")) and not os.path.exists(given)
    content, name = (given, "--inputs") if inline else read_input(given)
    documents = _documents(decode(content), name)
    if len(documents) == 1 and isinstance(documents[0], list):
        return Inputs(documents[0])
    try:
        return _chosen([stored for stored in documents if _example(stored)], function)
    except ValueError as error:
        raise InputError(f"{name}: {error}") from None


def _example(stored: Any) -> dict[str, Any]:
    """The counterexample that a document holds, or is. Empty if there is none."""
    example = stored.get("counterexample", stored) if isinstance(stored, dict) else None
    return example if isinstance(example, dict) and isinstance(example.get("inputs"), list) else {}


def _chosen(documents: list[dict[str, Any]], function: str | None) -> Inputs:
    if not documents:
        raise ValueError(f"holds no inputs; expected {FORMS}")
    for stored in documents:
        check_format(stored)
    whole = [stored for stored in documents if stored.get("verdict") != "unknown"]
    if not whole:
        raise ValueError("its counterexample is an input of one layer, and not of the whole function")
    named = [stored for stored in whole if function and stored.get("function") == function.removeprefix("@")]
    stored, *others = named or whole
    if others:
        raise ValueError(f"holds {1 + len(others)} counterexamples; keep one, or pick it with --function")
    example = _example(stored)
    return Inputs(example["inputs"], str(stored.get("function") or ""), _one_element(example))


def _one_element(example: dict[str, Any]) -> list[int] | None:
    """The element that differs, if the output that it is in is too large to show."""
    element, shape = example.get("element"), example.get("shape")
    plain = all(isinstance(part, list) and all(type(n) is int for n in part) for part in (element, shape))
    return element if plain and math.prod(shape or ()) > _SHOWN_WHOLE else None


def _documents(text: str, name: str) -> list[Any]:
    """One JSON value, or several in a row, as `--json` prints them."""
    documents, position, decoder = [], 0, json.JSONDecoder()
    try:
        while start := _NOT_SPACE.search(text, position):
            document, position = decoder.raw_decode(text, start.start())
            documents.append(document)
    except json.JSONDecodeError as error:
        raise InputError(f"{name}:{error.lineno}:{error.colno}: is not JSON: {error.msg}") from None
    except (RecursionError, ValueError):
        raise InputError(f"{name}: is nested too deeply, or has too long a number") from None
    return documents
