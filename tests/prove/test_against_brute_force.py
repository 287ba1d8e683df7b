"""Terms, facts, the simplifier and whole proofs, against plain evaluation at every small input."""

from contextlib import suppress

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from prove import trees
from prove.trees import POINTS, RANGES, evaluated, value

from verif.core import clock
from verif.core import terms as t
from verif.core.arrays import read
from verif.core.errors import OutOfTime
from verif.core.logic import less, negate
from verif.core.program import Frame, Obligation, Site
from verif.core.rewriting import substitute
from verif.core.sorts import INT
from verif.core.verdict import Options
from verif.prove.arithmetic.facts import Facts
from verif.prove.arithmetic.solvers import Solvers
from verif.prove.claims.premises import at_corners, in_general
from verif.prove.normal.definitions import Definitions
from verif.prove.refinement import proves

NAMES = list(RANGES)


def seeded(examples):
    chosen = settings(
        max_examples=examples, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
    )
    return lambda test: chosen(given(st.randoms(use_true_random=True))(test))


def _some_facts(rng):
    """With the points at which they hold."""
    t.forget()
    facts, points = Facts(Solvers()), POINTS
    for _ in range(rng.randrange(4)):
        fact = trees.condition(rng, NAMES, rng.randrange(2))
        if remaining := [point for point in points if value(fact, point)]:
            facts, points = facts.assume(trees.term(fact, trees.inputs())), remaining
    return facts, points


@seeded(150)
def test_a_term_has_the_value_and_the_bounds_of_what_it_was_built_from(rng):
    t.forget()
    tree = trees.number(rng, NAMES, 3)
    term = trees.term(tree, trees.inputs())
    for point in rng.sample(POINTS, 30):
        assert term.lo <= evaluated(term, point) == value(tree, point) <= term.hi, (tree, point)


@seeded(100)
def test_substitution_keeps_the_value(rng):
    t.forget()
    tree, inner, scope = trees.number(rng, [*NAMES, "i"], 2), trees.number(rng, NAMES, 2), trees.inputs()
    hole = t.variable("i", INT, within=(-t.INFINITY, t.INFINITY))
    term = substitute(trees.term(tree, {**scope, "i": hole}), [hole], [trees.term(inner, scope)])
    for point in rng.sample(POINTS, 30):
        assert evaluated(term, point) == value(tree, {**point, "i": value(inner, point)}), (tree, inner, point)


@seeded(80)
def test_facts_prove_only_what_holds(rng):
    facts, points = _some_facts(rng)
    # Samples turn most false goals away before any rule sees them.
    facts._points, facts._untried = 0, []
    tree = trees.number(rng, NAMES, 2)
    values = [value(tree, point) for point in points]
    term = trees.term(tree, trees.inputs())
    assert not facts.proves(less(min(values), term)), tree
    assert not facts.proves(less(term, max(values))), tree
    goal = trees.condition(rng, NAMES, 1)
    held = trees.term(goal, trees.inputs())
    assert not facts.proves(negate(held) if value(goal, points[0]) else held), goal
    assert not facts.is_impossible()


@seeded(80)
def test_the_simplifier_keeps_the_value_wherever_the_facts_hold(rng):
    facts, points = _some_facts(rng)
    tree = trees.number(rng, NAMES, 3)
    term = Definitions(facts).simplify(trees.term(tree, trees.inputs()), facts)
    for point in rng.sample(points, min(len(points), 60)):
        assert evaluated(term, point) == value(tree, point), (tree, point)


@seeded(60)
def test_what_a_loop_says_of_sizes_holds_if_every_iteration_is_defined(rng):
    t.forget()
    count, claim = rng.choice(["n", "y", 5, ("div", "n", 2)]), trees.condition(rng, [*NAMES, "i", "i"], 1)
    scope = trees.inputs()
    frame = Frame(t.counter("i", trees.term(count, scope)), trees.term(count, scope))
    obligation = Obligation((frame,), trees.term(claim, {**scope, "i": frame.counter}), "defined", Site("", ""), "", ())
    premises = at_corners(obligation), in_general(obligation)
    for point in rng.sample(POINTS, 80):
        if all(value(claim, {**point, "i": i}) for i in range(value(count, point))):
            assert all(evaluated(premise, point) for premise in premises), (count, claim, point)


@seeded(60)
def test_the_summary_of_a_loop_is_what_the_loop_gives(rng):
    t.forget()
    block = trees.statements(rng)
    scalar, array = (output.value for output in trees.program(block).outputs)
    definitions = Definitions(Facts(Solvers()))
    facts, index = definitions.facts.over(array.dims)
    with suppress(OutOfTime), clock.limit(0.5):
        elements = [definitions.simplify(element, facts) for element in (read(scalar, ()), read(array, index))]
        tabulated = t.make(t.LAMBDA, (*index, *array.dims, elements[1]), None, array.sort, shape=array.dims)
        for point in rng.sample(POINTS, 12):
            total, changed = trees.outcome(block, point)
            assert evaluated(elements[0], point) == total, (block, point)
            final = evaluated(tabulated, point)
            for at in {*changed, *range(trees.REACH - 2, trees.REACH + 5)}:
                assert final(at) == changed.get(at, trees.element(at)), (block, point, at)


@seeded(40)
def test_nests_that_differ_are_not_proved(rng):
    t.forget()
    before = trees.statements(rng)
    after = trees.mutated(rng, before)
    while all(trees.outcome(before, point) == trees.outcome(after, point) for point in rng.sample(POINTS, 40)):
        after = trees.mutated(rng, after) if rng.random() < 0.8 else trees.statements(rng)
    assert not proves(trees.program(before), trees.program(after), Options(timeout=0.15)), (before, after)
