"""Each tensor pattern on a match, and on a near miss that must stay."""

import numpy as np
import pytest
from patterns.kit import count, evaluate, function, numbered, rewritten

from verif.transforms import build, index
from verif.transforms.patterns.views import COLLAPSE, EXPAND, EXTRACT, INSERT
from verif.transforms.schedule import Schedule


def collapsed_slice(lists, result, setup=""):
    body = f"""%c = tensor.collapse_shape %t [[0, 1], [2, 3]] : tensor<3x?x2x4xi32> into tensor<?x8xi32>
        {setup}
        %s = tensor.extract_slice %c{lists} : tensor<?x8xi32> to {result}"""
    return function("%t: tensor<3x?x2x4xi32>, %i: index, %n: index", body, s=result)


ROWS = "%z = arith.constant 0 : index\n%rows = tensor.dim %c, %z : tensor<?x8xi32>"


@pytest.mark.parametrize(
    ("lists", "result", "setup", "loops", "wanted"),
    [
        ("[%i, 1] [%n, 3] [2, 2]", "tensor<?x3xi32>", "", 2, np.s_[1:5:2, 1:7:2]),
        ("[%i, 0] [%n, 8] [1, 1]", "tensor<?x8xi32>", "", 1, np.s_[1:3]),
        ("[0, 1] [%rows, 3] [1, 1]", "tensor<?x3xi32>", ROWS, 1, np.s_[:, 1:4]),
        ("[%i, 0] [1, 8] [1, 1]", "tensor<8xi32>", "", 0, np.s_[1]),
        ("[%i, 5] [%n, 1] [1, 1]", "tensor<?xi32>", "", 1, np.s_[1:3, 5]),
        ("[%i, 7] [%n, 3] [1, -2]", "tensor<?x3xi32>", "", 2, np.s_[1:3, 7:2:-2]),
    ],
)
def test_loops_only_over_what_is_collapsed_and_sliced(lists, result, setup, loops, wanted):
    schedule, array = rewritten(collapsed_slice(lists, result, setup), "slice-through-collapse"), numbered(3, 2, 2, 4)
    assert (len(schedule.verdicts), count(schedule, "scf.for")) == (1, loops)
    assert np.array_equal(evaluate(schedule, array, 1, 2)[0], array.reshape(6, 8)[wanted])


def unrolled(counters):
    def loops(counts, dest, tile):
        for counter in counters:
            piece, place = tile([counter])
            dest = build.insert_slice(piece, dest, place)
        return dest

    return loops


def test_a_callers_loop_builder_is_used():
    schedule, array = Schedule(collapsed_slice("[%i, 0] [3, 8] [1, 1]", "tensor<3x8xi32>")), numbered(3, 2, 2, 4)
    assert schedule.slice_through_collapse(loops=unrolled([2, 0, 1])) == 1
    assert (count(schedule, "scf.for"), count(schedule, INSERT)) == (0, 3)
    assert np.array_equal(evaluate(schedule, array, 2, 0)[0], array.reshape(6, 8)[2:5])


def test_a_loop_builder_that_misses_a_row_changes_nothing():
    schedule = Schedule(collapsed_slice("[%i, 0] [3, 8] [1, 1]", "tensor<3x8xi32>"))
    before = str(schedule)
    assert schedule.slice_through_collapse(loops=unrolled([0, 1])) == 0
    assert (str(schedule), len(schedule.skipped)) == (before, 1)


def test_a_loop_builder_gets_dynamic_counts():
    def backwards(counts, dest, tile):
        def step(counter, carried):
            piece, place = tile([index.value(counts[0] - 1 - counter)])
            return [build.insert_slice(piece, carried[0], place)]

        return build.for_loop(0, counts[0], 1, [dest], step).result

    assert (
        Schedule(collapsed_slice("[%i, 0] [%n, 8] [1, 1]", "tensor<?x8xi32>")).slice_through_collapse(loops=backwards)
        == 1
    )


def test_an_empty_slice_at_the_end_of_a_strided_one_merges():
    body = """%m = tensor.extract_slice %t[1] [5] [2] : tensor<10xi32> to tensor<5xi32>
        %s = tensor.extract_slice %m[%i] [%n] [1] : tensor<5xi32> to tensor<?xi32>"""
    schedule = rewritten(function("%t: tensor<10xi32>, %i: index, %n: index", body, s="tensor<?xi32>"), "merge-slices")
    assert (count(schedule, EXTRACT), schedule.skipped) == (1, [])
    assert evaluate(schedule, numbered(10), 5, 0)[0].size == 0
    assert evaluate(schedule, numbered(10), 3, 2)[0].tolist() == [8, 10]


