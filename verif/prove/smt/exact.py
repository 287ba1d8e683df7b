"""Conditions on scalars in SMT-LIB, with IEEE floats and with integers as bit-vectors wide enough never to overflow.

An element of an array is a value of its own here, whatever its index.
"""

import re
from collections.abc import Callable, Iterable
from typing import Any

from verif.core import numerics
from verif.core import terms as t
from verif.core.errors import Undecided
from verif.core.integers import signed
from verif.core.scalars import value_of
from verif.core.sorts import BOOL, Sort, integer
from verif.core.terms import Term

_MAX_WIDTH = 520

_FLOAT = {
    **{name: f"(fp.{name} RNE {{0}} {{1}})" for name in ("add", "mul", "div")},
    **{
        name: f"(fp.roundToIntegral {mode} {{0}})"
        for name, mode in {"floor": "RTN", "ceil": "RTP", "trunc": "RTZ", "roundeven": "RNE", "round": "RNA"}.items()
    },
    "fma": "(fp.fma RNE {0} {1} {2})",
    "sqrt": "(fp.sqrt RNE {0})",
    "neg": "(fp.neg {0})",
    "abs": "(fp.abs {0})",
    "lt": "(fp.lt {0} {1})",
    "eq": "(fp.eq {0} {1})",
    "same": "(= {0} {1})",
    "unordered": "(or (fp.isNaN {0}) (fp.isNaN {1}))",
    "maxnum": "(fp.max {0} {1})",
    "minnum": "(fp.min {0} {1})",
    "maximum": "(ite (or (fp.isNaN {0}) (fp.gt {0} {1}) (and (fp.eq {0} {1}) (fp.isPositive {0}))) {0} {1})",
    "minimum": "(ite (or (fp.isNaN {0}) (fp.lt {0} {1}) (and (fp.eq {0} {1}) (fp.isNegative {0}))) {0} {1})",
    "convert": "({to} RNE {0})",
    "from_int": "({to} RNE {0})",
}


def _width(term: Term) -> int:
    reach = max(term.hi, -term.lo - 1)
    if reach >= 1 << _MAX_WIDTH:
        raise Undecided("an integer has no bound")
    return int(reach).bit_length() + 1


def _bits(value: int, width: int) -> str:
    return f"(_ bv{value % (1 << width)} {width})"


def _format(sort: Sort) -> str:
    return f"{sort.width - sort.precision} {sort.precision}"


def _sort(term: Term) -> str:
    if term.sort.kind == "float":
        return f"(_ FloatingPoint {_format(term.sort)})"
    return "Bool" if term.sort is BOOL else f"(_ BitVec {_width(term) if term.sort.kind == 'int' else 32})"


