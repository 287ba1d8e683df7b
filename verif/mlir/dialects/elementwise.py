"""Scalar ops, which also apply to each element of tensors and vectors."""

from collections.abc import Callable
from typing import NamedTuple

from verif.core.errors import Unsupported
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


def scalar(*names: str, attributes: str = "") -> Callable[[Callable[..., Term]], Callable[..., Term]]:
    """Register a function of a `Scalar` and the operands' terms."""

    def register(compute: Callable[..., Term]) -> Callable[..., Term]:
        def one(use: Scalar, operands: list[Term]) -> Term:
            tr, arrays = use.tr, [operand for operand in operands if operand.shape is not None]
            if "opaque" in (use.of.kind, use.to.kind, operands[0].sort.kind):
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

        @meaning(*names, attributes=attributes)
        def handler(tr: Translator, op: ir.Operation, operands: list[Value]) -> list[Value]:
            of = type_of(op.operands[-1].type)
            if of.memref:
                raise Unsupported("a choice between memrefs is not modelled")
            uses = [Scalar(tr, op, of.sort, type_of(result.type).sort, k) for k, result in enumerate(op.results)]
            return [one(use, operands) for use in uses]

        return compute

    return register
