import pytest
from hypothesis import given
from hypothesis import strategies as st
from patterns.kit import seeded
from transforms.samples import MATMUL, STATIC_MATMUL, assert_same, assert_stopped, count, filled, generics

import verif
from verif.transforms.structured import formulas

SIZES = st.lists(st.sampled_from([0, 1, 2, 3, 4]), min_size=2, max_size=2)


@seeded(14)
@given(generics(), SIZES, st.booleans())
def test_tiling_a_random_op(sample, sizes, swap):
    schedule, rank = verif.Schedule(sample.text), len(sample.extents)
    tiled = schedule.tile(schedule.find("linalg.generic"), sizes[:rank], [rank - 1] * swap)
    assert len(tiled.loops) == count(schedule, "scf.for") == sum(map(bool, sizes[:rank]))
    assert_same(sample.text, schedule, [*sample.inputs, 0])


@seeded(5)
@given(generics(plain=True), st.integers(-1, 4), st.booleans())
def test_a_dynamic_tile_size_may_have_any_value(sample, p, parallel):
    schedule = verif.Schedule(sample.text)
    tile = schedule.tile_forall if parallel and sample.reduction != 0 else schedule.tile
    tile(schedule.find("linalg.generic"), ["%p"])
    assert_same(sample.text, schedule, [*sample.inputs, p])


@seeded(8)
@given(generics(), SIZES, st.sampled_from(["sizes", "threads"]))
def test_tiling_a_random_op_with_forall(sample, sizes, how):
    schedule = verif.Schedule(sample.text)
    sizes = [0 if dim == sample.reduction else size for dim, size in enumerate(sizes[: len(sample.extents)])]
    schedule.tile_forall(schedule.find("linalg.generic"), **{how: sizes})
    assert count(schedule, "scf.forall") == any(sizes)
    assert_same(sample.text, schedule, [*sample.inputs, 0])


@seeded(5)
@given(generics(plain=True), st.integers(1, 5))
def test_multi_size_tiling_of_a_random_op(sample, target):
    schedule = verif.Schedule(sample.text)
    assert schedule.tile_multi_size(schedule.find("linalg.generic"), 0, target)
    assert_same(sample.text, schedule, [*sample.inputs, 0])


@seeded(5)
@given(generics(plain=True), st.integers(1, 4))
def test_continuous_tiling_of_a_random_op(sample, target):
    schedule = verif.Schedule(sample.text)
    assert schedule.tile_continuous(schedule.find("linalg.generic"), 0, target)
    assert_same(sample.text, schedule, [*sample.inputs, 0])


@seeded(200)
@given(st.integers(0, 300), st.integers(1, 40), st.integers(1, 6))
def test_the_sizes_cover_the_extent_exactly(units, target, divisor):
    extent = units * divisor
    low, high, point = formulas.multi_sizes(extent, target, divisor)
    assert low % divisor == 0 and high == low + divisor and 0 <= point <= extent
    assert point % max(low, 1) == 0 and (extent - point) % high == 0
    runs = formulas.continuous_sizes(extent, target)
    assert sum(length for _, length in runs) == extent and all(length % size == 0 for size, length in runs)


def test_multi_size_tiles_of_a_static_op_are_static():
    schedule = verif.Schedule(MATMUL.replace("?x?", "13x13"))
    op = schedule.find("linalg.matmul")
    assert schedule.multi_tile_sizes(op, 0, target=3) == [2, 3, 4]
    assert [tiled.op.op.result.type.shape for tiled in schedule.tile_multi_size(op, 0, 3)] == [[2, 13], [3, 13]]


def test_dynamic_sizes_come_as_handles():
    schedule = verif.Schedule(MATMUL)
    op = schedule.find("linalg.matmul")
    low, _, point = schedule.multi_tile_sizes(op, 0, target=3)
    schedule.tile(schedule.split(op, 0, point)[0], [low])
    for rows in (0, 7):
        assert_same(MATMUL, schedule, [[rows, 2], [2, 3], [rows, 3], 0])


def test_interchange_orders_the_loops():
    schedule = verif.Schedule(STATIC_MATMUL)
    tiled = schedule.tile(schedule.find("linalg.matmul"), [2, 3, 4], interchange=[2, 0, 1])
    assert [loop.op.operands[2].owner.attributes["value"].value for loop in tiled.loops] == [4, 2, 3]


def test_forall_over_a_reduction_is_refused():
    schedule = verif.Schedule(STATIC_MATMUL)
    assert_stopped(schedule, lambda: schedule.tile_forall(schedule.find("linalg.matmul"), [0, 0, 4]))


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (lambda s, op: s.tile(op, [1, 1, 1, 1]), "got 4 tile sizes"),
        (lambda s, op: s.tile(op, [-1]), "cannot be negative"),
        (lambda s, op: s.tile(op, [2, 2], [0, 0]), "interchange"),
        (lambda s, op: s.tile_multi_size(op, 0, 4, divisor=5), "cannot cover the extent 12"),
        (lambda s, op: s.tile_continuous(op, 0, 0), "must be a positive integer"),
    ],
)
def test_bad_requests(step, message):
    schedule = verif.Schedule(STATIC_MATMUL)
    with pytest.raises(verif.InputError, match=message):
        step(schedule, schedule.find("linalg.matmul"))


