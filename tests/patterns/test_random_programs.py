"""Rewrites random programs through the gate, and compares what they then compute with NumPy."""

from math import prod

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from patterns.kit import (
    Arguments,
    count,
    evaluate,
    function,
    grouped_shapes,
    numbered,
    ranges_in,
    rewritten,
    seeded,
    take,
    tensor,
)

from verif.transforms.patterns import views
from verif.transforms.patterns.bubble_slice import collapsed_slice, expanded_slice

BASES = st.lists(st.integers(1, 6), min_size=2, max_size=4)


def slice_of(arguments, value, shape, ranges):
    """A slice `%s` that drops some of its unit dimensions, and its static shape."""
    lists, sizes = arguments.slice(ranges)
    sizes = [size for size in sizes if size != "1" or not arguments.is_dynamic()]
    return f"%s = tensor.extract_slice {value}{lists} : {tensor(shape)} to {tensor(sizes)}", sizes


def assert_slice(schedule, arguments, array, wanted, sizes):
    (got,) = evaluate(schedule, array, *arguments.values)
    assert got.ndim == len(sizes)
    assert np.array_equal(got.squeeze(), wanted.squeeze())


def collapse_case(groups, data, names):
    arguments, joined = Arguments(data), [prod(group) for group in groups]
    typed = [["?" if arguments.is_dynamic() else size for size in group] for group in groups]
    source = tensor([size for group in typed for size in group])
    middle = ["?" if "?" in group else prod(group) for group in typed]
    ranges = [data.draw(ranges_in(extent, smallest=0)) for extent in joined]
    line, sizes = slice_of(arguments, "%c", middle, ranges)
    reassociation = views.consecutive([len(group) for group in groups])
    body = f"%c = tensor.collapse_shape %t {reassociation} : {source} into {tensor(middle)}\n{line}"
    schedule = rewritten(function(arguments.signature(f"%t: {source}"), body, s=tensor(sizes)), names)
    array = numbered(*(size for group in groups for size in group))
    assert_slice(schedule, arguments, array, take(array.reshape(joined), ranges), sizes)
    is_static = not arguments.values and "?" not in middle
    return schedule, is_static and expanded_slice(ranges, array.shape, reassociation) is not None


@pytest.mark.parametrize("name", ["slice-through-collapse", "slice-through-collapse-forall"])
@seeded(20)
@given(grouped_shapes().filter(lambda groups: max(map(len, groups)) > 1), st.data())
def test_slice_through_collapse(name, groups, data):
    schedule, _ = collapse_case(groups, data, name)
    assert (len(schedule.verdicts), schedule.skipped) == (1, [])


@seeded(20)
@given(grouped_shapes().filter(lambda groups: max(map(len, groups)) > 1), st.data())
def test_bubble_up_through_collapse(groups, data):
    schedule, is_box = collapse_case(groups, data, "bubble-up-slice")
    assert schedule.verdicts or not is_box


@seeded(25)
@given(grouped_shapes().filter(lambda groups: max(map(len, groups)) > 1), st.data())
def test_bubble_up_through_expand(groups, data):
    arguments, shape = Arguments(data), [size for group in groups for size in group]
    array, reassociation = numbered(*map(prod, groups)), views.consecutive([len(group) for group in groups])
    ranges = [data.draw(ranges_in(extent)) for extent in shape]
    line, sizes = slice_of(arguments, "%e", shape, ranges)
    body = (
        f"%e = tensor.expand_shape %t {reassociation} output_shape {shape} : {tensor(array.shape)} into {tensor(shape)}"
    )
    text = function(arguments.signature(f"%t: {tensor(array.shape)}"), f"{body}\n{line}", s=tensor(sizes))
    schedule = rewritten(text, "bubble-up-slice")
    assert_slice(schedule, arguments, array, take(array.reshape(shape), ranges), sizes)
    assert schedule.verdicts or arguments.values or collapsed_slice(ranges, shape, reassociation) is None


