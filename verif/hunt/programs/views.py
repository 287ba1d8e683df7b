"""Slices and reshapes, which are spelt alike for tensors and memrefs."""

import math
from dataclasses import replace
from typing import NamedTuple

from verif.hunt.programs.draft import Draft, Shaped, Value, commas


class Window(NamedTuple):
    offsets: list[int | Value]
    sizes: list[int | Value]
    strides: list[int | Value]
    type: Shaped

    def __str__(self) -> str:
        return f"[{commas(self.offsets)}] [{commas(self.sizes)}] [{commas(self.strides)}]"


def window(d: Draft, whole: Shaped) -> Window:
    """A part of `whole`. It may be empty or strided, and its type may lack dimensions of size 1."""
    offsets, sizes, strides, dims = [], [], [], []
    for extent in whole.sizes:
        stride = d.pick((1, 1, 1, 1, 2, 3))
        most = -(-extent // stride)
        size = d.pick((most, most, min(most, 1), d.between(min(most, 1), most), d.between(0, most)))
        # MLIR's verifier wants a static offset below the extent, also where nothing is taken.
        offsets.append(d.mixed(d.between(0, extent - 1 - max(size - 1, 0) * stride)) if extent else d.number(0))
        strides.append(d.mixed(stride) if d.chance(0.3) else stride)
        sizes.append(d.mixed(size))
        dims.append((size, isinstance(sizes[-1], int)))
    kept = [k for k, dim in enumerate(dims) if dim != (1, True) or d.chance(0.5)]
    part = whole.with_dims(dims[k] for k in kept)
    if whole.kind == "memref":
        start, *steps = whole.layout or _row_major(whole)
        moves = [start, *map(_times, offsets, steps)]
        offset = None if None in moves else sum(move or 0 for move in moves)
        part = replace(part, layout=(offset, *(_times(strides[k], steps[k]) for k in kept)))
    return Window(offsets, sizes, strides, part)


def _times(left: int | Value, right: int | None) -> int | None:
    if left == 0:
        return 0
    return left * right if isinstance(left, int) and right is not None else None


def _row_major(type: Shaped) -> tuple[int | None, ...]:
    tails = range(1, len(type.sizes) + 1)
    return (0, *(math.prod(type.sizes[k:]) if all(type.static[k:]) else None for k in tails))


def sliced(d: Draft, source: Value) -> Value:
    part = window(d, source.type)
    name = "memref.subview" if source.type.kind == "memref" else "tensor.extract_slice"
    return d.op(f"{name} {source}{part} : {source.type} to {part.type}", part.type)


def collapsed(d: Draft, source: Value) -> Value:
    type = source.type
    if len(type.sizes) < 2 or type.layout:
        return expanded(d, source)
    joined = d.between(1, len(type.sizes) - 1)
    groups = [[0]]
    for k in range(1, len(type.sizes)):
        if k == joined or d.chance(0.3):
            groups[-1].append(k)
        else:
            groups.append([k])
    result = type.with_dims((math.prod(type.sizes[k] for k in g), all(type.static[k] for k in g)) for g in groups)
    return d.op(f"{type.kind}.collapse_shape {source} {groups} : {type} into {result}", result)


def expanded(d: Draft, source: Value) -> Value:
    type = source.type
    if not 0 < len(type.sizes) < 4 or type.layout:
        return sliced(d, source)
    chosen, groups = d.between(0, len(type.sizes) - 1), []
    dims: list[tuple[int, bool]] = []
    for k, (size, static) in enumerate(type.dims):
        parts = [(size, static)]
        if k == chosen:
            factor = d.pick([n for n in range(1, 9) if size % n == 0])
            parts = d.shuffled([(size // factor, static), (factor, static or d.chance(0.8))])
        groups.append(list(range(len(dims), len(dims) + len(parts))))
        dims += parts
    shape, result = commas(size if static else d.number(size) for size, static in dims), type.with_dims(dims)
    return d.op(f"{type.kind}.expand_shape {source} {groups} output_shape [{shape}] : {type} into {result}", result)


def cast(d: Draft, source: Value) -> Value:
    if source.type.kind == "memref" and not source.type.layout:
        result = source.type.with_dims((size, False) for size in source.type.sizes)
    else:
        result = source.type.with_dims((size, d.chance(0.5)) for size in source.type.sizes)
    return d.op(f"{result.kind}.cast {source} : {source.type} to {result}", result)


def position(d: Draft, type: Shaped) -> str:
    return commas(d.number(d.between(0, max(size - 1, 0))) for size in type.sizes)


def open_sizes(d: Draft, type: Shaped) -> str:
    """The operands of an op that makes a value of this type from nothing."""
    return commas(d.number(size) for size, static in type.dims if not static)
