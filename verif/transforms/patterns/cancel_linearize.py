"""Cancels `linearize_index` of `delinearize_index`, in whole or in part.

    %d:4 = delinearize %x into (4, %n, 8)
    linearize [%a, %d#2, %d#3] by (%n, 8)
  ->
    %e:3 = delinearize %x into (4, %n * 8)
    linearize [%a, %e#2] by (%n * 8)

Adjacent digits that are joined by the basis that parted them are one digit; if they are all the digits, that is `%x`.
The element of the first of them may differ, and so may the outer bounds. An `affine.apply` that adds up digits with
the weights of their basis is a join as well. There is no other condition.
"""

from collections.abc import Iterator
from functools import partial

from verif.mlir.bindings import ir
from verif.transforms import index, ops
from verif.transforms.index import Index
from verif.transforms.patterns import indices, radix
from verif.transforms.patterns.driver import Candidate, pattern
from verif.transforms.patterns.radix import DELINEARIZE, LINEARIZE, Radix


@pattern(LINEARIZE)
def cancel_linearize(op: ir.Operation) -> Iterator[Candidate]:
    join = Radix.of(op)
    for start, value in enumerate(join.inputs):
        producer = ops.producer(value, DELINEARIZE)
        if producer is None or not join.is_legal or not (split := Radix.of(producer)).is_legal:
            continue
        first, count = value.result_number, 1
        later = zip(
            join.inputs[start + 1 :], join.basis[start:], list(producer.results)[first + 1 :], split.basis[first:]
        )
        for joined, weight, parted, base in later:
            if joined != parted or not radix.same_product([weight], [base]):
                break
            count += 1
        if count > 1:
            yield Candidate(partial(_joined, join, start, split, first, count), [producer])


def _joined(join: Radix, start: int, split: Radix, first: int, count: int) -> list[ir.Value]:
    numbers = [*join.numbers[:start], _merged_digit(split, first, count), *join.numbers[start + count :]]
    return radix.values([radix.linearize(numbers, *_merged_basis(join, start, count), join.disjoint)])


def _merged_digit(split: Radix, first: int, count: int) -> Index:
    return radix.delinearize(split.numbers[0], *_merged_basis(split, first, count))[first]


def _merged_basis(read: Radix, first: int, count: int) -> tuple[list[Index], "Index | None"]:
    """The basis and outer bound when `count` digits from `first` on are one."""
    if read.bound is not None:
        bound, *basis = indices.merge_basis(read.written, first, first + count)
        return basis, bound
    return indices.merge_digits(read.basis, first, count), None


@pattern("affine.apply")
def cancel_weighted_sum(op: ir.Operation) -> Iterator[Candidate]:
    producers = [found for value in op.operands if (found := ops.producer(value, DELINEARIZE)) is not None]
    if not producers:
        return
    (total,) = index.apply_map(op.attributes["map"].value, list(op.operands))
    for producer in dict.fromkeys(producers):
        split, digits = Radix.of(producer), [index.of(result) for result in producer.results]
        weights = [_weight(total, digit) for digit in digits]
        for first in range(len(split.basis) if split.is_legal else 0):
            last = first
            while last < len(split.basis) and weights[last] and weights[last] == weights[last + 1] * split.basis[last]:
                last += 1
            if last > first:
                rest = total - sum(digits[digit] * weights[digit] for digit in range(first, last + 1))
                yield Candidate(partial(_summed, rest, weights[last], split, first, last + 1 - first), [producer])


def _weight(total: Index, digit: Index) -> int:
    if isinstance(total, int) or isinstance(digit, int) or digit.atom is None:
        return 0
    return total.terms.get(digit.atom, 0)


def _summed(rest: Index, weight: int, split: Radix, first: int, count: int) -> list[ir.Value]:
    return [index.value(rest + _merged_digit(split, first, count) * weight)]
