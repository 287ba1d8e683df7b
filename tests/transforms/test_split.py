import pytest
from hypothesis import given
from hypothesis import strategies as st
from patterns.kit import seeded
from transforms.samples import (
    MATMUL,
    STATIC_MATMUL,
    TOTAL,
    assert_same,
    assert_stopped,
    count,
    filled,
    generics,
    pad,
    pads,
)

import verif
from verif.transforms.structured import formulas, linalg_space

POINTS = st.sampled_from([1, 2, 3, 5, "%p", "%p", "N floordiv 2", "N - 1"])


@seeded(25)
@given(generics(), st.integers(0, 1), POINTS, st.integers(-2, 9))
def test_split_of_a_random_op(sample, dim, at, p):
    schedule = verif.Schedule(sample.text)
    parts = schedule.split(schedule.find("linalg.generic"), dim % len(sample.extents), at)
    assert count(schedule, "linalg.generic") == sum(part is not None for part in parts)
    assert_same(sample.text, schedule, [*sample.inputs, p])


@seeded(6)
@given(generics(plain=True), st.lists(st.sampled_from([0, 1, 3, "%p"]), min_size=2, max_size=3), st.integers(-2, 9))
def test_multi_way_split_of_a_random_op(sample, chunks, p):
    schedule = verif.Schedule(sample.text)
    assert len(schedule.split_many(schedule.find("linalg.generic"), 0, chunks)) == len(chunks) + 1
    assert_same(sample.text, schedule, [*sample.inputs, p])


@seeded(6)
@given(generics(), st.integers(2, 4))
def test_peeling_a_random_op(sample, multiple):
    schedule = verif.Schedule(sample.text)
    schedule.peel(schedule.find("linalg.generic"), 0, multiple)
    assert_same(sample.text, schedule, [*sample.inputs, 0])


@seeded(8)
@given(pads(), POINTS, st.integers(0, 4))
def test_split_of_a_random_pad(sample, at, p):
    schedule = verif.Schedule(sample.text)
    schedule.split(schedule.find("tensor.pad"), 0, at)
    assert_same(sample.text, schedule, [*sample.inputs, p])


def test_parts_can_be_split_again():
    schedule = verif.Schedule(STATIC_MATMUL)
    low, high = schedule.split(schedule.find("linalg.matmul"), dim=0, at=5)
    parts = [*schedule.split(low, dim=1, at=4), *schedule.split(high, dim=2, at=3)]
    assert [part.op.result.type.shape for part in parts] == [[5, 4], [5, 8], [7, 12], [7, 12]]
    assert_same(STATIC_MATMUL, schedule, [None, None, None, 0])


def test_several_results():
    text = """
    !t = tensor<?xi32>
    #id = affine_map<(i) -> (i)>
    func.func @f(%a: !t, %b: !t, %p: index) -> (!t, !t) {
      %r:2 = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]} outs(%a, %b : !t, !t) {
      ^bb0(%x: i32, %y: i32):
        linalg.yield %y, %x : i32, i32
      } -> (!t, !t)
      return %r#0, %r#1 : !t, !t
    }"""
    schedule = verif.Schedule(text)
    schedule.split(schedule.find("linalg.generic"), 0, "%p")
    assert_same(text, schedule, [filled([5]), filled([5], 1), 2])


@pytest.mark.parametrize(("at", "kept"), [(0, 1), (-3, 1), (12, 0), (99, 0)])
def test_an_empty_part_leaves_the_op_and_says_so(at, kept):
    schedule = verif.Schedule(STATIC_MATMUL)
    before, op = str(schedule), schedule.find("linalg.matmul")
    parts = schedule.split(op, 0, at)
    assert parts[kept] is op and parts[1 - kept] is None
    assert str(schedule) == before and "empty part" in schedule.notes[0]


def test_reordering_a_float_reduction_needs_permission():
    schedule = verif.Schedule(TOTAL)
    assert (
        assert_stopped(schedule, lambda: schedule.split(schedule.find("linalg.reduce"), 1, 1)).kind == "reassociation"
    )
    schedule = verif.Schedule(TOTAL, reassociate=True)
    assert all(schedule.split(schedule.find("linalg.reduce"), 1, 1))


PACK = """
func.func @f(%a: tensor<?x6xi32>, %c: tensor<3x?x4x2xi32>, %v: i32) -> tensor<3x?x4x2xi32> {
  %r = linalg.pack %a padding_value(%v : i32) outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [4, 2]
      into %c : tensor<?x6xi32> -> tensor<3x?x4x2xi32>
  return %r : tensor<3x?x4x2xi32>
}"""
SOFTMAX = """
func.func @f(%a: tensor<?x8xf32>, %c: tensor<?x8xf32>) -> tensor<?x8xf32> {
  %r = linalg.softmax dimension(1) ins(%a : tensor<?x8xf32>) outs(%c : tensor<?x8xf32>) -> tensor<?x8xf32>
  return %r : tensor<?x8xf32>
}"""


