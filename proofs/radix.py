"""The rewrites of `affine.delinearize_index` and `affine.linearize_index`, on dynamic bases.

`digits-are-right` and `digits-are-unique` say that the digits of a number are the one list in range that adds up to it.
So a rewrite is right if what it gives is in range and adds up, which needs no reasoning about division.
"""

from math import prod

from verif.prove.theorems import all_of, equal, inside, scaled_division, theorem, within
from verif.transforms.patterns import indices


def weighted(digits, basis):
    """The meaning of `linearize_index`. A basis has no outer bound here, so it is one shorter than its digits."""
    assert len(digits) == len(basis) + 1
    return sum(digit * prod(basis[place:]) for place, digit in enumerate(digits))


def are_digits(digits, number, basis):
    """The meaning of `delinearize_index`."""
    return inside(digits[1:], basis) & (weighted(digits, basis) == number)


def positive(*basis):
    return all_of(base > 0 for base in basis)


@theorem("expand-index-ops fold-index-ops", "any number and basis of 1 to 4 elements", length=[1, 2, 3, 4])
def digits_are_right(s, length):
    """The lowered ops, and the constants that are folded, have the meaning of the two ops."""
    (x,), basis, digits = s.integers("x"), s.vector("b", length), s.vector("d", length + 1)
    s.requires("the basis is positive", positive(*basis))
    s.claim("linearize", indices.linearize(digits, basis) == weighted(digits, basis))
    s.claim("delinearize gives digits in range", inside(indices.digits(x, basis)[1:], basis))
    for place, base in enumerate(basis, 1):
        s.use(scaled_division, indices.digits(x, basis[place:])[0], base, prod(basis[place:]))
    s.claim("they add up", weighted(indices.digits(x, basis), basis) == x)


@theorem(
    "expand-index-ops fold-index-ops", "any length of basis, by induction: `high` is the value of the other digits"
)
def digits_are_unique(s):
    """The last digit comes off as it went on, and leaves the value of the others, which stays within its own bound."""
    high, digit, base, bound = s.integers("high digit base bound")
    number = indices.linearize([high, digit], [base])
    s.requires("the digit is not negative", digit >= 0)
    s.requires("the digit is below its base", digit < base)
    s.claim("it comes off", equal(indices.digits(number, [base]), [high, digit]))
    s.claim("the bound is the product", within(high, bound) == within(number, indices.product([bound, base])))


@theorem(
    "fold-index-ops",
    "any bases; heads and tails of 1 or 2 digits on either side",
    joined=[(0, 1), (1, 1), (1, 2)],
    parted=[(0, 1), (0, 2), (1, 2)],
)
def cancel_delinearize(s, joined, parted):
    """Where the tails of two bases have one product, `delinearize(linearize(...))` comes apart into head and tail."""
    join, split, numbers = s.vector("j", sum(joined)), s.vector("s", sum(parted)), s.vector("d", sum(joined) + 1)
    high, low = s.vector("high", parted[0] + 1), s.vector("low", parted[1])
    join_outer, _, join_inner = indices.cut_basis(join, joined[0])
    split_outer, bound, split_inner = indices.cut_basis(split, parted[0])
    head, tail = numbers[: joined[0] + 1], numbers[joined[0] + 1 :]
    s.given(positive(*join, *split))
    s.given(are_digits(high, indices.linearize(head, join_outer), split_outer))
    s.given(are_digits(low, indices.linearize(tail, join_inner), split_inner))
    s.requires("the tails have one product", prod(join[joined[0] :]) == prod(split[parted[0] :]))
    s.requires("the digits of the tail are in range", inside(tail, join[joined[0] :]))
    s.claim("the tail is in range", within(weighted(tail, join_inner), prod(join[joined[0] :])))
    s.claim("the new outer bound holds", within(low[0], bound))
    s.claim("these are the digits", are_digits([*high, *low], weighted(numbers, join), split))


@theorem(
    "fold-index-ops", "any basis; runs of 2 or 3 among 4 digits", run=[(0, 2), (1, 2), (2, 2), (0, 3), (1, 3), (0, 4)]
)
def cancel_linearize(s, run):
    """Adjacent digits, joined by the basis that parted them, are one digit of a merged basis."""
    first, count = run
    (x,), basis, digits, weights = s.integers("x"), s.vector("b", 3), s.vector("d", 4), s.vector("w", count - 1)
    merged = [*digits[:first], indices.linearize(digits[first : first + count], weights), *digits[first + count :]]
    s.given(positive(*basis), are_digits(digits, x, basis))
    s.requires("they are joined by the same basis", equal(weights, basis[first : first + count - 1]))
    for last in range(first + 1, first + count if first else 0):
        joined = weighted(digits[first : last + 1], basis[first:last])
        s.claim(f"digits {first} to {last} are in range", within(joined, prod(basis[first - 1 : last])))
    s.claim("these are the digits", are_digits(merged, x, indices.merge_digits(basis, first, count)))


@theorem(
    "fold-index-ops", "any basis; each choice of these among 4 digits", zeros=[[0], [1], [3], [0, 1], [1, 2], [1, 3]]
)
def drop_digits(s, zeros):
    """A digit that is 0 can go, if it leads or its base is 1. In range, a digit with base 1 is 0."""
    basis, digits = s.vector("b", 3), s.vector("d", 4)
    kept, shorter = indices.drop_digits(basis, zeros)
    inner = [digit for digit in zeros if digit > kept[0]]
    s.requires("the digits are 0", all_of(digits[digit] == 0 for digit in zeros))
    s.requires("those that do not lead have base 1", all_of(basis[digit - 1] == 1 for digit in inner))
    s.claim("the sum is the same", weighted([digits[digit] for digit in kept], shorter) == weighted(digits, basis))
