"""Split points, conditions and inputs: any text is either read for what it says, or refused with one line."""

import json
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st
from semantics.kit import function, program

from verif import InputError
from verif.cli.inputs import read_inputs
from verif.core import execution
from verif.core.errors import Undecided
from verif.core.evaluator.inputs import decode
from verif.core.evaluator.machine import Machine
from verif.mlir.source import functions, parse
from verif.prove import conditions
from verif.transforms.structured import points

fuzz = settings(max_examples=200, derandomize=True, deadline=None, database=None)

SOURCE = function("%t: tensor<2x?xf16>, %p: index, %b: i1", "f16", "%r = tensor.extract %t[%c0, %p] : tensor<2x?xf16>")
WORDS = ["%p", "%t", "%b", "%arg1", "%", "%q", "N", "0", "7", "007", "9" * 30, "0x10", "1.5", "٣", "é", "\0", "\n", '"']
WORDS += [
    *"()[]<>,+-*#",
    "==",
    ">=",
    "!=",
    "&&",
    "//",
    "->",
    ")>",
    "floordiv",
    "ceildiv",
    "mod",
    "dim",
    "min",
    "and",
    "not",
]
JUNK = st.lists(st.sampled_from(WORDS), max_size=9).flatmap(
    lambda words: st.sampled_from(["".join(words), " ".join(words)])
)


def formulas(name, value):
    """Texts over one name, each with its value."""
    steps = {"+": int.__add__, "-": int.__sub__, "*": int.__mul__, "floordiv": int.__floordiv__, "mod": int.__mod__}
    steps["ceildiv"] = lambda a, b: -(-a // b)

    def joined(left, word, right):
        return f"({left[0]} {word} {right})", steps[word](left[1], right)

    leaves = st.just((name, value)) | st.integers(-9, 9).map(lambda n: (f"({n})", n))
    return st.recursive(leaves, lambda inner: st.builds(joined, inner, st.sampled_from(list(steps)), st.integers(1, 9)))


def point(text):
    found = functions(parse(SOURCE))["f"]
    return points.number(text, found.regions[0].blocks[0].operations[0].operation, 37, None)


def holds(text):
    arguments = program(SOURCE).arguments
    return Machine.on(arguments, decode(arguments, [[2, 37], -11, True])).number(conditions.parse(text, arguments))


def read_or_refused(parser, text):
    try:
        parser(text)
    except InputError as error:
        return "\n" not in str(error)
    return True


@fuzz
@given(formulas("N", 37))
def test_a_point_has_its_value(formula):
    assert point(formula[0]) == formula[1]


@fuzz
@given(JUNK | st.text())
def test_any_point_is_read_or_refused(text):
    assert read_or_refused(point, text)


@fuzz
@given(formulas("%p", -11), formulas("dim(%t, 1)", 37), st.sampled_from(["<", "<=", "==", "!=", ">", ">="]))
def test_a_condition_has_its_value(left, right, sign):
    assert holds(f"{left[0]} {sign} {right[0]} and %b") == eval(f"{left[1]} {sign} {right[1]}")


@fuzz
@given(
    JUNK | st.text() | st.sampled_from(["(" * 900 + "%b" + ")" * 900, "-" * 1990 + "%p>0", "%p" + "+1" * 990 + ">0"])
)
def test_any_condition_is_read_or_refused(text):
    assert read_or_refused(holds, text)


KEYS = st.sampled_from(
    ["shape", "values", "default", "at", "inputs", "counterexample", "element", "function", "format"]
)
JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-1, 3)
    | st.integers()
    | st.floats()
    | st.sampled_from(["nan", "1", "", "x"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)
TENSORS = st.fixed_dictionaries(
    {"shape": st.just([2, 1])},
    optional={"values": JSON, "default": JSON, "at": JSON | st.tuples(st.tuples(JSON, JSON))},
)
INPUTS = st.tuples(TENSORS | JSON, st.just(0) | JSON, st.just(True) | JSON)


@fuzz
@given(INPUTS | st.fixed_dictionaries({"inputs": INPUTS}, optional={"element": JSON, "shape": JSON}) | st.lists(JSON))
def test_any_input_is_run_or_refused(value):
    def run(text):
        found = read_inputs(text, None)
        with suppress(Undecided):
            execution.run(program(SOURCE), found.values, element=found.element)

    assert read_or_refused(run, json.dumps(value))
    assert read_or_refused(run, json.dumps(value)[:-1])
