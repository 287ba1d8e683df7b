"""Conditions on sizes and integer arguments, in the program's own names: `dim(%a, 0) mod 8 == 0 and %p >= 0`."""

import ast
import re
from collections.abc import Callable

from verif.core import terms as t
from verif.core.errors import InputError
from verif.core.integers import ceil_divide, expand, maximum, minimum
from verif.core.logic import all_of, any_of, at_most, equal, less, negate
from verif.core.program import Argument
from verif.core.sorts import BOOL
from verif.core.terms import Term

MAX_LENGTH = 2000

_TOKEN = re.compile(r"\s*(%[\w$.-]*\w|\d{1,40}(?!\w)|[A-Za-z]+|[<>=!]=|&&|\|\||[-+*(),<>])", re.ASCII)
_AS_PYTHON = {"floordiv": "//", "ceildiv": "@", "mod": "%", "&&": "and", "||": "or"}
_WORDS = {"and", "or", "not", "dim", "min", "max", *_AS_PYTHON}
_ARITHMETIC: dict[type, Callable[[Term, Term], Term]] = {
    ast.Add: Term.__add__,
    ast.Sub: Term.__sub__,
    ast.Mult: Term.__mul__,
    ast.FloorDiv: Term.__floordiv__,
    ast.Mod: Term.__mod__,
    ast.MatMult: ceil_divide,
}
_COMPARISONS: dict[type, Callable[[Term, Term], Term]] = {
    ast.Eq: equal,
    ast.NotEq: lambda a, b: negate(equal(a, b)),
    ast.Lt: less,
    ast.LtE: at_most,
    ast.Gt: lambda a, b: less(b, a),
    ast.GtE: lambda a, b: at_most(b, a),
}


def parse(text: str, arguments: list[Argument]) -> Term:
    """The condition, and that its divisors are positive."""
    try:
        if len(text) > MAX_LENGTH:
            raise ValueError(f"it is longer than {MAX_LENGTH} characters")
        return _Parser(text, arguments).whole()
    except (SyntaxError, RecursionError, MemoryError):
        problem = "it is not a condition such as '%p >= 0 and dim(%a, 0) mod 8 == 0'"
    except ValueError as error:
        problem = str(error)
    raise InputError(f"--assume {text[:80]!r}: {problem}")


class _Parser:
    def __init__(self, text: str, arguments: list[Argument]) -> None:
        self.arguments, self.divisors = arguments, list[Term]()
        numbers = {f"%arg{n}": n for n in range(len(arguments))} | {a.name: n for n, a in enumerate(arguments)}
        words = []
        for token in _tokens(text, numbers):
            if token[0] == "%" and token not in numbers:
                raise ValueError(f"{token} is not one of the arguments {', '.join(a.name for a in arguments)}")
            if token.isalpha() and token not in _WORDS:
                raise ValueError(f"unknown word {token!r}")
            words.append(f"v{numbers[token]}" if token[0] == "%" else _AS_PYTHON.get(token, token))
        self.tree = ast.parse(" ".join(words), mode="eval").body

    def whole(self) -> Term:
        condition = self.condition(self.tree)
        return all_of([condition, *[less(0, divisor) for divisor in self.divisors]])

    def condition(self, node: ast.expr) -> Term:
        match node:
            case ast.BoolOp(op, values):
                return (all_of if isinstance(op, ast.And) else any_of)([self.condition(value) for value in values])
            case ast.UnaryOp(ast.Not(), operand):
                return negate(self.condition(operand))
            case ast.Compare(left, ops, rest):
                sides = [self.number(side) for side in (left, *rest)]
                return all_of([_COMPARISONS[type(op)](a, b) for op, a, b in zip(ops, sides, sides[1:])])
            case ast.Name() if (value := self.argument(node).value).sort is BOOL and value.shape is None:
                return value
        raise SyntaxError

    def argument(self, node: ast.expr) -> Argument:
        if not isinstance(node, ast.Name) or not node.id[1:].isdigit():
            raise SyntaxError
        return self.arguments[int(node.id[1:])]

    def number(self, node: ast.expr) -> Term:
        match node:
            case ast.Constant(int(literal)):
                return t.const(literal)
            case ast.UnaryOp(ast.USub(), operand):
                return -self.number(operand)
            case ast.BinOp(left, op, right) if type(op) in _ARITHMETIC:
                one, other = self.number(left), self.number(right)
                self.divisors += [other] * isinstance(op, ast.FloorDiv | ast.Mod | ast.MatMult)
                return _ARITHMETIC[type(op)](one, other)
            case ast.Call(ast.Name("min" | "max" as which), [_, *_] as args, []):
                return (minimum if which == "min" else maximum)(*map(self.number, args))
            case ast.Call(ast.Name("dim"), [shaped, ast.Constant(int(axis))], []):
                name, value = self.argument(shaped)[:2]
                if axis >= len(value.shape or ()):
                    raise ValueError(f"{name} has no dimension {axis}")
                return value.dims[axis]
        name, value = self.argument(node)[:2]
        if value.shape is not None or value.sort.kind != "int":
            raise ValueError(f"{name} is not an integer; the size of a tensor is written dim({name}, 0)")
        return value