@pytest.mark.parametrize("name", ["merge-slices", "fold-subset-ops"])
@pytest.mark.parametrize(("size", "left"), [("%n", 1), ("%k", 2)])
def test_insertions_merge_only_if_the_first_overwrites_everything(name, size, left):
    body = f"""%a = tensor.insert_slice %x into %m[0, 0] [1, %n] [1, 1] : tensor<?xi32> into tensor<1x?xi32>
        %b = tensor.insert_slice %a into %t[2, 1] [1, {size}] [1, 2] : tensor<1x?xi32> into tensor<4x?xi32>"""
    arguments = "%x: tensor<?xi32>, %m: tensor<1x?xi32>, %t: tensor<4x?xi32>, %n: index, %k: index"
    schedule = rewritten(function(arguments, body, b="tensor<4x?xi32>"), name)
    assert (count(schedule, INSERT), len(schedule.skipped)) == (left, left - 1)


@pytest.mark.parametrize(
    ("name", "producer"),
    [
        ("merge-slices", "insert_slice %x into %m[0, 0] [1, 4] [1, 1] : tensor<4xi32> into tensor<1x4xi32>"),
        ("fold-reshapes", "expand_shape %x [[0, 1]] output_shape [1, 4] : tensor<4xi32> into tensor<1x4xi32>"),
    ],
)
def test_folds_into_a_parallel_insertion(name, producer):
    body = f"""%r = scf.forall (%i) in (3) shared_outs(%o = %t) -> tensor<3x4xi32> {{
          %a = tensor.{producer}
          scf.forall.in_parallel {{
            tensor.parallel_insert_slice %a into %o[%i, 0] [1, 4] [1, 1] : tensor<1x4xi32> into tensor<3x4xi32>
          }}
        }}"""
    text = function("%x: tensor<4xi32>, %m: tensor<1x4xi32>, %t: tensor<3x4xi32>", body, r="tensor<3x4xi32>")
    schedule = rewritten(text, name)
    assert count(schedule, INSERT, EXPAND) == 0
    assert evaluate(schedule, numbered(4), numbered(1, 4), numbered(3, 4))[0].tolist() == [[1, 2, 3, 4]] * 3


@pytest.mark.parametrize(("size", "bounds", "left"), [("%n", "true", 0), ("%n", "false", 1), ("%rest", "false", 0)])
def test_a_read_folds_unless_it_would_see_past_the_slice(size, bounds, left):
    body = f"""%z = arith.constant 0 : index
        %pad = arith.constant -1 : i32
        %rows = tensor.dim %t, %z : tensor<?x5xi32>
        %rest = affine.apply affine_map<()[n] -> (n - 2)>()[%rows]
        %s = tensor.extract_slice %t[2, 3] [{size}, 1] [1, 1] : tensor<?x5xi32> to tensor<?xi32>
        %v = vector.transfer_read %s[%i], %pad {{in_bounds = [{bounds}]}} : tensor<?xi32>, vector<2xi32>"""
    text = function("%t: tensor<?x5xi32>, %i: index, %n: index", body, v="vector<2xi32>")
    schedule = rewritten(text, "fold-subset-into-transfers")
    assert count(schedule, EXTRACT) == left
    assert evaluate(schedule, numbered(6, 5), 1, 3)[0].tolist() == [19, 24]


def test_a_masked_read_keeps_its_mask():
    body = """%pad = arith.constant -1 : i32
        %s = tensor.extract_slice %t[2] [4] [1] : tensor<9xi32> to tensor<4xi32>
        %m = vector.create_mask %n : vector<2xi1>
        %v = vector.mask %m {
          vector.transfer_read %s[%i], %pad {in_bounds = [true]} : tensor<4xi32>, vector<2xi32>
        } : vector<2xi1> -> vector<2xi32>"""
    schedule = rewritten(
        function("%t: tensor<9xi32>, %i: index, %n: index", body, v="vector<2xi32>"), "fold-subset-ops"
    )
    assert (count(schedule, EXTRACT), evaluate(schedule, numbered(9), 1, 1)[0].tolist()) == (0, [4, -1])


@pytest.mark.parametrize(("size", "left"), [(4, 0), (5, 1)])
def test_a_write_folds_only_if_it_fills_the_slice(size, left):
    small = f"tensor<{size}xi32>"
    body = f"""%z = arith.constant 0 : index
        %w = vector.transfer_write %v, %m[%z] {{in_bounds = [true]}} : vector<4xi32>, {small}
        %r = tensor.insert_slice %w into %t[%i, 1] [{size}, 1] [1, 1] : {small} into tensor<?x3xi32>"""
    text = function(f"%v: vector<4xi32>, %m: {small}, %t: tensor<?x3xi32>, %i: index", body, r="tensor<?x3xi32>")
    assert count(rewritten(text, "fold-subset-ops"), INSERT) == left


