import islpy
import pytest
from transforms.samples import filled, run

import verif
from verif import affine
from verif.mlir.bindings import ir


def copy(nested, rows=4):
    with affine.function("f", ["memref<?x4xi32>", "memref<?xi32>"]) as f:
        source, target = f.arguments
        if nested:
            with affine.for_(0, affine.dim(source, 0)) as i, affine.for_(0, 4) as j:
                at = affine.linearize([i.counter, j.counter], [rows])
                affine.store(affine.load(source, [i.counter, j.counter]), target, [at])
        else:
            with affine.for_(0, affine.dim(source, 0) * 4) as k:
                at = affine.delinearize(k.counter, [4], outer_bound=False)
                affine.store(affine.load(source, at), target, [k.counter])
    return f.module


def test_built_programs_can_be_checked():
    assert verif.check(copy(nested=True), copy(nested=False)).proved
    assert verif.check(copy(nested=True), copy(nested=True, rows=3)).refuted


@pytest.mark.parametrize(
    ("points", "marked"),
    [
        (lambda: "(i)[n] : (i - 2 >= 0, n - i >= 0)", [2, 3, 4, 5]),
        (lambda: ir.Attribute.parse("affine_set<(i)[n] : (i + 1 - n == 0)>"), [4]),
        (lambda: ir.IntegerSet.get(1, 1, [ir.AffineDimExpr.get(0) % 3], [True]), [0, 3, 6]),
        (lambda: islpy.Set("[n] -> { [i] : exists k : i = 2k + 1 and i <= n }"), [1, 3, 5]),
        (lambda: islpy.Set("[n] -> { [i] : i < 2 or i > n }"), [0, 1, 6, 7]),
        (lambda: islpy.BasicSet("[n] -> { [i] }"), list(range(8))),
        (lambda: islpy.Set("[n] -> { [i] : false }"), []),
    ],
)
def test_if_from_a_set(points, marked):
    with affine.function("f", ["memref<8xindex>", "index"]) as f:
        out, n = f.arguments
        with affine.for_(0, 8) as loop:
            with affine.if_(points(), [loop.counter, n], ["index"]) as branch:
                branch.yield_(1)
            with branch.otherwise():
                branch.yield_(0)
            affine.store(branch.results[0], out, [loop.counter])
    assert run(f.module, [filled([8]), 5])[0][1]["values"] == [int(at in marked) for at in range(8)]


def test_carried_values_bounds_and_a_mixed_basis():
    with affine.function("f", ["index", "index"]) as f:
        x, base = f.arguments
        with affine.for_(1, affine.minimum(9, affine.index_of(x)), step=2, carried=[x]) as loop:
            loop.yield_(affine.apply(loop.counter * 10))
        digits = affine.delinearize(x, [7, base, 2])
        doubled = affine.apply(ir.AffineMap.get(1, 0, [ir.AffineDimExpr.get(0) * 2]), [x])
        f.yield_(*loop.results, *digits, affine.linearize(digits, [7, base, 2], disjoint=True), doubled)
    assert [value for _, value in run(f.module, [23, 3])] == [70, 3, 2, 1, 23, 46]


def test_mistakes_are_reported():
    with pytest.raises(verif.InputError, match="@f is not valid"), affine.function("f", ["memref<4xi32>"]) as f:
        affine.load(f.arguments[0], [0, 0])
    with pytest.raises(verif.InputError, match="but there are 0 operands"), affine.function("f", []):
        affine.if_("(i) : (i >= 0)", []).__enter__()


def test_disjoint_is_a_promise():
    def joined(disjoint):
        with affine.function("f", ["index", "index"]) as f:
            f.yield_(affine.linearize(f.arguments, [4, 4], disjoint=disjoint))
        return f.module

    assert "linearize_index disjoint [" in str(joined(True))
    assert verif.check(joined(True), joined(False)).proved
    assert verif.check(joined(False), joined(True)).refuted