@seeded(20)
@given(st.lists(st.integers(1, 9), min_size=1, max_size=2), st.data())
def test_merge_extracts(shape, data):
    arguments, array = Arguments(data), numbered(*shape)
    outer = [data.draw(ranges_in(extent)) for extent in shape]
    inner = [data.draw(ranges_in(taken.size, smallest=0)) for taken in outer]
    lists, middle = arguments.slice(outer)
    line, sizes = slice_of(arguments, "%m", middle, inner)
    body = f"%m = tensor.extract_slice %t{lists} : {tensor(shape)} to {tensor(middle)}\n{line}"
    schedule = rewritten(function(arguments.signature(f"%t: {tensor(shape)}"), body, s=tensor(sizes)), "merge-slices")
    assert count(schedule, views.EXTRACT) <= 1
    assert_slice(schedule, arguments, array, take(take(array, outer), inner), sizes)


def spelled(arguments, shape):
    """The basis of `shape`, with or without its outer bound."""
    return ", ".join(arguments.any(size) for size in shape[arguments.is_dynamic() :])


@pytest.mark.parametrize("name", ["fold-index-ops", "expand-index-ops"])
@seeded(20)
@given(BASES, st.data())
def test_delinearize_of_linearize(name, shape, data):
    cut = data.draw(st.integers(0, len(shape) - 1))
    merged = [*shape[:cut], prod(shape[cut : cut + 2]), *shape[cut + 2 :]]
    joined, parted = data.draw(st.permutations([shape, merged]))
    arguments, digits = Arguments(data), [data.draw(st.integers(0, size - 1)) for size in joined]
    names = [f"d{number}" for number in range(len(parted))]
    listed = ", ".join(map(arguments.dynamic, digits))
    body = f"""%x = affine.linearize_index disjoint [{listed}] by ({spelled(arguments, joined)}) : index
        {", ".join(f"%{name}" for name in names)} = affine.delinearize_index %x into ({spelled(arguments, parted)})
            : {", ".join(["index"] * len(names))}"""
    schedule = rewritten(function(arguments.signature(), body, **dict.fromkeys(names, "index")), name)
    assert tuple(evaluate(schedule, *arguments.values)) == np.unravel_index(
        np.ravel_multi_index(digits, joined), parted
    )
    if name == "expand-index-ops":
        assert "affine." not in str(schedule)


@seeded(20)
@given(BASES, st.data())
def test_linearize_of_some_digits(shape, data):
    arguments, flat = Arguments(data), data.draw(st.integers(0, prod(shape) - 1))
    start = data.draw(st.integers(0, len(shape) - 2))
    stop = data.draw(st.integers(start + 2, len(shape)))
    basis = [arguments.any(size) for size in shape]
    listed = ", ".join(f"%d#{digit}" for digit in range(start, stop))
    body = f"""%d:{len(shape)} = affine.delinearize_index {arguments.dynamic(flat)}
            into ({", ".join(basis[arguments.is_dynamic() :])}) : {", ".join(["index"] * len(shape))}
        %x = affine.linearize_index [{listed}] by ({", ".join(basis[start + arguments.is_dynamic() : stop])}) : index"""
    schedule = rewritten(function(arguments.signature(), body, x="index"), "fold-index-ops")
    wanted = np.ravel_multi_index(np.unravel_index(flat, shape)[start:stop], shape[start:stop])
    assert evaluate(schedule, *arguments.values) == [wanted]
    assert count(schedule, "affine.linearize_index") == 0


@seeded(10)
@given(st.lists(st.integers(0, 3), min_size=1, max_size=4), st.integers(0, 1), st.data())
def test_decompose_concat(lengths, axis, data):
    arguments = Arguments(data)
    pieces = [np.moveaxis(numbered(length, 2) + 10 * number, 0, axis) for number, length in enumerate(lengths)]
    types = [tensor(["?" if arguments.is_dynamic() else size for size in piece.shape]) for piece in pieces]
    names, result = [f"%p{number}" for number in range(len(pieces))], tensor("??")
    body = f"%c = tensor.concat dim({axis}) {', '.join(names)} : ({', '.join(types)}) -> {result}"
    schedule = rewritten(function(", ".join(map(": ".join, zip(names, types))), body, c=result), "decompose-concat")
    assert count(schedule, "tensor.concat") == 0
    assert np.array_equal(evaluate(schedule, *pieces)[0], np.concatenate(pieces, axis))
