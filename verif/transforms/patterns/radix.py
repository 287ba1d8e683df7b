"""Reading and building `affine.delinearize_index` and `affine.linearize_index`.

A basis is held without its outer bound, which takes no part in the computation and is only a promise.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from verif.mlir.attributes import printed
from verif.mlir.bindings import ir
from verif.transforms import build, index, ops
from verif.transforms.index import Index
from verif.transforms.patterns import indices

DELINEARIZE, LINEARIZE = "affine.delinearize_index", "affine.linearize_index"
_MAX_FACTORS = 64


@dataclass(frozen=True)
class Radix:
    """The operands of either op."""

    #: The one linear index, or the digits.
    inputs: list[ir.Value]
    basis: list[Index]
    bound: "Index | None"
    disjoint: bool = False

    @classmethod
    def of(cls, op: ir.Operation) -> "Radix":
        joins = op.name == LINEARIZE
        inputs, dynamic = ops.segments(op) if joins else ([op.operands[0]], list(op.operands)[1:])
        basis = index.mixed(ops.integers(op, "static_basis"), dynamic)
        bound = basis.pop(0) if len(basis) == len(inputs if joins else op.results) else None
        # `disjoint` is a property, which the bindings do not show among the attributes.
        return cls(inputs, basis, bound, joins and "<{disjoint," in printed(op))

    @property
    def numbers(self) -> list[Index]:
        return [index.of(value) for value in self.inputs]

    @property
    def written(self) -> list[Index]:
        """The basis as the op lists it."""
        return _written(self.basis, self.bound)

    @property
    def is_legal(self) -> bool:
        """False if a constant operand is not positive, which MLIR rejects in a static basis."""
        return all(base > 0 for base in self.written if isinstance(base, int))


def _written(basis: Sequence[Index], bound: "Index | None") -> list[Index]:
    return [*basis] if bound is None else [bound, *basis]


def delinearize(number: Index, basis: Sequence[Index], bound: "Index | None" = None) -> list[Index]:
    """The digits of `number`. No op is made where they are plain without one."""
    if not basis or number == 0 or all(isinstance(each, int) for each in (number, *basis)):
        return indices.digits(number, basis)
    return build.delinearize(number, _written(basis, bound), len(basis) + 1)


def linearize(numbers: Sequence[Index], basis: Sequence[Index], bound: "Index | None", disjoint: bool) -> Index:
    """The position of the digits `numbers`. No op is made where it is plain without one."""
    if not basis or all(isinstance(each, int) for each in (*numbers, *basis)):
        return indices.linearize(numbers, basis)
    return build.linearize(numbers, _written(basis, bound), disjoint)


def values(numbers: Sequence[Index]) -> list[ir.Value]:
    made = {number: index.value(number) for number in dict.fromkeys(numbers)}
    return [made[number] for number in numbers]


def same_product(first: Sequence[Index], second: Sequence[Index]) -> bool:
    """Whether two lists plainly have one product, in whatever order and grouping their factors come."""
    return _factors(first) == _factors(second)


def _factors(numbers: Sequence[Index]) -> tuple[int, Counter[Index]]:
    constant, unknowns, pending = 1, Counter[Index](), list(numbers)
    for _ in range(_MAX_FACTORS):
        if not pending:
            break
        number = pending.pop()
        if isinstance(number, int):
            constant *= number
        elif parts := _split_product(number):
            pending += parts
        else:
            unknowns[number] += 1
    return constant, unknowns + Counter(pending)


def _split_product(number: index.Expr) -> Sequence[Index]:
    (atom, factor), *others = number.terms.items()
    if others or number.constant:
        return ()
    if factor != 1:
        return factor, index.Expr({atom: 1})
    if atom.kind == "*":
        return atom.args
    op = ops.producer(atom.args[0], "affine.apply", "arith.muli", "index.mul") if atom.kind == "value" else None
    if op is None:
        return ()
    if op.name == "affine.apply":
        return index.apply_map(op.attributes["map"].value, list(op.operands))
    return [index.of(operand) for operand in op.operands]
