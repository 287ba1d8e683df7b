"""Every structured op of `linalg`, through its indexing maps and its region."""

from collections.abc import Hashable

from verif.core import terms as t
from verif.core.arrays import store
from verif.core.errors import Unsupported
from verif.core.logic import within
from verif.core.memory import View
from verif.core.nests import nest
from verif.core.program import Obligation
from verif.core.rewriting import Substitution
from verif.core.terms import Term, Terms
from verif.mlir.bindings import get_indexing_maps, ir
from verif.mlir.dialects.shapes import OUTSIDE
from verif.mlir.translator import STRUCTURED, Translator, Value, meaning, shaped
from verif.mlir.types import AffineMap, affine_map, flags

#: What the maps and the region already show, and what has no bearing on the result. Loops run in lexicographic
#: order whatever their iterator types.
_ATTRIBUTES = """indexing_maps strides dilations cast dimensions permutation kind fun
    iterator_types doc library_call"""
_ARITHMETIC = ("arith.", "math.", "linalg.index", "linalg.yield")
#: The results, the obligations and the assumptions of an op.
_Template = tuple[Terms, list[Obligation], set[str]]
_SCALARS = ir.IntegerType | ir.FloatType | ir.IndexType


@meaning(STRUCTURED, attributes=_ATTRIBUTES)
def _structured(tr: Translator, op: ir.Operation, operands: list[Value]) -> Terms:
    """A model repeats a few ops many times. Each is translated once, on variables, and then filled in."""
    maps, recipe = get_indexing_maps(op), _recipe(tr, op, operands)
    if op.name == "linalg.generic" and _reduces_in_parallel(op, maps, operands):
        # MLIR may run such a loop in parallel. One that BEFORE has, anywhere, excuses those of AFTER.
        outer, tr.scope = tr.scope, ()
        tr.bans.burden("whether a `linalg.generic` accumulates along a loop that it calls parallel", t.TRUE)
        tr.scope = outer
    if recipe is None:
        return _loops(tr, op, maps, operands)
    slots = [
        x if x.shape is None else t.variable(f"operand{k}", x.sort, shape=x.shape, risky=x.risky)
        for k, x in enumerate(operands)
    ]
    known = _known(maps, recipe, tr.scope, *slots)
    if not known:
        known.append(_template(tr, op, maps, slots))
    if known[0] is None:
        return _loops(tr, op, maps, operands)
    results, obligations, assumes = known[0]
    fill = Substitution(slots, operands)
    tr.program.assumes |= assumes
    tr.program.obligations += [obligation.substituted(fill)._replace(site=tr.site) for obligation in obligations]
    return fill.all(results)


def _reduces_in_parallel(op: ir.Operation, maps: ir.Attribute, operands: list[Value]) -> bool:
    first_output = op.attributes["operandSegmentSizes"][0]
    for k, loop in _unindexed(maps, op.attributes["iterator_types"], first_output):
        bare = zip([affine_map(each).bare for each in maps], operands)
        once = any(loop in loops and shaped(operand).dims[loops.index(loop)].hi <= 1 for loops, operand in bare)
        if not once and next(iter(op.regions[0].blocks[0].arguments[k].uses), None) is not None:
            return True
    return False


@t.cached
def _unindexed(maps: ir.Attribute, kinds: ir.Attribute, first_output: int) -> list[tuple[int, int]]:
    """Each output, with each parallel loop that does not index it."""
    loops = [loop for loop, kind in enumerate(kinds) if "parallel" in flags(kind)]
    return [(k, loop) for k in range(first_output, len(maps)) for loop in loops if loop not in affine_map(maps[k]).used]


def _template(tr: Translator, op: ir.Operation, maps: ir.Attribute, slots: list[Term]) -> _Template | None:
    """Translate an op, and take back what that logged. None if some of it names an op of this very body."""
    program, start, memory = tr.program, tr.marks(), dict(tr.memory)
    assumed, program.assumes = program.assumes, set()
    try:
        made = _loops(tr, op, maps, slots), program.obligations[start.obligations :], program.assumes
    finally:
        program.assumes = assumed
    plain = len(program.opaque) == start.opaque and all(obligation.site is tr.site for obligation in made[1])
    tr.rewind(start)
    tr.memory = memory
    return made if plain else None


