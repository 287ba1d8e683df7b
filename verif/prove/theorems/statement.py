"""A theorem is a function that declares unknowns, and says what is given, what is required and what is claimed."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from verif.prove.theorems.formula import BOOL, INT, VALUE, Formula, Operand, call, lift

_PREAMBLE = (
    "(set-logic ALL)",
    f"(declare-sort {VALUE} 0)",
    "(define-fun floor_div ((x Int) (d Int)) Int (ite (< d 0) (div (- x) (- d)) (div x d)))",
    "(define-fun floor_mod ((x Int) (d Int)) Int (ite (< d 0) (- (mod (- x) (- d))) (mod x d)))",
)


class Statement:
    """One case of a theorem, as its function builds it up."""

    def __init__(self) -> None:
        #: For each unknown, the sorts of its arguments and then its own.
        self.unknowns: dict[str, tuple[str, ...]] = {}
        self.facts: list[Formula] = []
        self.conditions: dict[str, Formula] = {}
        self.claims: dict[str, Formula] = {}
        #: The general form of each lemma that it uses, by the text of that.
        self.lemmas: dict[str, Statement] = {}

    def integers(self, names: str) -> list[Formula]:
        """Any integers, one for each word of `names`."""
        return [Formula(self._declare(name, INT), INT) for name in names.split()]

    def vector(self, name: str, length: int) -> list[Formula]:
        return self.integers(" ".join(f"{name}{number}" for number in range(length)))

    def booleans(self, names: str) -> list[Formula]:
        """Any truth values."""
        return [Formula(self._declare(name, BOOL), BOOL) for name in names.split()]

    def values(self, names: str) -> list[Formula]:
        """Any values of any type: they can only be compared, and passed to functions."""
        return [Formula(self._declare(name, VALUE), VALUE) for name in names.split()]

    def function(self, name: str, *, integer: bool = False) -> Callable[..., Formula]:
        """Any function, such as a tensor or the body of an op. It gives a value, or with `integer` an integer."""
        sort = INT if integer else VALUE

        def applied(*args: Operand) -> Formula:
            symbol = self._declare(name, *(lift(arg).sort for arg in args), sort)
            return call(symbol, sort, *args) if args else Formula(symbol, sort)

        return applied

    def given(self, *facts: Operand) -> None:
        """What holds anyway: a definition, an induction hypothesis, or what BEFORE needs in order to be defined."""
        self.facts += [_hypothesis(fact) for fact in facts]

    def requires(self, name: str, condition: Operand) -> None:
        """A side condition. It gets a control: without it, some claim must have a counterexample."""
        self.conditions[name] = _hypothesis(condition) & self.conditions.get(name, True)

    def claim(self, name: str, conclusion: Operand) -> None:
        """What must be defined and true. Once proved, it helps to prove the claims after it."""
        if name in self.claims:
            raise ValueError(f"there are two claims called {name!r}")
        self.claims[name] = _condition(conclusion) & lift(conclusion).defined

    def use(self, lemma: Callable[..., Formula], *integers: Operand) -> None:
        """Helps the solver with `lemma(*integers)`. The lemma is first proved on its own, for any integers."""
        general = Statement()
        # No name of the user's has a dot, so an unknown that the lemma captures cannot pass for one of its own.
        general.unknowns = {f"lemma.x{number}": (INT,) for number in range(len(integers))}
        law = lift(lemma(*(Formula(f"${name}", INT) for name in general.unknowns)))
        general.claim(lemma.__name__, law)
        self.lemmas[law.text] = general
        self.facts.append(_condition(lemma(*map(lift, integers))))

    def question(self, assertions: Sequence[Formula]) -> str:
        """SMT-LIB that asks whether the facts and `assertions` can all hold."""
        lines = [f"(declare-fun ${name} ({' '.join(args)}) {sort})" for name, (*args, sort) in self.unknowns.items()]
        lines += [f"(assert {formula.text})" for formula in (*self.facts, *assertions)]
        return "\n".join([*_PREAMBLE, *lines, "(check-sat)\n"])

    def _declare(self, name: str, *sorts: str) -> str:
        if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
            raise ValueError(f"{name!r} is not a name")
        if self.unknowns.setdefault(name, sorts) != sorts:
            raise TypeError(f"{name} is used in two ways")
        # The prefix keeps a name such as `div` or `store` apart from the solver's own.
        return f"${name}"


def _condition(value: Operand) -> Formula:
    formula = lift(value)
    if formula.sort != BOOL:
        raise TypeError(f"expected a condition, but got {formula.text}")
    return formula


def _hypothesis(value: Operand) -> Formula:
    """Unlike a claim it may divide by a negative number, where SMT-LIB's own `div` and `mod` do not floor."""
    return Formula(re.sub(r"\((div|mod) ", r"(floor_\1 ", _condition(value).text), BOOL)


@dataclass(frozen=True)
class Theorem:
    name: str
    #: The rewrites, or the functions of the normaliser, that rest on it.
    about: tuple[str, ...]
    #: How far it reaches, in words.
    scope: str
    state: Callable[..., None]
    ranges: dict[str, Sequence[Any]]

    def cases(self) -> Iterator[tuple[str, Statement]]:
        """A label and a statement for each combination of the values in `ranges`."""
        for values in product(*self.ranges.values()):
            arguments, statement = dict(zip(self.ranges, values)), Statement()
            self.state(statement, **arguments)
            yield ", ".join(f"{name} = {value}" for name, value in arguments.items()), statement


def theorem(about: str = "", scope: str = "", **ranges: Sequence[Any]) -> Callable[[Callable[..., None]], Theorem]:
    """Makes a theorem of a function that takes a `Statement`, and one value from each of `ranges` by its name."""
    if not isinstance(about, str):
        raise TypeError("write `@theorem()`, with parentheses")
    return lambda state: Theorem(state.__name__.replace("_", "-"), tuple(about.split()), scope, state, ranges)
