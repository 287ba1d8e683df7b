"""What BEFORE's fast-math flags and open results allow AFTER to do. `reassoc` is in `loops/reorder.py`."""

from collections.abc import Iterator

from verif.core import terms as t
from verif.core.logic import any_of, ite
from verif.core.promises import is_nan, promising, unpromised
from verif.core.scalars import COMMUTATIVE, apply, number, value_of
from verif.core.sorts import BOOL
from verif.core.terms import Term, Terms


def licensed(before: Term, after: Term, reassociate: bool) -> bool:
    """Whether both are the same function, and the second takes no liberty that the first does not."""
    (name, mine), (other, theirs) = before.param, after.param
    return name == other and all(flag in mine or (reassociate and flag == "reassoc") for flag in theirs)


def orders(term: Term) -> list[Terms]:
    """The arguments of a function, in each order that gives the same."""
    args = term.args
    return [args, (args[1], args[0], *args[2:])] if term.param[0] in (*COMMUTATIVE, "fma") else [args]


@t.cached
def allows(before: Term, after: Term) -> bool:
    """Whether they differ only by what flags allow. A promise about a result passes to the result that replaces it."""
    return _matches(before, after) or any(_matches(other, after) for other in variants(before, after))


def _matches(before: Term, after: Term) -> bool:
    (mine, promised), (theirs, kept) = unpromised(before), unpromised(after)
    if before is after or not (mine.op == theirs.op == t.APPLY and mine.sort is theirs.sort):
        return before is after
    alike = licensed(mine, theirs, False) and set(kept) <= set(promised)
    return alike and any(all(map(allows, mine.args, order)) for order in orders(theirs))


def _is(term: Term, name: str, flag: str = "") -> bool:
    return term.op == t.APPLY and term.param[0] == name and (not flag or flag in term.param[1])


def variants(term: Term, other: Term) -> Iterator[Term]:
    """Other terms that this one is free to be, and that `other` might refine."""
    term, promises = unpromised(term)
    if term.op != t.APPLY:
        return
    (name, flags), sort = term.param, term.sort
    either = name in ("maxnum", "minnum") or (name in ("maximum", "minimum") and "nsz" in flags)
    # Of two zeros, it may give either.
    for kept, rival in orders(term) if either and other.op == t.ITE and not term.risky else ():
        beaten = apply("lt", (kept, rival) if name.startswith("max") else (rival, kept), BOOL)
        yield ite(any_of([beaten, is_nan(kept if name.endswith("num") else rival)]), rival, kept)
    if not flags and not promises:
        return
    if (exact := apply(name, term.args, sort)).op != t.APPLY or exact.height < term.height:
        yield exact
    parts = [unpromised(arg)[0] for arg in term.args]
    if name in ("mul", "div") and all(_is(part, "neg") for part in parts):
        args = tuple([part.args[0] for part in parts])
        yield promising(promises, args, apply(name, args, sort, flags))
    for one, rest in orders(term) if name in ("add", "mul") else ():
        product, also = unpromised(one)
        if _is(term, "add", "contract") and _is(product, "mul", "contract"):
            args, shared = (*product.args, rest), tuple([flag for flag in flags if flag in product.param[1]])
            yield promising(set(promises) & set(also), args, apply("fma", args, sort, shared))
        if "nsz" in flags and one.op == t.CONST and value_of(one) == 0 and (name == "add" or "nnan" in promises):
            yield rest if name == "add" else one
    if _is(term, "convert", "contract") and _is(parts[0], "convert", "contract") and parts[0].args[0].sort is sort:
        yield parts[0].args[0]
    if _is(term, "fma", "contract"):
        yield apply("add", (apply("mul", term.args[:2], sort, flags), term.args[2]), sort, flags)
    if _is(term, "div", "arcp") and not (term.args[0].op == t.CONST and value_of(term.args[0]) == 1):
        inverse = apply("div", (number(1, sort), term.args[1]), sort, () if term.args[1].op == t.CONST else flags)
        yield apply("mul", (term.args[0], inverse), sort, flags)
