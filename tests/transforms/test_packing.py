"""Splitting and fusing `linalg.pack`, `linalg.unpack` and `linalg.softmax`."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from patterns.kit import seeded
from transforms.samples import assert_same, assert_stopped, filled, spelled

import verif
from verif.transforms.structured import formulas, tensor_spaces

PAIRS = st.tuples(st.integers(1, 3), st.integers(1, 3))
LAYOUTS = st.tuples(PAIRS, PAIRS, st.permutations([0, 1]), st.booleans())
SQUARE = "%{} = linalg.mul ins(%{x}, %{x} : !plain, !plain) outs(%a : !plain) -> !plain"


def packing(body, result, counts=(3, 2), tiles=(2, 3), order=(1, 0), dynamic=True):
    """`%a` is plain, and `%c` is packed."""
    plain, packed = [n * tile for n, tile in zip(counts, tiles)], [*(counts[axis] for axis in order), *tiles]
    layout = f"outer_dims_perm = {list(order)} inner_dims_pos = [0, 1] inner_tiles = {list(tiles)}"
    text = f"""
    !plain = {spelled(plain, [dynamic] * 2)}
    !packed = {spelled(packed, [dynamic, dynamic, False, False])}
    func.func @f(%a: !plain, %c: !packed, %p: index) -> {result} {{
      {body.replace("LAYOUT", layout)}
      return %r : {result}
    }}"""
    return text, [filled(plain), filled(packed, 1), 1]


def pack(*layout):
    return packing(
        f"{SQUARE.format('s', x='a')}\n%r = linalg.pack %s LAYOUT into %c : !plain -> !packed", "!packed", *layout
    )


def unpack(*layout):
    body = f"%u = linalg.unpack %c LAYOUT into %a : !packed -> !plain\n{SQUARE.format('r', x='u')}"
    return packing(body, "!plain", *layout)


@seeded(6)
@given(LAYOUTS, st.integers(0, 1), st.sampled_from([1, 2, "%p"]))
def test_split_of_a_random_pack(layout, dim, at):
    text, inputs = pack(*layout)
    schedule = verif.Schedule(text)
    schedule.split(schedule.find("linalg.pack"), dim, at)
    assert_same(text, schedule, inputs)


@seeded(5)
@given(LAYOUTS, PAIRS)
def test_a_random_pack_as_a_consumer_of_whole_tiles(layout, sizes):
    text, inputs = pack(*layout)
    schedule = verif.Schedule(text)
    tiled = schedule.tile(schedule.find("linalg.mul"), [size * tile for size, tile in zip(sizes, layout[1])])
    assert schedule.fuse_consumer(schedule.find("linalg.pack")).op.op.block == tiled.op.op.block
    assert_same(text, schedule, inputs)


def test_a_pack_is_no_consumer_of_parts_of_tiles():
    schedule = verif.Schedule(pack()[0])
    schedule.tile(schedule.find("linalg.mul"), [3])
    assert_stopped(schedule, lambda: schedule.fuse_consumer(schedule.find("linalg.pack")))


@seeded(6)
@given(LAYOUTS, PAIRS)
def test_a_random_unpack_as_a_producer(layout, sizes):
    text, inputs = unpack(*layout)
    schedule = verif.Schedule(text)
    tiled = schedule.tile_and_fuse(schedule.find("linalg.mul"), sizes)
    assert schedule.find_all("linalg.unpack", within=tiled.loops[-1]) and not schedule.skipped
    assert_same(text, schedule, inputs)


def softmax(shape, dynamic, along):
    kind = spelled(shape, dynamic).replace("i32", "f32")
    return f"""func.func @f(%a: {kind}, %p: index) -> {kind} {{
      %r = linalg.softmax dimension({along}) ins(%a : {kind}) outs(%a : {kind}) -> {kind}
      return %r : {kind}
    }}"""


@seeded(5)
@given(PAIRS, st.tuples(st.booleans(), st.booleans()), st.integers(0, 1), st.integers(-1, 4))
def test_split_of_a_random_softmax(shape, dynamic, along, p):
    schedule = verif.Schedule(text := softmax(shape, dynamic, along))
    assert all(schedule.split(schedule.find("linalg.softmax"), 1 - along, "%p"))
    assert_same(text, schedule, [filled(shape), p])


def test_gate_stops_a_pack_whose_source_is_not_scaled(monkeypatch):
    monkeypatch.setattr(formulas, "pack_window", lambda offset, size, tile: (offset, size * tile))
    schedule = verif.Schedule(pack()[0])
    assert_stopped(schedule, lambda: schedule.split(schedule.find("linalg.pack"), 0, 1))


def test_gate_stops_an_unpack_that_is_not_trimmed(monkeypatch):
    monkeypatch.setattr(formulas, "unpack_window", lambda offset, size, tile: (offset // tile, -(-size // tile), 0))
    schedule = verif.Schedule(unpack()[0])
    schedule.tile(schedule.find("linalg.mul"), [3])
    assert_stopped(schedule, lambda: schedule.fuse_producer(schedule.find("tensor.extract_slice:0")))


def test_gate_stops_a_softmax_that_is_cut_along_its_rows():
    schedule = verif.Schedule(softmax([2, 4], [False] * 2, 1))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tensor_spaces.SoftmaxSpace, "normalised", property(lambda _: 0, lambda *_: None), raising=False)
        assert_stopped(schedule, lambda: schedule.split(schedule.find("linalg.softmax"), 1, 2))
