"""Core terms as isl sets and maps, under names that isl can read back."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import reduce
from itertools import chain, count, repeat

import islpy as isl

from verif.core import clock
from verif.core import terms as t
from verif.core.errors import OutOfTime, Undecided
from verif.core.integers import expand
from verif.core.logic import conjuncts
from verif.core.printing import show
from verif.core.program import Obligation, Scope
from verif.core.terms import Term
from verif.prove.models.steps import counters_of
from verif.prove.polyhedra.decide import within_quota

_KEYWORDS = "and ceil ceild exists false floor floord implies infinity infty max min mod nan not or rat true"
_COORDINATES = "ijklmnuvwxyz"
_OPERATIONS_A_SECOND = 3_000_000
PARAM, IN, OUT = isl.dim_type.param, isl.dim_type.in_, isl.dim_type.out


class NotAffine(Exception):
    pass


@contextmanager
def limited(seconds: float) -> Iterator[None]:
    """Stops the block with `OutOfTime`. isl cannot be interrupted, so its share is counted in operations."""
    context = isl.DEFAULT_CONTEXT
    outer = context.get_max_operations()
    context.reset_operations()
    context.set_max_operations(int(min(max(seconds, 0), 1e6) * _OPERATIONS_A_SECOND) + 1)
    try:
        with clock.limit(seconds), clock.deep(), within_quota(context):
            yield
    except isl.Error as error:
        raise OutOfTime("time ran out") if "operations" in str(error) else Undecided(f"isl failed: {error}") from None
    finally:
        context.reset_operations()
        context.set_max_operations(outer)


class Notation:
    """Names the parameters, and converts terms. The counters of the frames that are `outside` are parameters too."""

    def __init__(self, symbols: Mapping[Term, str], outside: Scope = (), reserved: Iterable[str] = ()) -> None:
        self.symbols, self.outside = symbols, outside
        self.parameters: dict[Term, str] = {}
        self._taken = set(reserved)
        self._arguments = {term: self.fresh(name) for term, name in symbols.items() if name.startswith("%")}

    def fresh(self, wanted: str) -> str:
        name = re.sub(r"\W", "_", wanted.lstrip("%@"), flags=re.ASCII)
        name = name if re.match("[A-Za-z]", name) else f"t{name}"
        while name in self._taken or name.lower() in _KEYWORDS.split():
            name += "_"
        self._taken.add(name)
        return name

    def parameter(self, term: Term) -> str:
        if term not in self.parameters:
            letters = (name for name in chain("MNKLPQRT", map("N{}".format, count())) if name not in self._taken)
            self.parameters[term] = self._arguments.get(term) or self.fresh(next(letters))
        return self.parameters[term]

    def meanings(self, *objects: isl.Set) -> dict[str, str]:
        """What each parameter of these objects stands for."""
        used = {name for each in objects for name in parameters_of(each)}
        depths = {counter: depth for depth, counter in enumerate(counters_of(self.outside))}
        return {
            name: f"the iterations that enclosing loop {depths[term]} has done" if term in depths else _spelled(term)
            for term, name in self.parameters.items()
            if name in used
        }

    def coordinates(self, rank: int) -> list[str]:
        names = chain(_COORDINATES, map("i{}".format, count()))
        return [name for name, _ in zip((name for name in names if name not in self._taken), range(rank))]

    def ordered(self, found: isl.Set | isl.Map) -> isl.Set | isl.Map:
        """With only the parameters that it needs, in the order in which they were named."""
        found = found.drop_unused_params()
        names = [name for name in self.parameters.values() if name in parameters_of(found)]
        return found.align_params(isl.Set(f"[{', '.join(names)}] -> {{ : }}").get_space())

    def within(self, scope: Scope) -> "Points":
        return Points(self, scope[len(self.outside) :])

    def legal_sizes(self) -> isl.Set:
        """What holds of the parameters named so far by their nature: a size is not negative."""
        facts = [f"{name} >= 0" for term, name in self.parameters.items() if term.lo >= 0]
        return isl.Set(f"[{', '.join(self.parameters.values())}] -> {{ : {' and '.join(facts)} }}")

    def defined(self, obligations: Sequence[Obligation]) -> isl.Set:
        """The parameters for which no obligation fails, as far as they are affine."""
        failing = []
        for each in (each for each in obligations if each.role == "defined"):
            points = self.within(each.scope)
            met, _ = points.where(each.condition)
            failing += [points.domain.subtract(met).params()] if points.exact else []
        return reduce(lambda rest, bad: rest.subtract(bad).coalesce(), failing, self.legal_sizes())


class Points:
    """The values that the counters of a scope take. What is not affine is left out, which only adds points."""

    def __init__(self, notation: Notation, scope: Scope) -> None:
        self._notation, counters = notation, counters_of(scope)
        self._mask, self._tuple = t.mask_of(counters), f"[{', '.join(f'_{k}' for k in range(len(counters)))}]"
        self._values = {counter: self._affine(f"_{k}") for k, counter in enumerate(counters)}
        self.domain, self.exact = isl.Set(f"{{ {self._tuple} }}"), True
        # One frame at a time, so that the parameters are named from the outermost loop in.
        for frame in scope:
            met, exact = self._range(frame.counter, frame.term) if frame.counter else self.where(frame.term)
            self.domain, self.exact = self.domain.intersect(met).coalesce(), self.exact and exact

    def _range(self, counter: Term, count: Term) -> tuple[isl.Set, bool]:
        at = self.value(counter)
        try:
            return at.nonneg_set().intersect(at.lt_set(self.value(count))), True
        except NotAffine:
            return at.nonneg_set(), False

    def _affine(self, text: str, parameter: str = "") -> isl.PwAff:
        return isl.PwAff(f"[{parameter}] -> {{ {self._tuple} -> [({text})] }}")

    def where(self, condition: Term) -> tuple[isl.Set, bool]:
        """Where a condition may hold, and whether that is exact."""
        met, exact = self._holds(t.TRUE), True
        for part in conjuncts(condition):
            try:
                met = met.intersect(self._holds(part))
            except NotAffine:
                exact = False
        return met, exact

    def _holds(self, condition: Term) -> isl.Set:
        op, args = condition.op, condition.args
        if op == t.CONST:
            return isl.Set(f"{{ {self._tuple} : {str(condition.param).lower()} }}")
        if op in (t.GE, t.EQ):
            return self.value(args[0]).nonneg_set() if op == t.GE else self.value(args[0]).zero_set()
        if op in (t.AND, t.OR):
            return reduce(isl.Set.intersect if op == t.AND else isl.Set.union, map(self._holds, args))
        return self._holds(args[0]).complement() if op == t.NOT else self._parameter(condition).pos_set()

    def value(self, term: Term) -> isl.PwAff:
        if term not in self._values:
            self._values[term] = self._value(term)
        return self._values[term]

    def _value(self, term: Term) -> isl.PwAff:
        op, args = term.op, term.args
        if term.sort.kind != "int":
            raise NotAffine
        if op in (t.CONST, t.SUM):
            parts, constant = expand(term)
            scaled = (self.value(part).scale_val(isl.Val(str(scale))) for part, scale in parts.items())
            return reduce(isl.PwAff.add, scaled, self._affine(str(constant)))
        if op == t.DIV and args[1].op == t.CONST:
            return self.value(args[0]).scale_down_val(isl.Val(str(args[1].param))).floor()
        if op in (t.MIN, t.MAX):
            return reduce(isl.PwAff.min if op == t.MIN else isl.PwAff.max, map(self.value, args))
        if op == t.ITE:
            return self._holds(args[0]).indicator_function().cond(self.value(args[1]), self.value(args[2]))
        return self._parameter(term)

    def _parameter(self, term: Term) -> isl.PwAff:
        # What was loaded, or is not known, may differ from one iteration to the next even if it names no counter.
        if term.free & self._mask or (term.data and term.op != t.SYMBOL):
            raise NotAffine
        name = self._notation.parameter(term)
        return self._affine(name, name)

    def image(self, index: Sequence[Term], sizes: Sequence[Term | None] = ()) -> tuple[isl.Map, bool]:
        """The map from each point to `index`, and whether it is exact. If not, any position below `sizes` may do."""
        whole, exact = isl.Map.from_domain(self.domain), True
        for at, size in zip(index, chain(sizes, repeat(None))):
            try:
                part = isl.Map.from_pw_aff(self.value(at))
            except NotAffine:
                part, exact = self._below(size), False
            whole = whole.flat_range_product(part)
        return whole.coalesce(), exact

    def _below(self, size: Term | None) -> isl.Map:
        anywhere = isl.Map(f"{{ {self._tuple} -> [_at] }}")
        try:
            ends = isl.Map.from_pw_aff(self.value(size)) if size is not None else None
        except NotAffine:
            ends = None
        return anywhere if ends is None else ends.apply_range(isl.Map("{ [n] -> [at] : 0 <= at < n }"))


def parameters_of(found: isl.Set | isl.Map) -> Iterator[str]:
    space = found.get_space()
    return (space.get_dim_name(PARAM, position) for position in range(space.dim(PARAM)))


def _spelled(term: Term) -> str:
    return show(term).replace(" div ", " floordiv ")