@pytest.mark.parametrize(
    "step",
    [
        lambda s, op: s.tile(op, [4]),
        lambda s, op: s.tile_forall(op, [4]),
        lambda s, op: s.tile_multi_size(op, 0, 4),
    ],
    ids=["for", "forall", "multi-size"],
)
def test_gate_stops_tiles_that_are_one_too_large(monkeypatch, step):
    monkeypatch.setattr(formulas, "tile_size", lambda extent, offset, step, order: step + 1)
    schedule = verif.Schedule(MATMUL)
    assert_stopped(schedule, lambda: step(schedule, schedule.find("linalg.matmul")))


def test_gate_stops_continuous_tiles_that_leave_out_the_last_run(monkeypatch):
    right = formulas.continuous_sizes
    monkeypatch.setattr(formulas, "continuous_sizes", lambda *given: right(*given)[:-1])
    schedule = verif.Schedule(MATMUL)
    assert_stopped(schedule, lambda: schedule.tile_continuous(schedule.find("linalg.matmul"), 0, 4))


def loop(lower, upper, step):
    bounds = "".join(
        f"%{name} = "
        + ("affine.apply affine_map<(i) -> (i)>(%p)\n" if value == "%p" else f"arith.constant {value} : index\n")
        for name, value in (("lower", lower), ("upper", upper), ("step", step))
    )
    return f"""
    func.func @f(%a: tensor<16xindex>, %p: index) -> tensor<16xindex> {{
      {bounds}
      %r = scf.for %i = %lower to %upper step %step iter_args(%t = %a) -> tensor<16xindex> {{
        %size = affine.min affine_map<(i)[u, s] -> (s, u - i)>(%i)[%upper, %step]
        %next = tensor.insert %size into %t[%i] : tensor<16xindex>
        scf.yield %next : tensor<16xindex>
      }}
      return %r : tensor<16xindex>
    }}"""


@seeded(14)
@given(
    st.sampled_from([0, 3, "%p"]),
    st.sampled_from([2, 11, 12, "%p"]),
    st.integers(1, 4),
    st.sampled_from(["partial", "first", "last"]),
    st.integers(0, 15),
)
def test_peeling_a_random_loop(lower, upper, step, iteration, p):
    schedule = verif.Schedule(text := loop(lower, upper, step))
    _, peeled = schedule.peel_loop(schedule.find("scf.for"), iteration)
    assert count(schedule, "scf.for") == 1 + (peeled is not None)
    assert_same(text, schedule, [filled([16]), p])


def test_peeling_removes_the_minimum_and_handles_follow_into_the_main_loop():
    schedule = verif.Schedule(MATMUL)
    tiled = schedule.tile(schedule.find("linalg.matmul"), [4])
    main, _ = schedule.peel_loop(tiled.loops[0])
    assert count(schedule, "affine.min") == 0
    assert schedule.find("linalg.matmul", within=main) is tiled.op


def test_gate_stops_a_peel_that_forgets_loops_that_do_not_run(monkeypatch):
    monkeypatch.setattr(formulas, "peel_point", lambda lower, upper, step, order: upper - (upper - lower) % step)
    schedule = verif.Schedule(loop("%p", 11, 4))
    assert_stopped(schedule, lambda: schedule.peel_loop(schedule.find("scf.for")))


@pytest.mark.parametrize("iteration", ["first", "last"])
def test_gate_stops_a_peel_that_runs_an_iteration_of_an_empty_loop(monkeypatch, iteration):
    def unguarded(lower, upper, step, iteration, order):
        return [lower + step if iteration == "first" else upper - 1] * 2

    monkeypatch.setattr(formulas, "peel_bounds", unguarded)
    schedule = verif.Schedule(loop(3, "%p", 1))
    assert_stopped(schedule, lambda: schedule.peel_loop(schedule.find("scf.for"), iteration))


def test_continuous_tiles_of_a_dynamic_op_are_static():
    schedule = verif.Schedule(MATMUL)
    tilings = schedule.tile_continuous(schedule.find("linalg.matmul"), 0, 6)
    assert [tiled.op.op.result.type.shape[0] for tiled in tilings] == [6, 4, 2, 1]


def test_tile_loops_are_perfectly_nested():
    schedule = verif.Schedule(MATMUL)
    outer, *_ = schedule.tile(schedule.find("linalg.matmul"), [2, 3, "%p"]).loops
    assert [op.name for op in outer.op.regions[0].blocks[0].operations] == ["scf.for", "scf.yield"]
