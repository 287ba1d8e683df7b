"""The `affine` dialect. Its arithmetic is on ideal integers."""

import re
from collections.abc import Sequence
from functools import lru_cache

from verif.core import terms as t
from verif.core.errors import Unsupported
from verif.core.integers import delinearize, linearize, maximum, minimum, product
from verif.core.logic import all_of, any_of, both, is_zero, less, negate, nonnegative
from verif.core.parallel import parallel
from verif.core.poison import payload, poisoned, strict, taint
from verif.core.terms import FALSE, Term, Terms
from verif.mlir.attributes import printed
from verif.mlir.bindings import ir
from verif.mlir.dialects import transfers
from verif.mlir.dialects.handover import counted_loop
from verif.mlir.dialects.reductions import ATOMIC_KINDS, combine, identity
from verif.mlir.dialects.scf import any_order, ranges
from verif.mlir.dialects.shapes import position
from verif.mlir.translator import Translator, Value, meaning, segments
from verif.mlir.types import affine_map, type_of


@t.cached
def _evaluated(attribute: ir.Attribute, operands: Terms) -> tuple[list[Term], list[tuple[Term, Term]]]:
    """The results of a map on ideal integers, and the divisions that it made."""
    divisions = []

    def note(dividend: Term, divisor: Term) -> tuple[Term, Term]:
        divisions.append((dividend, divisor))
        return dividend, divisor

    return affine_map(attribute)(operands, note), divisions


_least, _greatest = t.cached(minimum), t.cached(maximum)


def results(tr: Translator, attribute: ir.Attribute, operands: Sequence[Term]) -> list[Term]:
    """The results of a map. All are poison if an operand that it uses is."""
    formula = affine_map(attribute)
    for k in formula.dividing:
        tr.defined(operands[k], "a divisor")
    bad = any_of([poisoned(operands[k]) for k in formula.used])
    given = tuple([tr.ideal(payload(x)) if k in formula.used else x for k, x in enumerate(operands)])
    values, divisions = _evaluated(attribute, given)
    for division in divisions:
        tr.divides(*division)
    return [taint(bad, tr.ideal(value)) for value in values]


def controls(tr: Translator, attribute: ir.Attribute, operands: Sequence[Term], what: str) -> Terms:
    return tr.controls(results(tr, attribute, operands), what)