@t.cached
def _known(*_: Hashable) -> list[_Template | None]:
    """A place for the template of one kind of op."""
    return []


def _recipe(tr: Translator, op: ir.Operation, operands: list[Value]) -> Hashable:
    """What the body computes, if it is plain arithmetic on tensors."""
    if tr.parallel or any(isinstance(operand, View) for operand in operands):
        return None
    block = op.regions[0].blocks[0]
    numbers = {argument: k for k, argument in enumerate(block.arguments)}
    steps = []
    for inner in block.operations:
        name, attributes = inner.operation.name, inner.attributes
        if not name.startswith(_ARITHMETIC) or (
            name == "arith.constant" and not isinstance(inner.result.type, _SCALARS)
        ):
            return None
        used = [numbers[x] if x in numbers else tr.values[x] for x in inner.operands]
        if any(isinstance(x, View) for x in used):
            return None
        steps.append((name, *used, *attributes.items(), *inner.results.types))
        for result in inner.results:
            numbers[result] = len(numbers)
    return tuple(steps)


def _loops(tr: Translator, op: ir.Operation, attribute: ir.Attribute, operands: list[Value]) -> Terms:
    maps = [affine_map(each) for each in attribute]
    block = op.regions[0].blocks[0]
    first_output = len(operands) - len(block.operations[-1].operands)
    indexed = [isinstance(value.type, ir.RankedTensorType | ir.MemRefType) for value in op.operands]
    if not all(indexed[first_output:]) or any(m.formulas and not known for m, known in zip(maps, indexed)):
        raise Unsupported("its operand types are not modelled")
    tensors = [k for k in range(first_output, len(operands)) if not isinstance(operands[k], View)]
    used = [next(iter(argument.uses), None) is not None for argument in block.arguments]

    def step(point: Terms, carried: Terms) -> list[Term]:
        current: dict[int, Value] = dict(enumerate(operands)) | dict(zip(tensors, carried))
        places = [m(point, tr.divides) for m in maps]
        for k, (operand, m, place) in enumerate(zip(operands, maps, places)):
            for bare, at, size in zip(m.bare, place, shaped(operand).dims if indexed[k] else ()):
                if bare is None:
                    tr.require(within(at, size), f"{OUTSIDE} of operand {k}", at, size)
        elements = [
            (tr.read(current[k], places[k]) if indexed[k] else current[k]) if wanted else None
            for k, wanted in enumerate(used)
        ]
        outer, tr.point = tr.point, point
        yielded = tr.block(block, elements)
        tr.point = outer
        for k, value in enumerate(yielded, first_output):
            value = tr.element(value, current[k].sort)
            if k in tensors:
                current[k] = store(current[k], places[k], value)
            else:
                tr.write(current[k], places[k], value)
        return [current[k] for k in tensors]

    return nest(tr, _extents(tr, maps, operands), [shaped(operands[k]) for k in tensors], step)


def _extents(tr: Translator, maps: list[AffineMap], operands: list[Value]) -> list[Term]:
    """The size of each loop. All the dimensions that it indexes on its own must agree on it."""
    found: list[list[Term]] = [[] for _ in range(maps[0].dims if maps else 0)]
    for m, operand in reversed(list(zip(maps, operands))):
        for loop, size in zip(m.bare, shaped(operand).dims if m.bare else ()):
            if loop is not None:
                found[loop].append(size)
    extents = [next((size for size in sizes if size.op == t.CONST), sizes[0]) for sizes in found]
    for extent, sizes in zip(extents, found):
        tr.same_shape(sizes, [extent] * len(sizes))
    return extents


@meaning("linalg.index", attributes="dim")
def _index(tr: Translator, op: ir.Operation, _: list[Value]) -> Value:
    return tr.point[op.attributes["dim"].value]
