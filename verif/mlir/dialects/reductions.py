"""Combiners by name, and the ops that reduce with one: those of `vector`, and `linalg.softmax`."""

import math
from collections.abc import Callable, Sequence

from verif.core.arrays import Index, read, splat, store
from verif.core.errors import Unsupported
from verif.core.logic import ite
from verif.core.nests import nest
from verif.core.poison import strict
from verif.core.scalars import apply, neutral, number
from verif.core.sorts import Sort
from verif.core.terms import Term, Terms
from verif.mlir.bindings import ir
from verif.mlir.dialects.integers import bitwise, extreme, fitted, signed
from verif.mlir.dialects.shapes import deliver, sizes
from verif.mlir.translator import Translator, Value, meaning, shaped
from verif.mlir.types import affine_map, flags, type_of

#: `arith.atomic_rmw_kind`, by number. These are the names that `combine` takes.
ATOMIC_KINDS = (
    *("addf", "addi", "andi", "assign", "maximumf", "maxnumf", "maxs", "maxu"),
    *("minimumf", "minnumf", "mins", "minu", "mulf", "muli", "ori", "xori"),
)


def combine(kind: str, a: Term, b: Term, sort: Sort) -> Term:
    if kind.endswith("f"):
        return apply(kind[:-1], (a, b), sort)
    if kind in ("addi", "muli"):
        operation = Term.__add__ if kind == "addi" else Term.__mul__
        return strict(lambda x, y: fitted(operation(signed(x), signed(y)), sort), a, b)
    if kind.endswith("i"):
        return strict(lambda x, y: bitwise(kind[:-1], x, y, sort), a, b)
    return strict(lambda x, y: extreme(kind, x, y, sort), a, b)


def identity(kind: str, sort: Sort) -> Term:
    """What MLIR starts a reduction from. For a float sum that is +0, although -0 is the neutral element."""
    if kind.endswith("f"):
        return number(0, sort) if kind == "addf" else neutral(kind[:-1], sort) or number(math.nan, sort)
    half = 1 << sort.width - 1
    return number({"muli": 1, "andi": -1, "minu": -1, "maxs": -half, "mins": half - 1}.get(kind, 0), sort)


def _named(name: str, sort: Sort) -> str:
    """A `#vector.kind`, as `combine` knows it."""
    if sort.kind == "opaque":
        raise Unsupported("its types are not modelled")
    if name not in ("add", "mul") and name.endswith("f") != (sort.kind == "float"):
        raise Unsupported(f"`{name}` has no meaning on {sort}")
    if name.startswith(("min", "max")):
        return name.removesuffix("i")
    return name + ("f" if sort.kind == "float" else "i")


def _kind(op: ir.Operation, sort: Sort) -> str:
    if "fastmath" in op.attributes and flags(op.attributes["fastmath"]):
        raise Unsupported("its fast-math flags are not modelled")
    return _named(min(flags(op.attributes["kind"])) if "kind" in op.attributes else "add", sort)


def _reduce(
    tr: Translator,
    kind: str,
    box: Sequence[Term],
    start: Term,
    sort: Sort,
    point: Callable[[Terms], tuple[Index, Term]],
) -> Term:
    """For each point of `box` that the mask lets through, in order: combine a value into an element of `start`."""

    def step(at: Terms, old: Terms) -> list[Term]:
        place, value = point(at)
        return [store(old[0], place, combine(kind, read(old[0], place), value, sort), tr.enabled(at))]

    [final] = nest(tr, box, [splat(start, (), sort) if start.shape is None else start], step)
    return read(final, ()) if start.shape is None else final


@meaning("vector.reduction", "vector.multi_reduction", attributes="kind fastmath reduction_dims")
def _reduction(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    source, *start = operands
    shape, kind = shaped(source).dims, _kind(op, source.sort)
    reduced = list(op.attributes["reduction_dims"]) if "reduction_dims" in op.attributes else [0]
    first = start[0] if start else identity(kind, source.sort)

    def point(at: Terms) -> tuple[Index, Term]:
        return [i for d, i in enumerate(at) if d not in reduced], read(source, at)

    return _reduce(tr, kind, shape, first, source.sort, point)


@meaning("vector.contract", attributes="indexing_maps iterator_types kind")
def _contract(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    sort = type_of(op.result.type).sort
    maps = [[d for d in affine_map(each).bare if d is not None] for each in op.attributes["indexing_maps"]]
    if any(x.sort.kind != sort.kind or x.sort.width > sort.width for x in map(shaped, operands[:2])):
        raise Unsupported("these element types are not modelled")
    extents = {d: size for m, operand in zip(maps, operands[:2]) for d, size in zip(m, operand.dims)}

    def factor(k: int, at: Terms) -> Term:
        value = read(operands[k], [at[d] for d in maps[k]])
        return apply("convert", (value,), sort) if sort.kind == "float" and value.sort is not sort else value

    def point(at: Terms) -> tuple[Index, Term]:
        return [at[d] for d in maps[2]], combine(_named("mul", sort), factor(0, at), factor(1, at), sort)

    return _reduce(tr, _kind(op, sort), [extents[d] for d in sorted(extents)], operands[2], sort, point)


@meaning("vector.outerproduct", attributes="kind")
def _outer_product(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    left, right, *start = operands
    sort, static, _ = type_of(op.result.type)
    shape, kind = sizes(tr, static, ()), _kind(op, sort)
    if tr.mask and not start:
        raise Unsupported("a mask with no accumulator is not modelled")

    def element(at: Terms) -> Term:
        a, b = read(left, at[:1]), right if right.shape is None else read(right, at[1:])
        product = combine(_named("mul", sort), a, b, sort)
        if not start:
            return product
        old = read(start[0], at)
        new = apply("fma", (a, b, old), sort) if kind == "addf" else combine(kind, old, product, sort)
        return ite(tr.enabled(at), new, old)

    return tr.tabulate(shape, sort, element)


@meaning("linalg.softmax", attributes="dimension")
def _softmax(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    """As MLIR decomposes it: `exp(x - max) / sum`."""
    source, target = map(shaped, operands)
    shape, sort, axis = source.dims, source.sort, op.attributes["dimension"].value
    if sort.kind != "float" or target.sort is not sort:
        raise Unsupported("its types are not modelled")
    tr.same_shape(target.dims, shape)

    def row(at: Terms) -> Terms:
        return at[:axis] + at[axis + 1 :]

    def along(kind: str, array: Term) -> Term:
        start = splat(identity(kind, sort), row(shape), sort)
        return _reduce(tr, kind, shape, start, sort, lambda at: (row(at), read(array, at)))

    def power(at: Terms) -> Term:
        return apply("exp", (apply("add", (read(x, at), apply("neg", (read(most, row(at)),), sort)), sort),), sort)

    x = tr.snapshot(source)
    most = along("maxnumf", x)
    powers = tr.tabulate(shape, sort, power)
    total = along("addf", powers)
    result = tr.tabulate(shape, sort, lambda at: apply("div", (read(powers, at), read(total, row(at))), sort))
    return deliver(tr, result, target)
