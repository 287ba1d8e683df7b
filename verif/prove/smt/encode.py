"""Questions in SMT-LIB, over the integers. No name or text of the user's goes into them."""

from collections.abc import Hashable

from verif.core import terms as t
from verif.core.integers import expand
from verif.core.scalars import COMMUTATIVE
from verif.core.sorts import BOOL, Sort
from verif.core.terms import Term
from verif.prove.arithmetic.questions import Question, unknowns

#: z3 does not heed its time limit on high powers, so they are left open.
_MAX_REPEATS = 3


def same(left: Term, right: Term) -> Term:
    """That two values which are neither integers nor conditions are identical, with all NaNs as one."""
    return t.TRUE if left is right else t.make(t.APPLY, (left, right), ("same", ()), BOOL)


def number(value: int) -> str:
    return str(value) if value >= 0 else f"(- {-value})"


@t.cached
def text(term: Term) -> str:
    op, args = term.op, term.args
    if op == t.SUM:
        scales, constant = term.param
        parts = [text(arg) if scale == 1 else f"(* {number(scale)} {text(arg)})" for arg, scale in zip(args, scales)]
        return f"(+ {number(constant)} {' '.join(parts)})"
    if op in (t.GE, t.EQ):
        return f"({'>=' if op == t.GE else '='} {text(args[0])} 0)"
    if op in (t.AND, t.OR, t.NOT):
        return f"({op} {' '.join([text(arg) for arg in args])})"
    if op == t.CONST and term.sort.kind != "float":
        return str(term.param).lower() if term.sort is BOOL else number(term.param)
    return f"v{term.id}"


def _sort(sort: Sort) -> str:
    """A float or an opaque value is only ever compared for identity, so an integer can stand for it."""
    return "Bool" if sort is BOOL else "Int"


def linear_script(question: Question) -> str:
    declared = [f"(declare-const v{unknown.id} {_sort(unknown.sort)})" for unknown in question.unknowns]
    return "".join(declared + [f"(assert {text(formula)})" for formula in question.formulas])


class Full:
    """A question with true products, and with reads and named functions as uninterpreted functions."""

    def __init__(self, question: Question) -> None:
        self.question = question
        self._functions: dict[Hashable, str] = {}
        self._declarations: list[str] = []
        self._assertions: list[str] = []
        #: All that has a name in the script.
        self.named: dict[Term, None] = {}

    def script(self) -> str:
        while pending := [unknown for unknown in self.question.unknowns if unknown not in self.named]:
            for unknown in pending:
                self._define(unknown)
        values = [term for term in self.named if term not in self.question.unknowns]
        declared = [f"(declare-const v{term.id} Int)" for term in values]
        stated = [f"(assert {assertion})" for assertion in self._assertions]
        return "".join([*declared, *self._declarations, linear_script(self.question), *stated])

    def use(self, term: Term) -> str:
        if term.sort is BOOL:
            self.question.mention(unknowns(term))
        elif term.sort.kind == "int":
            self.question.mention(expand(term)[0])
        else:
            self._define(term)
        return text(term)

    def _define(self, term: Term) -> None:
        if term not in self.named:
            self.named[term] = None
            if meaning := self._meaning(term):
                self._assertions.append(f"(= v{term.id} {meaning})")

    def _meaning(self, term: Term) -> str | None:
        op, args = term.op, term.args
        if op == t.CONST:
            return str(term.id)
        if op == t.PRODUCT and len(args) - len(set(args)) > _MAX_REPEATS:
            return None
        if op == t.PRODUCT or (op == t.APPLY and term.param[0] == "times"):
            return f"(* {' '.join(map(self.use, args))})"
        if op == t.ITE and term.sort.kind != "int":
            return f"(ite {' '.join(map(self.use, args))})"
        if op == t.APPLY and term.param[0] == "same":
            return f"(= {' '.join(map(self.use, args))})"
        if op == t.APPLY:
            key = (term.param, term.sort, *[arg.sort if arg.sort.kind != "int" else None for arg in args])
            if term.param[0] in COMMUTATIVE:
                self._assertions.append(f"(= v{term.id} {self._call(key, args[::-1], term.sort)})")
            return self._call(key, args, term.sort)
        if op == t.OPAQUE and all(arg.shape is None and not arg.risky for arg in args):
            return self._call((term.param, term.sort, *[_sort(arg.sort) for arg in args]), args, term.sort)
        element = args[0] if op in (t.PAYLOAD, t.POISONED) else term
        if element.op == t.READ:
            return self._call((element.args[0], op == t.POISONED), element.args[1:], term.sort)
        return None

    def _call(self, key: Hashable, args: t.Terms, sort: Sort) -> str:
        if key not in self._functions:
            self._functions[key] = name = f"f{len(self._functions)}"
            self._declarations.append(f"(declare-fun {name} ({' '.join([_sort(a.sort) for a in args])}) {_sort(sort)})")
        return f"({self._functions[key]} {' '.join(map(self.use, args))})" if args else self._functions[key]
