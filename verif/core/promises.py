"""`nnan` and `ninf`: an op with one of these is poison if an operand or its result is NaN, or infinite."""

import math
from collections.abc import Collection

from verif.core import terms as t
from verif.core.logic import any_of
from verif.core.poison import payload, taint
from verif.core.scalars import apply, number
from verif.core.sorts import BOOL
from verif.core.terms import Term, Terms


def is_nan(x: Term) -> Term:
    return apply("unordered", (x, x), BOOL)


def is_infinite(x: Term) -> Term:
    return apply("eq", (apply("abs", (x,), x.sort), number(math.inf, x.sort)), BOOL)


def promising(flags: Collection[str], operands: Terms, value: Term) -> Term:
    tests = [test for flag, test in (("nnan", is_nan), ("ninf", is_infinite)) if flag in flags]
    floats = [payload(x) for x in (*operands, value) if x.sort.kind == "float"]
    return taint(any_of(test(x) for test in tests for x in floats), value)


@t.cached
def unpromised(term: Term) -> tuple[Term, tuple[str, ...]]:
    """A function of floats without its `nnan` and `ninf`, and those."""
    arms = {arm.op: arm for arm in term.args[1:]} if term.op == t.ITE else {}
    if t.POISON in arms and (value := arms.get(t.APPLY)):
        for flags in (("nnan", "ninf"), ("nnan",), ("ninf",)):
            if promising(flags, value.args, value) is term:
                return value, flags
    return term, ()
