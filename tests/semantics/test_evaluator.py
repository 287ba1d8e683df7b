"""The evaluator's ways to the same value agree, its inputs are checked, and big programs stay cheap."""

import random

import numpy as np
import pytest
from semantics import array_cases, scalar_cases, vector_cases
from semantics.kit import function, listed, outputs, program, run

from verif.core import execution, terms
from verif.core.arrays import read, store
from verif.core.errors import InputError, Undecided
from verif.core.evaluator import iteration
from verif.core.evaluator.inputs import decode
from verif.core.evaluator.machine import Conditions, Machine
from verif.core.evaluator.storage import unflatten
from verif.core.rewriting import replace
from verif.core.scalars import number
from verif.core.sorts import INDEX

ARRAYS = array_cases.CASES | vector_cases.CASES


@pytest.mark.parametrize("name", ARRAYS)
def test_one_element_at_a_time_gives_the_same_as_the_whole(name):
    made = program(ARRAYS[name].text)
    values = decode(made.arguments, ARRAYS[name].inputs)
    for output in [output.value for output in made.outputs if output.value.shape]:
        whole = Machine.on(made.arguments, values).array(output)
        for position in range(0, whole.size, 1 + whole.size // 6):
            lazy = Machine.on(made.arguments, values, Conditions(tracing=True)).array(output)
            found = lazy.take(unflatten(position, whole.shape))
            np.testing.assert_equal(found, (whole.whole()[0][position], whole.whole()[1][position]))


@pytest.mark.parametrize("name", scalar_cases.CASES)
def test_folding_constants_gives_the_same_as_running(name):
    """Terms are simplified by what is known of their operands, which a run on arguments never exercises."""
    case = scalar_cases.CASES[name]
    made = program(case.text)
    given = decode(made.arguments, case.inputs)
    machine, rng = Machine.on(made.arguments, given), random.Random(name)
    computed = [output.value for output in made.outputs if output.value.op == terms.LAMBDA and output.value.shape]
    assert computed
    for output in computed:
        counter, body = output.args[0], output.args[-1]
        reads = [part for part in terms.walk([body]) if part.op == terms.READ]
        for row in rng.choices(range(len(case.inputs[0]["values"])), k=6 * bool(reads)):
            point = machine.bind([counter], [row])
            known = rng.sample(reads, rng.randint(1, len(reads)))
            folded = replace(body, {part: number(point.number(part), part.sort) for part in known})
            np.testing.assert_equal(point.value(folded), point.value(body))


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ([], "one entry for each of the 2"),
        ([[3, 3], 0], r"input 0 \(%t\): expected a shape that fits \[2, \?\]"),
        ([None, 0], "expected a shape"),
        ([[2, -1], 0], "expected a shape"),
        ([{"shape": [2, 1], "values": [1]}, 0], "all 2 elements"),
        ([{"shape": [2, 1], "value": 1}, 0], "unknown key 'value'"),
        ([{"shape": [2, 1], "default": 0, "at": [[[2, 0], 1]]}, 0], "an index inside"),
        ([{"shape": [2, 1], "default": "many"}, 0], "input 0"),
        ([[2, 1], 1.5], r"input 1 \(%n\): 1.5 is not an index"),
        ([[2, 1], 1 << 64], "does not fit an index"),
        ([[2, 1], [1]], "expected one index"),
    ],
)
def test_bad_inputs_get_a_message(inputs, message):
    with pytest.raises(InputError, match=message):
        run(function("%t: tensor<2x?xf32>, %n: index", "", ""), *inputs)


def test_one_element_of_a_huge_product():
    t = "tensor<?x?xf32>"
    text = function(f"%a: {t}, %b: {t}, %c: {t}", t, f"%r = linalg.matmul ins(%a, %b : {t}, {t}) outs(%c : {t}) -> {t}")
    n = 10**9
    inputs = [{"shape": shape, "default": 1} for shape in ([n, 50], [50, n], [n, n])]
    inputs[0]["at"] = [[[n - 1, 7], 10]]
    done = execution.run(program(text), inputs, element=[n - 1, 5])
    assert done.outputs == [("result 0", {"shape": [n, n], "at": [[[n - 1, 5], 60.0]]})]
    with pytest.raises(Undecided, match="too large"):
        execution.run(program(text), inputs)


def test_a_counter_needs_no_iterations():
    body = "%r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %c1) -> index {"
    body += " %b = arith.addi %a, %c3 : index scf.yield %b : index }"
    assert outputs(function("%n: index", "index", body), 10**12) == [3 * 10**12 + 1]


def _size(text):
    """How many terms a translation makes, with their arguments."""
    terms.forget()
    program(text)
    return sum(1 + len(term.args) for term in terms._table.values())


