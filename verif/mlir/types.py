"""MLIR types as sorts and shapes, and affine maps as functions."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from verif.core import sorts
from verif.core import terms as t
from verif.core.integers import ceil_divide
from verif.core.sorts import Sort
from verif.core.terms import Term
from verif.mlir.bindings import ir

DYNAMIC = -(1 << 63)


class Type(NamedTuple):
    sort: Sort
    #: None for a scalar or an unranked memref. A dynamic size is DYNAMIC.
    shape: tuple[int, ...] | None = None
    memref: bool = False

    def dims(self, dynamic: Callable[[int], Term]) -> t.Terms | None:
        """The shape as terms. `dynamic` gives the size of a dimension that the type leaves open."""
        if self.shape is None:
            return None
        return tuple([dynamic(d) if size == DYNAMIC else t.const(size) for d, size in enumerate(self.shape)])


@lru_cache(maxsize=4096)
def type_of(mlir: ir.Type) -> Type:
    """A type that we cannot look into is a scalar of an opaque sort. `si8` and `ui8` are the bits of `i8`."""
    if isinstance(mlir, ir.IndexType):
        return Type(sorts.INDEX)
    if isinstance(mlir, ir.IntegerType) and (0 if mlir.is_signless else 1) < mlir.width <= 128:
        return Type(sorts.BOOL if mlir.width == 1 else sorts.integer(mlir.width))
    if isinstance(mlir, ir.FloatType) and str(mlir) in sorts.FLOAT_NAMES:
        return Type(sorts.floating(str(mlir)))
    memref = isinstance(mlir, ir.MemRefType | ir.UnrankedMemRefType)
    plain = (isinstance(mlir, ir.RankedTensorType) and mlir.encoding is None) or (
        isinstance(mlir, ir.VectorType) and not mlir.scalable
    )
    if not (memref or plain):
        return Type(sorts.opaque(str(mlir)))
    element = type_of(mlir.element_type)
    sort = element.sort if element.shape is None and not element.memref else sorts.opaque(str(mlir.element_type))
    return Type(sort, tuple(mlir.shape) if mlir.has_rank else None, memref)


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


@lru_cache(maxsize=4096)
def numbers(attribute: ir.Attribute) -> tuple[int, ...]:
    """An array of integers, dense or not. Reading one through the bindings is slow."""
    return tuple([n if isinstance(n, int) else n.value for n in attribute])


@lru_cache(maxsize=256)
def flags(attribute: ir.Attribute) -> frozenset[str]:
    """The words of an enum attribute, such as `#arith.overflow<nsw, nuw>`."""
    return frozenset(word.strip() for word in str(attribute).partition("<")[2].rstrip(">").split(",")) - {"none"}
