"""The index arithmetic of the rewrites, against NumPy."""

from math import prod

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from patterns.kit import grouped_shapes, numbered, ranges_in, seeded, take

from verif.transforms.patterns import indices, views
from verif.transforms.patterns.bubble_slice import collapsed_slice, expanded_slice
from verif.transforms.patterns.indices import Range

SHAPES = st.lists(st.integers(1, 5), min_size=1, max_size=4)
STRIDES = (1, 1, 1, 2, 3, -1, -2)


@seeded(100)
@given(SHAPES, st.data())
def test_digits_and_linearize_are_numpys(shape, data):
    flat = data.draw(st.integers(0, prod(shape) - 1))
    digits = indices.digits(flat, shape[1:])
    assert tuple(digits) == np.unravel_index(flat, shape)
    assert indices.linearize(digits, shape[1:]) == np.ravel_multi_index(digits, shape)


def test_only_the_first_digit_of_a_negative_number_is_negative():
    assert indices.digits(-1, [3, 5]) == [-1, 2, 4]


@seeded(100)
@given(st.integers(1, 30), st.data())
def test_a_composed_slice_is_the_slice_of_a_slice(extent, data):
    outer = data.draw(ranges_in(extent, STRIDES))
    inner = data.draw(ranges_in(outer.size, STRIDES))
    array = numbered(extent)
    assert np.array_equal(take(array, [indices.compose(outer, inner)]), take(take(array, [outer]), [inner]))


def test_an_empty_composed_slice_is_clamped_into_its_source():
    merged = indices.compose(Range(1, 5, 2), Range(5, 0))
    assert merged.offset == 11
    assert indices.clamp(merged, 10, min, max) == Range(10, 0, 2)


@seeded(100)
@given(SHAPES, st.data())
def test_stitched_indices_pick_the_slice(shape, data):
    taken, array = data.draw(ranges_in(prod(shape), STRIDES)), numbered(*shape)
    picked = [array[tuple(indices.stitched_index(taken, counter, shape))] for counter in range(taken.size)]
    assert picked == take(array.reshape(-1), [taken]).tolist()


@seeded(200)
@given(SHAPES, st.data())
def test_a_collapsed_slice_exists_just_when_the_box_is_evenly_spaced(shape, data):
    box, array = [data.draw(ranges_in(extent, STRIDES)) for extent in shape], numbered(*shape)
    wanted = take(array, box).reshape(-1)
    found = collapsed_slice(box, shape, [range(len(shape))])
    assert (found is not None) == (len(set(np.diff(wanted))) <= 1)
    assert found is None or np.array_equal(take(array.reshape(-1), found), wanted)


@seeded(200)
@given(grouped_shapes(), st.data())
def test_an_expanded_slice_has_the_same_elements(groups, data):
    shape, joined = [size for group in groups for size in group], [prod(group) for group in groups]
    ranges, array = [data.draw(ranges_in(extent, STRIDES)) for extent in joined], numbered(*shape)
    found = expanded_slice(ranges, shape, views.consecutive([len(group) for group in groups]))
    wanted = take(array.reshape(joined), ranges)
    assert found is None or np.array_equal(take(array, found).reshape(wanted.shape), wanted)


@seeded(200)
@given(SHAPES, st.data())
def test_a_contiguous_slice_expands_just_when_it_is_a_box(shape, data):
    taken = data.draw(ranges_in(prod(shape), [1]))
    places = np.unravel_index(np.arange(taken.offset, taken.offset + taken.size), shape)
    is_box = prod(np.ptp(along) + 1 for along in places) == taken.size
    assert (expanded_slice([taken], shape, [range(len(shape))]) is not None) == is_box


def test_concat_offsets_are_the_running_sums():
    assert indices.concat_offsets([2, 0, 5]) == [0, 2, 2, 7]
