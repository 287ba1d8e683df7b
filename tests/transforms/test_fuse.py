from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from patterns.kit import seeded
from transforms.samples import LAYER, LAYER_INPUTS, MATMUL, assert_same, assert_stopped, count, filled, generics

import verif
from verif.transforms import ops
from verif.transforms.structured.box import Space


def loops_around(schedule, name):
    return sum(outer.name.startswith("scf.for") for outer in ops.ancestors(schedule.find(name).op))


@seeded(8)
@given(generics(kinds=["tensor"], then=True), st.integers(1, 4), st.booleans())
def test_fusing_a_random_producer(sample, size, forall):
    schedule = verif.Schedule(sample.text)
    tiled = schedule.tile_and_fuse(schedule.find("linalg.mul"), [size], forall=forall)
    assert schedule.find_all("linalg.generic", within=tiled.loops[0]) == schedule.find_all("linalg.generic")
    assert_same(sample.text, schedule, [*sample.inputs, 0])


@seeded(8)
@given(generics(kinds=["tensor"], then=True, reduces=False), st.integers(1, 4), st.integers(0, 3), st.booleans())
def test_fusing_a_random_consumer(sample, rows, columns, forall):
    schedule = verif.Schedule(sample.text)
    tile = schedule.tile_forall if forall else schedule.tile
    tiled = tile(schedule.find("linalg.generic"), [rows, columns][: len(sample.extents)])
    fused = schedule.fuse_consumer(schedule.find("linalg.mul"))
    assert fused.op.op.block == tiled.op.op.block
    assert_same(sample.text, schedule, [*sample.inputs, 0])


def test_a_chain_of_producers():
    schedule = verif.Schedule(LAYER)
    schedule.tile_and_fuse(schedule.find("linalg.square"), [2, 3])
    assert loops_around(schedule, "linalg.fill") == loops_around(schedule, "linalg.matmul") == 2
    assert_same(LAYER, schedule, LAYER_INPUTS)


@pytest.mark.parametrize(("sizes", "depth"), [([2], 1), ([2, 0, 2], 0)])
def test_a_destination_is_fused_unless_its_tiles_are_visited_again(sizes, depth):
    schedule = verif.Schedule(LAYER)
    schedule.tile_and_fuse(schedule.find("linalg.matmul"), sizes)
    assert loops_around(schedule, "linalg.fill") == depth
    assert bool(schedule.skipped) == (depth == 0)
    assert_same(LAYER, schedule, LAYER_INPUTS)


@pytest.mark.parametrize("cleanup", [False, True])
def test_cleanup_reaches_a_producer_behind_a_reshape(cleanup):
    text = """
    func.func @f(%a: tensor<24xf32>, %c: tensor<6x4xf32>) -> tensor<6x4xf32> {
      %s = linalg.square ins(%a : tensor<24xf32>) outs(%a : tensor<24xf32>) -> tensor<24xf32>
      %e = tensor.expand_shape %s [[0, 1]] output_shape [6, 4] : tensor<24xf32> into tensor<6x4xf32>
      %r = linalg.negf ins(%e : tensor<6x4xf32>) outs(%c : tensor<6x4xf32>) -> tensor<6x4xf32>
      return %r : tensor<6x4xf32>
    }"""
    schedule = verif.Schedule(text)
    schedule.tile_and_fuse(schedule.find("linalg.negf"), [2], cleanup=cleanup)
    assert loops_around(schedule, "linalg.square") == cleanup
    assert_same(text, schedule, [None, None])


SLICED = """
func.func @f(%a: tensor<6x4xi32>) -> tensor<3xi32> {
  %s = linalg.mul ins(%a, %a : tensor<6x4xi32>, tensor<6x4xi32>) outs(%a : tensor<6x4xi32>) -> tensor<6x4xi32>
  %r = tensor.extract_slice %s[2, 1] [1, 3] [1, 1] : tensor<6x4xi32> to tensor<3xi32>
  return %r : tensor<3xi32>
}"""


def test_a_rank_reducing_slice():
    schedule = verif.Schedule(SLICED)
    assert schedule.fuse_producer(schedule.find("tensor.extract_slice")).op.result.type.shape == [1, 3]
    assert count(schedule, "linalg.mul") == 1
    assert_same(SLICED, schedule, [None])