def test_cost_does_not_depend_on_sizes():
    def text(n):
        t = f"tensor<{n}x{n}xf32>"
        body = f"%k = arith.constant dense<1.0> : {t} %r = linalg.matmul ins(%k, %t : {t}, {t}) outs(%t : {t}) -> {t}"
        return function(f"%t: {t}", t, body)

    assert _size(text(10**9)) == _size(text(10))


def test_cost_does_not_depend_on_buffers_that_an_op_does_not_use():
    def text(layers):
        m = "memref<8x8xf32>"
        layer = f"%mN = memref.alloc() : {m} linalg.matmul ins(%mP, %wN : {m}, {m}) outs(%mN : {m})"
        layer += f" memref.dealloc %mP : {m}\n"
        body = "".join(layer.replace("P", str(k)).replace("N", str(k + 1)) for k in range(layers))
        return function(", ".join([f"%m0: {m}", *(f"%w{k + 1}: {m}" for k in range(layers))]), "", body)

    small, middle, large = (_size(text(layers)) for layers in (10, 20, 30))
    assert large - middle == middle - small


def test_equal_linalg_ops_are_charged_to_their_own_lines():
    t = "tensor<?xf32>"
    body = "\n".join(f"%r{k} = linalg.copy ins(%a : {t}) outs(%b : {t}) -> {t}" for k in range(2))
    made = program(function(f"%a: {t}, %b: {t}", f"{t}; {t}", body))
    assert len({obligation.site.location for obligation in made.obligations}) == 2


@pytest.mark.parametrize(
    ("op", "element"),
    [("addf", e) for e in ("f16", "f32", "f64")]
    + [(op, "f32") for op in ("mulf", "maximumf", "minimumf", "maxnumf", "minnumf")]
    + [("addi", e) for e in ("i8", "i64")],
)
def test_a_long_reduction_gives_the_same_as_step_by_step(op, element, monkeypatch):
    t, u, rng = f"tensor<2x?x{element}>", f"tensor<2x{element}>", random.Random(op)
    step = f"%p = arith.mul{op[-1]} %x, %y : {element} %s = arith.{op} %p, %old : {element} linalg.yield %s : {element}"
    body = f"""%r = linalg.generic {{iterator_types = ["parallel", "reduction"], indexing_maps = [
        affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>]}}
        ins(%a, %b : {t}, {t}) outs(%c : {u}) {{
        ^bb0(%x: {element}, %y: {element}, %old: {element}): {step} }} -> {u}"""
    text = function(f"%a: {t}, %b: {t}, %c: {u}", u, body)
    draws = [lambda: rng.getrandbits(int(element[1:]))]
    if op != "addi":
        draws = [lambda: rng.uniform(-2, 2), lambda: rng.choice([0.0, -0.0]), lambda: rng.choice([1.0, "nan", "inf"])]
    cases = [
        [listed([draw() for _ in range(2 * n[0])], 2, *n[1:]) for n in ((99, 99), (99, 99), (1,))] for draw in draws
    ]
    fast = [outputs(text, *inputs) for inputs in cases]
    monkeypatch.setattr(iteration, "reduction", lambda *_: None)
    assert fast == [outputs(text, *inputs) for inputs in cases]


def test_a_long_loop_of_scattered_stores():
    m, n = "memref<5xindex>", 700
    body = f"""%five = arith.constant 5 : index scf.for %i = %c0 to %n step %c1 {{
        %j = arith.remui %i, %five : index  %x = memref.load %m[%j] : {m}  %k = arith.remui %x, %five : index
        %y = memref.load %m[%k] : {m}  %z = arith.addi %y, %i : index
        memref.store %z, %m[%j] : {m}  memref.store %x, %m[%k] : {m} }}"""
    expected = [3, 1, 4, 1, 5]
    for i in range(n):
        x = expected[i % 5]
        expected[i % 5] = expected[x % 5] + i
        expected[x % 5] = x
    assert outputs(function(f"%m: {m}, %n: index", "", body), listed([3, 1, 4, 1, 5]), n) == [expected]


def test_a_read_sees_the_last_store_on_its_own_branch_of_a_chain():
    rng, p = random.Random(0), terms.symbol("p", INDEX)
    start = terms.symbol("a", INDEX, (terms.const(99),))
    arrays = [(start, {})]
    for value in map(terms.const, range(200)):
        (array, held), at = rng.choice(arrays[-3:]), p + rng.randrange(20)
        arrays.append((store(array, [at], value), held | {at: value}))
    for array, held in rng.sample(arrays, len(arrays)):
        at = p + rng.randrange(20)
        assert read(array, [at]) is held.get(at, read(start, [at]))
        assert read(array, [terms.ONE]).args[0] is array
