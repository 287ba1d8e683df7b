"""The rules of `verif/core/integers.py`.

Each is proved in general. A claim that starts with "as built" also runs the normaliser on a case that sets the rule
off, and checks the term that it makes.
"""

from math import prod

from verif.core import integers, sorts
from verif.prove.theorems import ORDER, all_of, choose, implies, scaled_division, theorem, unique_quotient, within
from verif.prove.theorems.normal_forms import normalised, wrapped

ANY = "any integers"


def between(lo, x, hi):
    return (lo <= x) & (x <= hi)


def between_ends(factor, x, lo, hi):
    ends = factor * lo, factor * hi
    return implies(between(lo, x, hi), between(ORDER.min(*ends), factor * x, ORDER.max(*ends)))


def nested_quotients(x, a, b):
    return implies((a > 0) & (b > 0), within(x - x // a // b * (a * b), a * b))


@theorem("integers.multiply integers.add", ANY)
def remainder(s):
    """There is no `mod`, only polynomials over quotients."""
    x, y, d = s.integers("x y d")
    s.requires("d > 0", d > 0)
    s.claim("x mod d", x % d == x - d * (x // d))
    s.claim("as built", normalised(lambda x, y, d: (x % d + 2) * (y - x), x, y, d) == (x % d + 2) * (y - x))


@theorem("integers.divide integers.pull_multiples", ANY)
def pull_multiples(s):
    q, r, d = s.integers("q r d")
    s.requires("d > 0", d > 0)
    s.use(unique_quotient, q * d + r, d, q + r // d)
    s.claim("(q d + r) div d", (q * d + r) // d == q + r // d)
    s.claim("as built", normalised(lambda q, r, d: (q * d + r) // d, q, r, d) == (q * d + r) // d)
    s.claim("as built, by a constant", normalised(lambda q, r: (8 * q + r - 5) // 4, q, r) == (8 * q + r - 5) // 4)


@theorem("integers.divide", ANY)
def common_factor(s):
    g, x, r, d, small = s.integers("g x r d small")
    s.given(d > 0, within(small, 3))
    s.requires("0 <= r", r >= 0)
    s.requires("r < g", r < g)
    s.use(unique_quotient, g * x + r, g * d, x // d)
    s.use(scaled_division, x, d, g)
    s.claim("what is left is below the divisor", within(g * (x % d) + r, g * d))
    s.claim("(g x + r) div (g d)", (g * x + r) // (g * d) == x // d)
    built = normalised(lambda x, r: (4 * x + r + 1) // 12, x, (small, (0, 2)))
    s.claim("as built", built == (4 * x + small + 1) // 12)
    too_wide = normalised(lambda x, r: (4 * x + r + 2) // 12, x, (small, (0, 2)))
    s.claim("as built, where r can reach g", too_wide == (4 * x + small + 2) // 12)


@theorem("integers.divide", ANY)
def quotient_of_quotient(s):
    x, a, b, c = s.integers("x a b c")
    s.requires("a > 0", a > 0)
    s.requires("b > 0", b > 0)
    s.use(unique_quotient, x + c * a, a * b, (x // a + c) // b)
    s.use(scaled_division, x // a + c, b, a)
    s.claim("what is left is below the divisor", within((x // a + c) % b * a + x % a, a * b))
    s.claim("(x div a + c) div b", (x // a + c) // b == (x + c * a) // (a * b))
    s.claim("as built", normalised(lambda x: (x // 5 + 2) // 3, x) == (x // 5 + 2) // 3)


@theorem("integers.ceil_divide", ANY)
def ceiling(s):
    x, d = s.integers("x d")
    q = normalised(integers.ceil_divide, x, d)
    s.requires("d > 0", d > 0)
    s.claim("as built, it is the least multiple that is enough", ((q - 1) * d < x) & (x <= q * d))


@theorem("integers.divide", "any finite ranges")
def range_of_quotient(s):
    """A quotient whose range is one number is that number."""
    x, lo, hi, d, least, most = s.integers("x lo hi d least most")
    s.given(between(lo, x, hi), between(least, d, most))
    s.requires("the divisor is positive", least > 0)
    s.claim("it grows with the dividend", between(lo // d, x // d, hi // d))
    s.claim("from below", choose(lo < 0, lo // least, lo // most) <= lo // d)
    s.claim("from above", hi // d <= choose(hi < 0, hi // most, hi // least))


@theorem("integers.polynomial integers.multiply", "any finite ranges; any number of operands, by induction")
def range_of_polynomial(s):
    x, x_lo, x_hi, y, y_lo, y_hi, c = s.integers("x x_lo x_hi y y_lo y_hi c")
    corners = [a * b for a in (x_lo, x_hi) for b in (y_lo, y_hi)]
    s.requires("the operands are in range", between(x_lo, x, x_hi) & between(y_lo, y, y_hi))
    s.claim("x + c y", between(x_lo + c * choose(c > 0, y_lo, y_hi), x + c * y, x_hi + c * choose(c > 0, y_hi, y_lo)))
    for factor, ends in ((y, (x, x_lo, x_hi)), (x_lo, (y, y_lo, y_hi)), (x_hi, (y, y_lo, y_hi))):
        s.use(between_ends, factor, *ends)
    s.claim("x y", between(ORDER.min(*corners), x * y, ORDER.max(*corners)))


@theorem("integers.minimum integers.maximum", ANY, name=["min", "max"])
def extremes(s, name):
    """Nested minima are one, and an operand that another always beats is dropped. Likewise maxima."""
    a, b, c = s.integers("a b c")
    pick, build = getattr(ORDER, name), getattr(integers, f"{name}imum")
    s.requires("a beats b", a <= b if name == "min" else a >= b)
    s.claim("order and nesting do not matter", pick(a, pick(b, c)) == pick(pick(c, a), b))
    s.claim("b can go", pick(a, b, c) == pick(a, c))
    s.claim(
        "the range is the extreme of the ranges",
        pick(a, c) <= pick(b, c) if name == "min" else pick(a, c) >= pick(b, c),
    )
    s.claim("as built", normalised(lambda a, c: build(a + 1, build(c, a)), a, c) == pick(a + 1, c, a))


@theorem("integers.wrap", "any integers, and any two widths")
def inner_wraps(s):
    """A wrap subtracts a multiple of its modulus, as does reducing a coefficient. An outer wrap does not see that."""
    x, y, z, k, inner, outer, ratio = s.integers("x y z k inner outer ratio")
    s.given(outer > 0)
    s.requires("the inner wrap is at least as wide", inner == ratio * outer)
    changed = (x - k * inner) * y + z
    s.use(unique_quotient, changed, outer, (x * y + z) // outer - k * ratio * y)
    s.claim("the difference is a multiple", changed == x * y + z + (-k * ratio * y) * outer)
    s.claim("so it drops out", changed % outer == (x * y + z) % outer)


@theorem("integers.wrap integers.signed", "any integers; these widths", widths=[(8, 8), (16, 8), (8, 16), (64, 32)])
def wraps(s, widths):
    x, y, small = s.integers("x y small")
    inner, outer = map(sorts.integer, widths)
    s.requires("it is in range", between(outer.lo, small, outer.hi))
    s.claim("a wrap in range does nothing", wrapped(small, outer.width) == small)
    built = normalised(lambda x, y: integers.wrap(integers.wrap(x, inner) + 257 * y + 200, outer), x, y)
    s.claim("as built", built == wrapped(wrapped(x, inner.width) + 257 * y + 200, outer.width))


@theorem("integers.delinearize integers.linearize", "any number and basis of 1 to 3 elements", length=[1, 2, 3])
def mixed_radix(s, length):
    """The digits that the core computes are in range and add up, so by `digits-are-unique` they are the right ones."""
    (x,), basis = s.integers("x"), s.vector("b", length)
    digits = [normalised(lambda x, *b, k=k: integers.delinearize(x, b)[k], x, *basis) for k in range(length + 1)]
    total = normalised(lambda *a: integers.linearize(a[: length + 1], a[length:]), *digits, *basis)
    s.requires("the basis is positive", all_of(base > 0 for base in basis))
    s.claim("as built, they add up", total == x)
    for place in range(length - 1):
        base, stride = basis[place], prod(basis[place + 1 :])
        s.use(nested_quotients, x, stride, base)
        s.use(unique_quotient, x, stride * base, x // stride // base)
    for place, (digit, base) in enumerate(zip(digits[1:], basis), 1):
        s.claim(f"as built, digit {place} is in range", within(digit, base))
