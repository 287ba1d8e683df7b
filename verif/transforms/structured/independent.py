"""Rebuilds a `tensor.empty` or `tensor.pad` so that its sizes do not depend on loop counters, and it can be hoisted.

    empty(f(i))             ->    extract_slice(empty(max f), [0], [f(i)])
    pad(x, l(i), h(i))      ->    extract_slice(pad(x, max l, max h), [max l - l(i)], [l(i) + size(x) + h(i)])

Right if each maximum bounds its size in every iteration, and the pad's value does not depend on the position.
"""

from collections.abc import Callable, Sequence

from verif.mlir.bindings import ir, walk
from verif.transforms import build, index, loops, ops
from verif.transforms.gate import Gate
from verif.transforms.index import Atom, Expr, Index
from verif.transforms.refused import Refused
from verif.transforms.structured import formulas
from verif.transforms.structured.box import INDICES
from verif.transforms.structured.tensor_spaces import PadSpace

_ARITHMETIC: dict[str, Callable[..., Index]] = {
    "affine.apply": lambda only: only,
    "affine.min": index.minimum,
    "affine.max": index.maximum,
    "arith.minsi": index.minimum,
    "arith.maxsi": index.maximum,
    "arith.addi": lambda left, right: left + right,
    "arith.subi": lambda left, right: left - right,
    "arith.muli": lambda left, right: left * right,
}


def make_independent(gate: Gate, op: ir.Operation, around: Sequence[ir.Operation]) -> ir.Operation:
    """Returns the slice that stands for `op`, or `op` itself if it does not depend on the loops `around` it."""
    if op.name not in ("tensor.empty", "tensor.pad"):
        raise Refused.because(f"{ops.describe(op)} cannot be made independent; tensor.empty and tensor.pad can")
    for loop in around:
        if loop not in ops.ancestors(op) or not loops.ranges(loop):
            raise Refused.because(f"{ops.describe(loop)} is not a loop over index values around {op.name}")
    pad = PadSpace(op) if op.name == "tensor.pad" else None
    sizes = [*pad.low, *pad.high] if pad else index.mixed(op.result.type.shape, op.operands)
    bounder = _Bounder(op, around)
    bounds = [bounder.upper(size) for size in sizes]
    if bounds == sizes:
        return op
    rank = op.result.type.rank
    if pad and pad.uses_position and bounds[:rank] != pad.low:
        raise Refused.because(f"{ops.describe(op)}: its value depends on the position, which the low padding moves")
    made: list[ir.Operation] = []

    def make() -> list[ir.Value]:
        if pad is None:
            large, part = build.empty(bounds, op.result.type), build.Slice.dense([0] * rank, sizes)
        else:
            low, high = bounds[:rank], bounds[rank:]
            totals = list(map(formulas.padded_size, low, index.shape(pad.source), high))
            large = pad.padded(pad.source, low, high, totals, [0] * rank).result
            part = build.Slice.dense(list(map(formulas.widened_offset, pad.low, low)), pad.extents)
        made.append(ops.producer(build.extract_slice(large, part)))
        return [build.cast(made[0].result, op.result.type)]

    gate.swap([op], make)
    return made[0]


class _Bounder:
    """States a size as an isl expression of counters and parameters, and reads isl's maximum back."""

    def __init__(self, op: ir.Operation, around: Sequence[ir.Operation]) -> None:
        self.op = op
        self.ranges = [counted for loop in around for counted in loops.ranges(loop)]
        self.varying = {argument for loop in around for argument in ops.body(loop).arguments}
        self.counters = [index.of(counted.counter) for counted in self.ranges]
        self.parameters: dict[Index, str] = {}
        outermost = max(around, key=list(ops.ancestors(op)).index, default=op)
        for inner in walk(outermost)[1:]:
            if not self.varying.isdisjoint(ops.free_values([inner])):
                self.varying.update(inner.results)
                self.varying.update(a for region in inner.regions for block in region.blocks for a in block.arguments)

    def upper(self, size: Index) -> Index:
        from verif.prove.polyhedra.bounds import upper_bound

        if not self._varies(size):
            return size
        facts = []
        counters = [f"i{number}" for number in range(len(self.ranges))]
        for counter, counted in zip(counters, self.ranges):
            lower = self._text(counted.lower)
            facts.append(f"{lower} <= {counter} < {self._text(counted.upper)}")
            if isinstance(counted.step, int) and counted.step > 1:
                facts.append(f"({counter} - {lower}) mod {counted.step} = 0")
        text = self._text(size)
        names = {name: number for number, name in self.parameters.items()}
        bound = upper_bound(text, counters, facts, names, INDICES.min, INDICES.max)
        if bound is None:
            raise self._no_bound()
        return bound

    def _varies(self, number: Index) -> bool:
        return not self.varying.isdisjoint(index.leaves_of(number))

    def _no_bound(self) -> Refused:
        return Refused.because(f"{ops.describe(self.op)}: a size has no affine upper bound over the loop counters")

    def _text(self, number: Index) -> str:
        if isinstance(number, int):
            return f"({number})"
        terms = "".join(f" + {factor} * ({self._atom(atom)})" for atom, factor in number.terms.items())
        return f"({number.constant}{terms})"

    def _atom(self, atom: Atom) -> str:
        number = Expr({atom: 1})
        if number in self.counters:
            return f"i{self.counters.index(number)}"
        if not self._varies(number):
            return self.parameters.setdefault(number, f"p{len(self.parameters)}")
        if atom.kind in ("value", "dim"):
            return self._text(self._definition(atom))
        texts = [self._text(arg) for arg in atom.args]
        if atom.kind in ("min", "max"):
            return f"{atom.kind}({', '.join(texts)})"
        divisor = atom.args[1]
        if atom.kind == "*" or not isinstance(divisor, int) or divisor < 1:
            raise self._no_bound()
        forms = {"//": "floor({} / {})", "ceildiv": "ceil({} / {})", "%": "({} mod {})"}
        return forms[atom.kind].format(texts[0], divisor)

    def _definition(self, atom: Atom) -> Index:
        if atom.kind == "dim":
            shaped, axis = atom.args
            source = ops.producer(shaped, "tensor.extract_slice")
            if source is not None and len(sizes := build.Slice.of(source).sizes) == shaped.type.rank:
                return sizes[axis]
        elif (op := ops.producer(atom.args[0], *_ARITHMETIC)) is not None:
            operands = [index.of(operand) for operand in op.operands]
            affine = "map" in op.attributes
            return _ARITHMETIC[op.name](*index.apply_map(op.attributes["map"].value, operands) if affine else operands)
        raise self._no_bound()