def _tokens(text: str, names: dict[str, int]) -> list[str]:
    tokens, position, text = [], 0, text.rstrip()
    while position < len(text):
        if not (found := _TOKEN.match(text, position)):
            raise ValueError(f"cannot read it from {text[position:].lstrip()[:20]!r} on")
        # A name may have a `-` in it, and may also be followed by one.
        token = found[1] if found[1] in names or found[1][0] != "%" else found[1].partition("-")[0]
        tokens.append(token)
        position = found.start(1) + len(token)
    return tokens


class Printer:
    def __init__(self, arguments: list[Argument]) -> None:
        self.names: dict[Term, str] = {}
        for name, value, *_ in arguments:
            sizes = {size: f"dim({name}, {axis})" for axis, size in enumerate(value.shape or ()) if size.op == t.SYMBOL}
            self.names |= sizes if value.shape is not None else {value: name}

    def condition(self, condition: Term, inside: str = "") -> str:
        op, args = condition.op, condition.args
        if op in (t.AND, t.OR):
            text = f" {op} ".join([self.condition(arg, op) for arg in args])
            return f"({text})" if inside else text
        if op == t.NOT:
            return self._comparison(args[0].args[0], "!=") if args[0].op == t.EQ else f"not {self.condition(args[0])}"
        return self._comparison(args[0], ">=" if op == t.GE else "==") if op in (t.GE, t.EQ) else self.names[condition]

    def _comparison(self, total: Term, sign: str) -> str:
        parts, constant = self._parts(total)
        if all(scale < 0 for scale in parts.values()):
            parts, constant = {text: -scale for text, scale in parts.items()}, -constant
            sign = "<=" if sign == ">=" else sign
        left = {text: scale for text, scale in parts.items() if scale > 0}
        right = {text: -scale for text, scale in parts.items() if scale < 0}
        if sign == ">=" and right and constant == -1:
            sign, constant = ">", 0
        return f"{_sum(left, 0)} {sign} {_sum(right, -constant)}"

    def _parts(self, total: Term) -> tuple[dict[str, int], int]:
        """With `x - d * (x div d)` as one part."""
        parts, constant = expand(total)
        for quotient in [part for part in parts if part.op == t.DIV and part.args[1].op == t.CONST]:
            times, inexact = divmod(-parts[quotient], quotient.args[1].param)
            rest = total - quotient.args[0] % quotient.args[1] * times
            if not inexact and len(expand(rest)[0]) < len(parts) - 1:
                others, constant = self._parts(rest)
                return {" mod ".join(map(self._factor, quotient.args)): times} | others, constant
        return {self._monomial(monomial): scale for monomial, scale in parts.items()}, constant

    def _monomial(self, term: Term) -> str:
        if term.op in (t.PRODUCT, t.DIV):
            return (" * " if term.op == t.PRODUCT else " floordiv ").join(map(self._factor, term.args))
        if term.op in (t.MIN, t.MAX):
            return f"{term.op}({', '.join([_sum(*self._parts(arg)) for arg in term.args])})"
        return self.names[term]

    def _factor(self, term: Term) -> str:
        text = _sum(*self._parts(term))
        return text if term.op in (t.SYMBOL, t.CONST, t.MIN, t.MAX) else f"({text})"


def _sum(parts: dict[str, int], constant: int) -> str:
    texts = []
    for text, scale in sorted(parts.items(), key=lambda part: part[1] < 0):
        whole = f"({text})" if scale != 1 and re.search(" (mod|floordiv) ", text) else text
        texts.append({1: whole, -1: f"-{whole}"}.get(scale, f"{scale} * {whole}"))
    return " + ".join(texts + [str(constant)] * bool(constant or not texts)).replace("+ -", "- ")
