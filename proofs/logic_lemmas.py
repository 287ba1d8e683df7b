"""The rules of `verif/core/logic.py`. A claim that starts with "as built" checks the term that the normaliser makes."""

from verif.core import integers, logic
from verif.prove.theorems import ORDER, all_of, choose, implies, scaling, theorem, within
from verif.prove.theorems.normal_forms import normalised

ANY = "any integers"


@theorem("logic.nonnegative", ANY, name=["min", "max"], sign=[1, -1])
def open_extreme(s, name, sign):
    """A bound on a minimum or maximum is a bound on both operands, or on either."""
    r, c, a, b = s.integers("r c a b")
    pick, build = getattr(ORDER, name), getattr(integers, f"{name}imum")
    first, second = r + c * a >= 0, r + c * b >= 0
    s.requires("the factor has this sign", c * sign > 0)
    s.claim(
        "it opens", (r + c * pick(a, b) >= 0) == (first & second if (name == "min") == (sign > 0) else first | second)
    )
    built = normalised(lambda r, a, b: logic.nonnegative(r + build(a, b) * 2 * sign), r, a, b)
    s.claim("as built", built == (r + pick(a, b) * 2 * sign >= 0))


@theorem("logic.nonnegative logic.is_zero", ANY)
def divide_out(s):
    """A factor of every coefficient divides out of a comparison, and the constant rounds down."""
    g, x, y, c = s.integers("g x y c")
    s.requires("g > 0", g > 0)
    s.use(scaling, g, x + c // g)
    s.claim("g x + c >= 0", (g * x + c >= 0) == (x + c // g >= 0))
    s.claim("g x + c == 0", (g * x + c == 0) == ((c % g == 0) & (x + c // g == 0)))
    for constant in (-6, -1, 3):
        total = -4 * x + 6 * y + constant
        for build, wanted in ((logic.nonnegative, total >= 0), (logic.is_zero, total == 0)):
            built = normalised(lambda x, y, c, build=build: build(x * -4 + y * 6 + c), x, y, constant)
            s.claim(f"as built by {build.__name__}, with {constant}", built == wanted)


@theorem("logic.within", ANY)
def multiply_out(s):
    """A bound by a trip count needs no division."""
    i, n, d, r = s.integers("i n d r")
    s.requires("d > 0", d > 0)
    s.use(scaling, d, n // d + r - i - 1)
    s.claim("i < n div d + r", (i < n // d + r) == (n + d * (r - i - 1) >= 0))
    built = normalised(lambda i, n, d, r: logic.within(i, n // d + r), i, n, d, r)
    s.claim("as built", built == within(i, n // d + r))


@theorem("logic.negate logic.all_of logic.any_of logic.implies logic.less", "any conditions")
def negation(s):
    """Negations move to the leaves, and a condition beside its own negation settles a conjunction or disjunction."""
    (x, y), (p, q) = s.integers("x y"), s.booleans("p q")
    s.claim("not x >= 0", ~(x >= 0) == (-1 - x >= 0))

    def build(x, y, p, q):
        return logic.negate(logic.both(logic.less(x, y), logic.implies(p, q)))

    s.claim("as built", normalised(build, x, y, p, q) == ~((x < y) & implies(p, q)))
    s.claim("as built, p and not p", ~normalised(lambda p, q: logic.all_of([p, q, logic.negate(p)]), p, q))
    s.claim("as built, p or not p", normalised(lambda p, q: logic.any_of([p, q, logic.negate(p)]), p, q))


@theorem("logic.ite logic.equal", "any conditions and integers")
def choices(s):
    """A choice under the same condition is already made, and a choice between conditions is a condition."""
    (a, b, c), (p, q, r) = s.integers("a b c"), s.booleans("p q r")
    ite, true = logic.ite, logic.truth(True)
    rules = {
        "negated": (lambda p, a, b: ite(logic.negate(p), a, b), (p, a, b), choose(~p, a, b)),
        "nested first": (lambda p, a, b, c: ite(p, ite(p, a, b), c), (p, a, b, c), choose(p, choose(p, a, b), c)),
        "nested last": (lambda p, a, b, c: ite(p, a, ite(p, b, c)), (p, a, b, c), choose(p, a, choose(p, b, c))),
        "of conditions": (ite, (p, q, r), choose(p, q, r)),
        "true first": (lambda p, r: ite(p, true, r), (p, r), p | r),
        "true last": (lambda p, q: ite(p, q, true), (p, q), implies(p, q)),
        "equal conditions": (logic.equal, (p, q), p == q),
    }
    for name, (build, operands, wanted) in rules.items():
        s.claim(f"as built, {name}", normalised(build, *operands) == wanted)


@theorem("logic.pick", "any elements; 1 to 5 of them", count=[1, 2, 3, 4, 5])
def pick(s, count):
    (at,), elements = s.integers("at"), s.vector("e", count)
    built = normalised(lambda at, *elements: logic.pick(at, list(elements)), at, *elements)
    s.claim("as built", all_of(implies(at == k, built == element) for k, element in enumerate(elements)))