def order(schedule, *names):
    return [handle.name for handle in schedule.find_all(*names)]


@pytest.mark.parametrize(("width", "first"), [("%w", EXTRACT), ("%k", EXPAND)])
def test_contiguity_of_a_dynamic_box_is_asked_of_the_prover(width, first):
    body = f"""%e = tensor.expand_shape %t [[0, 1]] output_shape [%h, %w] : tensor<?xi32> into tensor<?x?xi32>
        %s = tensor.extract_slice %e[%i, 0] [2, {width}] [1, 1] : tensor<?x?xi32> to tensor<2x?xi32>"""
    text = function("%t: tensor<?xi32>, %h: index, %w: index, %k: index, %i: index", body, s="tensor<2x?xi32>")
    schedule = rewritten(text, "bubble-up-slice")
    assert order(schedule, EXTRACT, EXPAND)[0] == first
    assert evaluate(schedule, numbered(12), 4, 3, 3, 1)[0].tolist() == [[4, 5, 6], [7, 8, 9]]


@pytest.mark.parametrize(("step", "first"), [(4, EXTRACT), (2, COLLAPSE)])
def test_alignment_of_a_dynamic_range_is_asked_of_the_prover(step, first):
    body = f"""%c = tensor.collapse_shape %t [[0, 1]] : tensor<?x4xi32> into tensor<?xi32>
        %offset = affine.apply affine_map<()[i] -> (i * {step})>()[%i]
        %size = affine.apply affine_map<()[n] -> (n * 4)>()[%n]
        %s = tensor.extract_slice %c[%offset] [%size] [1] : tensor<?xi32> to tensor<?xi32>"""
    schedule = rewritten(
        function("%t: tensor<?x4xi32>, %i: index, %n: index", body, s="tensor<?xi32>"), "bubble-up-slice"
    )
    assert order(schedule, EXTRACT, COLLAPSE)[0] == first
    assert evaluate(schedule, numbered(3, 4), 1, 1)[0].tolist() == list(range(step + 1, step + 5))


@pytest.mark.parametrize(("dest", "left"), [("%e", 0), ("%m", 1)])
def test_a_rank_expansion_under_a_slice_is_dropped_if_it_covers(dest, left):
    body = f"""%e = tensor.empty(%n) : tensor<1x?xi32>
        %a = tensor.insert_slice %x into {dest}[0, 0] [1, %n] [1, 1] : tensor<?xi32> into tensor<1x?xi32>
        %s = tensor.extract_slice %a[0, 1] [1, 2] [1, 1] : tensor<1x?xi32> to tensor<2xi32>"""
    text = function("%x: tensor<?xi32>, %m: tensor<1x?xi32>, %n: index", body, s="tensor<2xi32>")
    assert count(rewritten(text, "drop-rank-expansion"), INSERT) == left


@pytest.mark.parametrize(
    ("name", "consumer"),
    [
        ("drop-rank-expansion", "insert_slice %s into %m[0, 0] [1, 3] [1, 1] : tensor<3xi32> into tensor<1x3xi32>"),
        ("fold-reshapes", "expand_shape %s [[0, 1]] output_shape [1, 3] : tensor<3xi32> into tensor<1x3xi32>"),
    ],
)
def test_a_slice_takes_back_the_dimension_that_it_dropped(name, consumer):
    body = f"""%s = tensor.extract_slice %t[%i, 0] [1, 3] [1, 2] : tensor<?x5xi32> to tensor<3xi32>
        %r = tensor.{consumer}"""
    schedule = rewritten(
        function("%t: tensor<?x5xi32>, %m: tensor<1x3xi32>, %i: index", body, r="tensor<1x3xi32>"), name
    )
    assert order(schedule, EXTRACT, INSERT, EXPAND) == [EXTRACT]
    assert evaluate(schedule, numbered(2, 5), numbered(1, 3), 1)[0].tolist() == [[6, 8, 10]]


