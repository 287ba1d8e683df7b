"""Every supported op is tested, is listed in the manual, and has no attribute that nobody has looked at.

Run this file to write the table in docs/ops.md again.
"""

import importlib
import inspect
import re
from itertools import groupby
from pathlib import Path

from verif.mlir import flow, functions  # noqa: F401  (registers the meanings)
from verif.mlir.attributes import hidden_properties
from verif.mlir.bindings import get_indexing_maps, ir
from verif.mlir.source import parse
from verif.mlir.translator import MEANINGS, STRUCTURED

HERE = Path(__file__).parent
PAGE = HERE.parents[1] / "docs" / "ops.md"
START, END = "<!-- generated: start -->\n", "<!-- generated: end -->\n"

#: Attributes that we know of and do not model. An op that has one is treated as unknown.
REFUSED = {
    "arith.truncf": {"roundingmode"},
    "func.call": {"arg_attrs", "res_attrs"},
    **{f"memref.{name}": {"alignment"} for name in ("load", "store")},
    **{f"vector.{name}": {"alignment"} for name in ("load", "store", "maskedload", "maskedstore", "gather", "scatter")},
}


def declared():
    """The attributes of each op, from the classes that MLIR generates out of its definitions."""
    found = {}
    for dialect in ("affine", "arith", "cf", "func", "linalg", "math", "memref", "scf", "shape", "tensor", "vector"):
        source = inspect.getsource(importlib.import_module(f"iree.compiler.dialects._{dialect}_ops_gen"))
        for part in source.split('OPERATION_NAME = "')[1:]:
            name, text = part.partition('"')[0], part.partition("\nclass ")[0]
            found.setdefault(name, set()).update(re.findall(r'attributes\["(\w+)"\]', text))
    return found


def test_no_attribute_goes_unnoticed():
    unhandled = {}
    for name, attributes in declared().items():
        structured = name.startswith("linalg.") and not re.search("winograd|yield", name)
        meaning = MEANINGS.get(name, MEANINGS[STRUCTURED] if structured else None)
        if meaning and (rest := attributes - meaning.attributes):
            unhandled[name] = rest
    assert unhandled == REFUSED


def sampled():
    from semantics import array_cases, scalar_cases, vector_cases

    ops = []
    texts = {case.text for each in (array_cases, scalar_cases, vector_cases) for case in each.CASES.values()}
    modules = [parse(text) for text in texts]
    for module in modules:
        module.walk(lambda op: ops.append(op) or ir.WalkResult.ADVANCE)
    return modules, ops


def test_the_only_hidden_property_is_read_from_the_text():
    _modules, ops = sampled()
    hidden = {op.name: names for op in ops if (names := hidden_properties(op))}
    assert hidden == {"affine.linearize_index": ("disjoint",)}


def test_every_op_is_run_by_some_test():
    _modules, ops = sampled()
    compared = {STRUCTURED if op.name not in MEANINGS and get_indexing_maps(op) else op.name for op in ops}
    others = "".join((HERE / name).read_text() for name in ("test_undefined.py", "test_values.py", "test_opaque.py"))
    assert [name for name in MEANINGS if name not in compared and not re.search(rf"{name}\b", others)] == []


def table():
    names = sorted({*MEANINGS, *flow.BRANCHES, "tensor.parallel_insert_slice"} - {STRUCTURED})
    rows = ["| dialect | ops |", "|---|---|"]
    for dialect, group in groupby(names, lambda name: name.partition(".")[0]):
        listed = ", ".join(f"`{name.partition('.')[2]}`" for name in group)
        rows.append(f"| `{dialect}` | {'`generic` and every named structured op, ' * (dialect == 'linalg')}{listed} |")
    rows += [
        "",
        "These attributes have no model, so an op that has one is unknown:",
        "",
        "| op | attribute |",
        "|---|---|",
    ]
    rows += [f"| `{name}` | {', '.join(f'`{each}`' for each in sorted(REFUSED[name]))} |" for name in sorted(REFUSED)]
    return "\n".join(rows) + "\n"


def current_page():
    page = PAGE.read_text()
    return page.partition(START)[0] + START + table() + END + page.partition(END)[2]


def test_the_manual_lists_the_supported_ops():
    assert PAGE.read_text() == current_page(), f"run `python {Path(__file__).relative_to(HERE.parents[1])}`"


if __name__ == "__main__":
    PAGE.write_text(current_page())
