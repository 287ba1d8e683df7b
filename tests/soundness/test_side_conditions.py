"""Each of these side conditions is tested: without it, a wrong rewrite in `prove/cases` is proved."""

import pytest
from prove.pairs import PAIRS, is_proved
from soundness.sabotage import edited

from verif.prove.arithmetic.facts import Facts

#: By module: the condition, what takes its place, and the wrong rewrite that then gets through.
TABLE = {
    "core.integers": [
        ("low.lo >= 0 and low.hi < common", "low.lo >= 0", "a low digit does not carry, one that does"),
        ("inner.args[1] * constant", "constant", "quotients of quotients merge, the carry is lost"),
        ("atom.param.width >= sort.width", "True", "inner wraps drop out, through a byte"),
    ],
    "core.logic": [
        ("(extremes[0].op == t.MIN) == (scale > 0)", "False", "a minimum is large if both are, either"),
        ("if constant % common:", "if False:", "an odd number is not zero, halved"),
    ],
    "core.scalars": [
        (" and _has_exact_inverse(value_of(args[1]), sort)", "", "a power of two has an exact inverse, a fifth"),
        (" and _widens(first)", "", "widening a float loses nothing, narrowed"),
        ('"add": -0.0', '"add": 0.0', "minus zero is neutral, plus zero"),
        (
            "name in COMMUTATIVE and args[0].id",
            "len(args) > 1 and args[0].id",
            "operands of a commutative op may swap, those of a division",
        ),
    ],
    "core.poison": [
        ("any_of(map(poisoned, operands))", "FALSE", "poison times zero is poison, an oversized shift"),
    ],
    "core.arrays": [
        (" and body.sort is sort", "", "a widened tensor holds wide values, clamped to a byte"),
        ("position is var or", "position in variables or", "a copy is its source, transposed"),
    ],
    "core.stores": [
        ("if stem == run.stem else", "if True else", "a load may see a store by another name, it does not"),
    ],
    "core.loops": [
        ("each.args[1:] == index[each.args[0]]", "True", "an update reads only its own element, the first in place"),
    ],
    "core.nests": [
        (
            "known[:2] == (len(self.risky), len(self.resized))",
            "known[0] == len(self.risky)",
            "a stride that is the size of a growing tensor is not constant, first size throughout",
        ),
        (
            "known[:2] == (len(self.risky), len(self.resized))",
            "known[1] == len(self.resized)",
            "a stride is poison if what cancels in it becomes poison, overflow",
        ),
        (
            " and sort in (None, var.sort)",
            "",
            "a narrow counter leaves a wide start as it is when the loop does not run, always narrowed",
        ),
        ("maximum(self.count, t.ZERO)", "self.count", "a constant stride has a closed form, a negative count"),
        (
            "if builder.parallel else ()",
            "if False else ()",
            "a slice that a loop hands on is read, from the shared tensor",
        ),
    ],
    "core.builder": [
        ("if not _is_huge(value):", "if True:", "a negative index is huge once read as unsigned, divided"),
    ],
    "core.program": [
        (
            "if one.writes or other.writes",
            "if one.writes and other.writes",
            "iterations that share no element may run in parallel, a shift races",
        ),
        (
            "combinations_with_replacement(accesses, 2)",
            "zip(accesses, accesses[1:])",
            "tiles of a forall do not overlap, they do",
        ),
    ],
    "prove.proof": [
        (
            "return obligation.scope, obligation.condition",
            "return obligation.condition",
            "a branch gives its facts only inside, hoisted",
        ),
        ('if each.role == "ideal"', "", "a branch gives its facts only inside, hoisted"),
    ],
    "prove.claims.premises": [
        (
            "implies(less(0, term) if counter else term, claim)",
            "claim",
            "a loop gives its facts only if it runs, though it does not run",
        ),
        ("[term - 1]", "[term]", "a loop gives its facts only if it runs, one further"),
        (
            "within(change(counter), change(term))",
            "TRUE",
            "a loop gives facts about values only where it runs, all of the tensor",
        ),
        ("part.param >= WIDE", "False", "a premise from a very long loop holds only in that loop, never positive"),
    ],
    "prove.normal.simplify": [
        (" and _is_total(otherwise, taken)", "", "a quotient by zero is not zero, asserted in the loop"),
        (
            "facts.proves(between(rebuilt.lo, exact, rebuilt.hi))",
            "True",
            "a successor is greater unless it wraps, always",
        ),
        ("gap if term.op == t.MIN else -gap", "-gap", "facts settle a minimum, the greater"),
    ],
    "prove.normal.division": [
        (
            "both(nonnegative(value), less(value, base))",
            "nonnegative(value)",
            "a digit is at least 0 and below its base, it may be the base",
        ),
        (
            "both(nonnegative(value), less(value, base))",
            "less(value, base)",
            "a digit is at least 0 and below its base, it may be negative",
        ),
        (
            "divisor * (constant + 1)",
            "divisor * constant",
            "a quotient is compared by multiplying out, one multiple short",
        ),
    ],
    "prove.arithmetic.products": [
        (
            "FALSE if lo >= 0 else ge(-1 - multiplier)",
            "FALSE",
            "a product keeps the order of its factors, whatever the sign",
        ),
    ],
    "prove.values.compare": [
        (
            "after or before.op == t.POISON or FALSE",
            "after or t.POISON in (before.op, after.op) or FALSE",
            "unspecified contents may be replaced, the reverse",
        ),
        ("both(negate(poisoned(after)), agree)", "agree", "poison times zero is poison, an oversized shift"),
        (
            " or not self.same_indices(these[1:], those[1:], facts)",
            "",
            "operands of a commutative op may swap, another element",
        ),
        (
            " and before.args[1:] == after.args[1:]",
            "",
            "equal recurrences are equal only at equal places, from the start",
        ),
    ],
    "prove.values.licences": [
        ("name == other and ", "", "operands of a commutative op may swap, another function"),
        ("flag in mine or", "True or", "a flag may be dropped, one is added"),
        ('_is(product, "mul", "contract")', '_is(product, "mul")', "only a contractible product is fused, fused"),
        ("set(promises) & set(also)", "promises", "a fused op keeps the promises of both its parts, those of one"),
        (" and set(kept) <= set(promised)", "", "a fused op keeps the promises of both its parts, those of one"),
        (' or "nnan" in promises', " or True", "a product with zero is zero if it is no NaN, and if it may be"),
    ],
    "prove.values.matching": [
        ("comparison.refines(mine, theirs, facts) and", "True and", "layers are matched one by one, one differs"),
    ],
    "prove.values.generalise": [
        (
            "facts.proves(at_most(least, size))",
            "True",
            "an intricate size keeps the lower bound that it has, and no higher one",
        ),
        (
            " and facts.proves(at_most(size, other))",
            "",
            "an intricate size keeps the upper bound that it has, and no other",
        ),
    ],
    "prove.smt.exact": [
        ("name.replace('times', 'mul')", "name.replace('xor', 'or')", "bit-vectors decide masks, no carry"),
    ],
    "prove.claims.exhaust": [
        ("int(hi) + 1)", "int(hi))", "the largest byte is tried too, wrong there"),
    ],
    "prove.loops.folds": [
        ("(init, step, var.sort,", "(step, var.sort,", "two values that start and go on alike are one, another start"),
        ("(init, step, var.sort,", "(init, var.sort,", "two values that start and go on alike are one, another step"),
        (
            "both(within(at, self.count), substitute",
            "both(TRUE, substitute",
            "a store stays inside its loop, one further",
        ),
        (
            "ceil_divide(-found[1], found[0])",
            "-found[1] // found[0]",
            "a guard becomes the bounds of a fold, rounded down",
        ),
        (
            "self.simplify(onwards, inside) is not loop.nexts[0]",
            "False",
            "consecutive folds join, the second starts over",
        ),
        ("ite(less(0, self.count), last, init)", "last", "the last iteration alone counts, even if there is none"),
        ("step.param is old.sort", "True", "a narrow counter in memory does too, always narrowed"),
        ("if length is size or", "if True or", "tiles of a fold flatten, at most 5 of each"),
        (
            "return found or None",
            "return found[::-1] or None",
            "an element that two iterations update takes them in turn, distributed in the order written",
        ),
    ],
    "prove.loops.witness": [
        (
            "inner.proves(both(nonnegative(gap), less(gap, size)))",
            "True",
            "each element is written by one tile, tiles overlap",
        ),
        ("not level.proves(at_most(count, 1))", "False", "an element is combined once, in each of several turns"),
    ],
    "prove.loops.summaries": [
        ("self.local | ", "", "an index that an inner loop carries is not fixed, more hops"),
        (
            "if self._is_untouched(k, index, facts)",
            "if True",
            "a shift reads elements that are not yet written, backwards in place",
        ),
    ],
    "prove.loops.induction": [
        ("compare(a, b, facts) for", "True for", "loops in lock step, another start"),
        ("compare(a, b, inside) for", "True for", "loops in lock step, another step"),
        ("start + counter * count + n", "start + counter * count", "an unrolled fold keeps pace, the first twice"),
        (
            "_step(loop, count - 1, _after",
            "_step(loop, t.ZERO, _after",
            "the last iteration is peeled, the first again",
        ),
    ],
    "prove.loops.reorder": [
        (
            "self.comparison, self.simplify = comparison, comparison.simplify",
            "self.comparison, self.simplify, comparison.reassociate = comparison, comparison.simplify, True",
            "floats keep their order otherwise, backwards",
        ),
        ('name == "add" and self.free', 'name == "add"', "reassoc lets floats be summed in any order, from plus zero"),
        ("combiner.name in _IDEMPOTENT or combiner.sort is None", "True", "an exclusive or may not, twice"),
        ("equal(mine, theirs)", "TRUE", "integers may be summed in any order, the first is left out"),
        ('{"ninf", "nnan"} if', '{"ninf"} if', "the least finite float is not neutral for NaN, it is taken to be"),
        ("x.lo >= constant.hi", "True", "a maximum may start from the least integer, from zero"),
    ],
    "prove.loops.statements": [
        (
            "not needed <= set(conjuncts(domain.guard))",
            "False",
            "a tensor that is not chosen is still computed, reads the chosen one",
        ),
    ],
    "prove.loops.dataflow": [
        ("not self._shows(once, self.facts)", "False", "a stencil may be interchanged, a row is left out"),
        (
            "self.comparison.values(*(sides if forwards else sides[::-1]), facts)",
            "True",
            "a stencil may be interchanged, another value",
        ),
        ("comparison.values(a, b, facts) for", "True for", "a stencil starts from the same contents, from others"),
        ("if mine.array == write.array:", "if False:", "a stencil keeps its dependences, jammed"),
    ],
}
ROWS = [pytest.param(module, *row, id=f"{module}: {row[2]}") for module, rows in TABLE.items() for row in rows]


@pytest.mark.parametrize(("module", "condition", "replacement", "name"), ROWS)
def test_a_wrong_rewrite_is_proved_without_the_condition(module, condition, replacement, name, monkeypatch):
    # Sample points turn most false goals away before any rule sees them, which would hide a broken rule.
    monkeypatch.setattr(Facts, "points", 0)
    assert not PAIRS[name].right and not is_proved(PAIRS[name], seconds=0.3)
    with edited(module, condition, replacement):
        assert is_proved(PAIRS[name], seconds=20)
