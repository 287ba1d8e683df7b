"""What BEFORE's fast-math flags and open results allow AFTER to do. `reassoc` is in `loops/reorder.py`."""

from collections.abc import Iterator

from verif.core import terms as t
from verif.core.logic import any_of, ite
from verif.core.promises import is_nan
from verif.core.scalars import apply, number, value_of
from verif.core.sorts import BOOL
from verif.core.terms import Term


def licensed(before: Term, after: Term, reassociate: bool) -> bool:
    """Whether both are the same function, and the second takes no liberty that the first does not."""
    (name, mine), (other, theirs) = before.param, after.param
    return name == other and all(flag in mine or (reassociate and flag == "reassoc") for flag in theirs)


def _is(term: Term, name: str, flag: str) -> bool:
    return term.op == t.APPLY and term.param[0] == name and flag in term.param[1]


def variants(term: Term, other: Term) -> Iterator[Term]:
    """Other terms that this one is free to be, and that `other` might refine."""
    if term.op == t.APPLY and term.param[0] in ("maxnum", "minnum") and other.op == t.ITE and not term.risky:
        # Of two zeros, it may give either.
        for kept, rival in (term.args, term.args[::-1]):
            beaten = apply("lt", (kept, rival) if term.param[0] == "maxnum" else (rival, kept), BOOL)
            yield ite(any_of([beaten, is_nan(kept)]), rival, kept)
    if term.op != t.APPLY or not term.param[1]:
        return
    (name, flags), sort = term.param, term.sort
    if (exact := apply(name, term.args, sort)).op != t.APPLY or exact.height < term.height:
        yield exact
    for one, addend in (term.args, term.args[::-1]) if name == "add" else ():
        if "contract" in flags and _is(one, "mul", "contract"):
            yield apply("fma", (*one.args, addend), sort, tuple([flag for flag in flags if flag in one.param[1]]))
        if "nsz" in flags and one.op == t.CONST and value_of(one) == 0:
            yield addend
    if _is(term, "fma", "contract"):
        yield apply("add", (apply("mul", term.args[:2], sort, flags), term.args[2]), sort, flags)
    if _is(term, "div", "arcp") and not (term.args[0].op == t.CONST and value_of(term.args[0]) == 1):
        inverse = apply("div", (number(1, sort), term.args[1]), sort, () if term.args[1].op == t.CONST else flags)
        yield apply("mul", (term.args[0], inverse), sort, flags)
