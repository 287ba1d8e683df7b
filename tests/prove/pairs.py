"""The pairs in `cases/`. All labels are model-labelled.

A chunk is a right rewrite, `@src` to `@tgt`, under a line `// CASE name`. Other lines may say:

    // WRONG name: old => new      an edit of `@tgt`, or several joined by ` && `, that makes the rewrite wrong
    // REASSOCIATE                 check it and its wrong twins under `--reassociate`
    // OPEN name: reason           the prover cannot yet decide that twin; with no name, the rewrite itself

In `mlir_opt_*.mlir`, `@tgt` is what MLIR 22 made of `@src`, except that tiling by a number of threads has its offsets
clamped, since an idle thread's slice is otherwise out of bounds.
"""

import re
from pathlib import Path
from typing import NamedTuple

from verif.core.terms import forget
from verif.core.verdict import Options
from verif.mlir.functions import translate
from verif.mlir.source import functions, parse
from verif.prove import refinement

FOLDER = Path(__file__).parent / "cases"


class Pair(NamedTuple):
    name: str
    text: str
    right: bool
    reassociate: bool
    #: Why the prover leaves it unknown, if it does.
    open: str


def _edited(text, edits):
    head, start, tail = text.partition("func.func @tgt")
    for old, new in (edit.split(" => ") for edit in edits.split(" && ")):
        assert tail.count(old) == 1, f"{old!r} occurs {tail.count(old)} times"
        tail = tail.replace(old, new)
    return head + start + tail


def read(path):
    for chunk in path.read_text().split("// -----\n"):
        [name] = re.findall(r"^// CASE (.*)", chunk, re.M)
        text, reassociate = re.sub(r"(?m)^//.*\n", "", chunk), "// REASSOCIATE" in chunk
        reasons = dict(re.findall(r"^// OPEN ?(.*?): (.*)", chunk, re.M))
        yield Pair(name, text, True, reassociate, reasons.get("", ""))
        for slip, edits in re.findall(r"^// WRONG (.*?): (.*)", chunk, re.M):
            yield Pair(f"{name}, {slip}", _edited(text, edits), False, reassociate, reasons.get(slip, ""))


PAIRS = {pair.name: pair for path in sorted(FOLDER.glob("*.mlir")) for pair in read(path)}


def _sides(text):
    found = functions(parse(text, "pair.mlir"))
    return found["src"], found["tgt"]


def verdict(text, **options):
    return refinement.check_functions(*_sides(text), Options(**{"infer": False} | options))


def programs(text):
    forget()
    return [translate(side) for side in _sides(text)]


def is_proved(pair, seconds=60):
    """By proof alone, so that no sample can hide a rule that is wrong."""
    return refinement.proves(*programs(pair.text), Options(timeout=seconds, reassociate=pair.reassociate))
