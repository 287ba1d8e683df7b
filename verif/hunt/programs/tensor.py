"""Chains of slices, reshapes, pads and concats, and loops that update a tensor part by part."""

import math
from collections.abc import Callable

from verif.hunt.programs import views
from verif.hunt.programs.draft import Draft, Shaped, Value, commas
from verif.hunt.programs.expressions import applied

_MOST_ELEMENTS = 600


def program(d: Draft) -> None:
    last = source(d, d.shaped("tensor", [d.size() for _ in range(d.between(1, 3))]))
    # Patterns match neighbours of one or two kinds, so each program draws on only a few.
    steps = [d.pick(STEPS) for _ in range(d.between(1, 3))]
    for _ in range(d.between(2, 4)):
        if math.prod(last.type.sizes) < _MOST_ELEMENTS:
            last = d.pick(steps)(d, last)
    d.results.append(observed(d, last))


def source(d: Draft, type: Shaped) -> Value:
    match d.pick(("argument",) * 7 + ("filled", "constant", "generate")):
        case "filled":
            return filled(d, type)
        case "constant" if all(type.static) and 0 < math.prod(type.sizes) <= 24:
            return d.constant(f"dense<{_literal(d, type.sizes)}>", type)
        case "generate" if type.sizes:
            made, indices = d.fresh(type), [d.fresh("index", prefix="i") for _ in type.sizes]
            with d.region(f"tensor.generate {views.open_sizes(d, type)}".strip(), [made], footer=f": {type}"):
                d.block(indices)
                d.emit(f"tensor.yield {d.as_datum(d.pick(indices))} : {d.element}")
            return made
    return d.argument(type)


def _literal(d: Draft, sizes: tuple[int, ...]) -> object:
    if sizes:
        return [_literal(d, sizes[1:]) for _ in range(sizes[0])]
    return (float if d.element == "f32" else int)(d.between(0, 9))


def empty(d: Draft, type: Shaped) -> Value:
    return d.op(f"tensor.empty({views.open_sizes(d, type)}) : {type}", type)


def filled(d: Draft, type: Shaped) -> Value:
    return d.op(f"linalg.fill ins({d.datum()} : {d.element}) outs({empty(d, type)} : {type}) -> {type}", type)


def observed(d: Draft, tensor: Value) -> Value:
    """The tensor itself, an element of it, or one of its sizes."""
    match d.pick(("whole",) * 5 + ("element", "size")):
        case "element" if all(tensor.type.sizes):
            return d.op(f"tensor.extract {tensor}[{views.position(d, tensor.type)}] : {tensor.type}", d.element)
        case "size" if tensor.type.sizes:
            dim = d.constant(d.between(0, len(tensor.type.sizes) - 1))
            return d.op(f"tensor.dim {tensor}, {dim} : {tensor.type}", "index")
    return tensor


def _insert(d: Draft, small: Value, large: Value, where: object) -> Value:
    return d.op(f"tensor.insert_slice {small} into {large}{where} : {small.type} into {large.type}", large.type)


def _patched(d: Draft, last: Value) -> Value:
    if all(last.type.sizes) and d.chance(0.2):
        return d.op(f"tensor.insert {d.datum()} into {last}[{views.position(d, last.type)}] : {last.type}", last.type)
    part = views.window(d, last.type)
    if d.chance(0.6):
        return _insert(d, source(d, part.type), last, part)
    small = d.op(f"tensor.extract_slice {last}{part} : {last.type} to {part.type}", part.type)
    return _insert(d, d.combined(small, small) if d.chance(0.5) else small, d.some(last.type), part)


def embedded(d: Draft, last: Value) -> Value:
    """Inserts into a larger tensor, perhaps of higher rank."""
    dims = last.type.dims
    if len(dims) < 3 and d.chance(0.3):
        dims.insert(d.between(0, len(dims)), (1, True))
    offsets, strides = [d.between(0, 2) for _ in dims], [d.pick((1, 1, 1, 2)) for _ in dims]
    room = [offset + size * stride + d.between(0, 1) for offset, (size, _), stride in zip(offsets, dims, strides)]
    sizes = commas(size if static else d.number(size) for size, static in dims)
    where = f"[{commas(map(d.mixed, offsets))}] [{sizes}] {strides}"
    return _insert(d, last, source(d, d.shaped("tensor", room)), where)


