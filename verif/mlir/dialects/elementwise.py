"""Scalar ops, which also apply to each element of tensors and vectors."""

from collections.abc import Callable
from typing import NamedTuple

from verif.core.errors import Unsupported
from verif.core.memory import View
from verif.core.sorts import Sort
from verif.core.terms import Term
from verif.mlir.bindings import ir
from verif.mlir.translator import Translator, Value, meaning
from verif.mlir.types import flags, type_of


class Scalar(NamedTuple):
    """One use of a scalar op."""

    tr: Translator
    op: ir.Operation
    #: The sorts of its last operand and of its result, and which result that is.
    of: Sort
    to: Sort
    result: int

    def flags(self, attribute: str) -> frozenset[str]:
        attributes = self.op.attributes
        return flags(attributes[attribute]) if attribute in attributes else frozenset()


def each_element(tr: Translator, op: ir.Operation, operands: list[Value], compute: Callable[..., Term]) -> list[Term]:
    if any(isinstance(operand, View) for operand in operands):
        raise Unsupported("it is not modelled on memrefs")
    of, arrays = type_of(op.operands[-1].type).sort, [operand for operand in operands if operand.shape is not None]

    def one(use: Scalar) -> Term:
        if "opaque" in (of.kind, use.to.kind, operands[0].sort.kind):
            raise Unsupported("its types are not modelled")
        if not arrays:
            return compute(use, *operands)
        for other in arrays[1:]:
            tr.same_shape(other.dims, arrays[0].dims)
        return tr.tabulate(
            arrays[0].dims,
            use.to,
            lambda at: compute(use, *[x if x.shape is None else tr.read(x, at) for x in operands]),
        )

    return [one(Scalar(tr, op, of, type_of(mlir).sort, k)) for k, mlir in enumerate(op.results.types)]


def scalar(*names: str, attributes: str = "") -> Callable[[Callable[..., Term]], Callable[..., Term]]:
    """Register a function of a `Scalar` and the operands' terms."""

    def register(compute: Callable[..., Term]) -> Callable[..., Term]:
        meaning(*names, attributes=attributes)(lambda tr, op, operands: each_element(tr, op, operands, compute))
        return compute

    return register
