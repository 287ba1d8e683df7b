"""The `shape` dialect on extent tensors and `index`. Its own types can hold an error, and have no model."""

from verif.core import terms as t
from verif.core.errors import Unsupported
from verif.core.integers import product, wrap
from verif.core.poison import strict
from verif.core.sorts import INDEX
from verif.mlir.bindings import ir
from verif.mlir.constants import constant
from verif.mlir.dialects.shapes import position
from verif.mlir.dialects.unranked import extents
from verif.mlir.translator import Translator, Value, meaning, shaped
from verif.mlir.types import type_of

#: `shape.num_elements` is written out as a product, of at most this many extents.
_MAX_RANK = 64


def _gives(op: ir.Operation, *, scalar: bool) -> None:
    """The result must be an `index`, or else an extent tensor."""
    sort, shape, _ = type_of(op.result.type)
    if sort is not INDEX or not (shape is None if scalar else len(shape or ()) == 1):
        raise Unsupported(f"the type {op.result.type} is not modelled")


@meaning("shape.shape_of")
def _shape_of(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    _gives(op, scalar=False)
    return extents(tr, operands[0])


@meaning("shape.const_shape", attributes="shape")
def _const_shape(tr: Translator, op: ir.Operation, _: list[Value]) -> Value:
    _gives(op, scalar=False)
    mlir = op.attributes["shape"].type
    if mlir.rank != 1:
        raise Unsupported("its extents are not a list")
    return constant(op, "shape", mlir)


@meaning("shape.to_extent_tensor")
def _to_extent_tensor(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    """A cast: the translator holds the result to the static size of its type."""
    _gives(op, scalar=False)
    return shaped(operands[0])


@meaning("shape.rank")
def _rank(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    _gives(op, scalar=True)
    return shaped(operands[0]).dims[0]


@meaning("shape.get_extent", "shape.dim")
def _extent(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    _gives(op, scalar=True)
    if operands[1].sort.kind == "opaque":
        raise Unsupported(f"the type {operands[1].sort} is not modelled")
    shape = extents(tr, operands[0]) if op.name == "shape.dim" else operands[0]
    return tr.read(shape, position(tr, shape, operands[1:]))


@meaning("shape.num_elements")
def _num_elements(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    _gives(op, scalar=True)
    [rank] = shaped(operands[0]).dims
    if rank.op != t.CONST or rank.param > _MAX_RANK:
        raise Unsupported(f"it is modelled only for a known rank of up to {_MAX_RANK}")
    sizes = [tr.read(operands[0], [t.const(d)]) for d in range(rank.param)]
    return strict(lambda *factors: wrap(product(factors), INDEX), *sizes)
