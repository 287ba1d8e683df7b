"""Simplifies one `delinearize_index` or `linearize_index` on its own.

    delinearize %x into (%n, %c4)         ->  delinearize %x into (%n, 4)       always
    delinearize 17 into (3, 5)            ->  1, 0, 2                           always; likewise linearize
    linearize [%a] by (7)                 ->  %a                                always; likewise delinearize
    delinearize %x into (4, 1, 8)         ->  the digit of the 1 is 0           always
    linearize [%a, %b, %c] by (1, 8)      ->  linearize [%a, %c] by (8)         if %b is 0, as `disjoint` promises
    linearize [0, %a, %b] by (4, 8)       ->  linearize [%a, %b] by (8)         always

An outer bound of 1 does not make its digit 0, since that may be negative. It is dropped only if the prover agrees.
"""

from collections.abc import Iterator

from verif.mlir.bindings import ir
from verif.transforms import index, ops
from verif.transforms.index import Index
from verif.transforms.patterns import indices, radix
from verif.transforms.patterns.driver import Candidate, pattern
from verif.transforms.patterns.radix import DELINEARIZE, LINEARIZE, Radix


@pattern(DELINEARIZE, LINEARIZE)
def fold_constants(op: ir.Operation) -> Iterator[Candidate]:
    read = Radix.of(op)
    constant = all(isinstance(number, int) for number in (*read.numbers, *read.basis))
    zero = op.name == DELINEARIZE and read.numbers == [0]
    hidden = index.static(read.written) != ops.integers(op, "static_basis")
    if read.is_legal and (constant or zero or hidden or not read.basis):
        yield _without(op, read, [])


@pattern(DELINEARIZE, LINEARIZE)
def drop_unit_basis(op: ir.Operation) -> Iterator[Candidate]:
    read = Radix.of(op)
    if not read.is_legal or not read.basis:
        return
    units = [digit for digit, base in enumerate([read.bound, *read.basis]) if base == 1]
    promised = op.name == DELINEARIZE or read.disjoint
    if sure := [digit for digit in units if digit and (promised or read.numbers[digit] == 0)]:
        yield _without(op, read, sure)
    for digit in units:
        if digit not in sure and (op.name == DELINEARIZE or not isinstance(read.numbers[digit], int)):
            yield _without(op, read, [digit])


@pattern(LINEARIZE)
def drop_leading_zero(op: ir.Operation) -> Iterator[Candidate]:
    read = Radix.of(op)
    if read.is_legal and read.basis and read.numbers[0] == 0:
        yield _without(op, read, [0])


def _without(op: ir.Operation, read: Radix, zeros: list[int]) -> Candidate:
    """The same op without the digits `zeros`, and with its constants folded."""
    kept, basis = indices.drop_digits(read.basis, zeros)
    bound = read.bound
    if kept[0]:
        # Other tools trust an outer bound, so an inner element becomes one only where it was a promise already.
        bound = read.basis[kept[0] - 1] if op.name == DELINEARIZE or read.disjoint else None

    def make() -> list[ir.Value]:
        if op.name == LINEARIZE:
            return radix.values([radix.linearize([read.numbers[digit] for digit in kept], basis, bound, read.disjoint)])
        found: dict[int, Index] = dict(zip(kept, radix.delinearize(read.numbers[0], basis, bound)))
        return radix.values([found.get(digit, 0) for digit in range(len(op.results))])

    return Candidate(make)