class Exact:
    def __init__(self, conditions: Iterable[Term], *, rounding: bool = True) -> None:
        """Without `rounding`, the float functions that round are uninterpreted, which is far quicker."""
        self._rounding = rounding
        self._lines: list[str] = []
        self._done: set[Term] = set()
        self._functions: dict[object, str] = {}
        #: The terms that the script leaves free.
        self.free: list[Term] = []
        for condition in conditions:
            self._lines.append(f"(assert {self._name(condition)})")
        self.script = "".join(self._lines)

    def _name(self, term: Term) -> str:
        name = f"v{term.id}"
        if term not in self._done:
            self._done.add(term)
            if meaning := self._meaning(term):
                self._lines.append(f"(define-fun {name} () {_sort(term)} {meaning})")
            else:
                self.free.append(term)
                self._lines.append(f"(declare-const {name} {_sort(term)})")
                if term.sort.kind == "int":
                    lo, hi = (_bits(int(end), _width(term)) for end in (term.lo, term.hi))
                    self._lines.append(f"(assert (and (bvsle {lo} {name}) (bvsle {name} {hi})))")
                if term.op == t.APPLY and term.param[0] == "bits":
                    back = f"((_ to_fp {_format(term.args[0].sort)}) {name})"
                    self._lines.append(f"(assert (= {back} {self._name(term.args[0])}))")
        return name

    def _at(self, term: Term, width: int) -> str:
        return _resized(self._name(term), _width(term), width)

    def _meaning(self, term: Term) -> str | None:
        op, args = term.op, term.args
        if op == t.CONST:
            if term.sort.kind == "float":
                pattern = int(numerics.compute("bits", [value_of(term)], term.sort, integer(term.sort.width)))
                return f"((_ to_fp {_format(term.sort)}) {_bits(pattern, term.sort.width)})"
            return str(term.param).lower() if term.sort is BOOL else _bits(term.param, _width(term))
        if op in (t.GE, t.EQ):
            return f"({'bvsge' if op == t.GE else '='} {self._name(args[0])} {_bits(0, _width(args[0]))})"
        if op in (t.AND, t.OR, t.NOT) or (op == t.ITE and term.sort.kind != "int"):
            return f"({op} {' '.join(map(self._name, args))})"
        if op == t.APPLY:
            return self._function(term)
        return self._integer(term, _width(term)) if term.sort.kind == "int" else None

    def _integer(self, term: Term, width: int) -> str | None:
        """Sums and products are right modulo any power of two, so they are computed at the width of their result."""
        op, args = term.op, term.args
        if op == t.SUM:
            parts = [f"(bvmul {_bits(scale, width)} {self._at(arg, width)})" for arg, scale in zip(args, term.param[0])]
            return f"(bvadd {_bits(term.param[1], width)} {' '.join(parts)})"
        if op == t.PRODUCT:
            return f"(bvmul {' '.join([self._at(arg, width) for arg in args])})"
        if op == t.WRAP:
            inner = args[0]
            return self._integer(inner, width) if inner.op in (t.SUM, t.PRODUCT) else self._at(inner, width)
        if op == t.ITE:
            return f"(ite {self._name(args[0])} {self._at(args[1], width)} {self._at(args[2], width)})"
        if op not in (t.DIV, t.MIN, t.MAX):
            return None
        room = max(map(_width, args)) + 1
        result, *others = [self._at(arg, room) for arg in args]
        for other in others:
            if op == t.DIV:
                result = f"(bvsdiv (bvsub {result} (bvsmod {result} {other})) {other})"
            else:
                result = f"(let ((x {result})) (ite ({'bvsle' if op == t.MIN else 'bvsge'} x {other}) x {other}))"
        return _resized(result, room, width)

    def _function(self, term: Term) -> str | None:
        (name, flags), args = term.param, term.args
        if name in _FLOAT and not flags and (self._rounding or "RNE {0}" not in _FLOAT[name]):
            to = f"(_ to_fp {_format(term.sort)})"
            return _FLOAT[name].format(*map(self._name, args), to=to)
        if name in ("and", "or", "xor", "times"):
            return f"(bv{name.replace('times', 'mul')} {' '.join([self._at(arg, _width(term)) for arg in args])})"
        if name == "from_bits":
            return f"((_ to_fp {_format(term.sort)}) {self._at(args[0], term.sort.width)})"
        if name == "to_int":
            return f"((_ fp.to_sbv {_width(term)}) RTZ {self._name(args[0])})"
        if name == "pow2":
            width = max(_width(term), _width(args[0]))
            amount, zero = self._at(args[0], width), _bits(0, width)
            shifted = f"(bvshl {_bits(1, width)} (ite (bvsge {amount} {zero}) {amount} {zero}))"
            return _resized(shifted, width, _width(term))
        if name == "bits":
            return None
        signature = f"({' '.join(map(_sort, args))}) {_sort(term)}"
        if (key := (term.param, signature)) not in self._functions:
            self._functions[key] = f"f{len(self._functions)}"
            self._lines.append(f"(declare-fun {self._functions[key]} {signature})")
        return f"({self._functions[key]} {' '.join(map(self._name, args))})"


def _resized(text: str, width: int, wanted: int) -> str:
    if wanted == width:
        return text
    return f"((_ sign_extend {wanted - width}) {text})" if wanted > width else f"((_ extract {wanted - 1} 0) {text})"


_SPECIAL = {"+zero": 0.0, "-zero": -0.0, "+oo": t.INFINITY, "-oo": -t.INFINITY, "NaN": float("nan")}


def decoded(text: str, sort: Sort) -> Any:
    """A value as z3 prints it."""
    if sort is BOOL:
        return text == "true"
    if text.startswith("(_ "):
        return _SPECIAL[text.split()[1]]
    spell: Callable[[str, str], str] = lambda base, ds: ds if base == "b" else f"{int(ds, 16):0{len(ds) * 4}b}"  # noqa: E731
    digits = "".join(spell(*field) for field in re.findall(r"#([bx])(\w+)", text))
    if not digits:
        return int(re.sub(r"[() ]", "", text))
    value = signed(int(digits, 2), len(digits))
    return float(numerics.compute("from_bits", [value], integer(sort.width), sort)) if sort.kind == "float" else value
