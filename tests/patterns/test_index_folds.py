"""What the folds of delinearize_index and linearize_index leave, and what they refuse."""

import pytest
from patterns.kit import count, evaluate, function, rewritten

from verif.transforms.patterns.radix import DELINEARIZE, LINEARIZE

ARGUMENTS = "%a: index, %b: index, %c: index, %n: index"


def folded(body, *results):
    return rewritten(function(ARGUMENTS, body, **dict.fromkeys(results, "index")), "fold-index-ops")


@pytest.mark.parametrize("parted", ["4, %n", "9, 4, %n", "%c, 4, %n"])
@pytest.mark.parametrize("joined", ["4, %n", "5, 4, %n"])
def test_cancels_whatever_the_outer_bounds(parted, joined):
    there = folded(
        f"""%d:3 = affine.delinearize_index %a into ({parted}) : index, index, index
        %x = affine.linearize_index [%d#0, %d#1, %d#2] by ({joined}) : index""",
        "x",
    )
    back = folded(
        f"""%x = affine.linearize_index disjoint [%a, %b, %c] by ({joined}) : index
        %p, %q, %r = affine.delinearize_index %x into ({parted}) : index, index, index""",
        *"pqr",
    )
    assert "return %arg0 :" in str(there)
    assert "return %arg0, %arg1, %arg2 :" in str(back)
    assert count(there, DELINEARIZE, LINEARIZE) == count(back, DELINEARIZE, LINEARIZE) == 0


def test_splits_and_merges_adjacent_elements():
    split = folded(
        """%x = affine.linearize_index disjoint [%a, %b] by (32) : index
        %p, %q, %r = affine.delinearize_index %x into (8, 4) : index, index, index""",
        *"pqr",
    )
    merged = folded(
        """%x = affine.linearize_index disjoint [%a, %b, %c] by (%n, 4) : index
        %m = affine.apply affine_map<()[s0] -> (s0 * 4)>()[%n]
        %p, %q = affine.delinearize_index %x into (%m) : index, index""",
        *"pq",
    )
    assert (count(split, LINEARIZE), evaluate(split, -3, 13, 0, 0)) == (0, [-3, 3, 1])
    assert (count(merged, DELINEARIZE), evaluate(merged, -3, 2, 1, 5)) == (0, [-3, 9])


def test_digits_that_may_overlap_do_not_cancel():
    schedule = folded(
        """%x = affine.linearize_index [%a, %b] by (8) : index
        %p, %q = affine.delinearize_index %x into (8) : index, index""",
        *"pq",
    )
    assert evaluate(schedule, 1, 9, 0, 0) == [2, 1]
    assert ["cancel-delinearize" in verdict.reason for verdict in schedule.skipped] == [True]


def test_a_loop_range_stands_in_for_disjoint():
    schedule = folded(
        """%x = affine.for %i = 0 to 8 iter_args(%sum = %b) -> index {
          %flat = affine.linearize_index [%a, %i] by (8) : index
          %d:2 = affine.delinearize_index %flat into (8) : index, index
          %next = arith.addi %sum, %d#1 : index
          affine.yield %next : index
        }""",
        "x",
    )
    assert (count(schedule, DELINEARIZE, LINEARIZE), evaluate(schedule, 5, 0, 0, 0)) == (0, [28])


def test_an_inner_unit_is_dropped_and_an_outer_bound_of_one_is_not():
    schedule = folded("%p, %q, %r = affine.delinearize_index %a into (1, 1, 4) : index, index, index", *"pqr")
    assert "into (1, 4)" in str(schedule)
    assert evaluate(schedule, -3, 0, 0, 0) == [-1, 0, 1]


def test_a_leading_zero_does_not_turn_an_element_into_a_promise():
    schedule = folded("%z = arith.constant 0 : index\n%x = affine.linearize_index [%z, %a, %b] by (4, 8) : index", "x")
    assert "linearize_index [%arg0, %arg1] by (8)" in str(schedule)


def test_constants_become_static_and_fold():
    schedule = folded(
        """%k = arith.constant 6 : index
        %m = arith.constant -7 : index
        %p, %q = affine.delinearize_index %m into (%k) : index, index
        %x = affine.linearize_index disjoint [%a, %b] by (%n, %k) : index""",
        *"pqx",
    )
    assert "disjoint [%arg0, %arg1] by (%arg3, 6)" in str(schedule)
    assert (count(schedule, DELINEARIZE), evaluate(schedule, 1, 2, 0, 3)) == (0, [-2, 5, 8])


def test_a_constant_basis_of_zero_is_left_alone():
    schedule = folded(
        "%z = arith.constant 0 : index\n%p, %q = affine.delinearize_index %a into (%z) : index, index", "p"
    )
    assert (count(schedule, DELINEARIZE), schedule.verdicts) == (1, [])


@pytest.mark.parametrize(("weight", "left", "value"), [(15, 0, 41), (14, 1, 39)])
def test_a_weighted_sum_cancels_as_far_as_its_weights_agree(weight, left, value):
    schedule = folded(
        f"""%d:3 = affine.delinearize_index %a into (3, 5) : index, index, index
        %x = affine.apply affine_map<(i, j, k, l) -> (i * {weight} + j * 5 + k + l)>(%d#0, %d#1, %d#2, %b)""",
        "x",
    )
    assert (min(count(schedule, DELINEARIZE), 1), evaluate(schedule, 37, 4, 0, 0)) == (left, [value])


def test_lowering_floors_a_negative_index():
    text = function(ARGUMENTS, "%p, %q = affine.delinearize_index %a into (%n) : index, index", p="index", q="index")
    schedule = rewritten(text, "expand-index-ops")
    assert (count(schedule, "arith.floordivsi"), evaluate(schedule, -7, 0, 0, 3)) == (1, [-3, 2])


@pytest.mark.parametrize(("base", "left"), [("%n", 0), ("%i", 1)])
def test_lowering_keeps_an_affine_access_valid(base, left):
    text = f"""func.func @f(%m: memref<?x?xindex>, %n: index) {{
      affine.for %i = 1 to 9 {{
        %row, %column = affine.delinearize_index %i into ({base}) : index, index
        %next = affine.apply affine_map<(j) -> (j + 1)>(%column)
        affine.store %i, %m[%row, %next] : memref<?x?xindex>
      }}
      return
    }}"""
    schedule = rewritten(text, "expand-index-ops")
    assert count(schedule, DELINEARIZE) == len(schedule.skipped) == left
