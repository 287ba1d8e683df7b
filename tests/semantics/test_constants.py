"""Sparse and complex constants."""

import pytest
from semantics.kit import function, meaning, outputs, program

import verif
from verif.core import execution


def constant(attribute, shape):
    return function("", f"tensor<{shape}>", f"%r = arith.constant {attribute} : tensor<{shape}>")


@pytest.mark.parametrize(
    ("sparse", "shape", "values"),
    [
        ("[[1, 0], [0, 1]], [-5, 7]", "2x2xi32", [0, 7, -5, 0]),
        ("[[0, 0], [1, 0]], 1.5", "2x2xf32", [1.5, 0, 1.5, 0]),
        ("[[1, 1]], [3.0]", "2x2xbf16", [0, 0, 0, 3]),
        ("[2, 0], [-1, 2]", "3xi4", [2, 0, -1]),
        ("[[2], [0]], true", "3xi1", [True, False, True]),
        ("", "2xf16", [0, 0]),
        (f"{list(range(1, 151))}, {[float(n) for n in range(150)]}", "152xbf16", [0, *range(150), 0]),
        (f"{list(range(150))}, {list(range(150))}", "150xindex", list(range(150))),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_sparse_constant_is_zero_elsewhere(sparse, shape, values):
    assert outputs(constant(f"sparse<{sparse}>", shape)) == [values]


def test_a_small_sparse_constant_is_its_dense_twin():
    assert meaning(constant("sparse<[[1]], [2.0]>", "2xf32")) == meaning(constant("dense<[0.0, 2.0]>", "2xf32"))


def test_a_huge_sparse_constant_costs_only_what_it_lists():
    n, shape = 10**8 - 1, "100000000x100000000xf32"
    one, same, other = (
        constant(f"sparse<{listed}>", shape)
        for listed in (f"[[{n}, 5], [0, 1]], [2.0, 3.0]", f"[[0, 1], [{n}, 5]], [3.0, 2.0]", "[[0, 1]], [3.0]")
    )
    for element, value in (([n, 5], 2), ([0, 1], 3), ([n, 6], 0), ([0, 0], 0)):
        assert execution.run(program(one), [], element=element).outputs[0][1]["at"] == [[element, value]]
    assert verif.check(one, same).proved
    assert not verif.check(one, other, timeout=1).proved


def test_a_global_may_be_sparse():
    text = 'memref.global "private" constant @g : memref<3xi32> = sparse<[[2]], [9]>\n' + function(
        "%i: index", "i32", "%m = memref.get_global @g : memref<3xi32> %r = memref.load %m[%i] : memref<3xi32>"
    )
    assert [outputs(text, at) for at in range(3)] == [[0], [0], [9]]


@pytest.mark.parametrize(
    ("sparse", "shape"), [("[[0], [1], [0]], [N, 5, 6]", "2xi8"), ("[[1], [1]], [N, 5]", "2xi8"), ("[[]], [N]", "i8")]
)
def test_a_sparse_constant_that_is_in_doubt_is_unknown(sparse, shape):
    one, other = (constant(f"sparse<{sparse.replace('N', n)}>", shape) for n in "12")
    assert verif.check(one, other).unknown


def test_complex_elements_are_equal_if_their_parts_are():
    t, one = "tensor<2xcomplex<f32>>", "tensor<complex<f32>>"
    body = "".join(
        f"%t{k} = arith.constant dense<{z}> : {one} %z{k} = tensor.extract %t{k}[] : {one}\n"
        for k, z in enumerate(["(1.0, 0.0)", "(3.0, 4.0)"])
    )
    built = function("", t, f"{body}%r = tensor.from_elements %z0, %z1 : {t}")
    for zero, proved in (("0.0", True), ("-0.0", False)):
        assert verif.check(built, constant(f"dense<[(1.0, {zero}), (3.0, 4.0)]>", "2xcomplex<f32>")).proved == proved
