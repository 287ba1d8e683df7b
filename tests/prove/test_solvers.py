"""isl and z3 are asked in their own notations, and must answer the question that was meant."""

import itertools
import random

import pytest

from verif.core import terms as t
from verif.core.errors import Undecided
from verif.core.logic import all_of, any_of, is_zero, negate, nonnegative
from verif.core.rewriting import replace
from verif.core.sorts import BOOL, INT
from verif.prove.arithmetic.questions import Question
from verif.prove.polyhedra import decide
from verif.prove.polyhedra.decide import is_empty
from verif.prove.polyhedra.project import Region
from verif.prove.smt.session import Session, ask

POSITIVE = "(declare-const x Int)(assert (> x 0))"
#: z3 finds no end to this.
CUBES = "".join(f"(declare-const {n} Int)" for n in "abc") + "(assert (= (+ (* a a a) (* b b b) (* c c c)) 33))"


def formula(draw, numbers, flag, depth):
    if depth:
        return draw.choice([all_of, any_of])([formula(draw, numbers, flag, depth - 1) for _ in range(2)])
    side = sum((number * draw.randint(-3, 3) for number in numbers), t.const(draw.randint(-4, 4)))
    return draw.choice([nonnegative(side), is_zero(side), negate(is_zero(side)), flag, negate(flag)])


@pytest.mark.parametrize("seed", range(4))
def test_isl_finds_a_point_exactly_when_there_is_one(seed):
    t.forget()
    draw, answers = random.Random(seed), set()
    numbers, flag = [t.symbol(name, INT, within=(-2, 2)) for name in "xy"], t.symbol("b", BOOL)
    points = list(itertools.product(*[[t.const(n) for n in range(-2, 3)]] * 2, [t.TRUE, t.FALSE]))
    for _ in range(60):
        claim = all_of([formula(draw, numbers, flag, draw.randint(0, 2)) for _ in range(3)])
        question = Question(lambda term: (term.lo, term.hi))
        question.add([claim])
        never = all(replace(claim, dict(zip([*numbers, flag], point))) is t.FALSE for point in points)
        assert is_empty(question) is never, claim
        answers.add(never)
    assert answers == {True, False}


def test_isl_keeps_numbers_beyond_64_bits_apart():
    x = t.symbol("x", INT, within=(0, t.INFINITY))
    for gap, empty in ((0, False), (1, True)):
        question = Question(lambda term: (term.lo, term.hi))
        question.add([nonnegative(x - (1 << 70) - gap), nonnegative((1 << 70) - x)])
        assert is_empty(question) is empty


def test_a_shared_script_holds_in_its_session_and_nowhere_else():
    session = Session(POSITIVE)
    assert session.ask("(assert (< x 0))", 5).status == "unsat"
    assert session.ask("(assert (< x 2))", 5, ["x"]).values == {"x": "1"}
    assert ask("(declare-const x Int)(assert (< x 0))", 5).status == "sat"
    session.close()
    assert [ask("(declare-const x Int)(assert (< x 0))", 5).status for _ in range(3)] == ["sat"] * 3


def test_a_question_that_runs_out_of_time_leaves_nothing_behind():
    session = Session(POSITIVE)
    assert session.ask(CUBES + "(assert (> x 5))", 0.01).status == "unknown"
    assert session.ask("(assert (< x 2))", 5).status == "sat"
    assert session.ask("(assert (< x 0))", 5).status == "unsat"
    session.close()
    assert ask("(declare-const x Int)(assert (< x 0))", 5).status == "sat"


def test_isl_gives_a_whole_answer_or_none_wherever_it_runs_out(monkeypatch):
    t.forget()
    x, y = (t.symbol(name, INT, within=(0, 99)) for name in "xy")
    question = Question(lambda term: (term.lo, term.hi))
    question.add([any_of([is_zero(x - 3 * y), nonnegative(x - 5 * y - 90)])])
    region = Region.of(question, (x,))
    whole, answers = region.condition(), set()
    for operations in range(1, 400):
        monkeypatch.setattr(decide, "_MAX_OPERATIONS", operations / 2)
        try:
            answers.add(region.condition())
        except Undecided:
            answers.add(None)
    assert answers == {None, whole}