@meaning("affine.apply", "affine.min", "affine.max", attributes="map")
def _apply(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    return strict(_greatest if op.name == "affine.max" else _least, *results(tr, op.attributes["map"], operands))


def _scalars(op: ir.Operation) -> None:
    if not (len(op.operands) and len(op.results)):
        raise Unsupported("it has no indices")
    if not isinstance(op.results[0].type, ir.IndexType):
        raise Unsupported("it is not modelled on vectors")


@meaning("affine.delinearize_index", attributes="static_basis")
def _delinearize(tr: Translator, op: ir.Operation, operands: list[Value]) -> list[Value]:
    _scalars(op)
    basis = tr.mixed(op.attributes["static_basis"], operands[1:], "a basis element")
    for element in basis:
        tr.require(less(0, element), "a basis element is {}", element)
    bounded = len(basis) == len(op.results)
    inner, index = basis[bounded:], tr.ideal(payload(operands[0]))
    for k in range(len(inner)):
        tr.ideal(product(inner[k:]))
    # The first digit is below the outer bound just when the index is below the product of the whole basis.
    broken = any_of([poisoned(operands[0]), negate(less(index, product(basis))) if bounded else FALSE])
    return [taint(broken, digit) for digit in delinearize(index, inner)]


@meaning("affine.linearize_index", attributes="static_basis disjoint")
def _linearize(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    _scalars(op)
    # `disjoint` is a property, which the bindings do not show among the attributes.
    count, disjoint = len(segments(op, operands)[0]), "<{disjoint," in printed(op)

    def combine(*values: Term) -> Term:
        index = [tr.ideal(value) for value in values[:count]]
        basis = tr.mixed(op.attributes["static_basis"], values[count:], "a basis element")
        bounded = len(basis) == count
        inner = basis[bounded:]
        promises = [both(nonnegative(at), less(at, size)) for at, size in zip(index[1:], inner)]
        promises += [less(index[0], basis[0])] if bounded else []
        broken = negate(all_of(promises)) if disjoint else FALSE
        return taint(broken, tr.ideal(linearize(index, (t.ONE, *inner))))

    return strict(combine, *operands)


@meaning("affine.load", attributes="map")
def _load(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    return tr.read(operands[0], position(tr, operands[0], results(tr, op.attributes["map"], operands[1:])))


@meaning("affine.store", attributes="map")
def _store(tr: Translator, op: ir.Operation, operands: list[Value]) -> None:
    value, view, *index = operands
    tr.write(view, position(tr, view, results(tr, op.attributes["map"], index)), tr.element(value, view.sort))


@meaning("affine.vector_load", attributes="map")
def _vector_load(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    return transfers.load(tr, op, [operands[0], *results(tr, op.attributes["map"], operands[1:])])


@meaning("affine.vector_store", attributes="map")
def _vector_store(tr: Translator, op: ir.Operation, operands: list[Value]) -> Terms:
    return transfers.store(tr, op, [*operands[:2], *results(tr, op.attributes["map"], operands[2:])])


@meaning("affine.for", attributes="lowerBoundMap upperBoundMap step")
def _for(tr: Translator, op: ir.Operation, operands: list[Value]) -> list[Value]:
    lows, highs, inits = segments(op, operands)
    low = maximum(*controls(tr, op.attributes["lowerBoundMap"], lows, "a bound"))
    high = minimum(*controls(tr, op.attributes["upperBoundMap"], highs, "a bound"))
    counts, variables = ranges(tr, [low], [high], [t.const(op.attributes["step"].value)])
    return counted_loop(tr, op, counts[0], inits, lambda point: variables(point)[0])


@lru_cache(maxsize=256)
def _constraints(condition: ir.Attribute) -> tuple[ir.Attribute, list[bool]]:
    """An integer set as a map, and which of its results must be zero. The bindings give no other way in."""
    header, _, body = str(condition).removeprefix("affine_set<").removesuffix(">").partition(" : ")
    as_map = ir.Attribute.parse(f"affine_map<{header} -> {re.sub(' [>=]= 0', '', body)}>", condition.context)
    return as_map, [sign == "=" for sign in re.findall(" ([>=])= 0", body)]


@meaning("affine.if", attributes="condition")
def _if(tr: Translator, op: ir.Operation, operands: list[Value]) -> list[Value]:
    as_map, equalities = _constraints(op.attributes["condition"])
    values = controls(tr, as_map, operands, "the condition")
    condition = all_of((is_zero if zero else nonnegative)(value) for zero, value in zip(equalities, values))
    return tr.fork(condition, lambda: tr.region(op.regions[0]), lambda: tr.region(op.regions[1]))


@meaning(
    "affine.parallel", attributes="reductions lowerBoundsMap lowerBoundsGroups upperBoundsMap upperBoundsGroups steps"
)
def _parallel(tr: Translator, op: ir.Operation, operands: list[Value]) -> list[Value]:
    attributes = op.attributes
    split = affine_map(attributes["lowerBoundsMap"]).operands
    bounds = []
    for side, pick, given in (("lower", maximum, operands[:split]), ("upper", minimum, operands[split:])):
        values = iter(controls(tr, attributes[f"{side}BoundsMap"], given, "a bound"))
        bounds.append([pick(*[next(values) for _ in range(count)]) for count in attributes[f"{side}BoundsGroups"]])
    counts, variables = ranges(tr, bounds[0], bounds[1], [t.const(step.value) for step in attributes["steps"]])
    kinds = [ATOMIC_KINDS[kind.value] for kind in attributes["reductions"]]
    types = [type_of(result.type) for result in op.results]
    if "assign" in kinds or any(each.shape is not None or each.sort.kind == "opaque" for each in types):
        raise Unsupported("its reduction is not modelled")

    def body(point: Terms, carried: list[Value]) -> list[Value]:
        parts = zip(kinds, carried, tr.region(op.regions[0], variables(point)), types)
        return [any_order(combine(kind, old, new, each.sort), old) for kind, old, new, each in parts]

    inits = [identity(kind, each.sort) for kind, each in zip(kinds, types)]
    return tr.carry(parallel, counts, inits, op.results.types, body)
