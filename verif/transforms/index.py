"""Index arithmetic on numbers that are known now (`int`) or only at run time (`Expr`).

    n = index.dim(tensor, 0)                 # an int if the type says so
    rest = n - index.minimum(index.of(point), n)
    index.value(rest)                        # emits affine.min and affine.apply at the insertion point

`+ - * // %` work on any mix, with the meaning of affine maps. Sums are kept in a normal form, so `a == b` is true
when the two are plainly the same number. No op is made until `value` or `split` asks for one.
"""

from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from verif.mlir.bindings import ir
from verif.transforms import ops

DYNAMIC = ir.ShapedType.get_dynamic_size()
Index: TypeAlias = "int | Expr"


@dataclass(frozen=True)
class Atom:
    """What a sum cannot see into: `value`, `dim`, `*`, `//`, `ceildiv`, `%`, `min` or `max`."""

    kind: str
    args: tuple[Any, ...]


class Expr:
    """`constant + sum(coefficient * atom)`, with at least one atom."""

    def __init__(self, terms: dict[Atom, int], constant: int = 0) -> None:
        self.terms, self.constant = terms, constant

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Expr) and (self.terms, self.constant) == (other.terms, other.constant)

    def __hash__(self) -> int:
        return hash((frozenset(self.terms.items()), self.constant))

    def __add__(self, other: Index) -> Index:
        if isinstance(other, int):
            return Expr(self.terms, self.constant + other)
        terms = dict(self.terms)
        for atom, coefficient in other.terms.items():
            terms[atom] = terms.get(atom, 0) + coefficient
        return _sum(terms, self.constant + other.constant)

    def __mul__(self, other: Index) -> Index:
        if isinstance(other, int):
            return _sum({atom: factor * other for atom, factor in self.terms.items()}, self.constant * other)
        return _atom("*", self, other)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Index:
        return self * -1

    def __sub__(self, other: Index) -> Index:
        return self + other * -1

    def __rsub__(self, other: int) -> Index:
        return self * -1 + other

    def __floordiv__(self, other: Index) -> Index:
        if isinstance(other, int) and self._steps_by(other):
            return Expr({atom: factor // other for atom, factor in self.terms.items()}, self.constant // other)
        return _atom("//", self, other)

    def __rfloordiv__(self, other: int) -> Index:
        return _atom("//", other, self) if other else 0

    def __mod__(self, other: Index) -> Index:
        if isinstance(other, int) and self._steps_by(other):
            return self.constant % other
        return _atom("%", self, other)

    def __rmod__(self, other: int) -> Index:
        return _atom("%", other, self) if other else 0

    def _steps_by(self, divisor: int) -> bool:
        return divisor > 0 and all(factor % divisor == 0 for factor in self.terms.values())

    @property
    def atom(self) -> Atom | None:
        """The one atom that this is, if it is no more than that."""
        (atom, factor), *others = self.terms.items()
        return atom if factor == 1 and not others and not self.constant else None


def _sum(terms: dict[Atom, int], constant: int) -> Index:
    terms = {atom: factor for atom, factor in terms.items() if factor}
    return Expr(terms, constant) if terms else constant


def _atom(kind: str, *args: Any) -> Expr:
    return Expr({Atom(kind, args): 1})


def of(number: "ir.Value | Index") -> Index:
    """An SSA value of type index as a number; a constant becomes an `int`."""
    if isinstance(number, int | Expr):
        return number
    constant = ops.producer(number, "arith.constant", "index.constant")
    if constant is not None:
        return int(constant.attributes["value"].value)
    size = ops.producer(number, "tensor.dim", "memref.dim")
    if size is not None and size.operands[0].type.has_rank and isinstance(axis := of(size.operands[1]), int):
        source = size.operands[0]
        if 0 <= axis < source.type.rank:
            return dim(source, axis)
    return _atom("value", number)


def opaque(number: int) -> Index:
    """A constant that stays an SSA value."""
    return _atom("value", value(number))


def dim(shaped: ir.Value, axis: int) -> Index:
    """The size of one dimension of a tensor, memref or vector."""
    size = shaped.type.shape[axis]
    return _atom("dim", shaped, axis) if size == DYNAMIC else int(size)


def shape(shaped: ir.Value) -> list[Index]:
    return [dim(shaped, axis) for axis in range(shaped.type.rank)]


def ceildiv(number: Index, divisor: Index) -> Index:
    if isinstance(divisor, int) and (isinstance(number, int) or number._steps_by(divisor)):
        return -(-number // divisor)
    return _atom("ceildiv", number, divisor)


def minimum(*numbers: Index) -> Index:
    return _extreme("min", numbers)


def maximum(*numbers: Index) -> Index:
    return _extreme("max", numbers)


def _extreme(kind: str, numbers: Iterable[Index]) -> Index:
    sign = 1 if kind == "min" else -1
    kept: list[Index] = []
    for number in numbers:
        for item in cases(number, kind):
            if not any(is_never_negative((item - other) * sign) for other in kept):
                kept = [*(other for other in kept if not is_never_negative((other - item) * sign)), item]
    return kept[0] if len(kept) == 1 else _atom(kind, *kept)


def cases(number: Index, kind: str) -> Sequence[Index]:
    """The numbers of which `number` is the `min`, or the `max`; itself if it is no such thing."""
    atom = number.atom if isinstance(number, Expr) else None
    return atom.args if atom and atom.kind == kind else (number,)


def is_never_negative(number: Index) -> bool:
    """True only if that is plain from the form of `number`."""
    if isinstance(number, int):
        return number >= 0
    return number.constant >= 0 and all(
        _is_natural(atom) if factor > 0 else atom.kind == "min" and any(is_never_negative(-arg) for arg in atom.args)
        for atom, factor in number.terms.items()
    )


def _is_natural(atom: Atom) -> bool:
    if atom.kind in ("dim", "%", "value"):
        return atom.kind != "value"
    return (any if atom.kind == "max" else all)(map(is_never_negative, atom.args))


def evaluate(expr: ir.AffineExpr, dims: Sequence[Any], symbols: Sequence[Any] = ()) -> Any:
    """An affine expression at the given numbers."""
    expr = expr.maybe_downcast()
    if isinstance(expr, ir.AffineConstantExpr):
        return expr.value
    if isinstance(expr, ir.AffineDimExpr | ir.AffineSymbolExpr):
        return (dims if isinstance(expr, ir.AffineDimExpr) else symbols)[expr.position]
    left, right = evaluate(expr.lhs, dims, symbols), evaluate(expr.rhs, dims, symbols)
    if isinstance(expr, ir.AffineAddExpr):
        return left + right
    if isinstance(expr, ir.AffineMulExpr):
        return left * right
    if isinstance(expr, ir.AffineCeilDivExpr):
        return ceildiv(left, right)
    return left % right if isinstance(expr, ir.AffineModExpr) else left // right


def apply_map(affine_map: ir.AffineMap, operands: Sequence["ir.Value | Index"]) -> list[Index]:
    numbers = [of(operand) for operand in operands]
    dims, symbols = numbers[: affine_map.n_dims], numbers[affine_map.n_dims :]
    try:
        return [evaluate(expr, dims, symbols) for expr in affine_map.results]
    except ZeroDivisionError:
        return [_atom("//", 1, 0) for _ in affine_map.results]  # As undefined as the op that has this map.


def mixed(static: Iterable[int], dynamic: Iterable[ir.Value]) -> list[Index]:
    """Reads MLIR's pair of a static list with holes and the operands that fill them."""
    operands = iter(dynamic)
    return [of(next(operands)) if number == DYNAMIC else number for number in static]


def static(numbers: Iterable[Index]) -> list[int]:
    return [number if isinstance(number, int) else DYNAMIC for number in numbers]


def split(numbers: Iterable["ir.Value | Index"]) -> tuple[list[int], list[ir.Value]]:
    """The inverse of `mixed`."""
    lifted = [of(number) for number in numbers]
    return static(lifted), [value(number) for number in lifted if not isinstance(number, int)]


def value(number: "ir.Value | Index") -> ir.Value:
    """An SSA value for `number`, made at the current insertion point."""
    if isinstance(number, int):
        return _emit("arith.constant", [], value=ir.IntegerAttr.get(ir.IndexType.get(), number))
    if not isinstance(number, Expr):
        return number
    atom = number.atom
    if atom and atom.kind == "value":
        return atom.args[0]
    if atom and atom.kind == "dim":
        shaped, axis = atom.args
        return _emit("memref.dim" if ops.is_memref(shaped) else "tensor.dim", [shaped, value(axis)])
    name, results = (atom.kind, atom.args) if atom and atom.kind in ("min", "max") else ("apply", (number,))
    affine_map, operands = to_map(results)
    return _emit(f"affine.{name}", operands, map=ir.AffineMapAttr.get(affine_map))


def _emit(name: str, operands: list[ir.Value], **attributes: ir.Attribute) -> ir.Value:
    return ir.Operation.create(name, [ir.IndexType.get()], operands, attributes).result


def to_map(numbers: Sequence[Index]) -> tuple[ir.AffineMap, list[ir.Value]]:
    """One affine map with a result for each of `numbers`, and its operands."""
    dims: dict[ir.Value, int] = {}
    symbols: dict[ir.Value, int] = {}
    leaves: dict[Atom, ir.Value] = {}

    def convert(number: Index, symbolic: bool) -> ir.AffineExpr:
        if isinstance(number, int):
            return ir.AffineConstantExpr.get(number)
        first, *rest = (convert_atom(atom, symbolic) * factor for atom, factor in number.terms.items())
        return sum(rest, first) + number.constant

    def convert_atom(atom: Atom, symbolic: bool) -> ir.AffineExpr:
        if atom.kind in _BINARY:
            left, right = atom.args
            if atom.kind == "*" and _has_counter(right):
                left, right = right, left
            # A map may multiply and divide by symbols only.
            return _BINARY[atom.kind](convert(left, symbolic), convert(right, True))
        if atom not in leaves:
            leaves[atom] = value(Expr({atom: 1}))
        leaf = leaves[atom]
        if symbolic or not _is_counter(leaf):
            return ir.AffineSymbolExpr.get(symbols.setdefault(leaf, len(symbols)))
        return ir.AffineDimExpr.get(dims.setdefault(leaf, len(dims)))

    results = [convert(number, False) for number in numbers]
    return ir.AffineMap.get(len(dims), len(symbols), results), [*dims, *symbols]


_BINARY = {
    "*": ir.AffineExpr.get_mul,
    "//": ir.AffineExpr.get_floor_div,
    "ceildiv": ir.AffineExpr.get_ceil_div,
    "%": ir.AffineExpr.get_mod,
}


def _is_counter(leaf: ir.Value) -> bool:
    """Loop counters, and affine functions of them, are dimensions: MLIR rejects some of them as symbols."""
    op = ops.producer(leaf)
    if op is None:
        return ops.definer(leaf).name != "func.func"
    if op.name == "affine.apply":
        return bool(op.attributes["map"].value.n_dims)
    return op.name in ("affine.linearize_index", "affine.delinearize_index")


def _has_counter(number: Index) -> bool:
    return any(map(_is_counter, leaves_of(number)))


def leaves_of(number: Index) -> list[ir.Value]:
    """The SSA values that `number` is made from."""
    found: list[ir.Value] = []
    for atom in () if isinstance(number, int) else number.terms:
        found += atom.args[:1] if atom.kind in ("value", "dim") else [v for arg in atom.args for v in leaves_of(arg)]
    return found


def renamed(number: Index, values: dict[ir.Value, ir.Value]) -> Index:
    """`number` with each SSA value that is in `values` replaced."""
    return _substituted(number, lambda atom: _atom(atom.kind, values.get(atom.args[0], atom.args[0]), *atom.args[1:]))


def inlined(number: Index, among: Container[ir.Operation]) -> Index:
    """`number` with the results of those affine ops that are `among` these written out."""

    def definition(atom: Atom) -> Index:
        op = ops.producer(atom.args[0], "affine.apply", "affine.min", "affine.max")
        if op is not None and op in among:
            results = apply_map(op.attributes["map"].value, list(op.operands))
            return inlined((maximum if op.name == "affine.max" else minimum)(*results), among)
        return Expr({atom: 1})

    return _substituted(number, definition)


def _substituted(number: Index, leaf: Callable[[Atom], Index]) -> Index:
    if isinstance(number, int):
        return number
    total: Index = number.constant
    for atom, factor in number.terms.items():
        is_leaf = atom.kind in ("value", "dim")
        total += (leaf(atom) if is_leaf else _atom(atom.kind, *(_substituted(arg, leaf) for arg in atom.args))) * factor
    return total


def pinned(number: Index) -> Index:
    """`number`, computed here and now, so that later uses share one value."""
    return number if isinstance(number, int) else of(value(number))