TWO_INSERTS = """
!t = tensor<?xi32>
#id = affine_map<(i) -> (i)>
func.func @f(%a: !t, %b: !t) -> (!t, i32) {
  %zero = arith.constant 0 : index
  %r:2 = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]} outs(%a, %b : !t, !t) {
  ^bb0(%x: i32, %y: i32):
    linalg.yield %y, %x : i32, i32
  } -> (!t, !t)
  %first = tensor.extract %r#0[%zero] : !t
  %n = tensor.dim %r#0, %zero : !t
  %e = tensor.empty(%n) : !t
  %d = linalg.sub ins(%r#0, %r#1 : !t, !t) outs(%e : !t) -> !t
  %s = linalg.mul ins(%d, %d : !t, !t) outs(%d : !t) -> !t
  return %s, %first : !t, i32
}"""


def test_consumers_of_several_inserts_with_other_users_in_between():
    schedule = verif.Schedule(TWO_INSERTS)
    schedule.tile(schedule.find("linalg.generic"), [2])
    schedule.rewrite("fuse-consumers")
    assert not schedule.skipped
    assert loops_around(schedule, "linalg.sub") == loops_around(schedule, "linalg.mul") == 1
    assert_same(TWO_INSERTS, schedule, [filled([5]), filled([5], 1)])


@pytest.fixture
def box_at_the_origin(monkeypatch):
    right = Space.box_of
    monkeypatch.setattr(Space, "box_of", lambda *given: {d: replace(s, offset=0) for d, s in right(*given).items()})


def test_gate_stops_a_producer_on_the_wrong_box(box_at_the_origin):
    schedule = verif.Schedule(SLICED)
    assert_stopped(schedule, lambda: schedule.fuse_producer(schedule.find("tensor.extract_slice")))


def test_gate_stops_a_consumer_on_the_wrong_box(box_at_the_origin):
    schedule = verif.Schedule(LAYER)
    schedule.tile(schedule.find("linalg.matmul"), [2])
    assert_stopped(schedule, lambda: schedule.fuse_consumer(schedule.find("linalg.square")))


@pytest.mark.parametrize("depth", [0, 3])
def test_a_consumer_runs_after_the_tiled_reduction(depth):
    schedule = verif.Schedule(LAYER)
    schedule.tile(schedule.find("linalg.matmul"), [2, 3, 2])
    schedule.fuse_consumer(schedule.find("linalg.square"))
    assert (loops_around(schedule, "linalg.matmul"), loops_around(schedule, "linalg.square")) == (3, 2)
    assert_same(LAYER, schedule, [[5, depth], [depth, 4], [5, 4], [5, 4]])


def test_a_loop_over_the_reduction_alone_takes_no_consumer():
    schedule = verif.Schedule(LAYER)
    schedule.tile(schedule.find("linalg.matmul"), [0, 0, 2])
    with pytest.raises(verif.Refused, match="does not build its operand with one insert_slice"):
        schedule.fuse_consumer(schedule.find("linalg.square"))


def test_a_consumer_of_the_reduction_and_of_an_earlier_consumer():
    text = LAYER.replace("return %r", "%s = linalg.sub ins(%r, %product : !t, !t) outs(%d : !t) -> !t\nreturn %s")
    schedule = verif.Schedule(text)
    schedule.tile(schedule.find("linalg.matmul"), [2, 3, 2])
    schedule.rewrite("fuse-consumers")
    assert (loops_around(schedule, "linalg.sub"), schedule.skipped) == (2, [])
    assert_same(text, schedule, LAYER_INPUTS)


def test_only_a_slice_has_a_producer_to_fuse():
    schedule = verif.Schedule(MATMUL)
    schedule.tile(schedule.find("linalg.matmul"), [2])
    with pytest.raises(verif.Refused, match=r"is not a tensor\.extract_slice"):
        schedule.fuse_producer(schedule.find("affine.min"))


def test_a_producer_is_fused_into_a_given_loop():
    schedule = verif.Schedule("""!t = tensor<?xf32>
    func.func @f(%a: !t, %out: !t) -> !t {
      %x = linalg.exp ins(%a : !t) outs(%out : !t) -> !t
      %y = linalg.tanh ins(%x : !t) outs(%out : !t) -> !t
      return %y : !t
    }""")
    (loop,) = schedule.tile(schedule.find("linalg.tanh"), [4]).loops
    with pytest.raises(verif.Refused, match="takes no slice"):
        schedule.fuse_into(schedule.find("func.return"), loop)
    assert schedule.fuse_into(schedule.find("linalg.exp"), loop) == [schedule.find("linalg.exp", within=loop)]
