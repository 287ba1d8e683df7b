"""The rules that simplify by what is known: `verif/prove/normal/simplify.py`, `division.py` and `arithmetic/`.

A claim that starts with "as built" checks the term that the simplifier makes when it knows the side conditions.
"""

from verif.core import integers, logic, sorts
from verif.prove.arithmetic.facts import Facts
from verif.prove.arithmetic.solvers import Solvers
from verif.prove.normal.simplify import Simplifier
from verif.prove.theorems import ORDER, choose, implies, scaled_division, scaling, theorem, unique_quotient, within
from verif.prove.theorems.normal_forms import normalised, wrapped

ANY = "any integers"


def simplified(term, *known):
    return Simplifier(lambda array: array)(term, Facts(Solvers(patient=True)).assume(logic.all_of(known)))


@theorem("division.simplified", ANY)
def known_quotient(s):
    x, d, v, y = s.integers("x d v y")
    s.requires("v d <= x", v * d <= x)
    s.requires("x < (v + 1) d", x < (v + 1) * d)
    s.given(within(y - 2 * d, d))
    s.use(unique_quotient, y, d, 2)
    s.claim("x div d", x // d == v)
    built = normalised(lambda y, d: simplified(y // d, logic.within(y - d * 2, d)), y, d)
    s.claim("as built", built == y // d)


@theorem("division.simplified", ANY)
def known_digit(s):
    """A low digit drops out of a division by a multiple of its base."""
    f, high, low, e = s.integers("f high low e")
    s.requires("0 <= low", low >= 0)
    s.requires("low < f", low < f)
    s.requires("e > 0", e > 0)
    s.use(unique_quotient, f * high + low, f * e, high // e)
    s.use(scaled_division, high, e, f)
    s.claim("what is left is below the divisor", within(f * (high % e) + low, f * e))
    s.claim("(f high + low) div (f e)", (f * high + low) // (f * e) == high // e)

    def build(f, high, low, e):
        return simplified((f * high + low) // (f * e), logic.within(low, f), logic.less(0, e))

    s.claim("as built", normalised(build, f, high, low, e) == (f * high + low) // (f * e))


@theorem("division.multiplied_out", ANY)
def compare_quotient(s):
    """A quotient that is compared with a constant needs no division."""
    x, d, c = s.integers("x d c")
    s.requires("d > 0", d > 0)
    s.use(scaling, d, x // d - c)
    s.claim("x div d >= c", (x // d >= c) == (x >= c * d))
    at_least = normalised(lambda x, d: simplified(logic.at_most(3, x // d), logic.less(0, d)), x, d)
    at_most = normalised(lambda x, d: simplified(logic.at_most(x // d, 3), logic.less(0, d)), x, d)
    s.claim("as built", (at_least == (x // d >= 3)) & (at_most == (x // d <= 3)))


@theorem("simplify.Simplifier", "any conditions and values")
def known_condition(s):
    """Each arm of a choice is simplified by its own condition, and each part of a junction by the other parts."""
    (p, q, r), (a, new_a, b, new_b) = s.booleans("p q r"), s.values("a new_a b new_b")
    s.requires("the first arm is the same where it is taken", implies(p, new_a == a))
    s.requires("so is the second", implies(~p, new_b == b))
    s.claim("the choice is the same", choose(p, new_a, new_b) == choose(p, a, b))
    s.claim(
        "it goes if the second arm would do for both", implies(implies(p, new_b == new_a), choose(p, a, b) == new_b)
    )
    s.claim("in a conjunction", implies(implies(p, q == r), (p & q) == (p & r)))
    s.claim("in a disjunction", implies(implies(~p, q == r), (p | q) == (p | r)))


@theorem("simplify.Simplifier", ANY)
def known_order(s):
    """Facts settle minima, maxima, choices and wraps."""
    a, b, c = s.integers("a b c")
    s.requires("a <= b", a <= b)
    s.requires("c fits in 8 bits", within(c + 128, 256))

    def build(a, b, c):
        term = integers.minimum(a, b, c) + integers.maximum(a, b) * 2 + integers.wrap(c, sorts.integer(8)) * 3
        term += logic.ite(logic.equal(a, c), a * 5, c * 5) + logic.ite(logic.less(b, a), c, a)
        return simplified(term, logic.at_most(a, b), logic.between(-128, c, 127))

    term = ORDER.min(a, b, c) + ORDER.max(a, b) * 2 + wrapped(c, 8) * 3
    s.claim("as built", normalised(build, a, b, c) == term + choose(a == c, a * 5, c * 5) + choose(b < a, c, a))


@theorem("simplify.Simplifier", ANY)
def empty_fold(s):
    """A fold whose count is not positive has no step, and so gives its initial value."""
    count, i = s.integers("count i")
    s.requires("count <= 0", count <= 0)
    s.claim("no step runs", ~within(i, count))


@theorem("products.lemmas bounds.Bounds", ANY)
def signs_of_products(s):
    """What the linear solvers are told of a product, and what is concluded of one with no solver."""
    h, m, r = s.integers("h m r")
    s.requires("m >= 0", m >= 0)
    s.claim("scaling", implies(h >= 0, h * m >= 0) & implies(h <= -1, h * m <= -m))
    s.claim("a zero factor", implies(h == 0, h * m == 0))
    s.claim("positive factors", implies((h > 0) & (m > 0), (h * m >= h) & (h * m >= m)))
    s.claim("a positive product", implies((h >= 0) & (h * m > 0), (h > 0) & (m > 0)))
    s.claim("m h + r >= 0", implies((h >= 0) & (r >= 0) | (h >= 1) & (r + m >= 0), m * h + r >= 0))


@theorem("questions.Question bounds.Bounds", ANY)
def defining_rows(s):
    """What the linear solvers are told of a quotient, a wrap and a scaled unknown."""
    x, d, least = s.integers("x d least")
    s.requires("d > 0", d > 0)
    s.claim("a quotient", within(x - x // d * d, d))
    s.claim("it lies between 0 and the dividend", (ORDER.min(x, 0) <= x // d) & (x // d <= ORDER.max(x, 0)))
    s.claim("a wrap", wrapped(x, 32) == x - (x + 2**31) // 2**32 * 2**32)
    s.use(scaling, d, x + -least // d)
    s.claim("a bound on d x is one on x", implies(d * x >= least, x >= -(-least // d)))