def _padded(d: Draft, last: Value) -> Value:
    if not last.type.sizes:
        return embedded(d, last)
    amounts = [[d.pick((0, 0, 1, 2)) for _ in last.type.sizes] for _ in range(2)]
    lows, highs = ([d.mixed(amount) for amount in side] for side in amounts)
    type = last.type.with_dims(
        (size + amounts[0][k] + amounts[1][k], static and isinstance(lows[k], int) and isinstance(highs[k], int))
        for k, (size, static) in enumerate(last.type.dims)
    )
    made, indices = d.fresh(type), [d.fresh("index", prefix="i") for _ in type.sizes]
    header = f"tensor.pad {last} low[{commas(lows)}] high[{commas(highs)}]"
    with d.region(header, [made], footer=f": {last.type} to {type}"):
        d.block(indices)
        d.emit(f"tensor.yield {d.as_datum(d.pick(indices)) if d.chance(0.2) else d.datum()} : {d.element}")
    return made


def _joined(d: Draft, last: Value) -> Value:
    if not (dims := last.type.dims):
        return embedded(d, last)
    k = d.between(0, len(dims) - 1)
    (size, static), more = dims[k], (d.size(), not d.chance(d.openness))
    parts = d.shuffled([last, source(d, last.type.with_dims([*dims[:k], more, *dims[k + 1 :]]))])
    type = last.type.with_dims([*dims[:k], (size + more[0], static and more[1]), *dims[k + 1 :]])
    return d.op(f"tensor.concat dim({k}) {commas(parts)} : ({commas(part.type for part in parts)}) -> {type}", type)


def _looped(d: Draft, last: Value) -> Value:
    """Tile by tile along the first dimension, or else the same part again and again."""
    type = last.type
    if not type.sizes:
        return embedded(d, last)
    made, carried, counter = d.fresh(type), d.fresh(type), d.fresh("index", prefix="i")
    extent, step, parallel = d.number(type.sizes[0]), d.between(1, 4), d.chance(0.4)
    header = f"scf.for {counter} = {d.constant(0)} to {extent} step {d.constant(step)} iter_args"
    if parallel:
        header = f"scf.forall ({counter}) = (0) to ({extent}) step ({step}) shared_outs"
    with d.region(f"{header}({carried} = {last}) -> ({type})", [made]):
        for _ in range(1 if parallel else d.pick((1, 1, 2))):
            part = _tile(d, type, counter, extent, step) if parallel or d.chance(0.4) else views.window(d, type)
            origin = d.pick((carried, carried, last))
            small = d.op(f"tensor.extract_slice {origin}{part} : {type} to {part.type}", part.type)
            small = d.combined(small, small)
            carried = carried if parallel else _insert(d, small, carried, part)
        if parallel:
            with d.region("scf.forall.in_parallel"):
                d.emit(f"tensor.parallel_insert_slice {small} into {carried}{part} : {small.type} into {type}")
        else:
            d.emit(f"scf.yield {carried} : {type}")
    return made


def _tile(d: Draft, type: Shaped, counter: Value, extent: Value, step: int) -> views.Window:
    size = d.op(f"affine.min {applied([step, f'{extent} - {counter}'], [counter])}", "index")
    rest = type.sizes[1:]
    part = type.with_dims([(step, False), *((n, True) for n in rest)])
    return views.Window([counter, *[0] * len(rest)], [size, *rest], [1] * len(type.sizes), part)


RESHAPES = (views.sliced, views.collapsed, views.expanded, views.cast, _padded)
STEPS: tuple[Callable[[Draft, Value], Value], ...] = (*RESHAPES, views.sliced, _patched, embedded, _joined, _looped)