@pytest.mark.parametrize(
    ("groups", "shape", "result", "wanted"),
    [
        ("[[0], [1, 2]]", "%m, 2, 3", "?x2x3", [EXPAND, COLLAPSE]),
        ("[[0, 1], [2, 3]]", "%rows, %columns, 2, 3", "?x?x2x3", [EXPAND]),
        ("[[0, 1], [2, 3]]", "%columns, %rows, 2, 3", "?x?x2x3", [COLLAPSE, EXPAND]),
    ],
)
def test_expand_passes_collapse_unless_they_cut_one_dimension_differently(groups, shape, result, wanted):
    body = f"""%zero = arith.constant 0 : index
        %one = arith.constant 1 : index
        %rows = tensor.dim %t, %zero : tensor<?x?x6xi32>
        %columns = tensor.dim %t, %one : tensor<?x?x6xi32>
        %c = tensor.collapse_shape %t [[0, 1], [2]] : tensor<?x?x6xi32> into tensor<?x6xi32>
        %e = tensor.expand_shape %c {groups} output_shape [{shape}] : tensor<?x6xi32> into tensor<{result}xi32>"""
    schedule = rewritten(
        function("%t: tensor<?x?x6xi32>, %m: index", body, e=f"tensor<{result}xi32>"), "bubble-up-expand"
    )
    assert order(schedule, EXPAND, COLLAPSE) == wanted


EMPTIES = function(
    "%n: index",
    """%a = tensor.empty(%n) : tensor<?x4xi32>
    %s = tensor.extract_slice %a[0, 0] [2, 1] [1, 1] : tensor<?x4xi32> to tensor<2xi32>
    %b = tensor.empty(%n) : tensor<?x4xi32>
    %c = tensor.collapse_shape %b [[0, 1]] : tensor<?x4xi32> into tensor<?xi32>
    %d = tensor.empty() : tensor<3xi32>
    %j = tensor.concat dim(0) %c, %d : (tensor<?xi32>, tensor<3xi32>) -> tensor<?xi32>""",
    a="tensor<?x4xi32>",
    s="tensor<2xi32>",
    j="tensor<?xi32>",
)


@pytest.mark.parametrize(("single_use_only", "left"), [(False, []), (True, [EXTRACT])])
def test_fold_empty(single_use_only, left):
    schedule = Schedule(EMPTIES)
    schedule.fold_empty(single_use_only=single_use_only)
    assert order(schedule, EXTRACT, COLLAPSE, "tensor.concat") == left
    assert evaluate(schedule, 2)[2].shape == (11,)


def padded(element, data, fill, flags="", /, **also):
    small, large = f"tensor<2x{element}>", f"tensor<?x{element}>"
    body = f"""%data = arith.constant dense<{data}> : {small}
        %fill = arith.constant {fill}
        %one = arith.constant 1 : index
        %p = tensor.pad %data {flags} low[%one] high[2] {{
        ^bb0(%i: index):
          tensor.yield %fill : {element}
        }} : {small} to {large}"""
    return function("", body, p=large, **also)


@pytest.mark.parametrize(
    ("element", "data", "fill", "wanted"),
    [
        ("i32", "[1, 2]", "9 : i32", "[9, 1, 2, 9, 9]"),
        ("index", "3", "0 : index", "[0, 3, 3, 0, 0]"),
        ("i8", "7", "7 : i8", "7"),
        ("i1", "[true, false]", "true", "[true, true, false, true, true]"),
        (
            "f16",
            "[1.0, 2.0]",
            "-0.0 : f16",
            "[-0.000000e+00, 1.000000e+00, 2.000000e+00, -0.000000e+00, -0.000000e+00]",
        ),
    ],
)
def test_a_padded_constant_becomes_a_constant(element, data, fill, wanted):
    schedule = rewritten(padded(element, data, fill), "as-constant")
    assert count(schedule, "tensor.pad") == 0
    assert f"dense<{wanted}> : tensor<5x{element}>" in str(schedule)


def test_the_control_decides_on_a_shared_constant():
    schedule, seen = Schedule(padded("i32", "[1, 2]", "9 : i32", data="tensor<2xi32>")), []
    assert schedule.as_constant() == 0
    assert schedule.as_constant(control=lambda pad: seen.append(pad.name) or True) == 1
    assert seen == ["tensor.pad"]


def test_nofold_is_respected():
    assert Schedule(padded("i32", "[1, 2]", "9 : i32", "nofold")).as_constant() == 0


@pytest.mark.parametrize(("yielded", "applied"), [("%k", 1), ("%i", 0)])
def test_generate_becomes_a_constant_only_if_its_element_is_one(yielded, applied):
    body = f"""%g = tensor.generate {{
        ^bb0(%i: index):
          %k = arith.constant 4 : index
          tensor.yield {yielded} : index
        }} : tensor<1000000xindex>"""
    assert Schedule(function("", body, g="tensor<1000000xindex>")).as_constant() == applied
