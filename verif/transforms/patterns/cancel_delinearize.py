"""Cancels `delinearize_index` of `linearize_index`, from the last digits on.

    %x = linearize disjoint [%a, %b, %c] by (%n, 32)
    delinearize %x into (5, %n, 8, 4)
  ->
    delinearize %a into (5),  %b,  delinearize %c into (8, 4)

Wherever a tail of one basis has the same product as a tail of the other, both ops come apart there: equal elements
cancel, and unequal ones are split or merged. Outer bounds play no part. The digits of the tail must lie in their
ranges, which `disjoint` promises; without it, that is asked of the prover.
"""

from collections.abc import Iterator
from functools import partial

from verif.mlir.bindings import ir
from verif.transforms import ops
from verif.transforms.patterns import indices, radix
from verif.transforms.patterns.driver import Candidate, pattern
from verif.transforms.patterns.radix import DELINEARIZE, LINEARIZE, Radix


@pattern(DELINEARIZE)
def cancel_delinearize(op: ir.Operation) -> Iterator[Candidate]:
    producer = ops.producer(op.operands[0], LINEARIZE)
    if producer is None:
        return
    join, split = Radix.of(producer), Radix.of(op)
    if not (join.is_legal and split.is_legal):
        return
    cuts = [
        (joined, parted)
        for joined in reversed(range(len(join.basis)))
        for parted in reversed(range(len(split.basis)))
        if radix.same_product(join.basis[joined:], split.basis[parted:])
    ]
    if cuts:
        yield Candidate(partial(_apart, join, split, *cuts[0]), [producer])


def _apart(join: Radix, split: Radix, joined: int, parted: int) -> list[ir.Value]:
    """The digits, with each op cut in two before these elements of its basis."""
    outer, bound, inner = indices.cut_basis(join.basis, joined)
    head = radix.linearize(join.numbers[: joined + 1], outer, join.bound, join.disjoint)
    tail = radix.linearize(join.numbers[joined + 1 :], inner, bound if join.disjoint else None, join.disjoint)
    outer, bound, inner = indices.cut_basis(split.basis, parted)
    return radix.values([*radix.delinearize(head, outer, split.bound), *radix.delinearize(tail, inner, bound)])
