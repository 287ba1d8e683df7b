"""Vector transfers through slices, with masks, permutations and lanes out of bounds."""

from verif.hunt.programs import tensor, views
from verif.hunt.programs.draft import Draft, Shaped, Value, commas


def program(d: Draft) -> None:
    kind = d.pick(("tensor", "memref"))
    last = d.argument(d.shaped(kind, [d.size() + 1 for _ in range(d.pick((1, 2, 2, 3)))]))
    # Neighbours are folded when their vectors are alike.
    lanes = [d.between(1, 4) for _ in range(d.between(1, 2))]
    for _ in range(d.between(1, 3)):
        if d.chance(0.4):
            last = d.pick((views.sliced, views.sliced, views.collapsed, views.expanded))(d, last)
        if not last.type.sizes:
            break
        type = d.shaped("vector", lanes[-len(last.type.sizes) :])
        if d.chance(0.5):
            d.results.append(_shuffled(d, _read(d, last, type)))
        else:
            last = _write(d, d.some(type), last)
        if kind == "tensor" and d.chance(0.25):
            last = tensor.embedded(d, last)
    if kind == "tensor":
        d.results.append(last)


def _transfer(d: Draft, base: Shaped, vector: Shaped, reads: bool) -> tuple[str, str]:
    """The indices, and the mask and attributes."""
    rank = len(base.sizes)
    axes: list[int | None] = list(range(rank - len(vector.sizes), rank))
    if d.chance(0.25):
        axes = list(d.shuffled(range(rank))[: len(vector.sizes)])
    if reads and d.chance(0.1):
        axes[d.between(0, len(axes) - 1)] = None
    starts = [d.pick((0, 0, d.between(0, max(size - 1, 0)))) for size in base.sizes]
    inside = [
        axis is None or (starts[axis] + lanes <= base.sizes[axis] and d.chance(0.6))
        for axis, lanes in zip(axes, vector.sizes)
    ]
    mask = ""
    if d.chance(0.2) and None not in axes:
        shape = [lanes for _, lanes in sorted(zip(axes, vector.sizes))]
        type = Shaped("vector", tuple(shape), vector.static, "i1")
        mask = f", {d.op(f'vector.create_mask {commas(d.number(d.between(0, n)) for n in shape)} : {type}', type)}"
    chosen = commas(0 if axis is None else f"d{axis}" for axis in axes)
    permutation = f"affine_map<({commas(f'd{k}' for k in range(rank))}) -> ({chosen})>"
    attributes = f"{{in_bounds = {str(inside).lower()}, permutation_map = {permutation}}}"
    return commas(map(d.number, starts)), f"{mask} {attributes}"


def _read(d: Draft, base: Value, type: Shaped) -> Value:
    indices, rest = _transfer(d, base.type, type, reads=True)
    return d.op(f"vector.transfer_read {base}[{indices}], {d.datum()}{rest} : {base.type}, {type}", type)


def _write(d: Draft, vector: Value, base: Value) -> Value:
    indices, rest = _transfer(d, base.type, vector.type, reads=False)
    text = f"vector.transfer_write {vector}, {base}[{indices}]{rest} : {vector.type}, {base.type}"
    if base.type.kind == "tensor":
        return d.op(text, base.type)
    d.emit(text)
    return base


def _shuffled(d: Draft, vector: Value) -> Value:
    type = vector.type
    match d.pick(("same",) * 5 + ("extract", "transpose", "broadcast", "combine")):
        case "extract":
            lane = [d.between(0, size - 1) for size in type.sizes]
            return d.op(f"vector.extract {vector}{lane} : {d.element} from {type}", d.element)
        case "transpose" if len(type.sizes) == 2:
            turned = type.with_dims(type.dims[::-1])
            return d.op(f"vector.transpose {vector}, [1, 0] : {type} to {turned}", turned)
        case "broadcast":
            wide = type.with_dims([(d.between(1, 3), True), *type.dims])
            return d.op(f"vector.broadcast {vector} : {type} to {wide}", wide)
        case "combine":
            return d.combined(vector, d.some(type))
    return vector
