"""Every structured op of `linalg`, through its indexing maps and its region."""

from verif.core import terms as t
from verif.core.arrays import store
from verif.core.errors import Unsupported
from verif.core.logic import within
from verif.core.memory import View
from verif.core.nests import nest
from verif.core.terms import Term, Terms
from verif.mlir.bindings import get_indexing_maps, ir
from verif.mlir.translator import STRUCTURED, Translator, Value, meaning, shaped
from verif.mlir.types import AffineMap, affine_map

#: What the maps and the region already show, and what has no bearing on the result. Loops run in lexicographic
#: order whatever their iterator types.
ATTRIBUTES = """indexing_maps strides dilations cast dimensions permutation kind fun
    iterator_types doc library_call"""


@meaning(STRUCTURED, attributes=ATTRIBUTES)
def structured(tr: Translator, op: ir.Operation, operands: list[Value]) -> Terms:
    maps = [affine_map(attribute) for attribute in get_indexing_maps(op)]
    block = op.regions[0].blocks[0]
    first_output = len(operands) - len(block.operations[-1].operands)
    indexed = [isinstance(value.type, ir.RankedTensorType | ir.MemRefType) for value in op.operands]
    if not all(indexed[first_output:]) or any(m.formulas and not known for m, known in zip(maps, indexed)):
        raise Unsupported("its operand types are not modelled")
    tensors = [k for k in range(first_output, len(operands)) if not isinstance(operands[k], View)]
    used = [next(iter(argument.uses), None) is not None for argument in block.arguments]

    def step(point: Terms, carried: Terms) -> list[Term]:
        current: dict[int, Value] = dict(enumerate(operands)) | dict(zip(tensors, carried))
        places = [m(point, tr.divides) for m in maps]
        for k, (operand, m, place) in enumerate(zip(operands, maps, places)):
            for bare, at, size in zip(m.bare, place, shaped(operand).dims if indexed[k] else ()):
                if bare is None:
                    tr.require(
                        within(at, size), f"index {{}} is outside a dimension of size {{}} of operand {k}", at, size
                    )
        elements = [
            (tr.read(current[k], places[k]) if indexed[k] else current[k]) if wanted else None
            for k, wanted in enumerate(used)
        ]
        outer, tr.point = tr.point, point
        yielded = tr.block(block, elements)
        tr.point = outer
        for k, value in enumerate(yielded, first_output):
            value = tr.element(value, current[k].sort)
            if k in tensors:
                current[k] = store(current[k], places[k], value)
            else:
                tr.write(current[k], places[k], value)
        return [current[k] for k in tensors]

    return nest(tr, _extents(tr, maps, operands), [shaped(operands[k]) for k in tensors], step)


def _extents(tr: Translator, maps: list[AffineMap], operands: list[Value]) -> list[Term]:
    """The size of each loop. All the dimensions that it indexes on its own must agree on it."""
    found: list[list[Term]] = [[] for _ in range(maps[0].dims if maps else 0)]
    for m, operand in reversed(list(zip(maps, operands))):
        for loop, size in zip(m.bare, shaped(operand).dims if m.bare else ()):
            if loop is not None:
                found[loop].append(size)
    extents = [next((size for size in sizes if size.op == t.CONST), sizes[0]) for sizes in found]
    for extent, sizes in zip(extents, found):
        tr.same_shape(sizes, [extent] * len(sizes))
    return extents


@meaning("linalg.index", attributes="dim")
def _index(tr: Translator, op: ir.Operation, _: list[Value]) -> Value:
    if not tr.point:
        raise Unsupported("the op around it is not modelled")
    return tr.point[op.attributes["dim"].value]
