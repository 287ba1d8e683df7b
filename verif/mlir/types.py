"""MLIR types and attributes as sorts, shapes and terms."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from verif.core import sorts
from verif.core import terms as t
from verif.core.arrays import splat
from verif.core.constants import constant_array
from verif.core.errors import Unsupported
from verif.core.integers import ceil_divide, signed
from verif.core.scalars import number
from verif.core.sorts import Sort
from verif.core.terms import Term
from verif.mlir.bindings import ir

DYNAMIC = -(1 << 63)


class Type(NamedTuple):
    sort: Sort
    #: None for a scalar. A dynamic size is DYNAMIC.
    shape: tuple[int, ...] | None = None
    memref: bool = False

    def dims(self, dynamic: Callable[[int], Term]) -> t.Terms | None:
        """The shape as terms. `dynamic` gives the size of a dimension that the type leaves open."""
        if self.shape is None:
            return None
        return tuple([dynamic(d) if size == DYNAMIC else t.const(size) for d, size in enumerate(self.shape)])


@lru_cache(maxsize=4096)
def type_of(mlir: ir.Type) -> Type:
    """A type that we cannot look into is a scalar of an opaque sort."""
    if isinstance(mlir, ir.IndexType):
        return Type(sorts.INDEX)
    if isinstance(mlir, ir.IntegerType) and mlir.is_signless and 0 < mlir.width <= 128:
        return Type(sorts.BOOL if mlir.width == 1 else sorts.integer(mlir.width))
    if isinstance(mlir, ir.FloatType) and str(mlir) in sorts.FLOAT_NAMES:
        return Type(sorts.floating(str(mlir)))
    memref = isinstance(mlir, ir.MemRefType)
    plain = (isinstance(mlir, ir.RankedTensorType) and mlir.encoding is None) or (
        isinstance(mlir, ir.VectorType) and not mlir.scalable
    )
    if (memref or plain) and (element := type_of(mlir.element_type)).shape is None:
        return Type(element.sort, tuple(mlir.shape), memref)
    if memref or isinstance(mlir, ir.UnrankedMemRefType):
        # As an opaque value it could alias other memory unseen.
        raise Unsupported(f"the type {mlir} is not modelled")
    return Type(sorts.opaque(str(mlir)))


def constant(attribute: ir.Attribute, mlir: ir.Type) -> Term:
    sort, shape, _ = type_of(mlir)
    if sort.kind == "opaque":
        raise Unsupported(f"constants of type {mlir} are not modelled")
    if shape is None:
        if sort.kind == "int":
            return t.const(signed(int(str(attribute).split()[0]) if sort.width > 64 else attribute.value, sort.width))
        return number(attribute.value, sort)
    if not isinstance(attribute, ir.DenseElementsAttr):
        raise Unsupported("constants that are not `dense` are not modelled")
    if attribute.is_splat:
        value = constant(attribute.get_splat_value().maybe_downcast(), mlir.element_type)
        return splat(value, tuple(map(t.const, shape)), sort)
    if sort.name not in ("f16", "f32", "f64", "i1", "i8", "i16", "i32", "i64", "index"):
        raise Unsupported(f"the elements of a {mlir} constant cannot be read")
    return constant_array(np.array(list(attribute) if sort is sorts.BOOL else attribute), shape, sort)


#: From the operands of an affine map, and a hook that sees each division, to a value.
Formula = Callable[[Sequence[Term], "Divide"], Term]
#: Takes a dividend and a divisor, and gives them back once it has stated what they must satisfy.
Divide = Callable[[Term, Term], tuple[Term, Term]]


class AffineMap(NamedTuple):
    formulas: tuple[Formula, ...]
    #: For each result, the dimension that it is, if it is a bare one.
    bare: tuple[int | None, ...]
    dims: int
    operands: int
    #: The operands that its results mention, and those of them that some divisor does.
    used: frozenset[int]
    dividing: frozenset[int]

    def __call__(self, operands: Sequence[Term], divide: Divide) -> list[Term]:
        return [formula(operands, divide) for formula in self.formulas]


@lru_cache(maxsize=4096)
def affine_map(attribute: ir.Attribute) -> AffineMap:
    source = attribute.value
    results = list(source.results)
    bare = tuple([result.position if isinstance(result, ir.AffineDimExpr) else None for result in results])
    uses = [use for result in results for use in _uses(result, source.n_dims, dividing=False)]
    used, dividing = frozenset(k for k, _ in uses), frozenset(k for k, divides in uses if divides)
    formulas = tuple([_formula(result, source.n_dims) for result in results])
    return AffineMap(formulas, bare, source.n_dims, source.n_inputs, used, dividing)


def _uses(expression: ir.AffineExpr, dims: int, *, dividing: bool) -> list[tuple[int, bool]]:
    if isinstance(expression, ir.AffineDimExpr | ir.AffineSymbolExpr):
        return [(expression.position + dims * isinstance(expression, ir.AffineSymbolExpr), dividing)]
    if isinstance(expression, ir.AffineConstantExpr):
        return []
    divides = dividing or not isinstance(expression, ir.AffineAddExpr | ir.AffineMulExpr)
    return _uses(expression.lhs, dims, dividing=dividing) + _uses(expression.rhs, dims, dividing=divides)


def _formula(expression: ir.AffineExpr, dims: int) -> Formula:
    if isinstance(expression, ir.AffineDimExpr | ir.AffineSymbolExpr):
        [(position, _)] = _uses(expression, dims, dividing=False)
        return lambda operands, _: operands[position]
    if isinstance(expression, ir.AffineConstantExpr):
        value = expression.value
        return lambda *_: t.const(value)
    left, right = _formula(expression.lhs, dims), _formula(expression.rhs, dims)
    if isinstance(expression, ir.AffineAddExpr):
        return lambda *given: left(*given) + right(*given)
    if isinstance(expression, ir.AffineMulExpr):
        return lambda *given: left(*given) * right(*given)
    operation = {ir.AffineModExpr: Term.__mod__, ir.AffineFloorDivExpr: Term.__floordiv__}.get(
        type(expression), ceil_divide
    )
    return lambda operands, divide: operation(*divide(left(operands, divide), right(operands, divide)))


@lru_cache(maxsize=256)
def flags(attribute: ir.Attribute) -> frozenset[str]:
    """The words of an enum attribute, such as `#arith.overflow<nsw, nuw>`."""
    return frozenset(word.strip() for word in str(attribute).partition("<")[2].rstrip(">").split(",")) - {"none"}
