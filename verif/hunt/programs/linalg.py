"""Chains of linalg ops, whose maps permute, broadcast, stride, reverse and wrap."""

import math

from verif.hunt.programs import tensor
from verif.hunt.programs.draft import Draft, Shaped, Value, commas, typed
from verif.hunt.programs.expressions import expression, fitted, literal

_MOST_POINTS = 300


def program(d: Draft) -> None:
    kind = d.pick(("tensor",) * 5 + ("memref",))
    last = _input(d, kind, [d.size() for _ in range(d.pick((1, 2, 2, 3)))])
    for number in range(d.pick((1, 2, 2, 3))):
        if kind == "tensor" and d.chance(0.25):
            last = d.pick(tensor.RESHAPES)(d, last)
        if number and kind == "tensor" and d.chance(0.1):
            d.results.append(last)
        if math.prod(last.type.sizes) < _MOST_POINTS:
            last = d.pick((_generic, _generic, _generic, _named))(d, last)
    if kind == "tensor":
        d.results.append(tensor.observed(d, d.pick(tensor.RESHAPES)(d, last) if d.chance(0.2) else last))


def _input(d: Draft, kind: str, sizes: list[int]) -> Value:
    return _operand(d, d.shaped(kind, sizes), read=True)


def _operand(d: Draft, type: Shaped, read: bool) -> Value:
    if type.kind == "memref":
        return d.argument(type)
    return (tensor.empty if not read and d.chance(0.6) else tensor.source)(d, type)


def _loop(number: int, extent: int) -> Value:
    return Value(f"d{number}", "index", 0, extent - 1)


def _generic(d: Draft, last: Value) -> Value:
    kind, oddness = last.type.kind, d.pick((0, 0, 0.2, 0.5))
    loops, first = _loops_over(d, last.type.sizes, oddness)
    maps = [first, *(_map(d, loops, oddness) for _ in range(d.pick((0, 1, 1, 2))))]
    written = _map(d, loops, oddness / 3)
    if hidden := [loop for loop in loops if not any(loop in row for row in (*maps, written))]:
        # The extent of each loop has to come from some operand.
        maps.append(hidden)
    inputs = [last, *(_input(d, kind, [index.high + 1 for index in row]) for row in maps[1:])]
    order = d.shuffled(range(len(inputs))) if d.chance(0.3) else range(len(inputs))
    inputs, maps = [inputs[k] for k in order], [maps[k] for k in order]
    kinds = ['"parallel"' if loop in written else '"reduction"' for loop in loops]
    accumulates = d.chance(0.9 if '"reduction"' in kinds else 0.2)
    output = _operand(d, d.shaped(kind, [index.high + 1 for index in written]), accumulates)
    spelled = commas(f"affine_map<({commas(loops)}) -> ({commas(row)})>" for row in (*maps, written))
    header = f"linalg.generic {{indexing_maps = [{spelled}], iterator_types = [{commas(kinds)}]}}"
    results = [d.fresh(output.type)] if kind == "tensor" else []
    footer = f"-> {output.type}" * len(results)
    with d.region(f"{header} ins({typed(inputs)}) outs({typed([output])})", results, footer=footer):
        _body(d, len(inputs), len(loops), accumulates)
    return results[0] if results else output


def _loops_over(d: Draft, sizes: tuple[int, ...], oddness: float) -> tuple[list[Value], list[Value]]:
    """The loops of an op, and the map by which it reads an operand of these sizes."""
    odd = [size > 0 and d.chance(oddness) for size in sizes]
    extents = [size for size, is_odd in zip(sizes, odd) if not is_odd]
    extents += [d.size() for _ in range(len(extents) < 3 and (not extents or d.chance(0.4)))]
    numbers = d.shuffled(range(len(extents))) if d.chance(0.4) else range(len(extents))
    given = [_loop(number, extent) for number, extent in zip(numbers, extents)]
    loops, bare = sorted(given, key=str), iter(given)
    return loops, [fitted(_odd(d, loops), size) if is_odd else next(bare) for size, is_odd in zip(sizes, odd)]


def _odd(d: Draft, loops: list[Value]) -> Value:
    filled = [loop for loop in loops if loop.high >= 0]
    return expression(d, d.shuffled(filled), d.between(1, 2)) if d.chance(0.75) else literal(d.between(0, 1))


def _map(d: Draft, loops: list[Value], oddness: float) -> list[Value]:
    chosen = [loop for loop in (d.shuffled(loops) if d.chance(0.35) else loops) if d.chance(0.8)]
    return [fitted(_odd(d, loops), _MOST_POINTS) if d.chance(oddness) else loop for loop in chosen]


def _body(d: Draft, inputs: int, loops: int, accumulates: bool) -> None:
    *elements, old = arguments = [d.fresh(d.element, prefix="x") for _ in range(inputs + 1)]
    d.block(arguments)
    if d.chance(0.25):
        elements.append(d.as_datum(d.op(f"linalg.index {d.between(0, loops - 1)} : index", "index")))
    if d.chance(0.15):
        elements.append(d.datum())
    value, *others = d.shuffled(elements)
    if accumulates and len(others) == 1 and d.chance(0.5):
        letter = d.element[0]
        product = d.op(f"arith.mul{letter} {value}, {others[0]} : {d.element}", d.element)
        value = d.op(f"arith.add{letter} {old}, {product} : {d.element}", d.element)
    else:
        for other in [*others, old] if accumulates else others:
            value = d.combined(*d.shuffled([value, other]))
    d.emit(f"linalg.yield {value} : {d.element}")


def _named(d: Draft, last: Value) -> Value:
    kind, sizes, n = last.type.kind, list(last.type.sizes), d.size()
    inputs, tail, dims = [last], "", last.type.dims
    name: str = d.pick(("matmul", "conv_1d", "transpose", "transpose", "broadcast", "broadcast", "copy", "add", "sub"))
    match name:
        case "matmul" if len(sizes) == 2:
            inputs.append(_input(d, kind, [sizes[1], n]))
            sizes[1] = n
        case "conv_1d" if len(sizes) == 1 and sizes[0]:
            inputs.append(_input(d, kind, [width := d.between(1, sizes[0])]))
            sizes[0] -= width - 1
        case "transpose" if sizes:
            order = d.shuffled(range(len(sizes)))
            dims, tail = [dims[k] for k in order], f" permutation = {order}"
        case "broadcast" if len(sizes) < 3:
            dims.insert(k := d.between(0, len(sizes)), (n, True))
            tail = f" dimensions = [{k}]"
        case "add" | "sub":
            inputs = d.shuffled([last, _input(d, kind, sizes)])
        case _:
            name = "copy"
    type = last.type.with_dims(dims) if tail else d.shaped(kind, sizes)
    output = _operand(d, type, name in ("matmul", "conv_1d"))
    text = f"linalg.{name} ins({typed(inputs)}) outs({typed([output])}){tail}"
    if kind == "memref":
        d.emit(text)
        return output
    return d.op(text if tail else f"{text} -> {output.type}", output.type)
