"""Where the elements of a memref lie: an offset and strides, from the base of its allocation."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from verif.core import terms as t
from verif.core.arrays import Index
from verif.core.builder import DISJOINT
from verif.core.errors import Unsupported
from verif.core.integers import product, pull_multiples
from verif.core.scalars import opaque
from verif.core.sorts import INDEX
from verif.core.terms import Term, Terms
from verif.mlir.bindings import ir
from verif.mlir.buffers import Buffers
from verif.mlir.types import DYNAMIC


class Layout(NamedTuple):
    offset: Term
    strides: Terms

    @staticmethod
    def row_major(shape: Terms) -> "Layout":
        return Layout(t.ZERO, tuple([product(shape[d + 1 :]) for d in range(len(shape))]))

    def address(self, index: Index) -> Term:
        return sum((at * stride for at, stride in zip(index, self.strides)), self.offset)

    def guess_index(self, address: Term, shape: Terms) -> list[Term]:
        """An index that is likely to have `address`. The caller must check that it does."""
        index, rest = [t.ZERO] * len(shape), address - self.offset
        moving = [d for d, size in enumerate(shape) if size is not t.ONE and self.strides[d].hi > 0]
        for d in sorted(moving, key=lambda d: -self.strides[d].hi):
            stride = self.strides[d]
            index[d] = pull_multiples(rest, stride)[0] if stride.data else rest // stride
            rest -= index[d] * stride
        return index


@lru_cache(maxsize=4096)
def is_row_major(mlir: ir.MemRefType) -> bool:
    identity = ir.AffineMap.get_identity(mlir.rank, mlir.context)
    return isinstance(mlir.layout, ir.AffineMapAttr) and mlir.layout.value == identity


def static_layout(mlir: ir.MemRefType) -> list[int]:
    """The offset, then the strides."""
    try:
        strides, offset = mlir.get_strides_and_offset()
    except RuntimeError:
        raise Unsupported(f"the layout of {mlir} is not modelled") from None
    return [offset, *strides]


def layout_of_type(mlir: ir.Type, shape: Terms, dynamic: Callable[[], Layout]) -> Layout:
    """The layout that a type states. `dynamic` gives what it leaves open."""
    if not isinstance(mlir, ir.MemRefType):
        return dynamic()
    if is_row_major(mlir):
        return Layout.row_major(shape)
    static = static_layout(mlir)
    found = dynamic() if DYNAMIC in static else Layout.row_major(shape)
    offset, *strides = [term if n == DYNAMIC else t.const(n) for n, term in zip(static, (found.offset, *found.strides))]
    return Layout(offset, tuple(strides))


def layout_of_argument(argument: ir.BlockArgument, shape: Terms) -> Layout:
    """What its type leaves open is unknown. A run takes the offset as 0, and packs the elements closely."""
    static = static_layout(argument.type)[1:]
    reach = sum(((size - 1) * abs(n) for size, n in zip(shape, static) if n != DYNAMIC), t.ONE)
    strides = [t.ZERO] * len(shape)
    for d in reversed([d for d, n in enumerate(static) if n == DYNAMIC]):
        strides[d], reach = reach, reach * shape[d]
    offset, *strides = [given(f"layout {argument.arg_number}.{k}", x) for k, x in enumerate((t.ZERO, *strides))]
    return Layout(offset, tuple(strides))


def given(name: str, example: Term) -> Term:
    """An input that cannot be chosen for a run, which takes `example` for it. Proofs know nothing of its value."""
    return opaque(("given", name), (example,), INDEX if example.shape is None else example.sort, example.shape)


def refuse_overlap(tr: Buffers, mlir: ir.Type, *, assume: bool = True) -> None:
    """A buffer is modelled as an array, so two of its indices must not name one address.

    Where that hangs on a dynamic size or stride, we may `assume` it.
    """
    if not isinstance(mlir, ir.MemRefType):
        raise Unsupported(f"the type {mlir} is not modelled")
    if is_row_major(mlir) or (isinstance(mlir.layout, ir.AffineMapAttr) and mlir.layout.value.is_permutation):
        return
    reach, bounded = 1, True
    # The absolute value of DYNAMIC is huge, so dynamic strides come last.
    for stride, size in _by_stride(static_layout(mlir)[1:], mlir.shape):
        if stride < reach or not (bounded or assume):
            raise Unsupported(f"the elements of {mlir} can overlap, which is not modelled")
        if stride == -DYNAMIC or size == DYNAMIC:
            bounded = False
        else:
            reach += stride * (size - 1)
    if assume and not bounded:
        tr.program.assumes.add(DISJOINT)


def _by_stride(strides: Sequence[int], shape: Sequence[int]) -> list[tuple[int, int]]:
    return sorted((abs(stride), size) for stride, size in zip(strides, shape) if size != 1)