@pytest.mark.parametrize("dim", [0, 1])
def test_pack(dim):
    schedule = verif.Schedule(PACK)
    assert all(schedule.split(schedule.find("linalg.pack"), dim, 2))
    assert_same(PACK, schedule, [filled([10, 6]), [3, 3, 4, 2], 99])


def test_softmax_splits_only_across_its_rows():
    schedule = verif.Schedule(SOFTMAX)
    with pytest.raises(verif.Refused, match="dimension 1 cannot be cut"):
        schedule.split(schedule.find("linalg.softmax"), 1, 2)
    assert all(schedule.split(schedule.find("linalg.softmax"), 0, 2))
    assert_same(SOFTMAX, schedule, [[3, 8], [3, 8]])


def test_other_ops_are_refused_by_name():
    schedule = verif.Schedule(MATMUL)
    with pytest.raises(verif.Refused, match=r"func\.return cannot be cut"):
        schedule.split(schedule.find("func.return"), 0, 1)


@pytest.mark.parametrize(
    ("dim", "at", "message"),
    [
        (3, 1, r"no dimension 3; its dimensions are 0 \(parallel, extent \?\), 1 .*, 2 \(reduction"),
        (-1, 1, "no dimension -1"),
        (0, "%q", "%q is no argument; the index arguments are %p"),
        (0, "%a", "must have the type index"),
        (0, "N +", "is not a point"),
        (0, "1, 2", "is not a point"),
        (0, 1.5, "expected an integer"),
        (0, 1 << 70, "beyond the range"),
    ],
)
def test_bad_requests(dim, at, message):
    schedule = verif.Schedule(MATMUL)
    with pytest.raises(verif.InputError, match=message):
        schedule.split(schedule.find("linalg.matmul"), dim, at)


def test_a_point_that_may_divide_by_zero_needs_an_assumption():
    schedule = verif.Schedule(MATMUL)
    assert_stopped(schedule, lambda: schedule.split(schedule.find("linalg.matmul"), 0, "N floordiv %p"))
    schedule = verif.Schedule(MATMUL, assume="%p >= 1")
    assert all(schedule.split(schedule.find("linalg.matmul"), 0, "N floordiv %p"))


def test_gate_stops_a_split_that_clamps_only_from_above(monkeypatch):
    monkeypatch.setattr(formulas, "clamp", lambda number, low, high, order: order.min(number, high))
    schedule = verif.Schedule(MATMUL)
    verdict = assert_stopped(schedule, lambda: schedule.split(schedule.find("linalg.matmul"), 0, "%p"))
    assert verdict.kind == "undefined" and verdict.counterexample.inputs[3] < 0


def test_gate_stops_a_multi_way_split_that_drops_a_part(monkeypatch):
    right = formulas.split_parts
    monkeypatch.setattr(formulas, "split_parts", lambda *given: right(*given)[1:])
    schedule = verif.Schedule(STATIC_MATMUL)
    assert_stopped(schedule, lambda: schedule.split_many(schedule.find("linalg.matmul"), 0, [2, 3]))


def test_gate_stops_a_peel_that_does_not_offset_the_index(monkeypatch):
    monkeypatch.setattr(linalg_space, "shift_uses", lambda *_: None)
    schedule = verif.Schedule("""
    func.func @f(%c: tensor<?xindex>) -> tensor<?xindex> {
      %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
          outs(%c : tensor<?xindex>) {
      ^bb0(%old: index):
        %i = linalg.index 0 : index
        linalg.yield %i : index
      } -> tensor<?xindex>
      return %r : tensor<?xindex>
    }""")
    assert_stopped(schedule, lambda: schedule.peel(schedule.find("linalg.generic"), 0, 4))


def test_gate_stops_a_pad_whose_sides_are_swapped(monkeypatch):
    right = formulas.pad_window
    monkeypatch.setattr(formulas, "pad_window", lambda *given: [right(*given)[at] for at in (0, 1, 3, 2)])
    schedule = verif.Schedule(pad([4], [False], [1], [3]))
    assert_stopped(schedule, lambda: schedule.split(schedule.find("tensor.pad"), 0, 3))


def test_a_memref_without_strides_is_refused():
    schedule = verif.Schedule("""!tiled = memref<8xf32, affine_map<(i) -> (i floordiv 2, i mod 2)>>
    func.func @f(%a: !tiled, %b: memref<8xf32>) {
      linalg.copy ins(%a : !tiled) outs(%b : memref<8xf32>)
      return
    }""")
    with pytest.raises(verif.Refused, match="has no strides"):
        schedule.split(schedule.find("linalg.copy"), 0, 3)


@pytest.mark.parametrize("point", ["(" * 50_000 + "1" + ")" * 50_000, "N" + " + N" * 30_000], ids=["deep", "long"])
def test_a_huge_point_is_refused(point):
    schedule = verif.Schedule(
        """func.func @f(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
          %r = linalg.exp ins(%a : tensor<?xf32>) outs(%b : tensor<?xf32>) -> tensor<?xf32>
          return %r : tensor<?xf32>
        }"""
    )
    with pytest.raises(verif.InputError, match="at most 500 characters"):
        schedule.split(schedule.find("linalg.exp"), dim=0, at=point)
