"""Builders for affine programs, to be checked or transformed without writing MLIR text.

    with affine.function("f", ["memref<?xf32>", "memref<?xf32>"]) as f:
        source, target = f.arguments
        with affine.for_(0, affine.dim(target, 0)) as loop:
            affine.store(affine.load(source, [2 * loop.counter + 1]), target, [loop.counter])
    verif.check(f.module, other)

Indices are ints, SSA values, or arithmetic on counters and on `index_of(value)`; the affine maps are worked out from
them. Inside `function`, the bindings' own builders, such as `arith.addf`, work too. The other builders here work at
any insertion point.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from verif.core.errors import InputError
from verif.mlir.bindings import building_context, ir
from verif.transforms import build, index, ops
from verif.transforms.index import Index, ceildiv, dim, maximum, minimum
from verif.transforms.index import of as index_of

__all__ = [
    "apply",
    "ceildiv",
    "delinearize",
    "dim",
    "for_",
    "function",
    "if_",
    "index_of",
    "linearize",
    "load",
    "maximum",
    "minimum",
    "store",
]


@dataclass
class Body:
    """A block that is being filled. Its terminator is added when its `with` ends."""

    op: ir.Operation
    yielded: list[ir.Value] = field(default_factory=list)

    def yield_(self, *values: Any) -> None:
        """Sets what the block gives back."""
        self.yielded = [index.value(value) for value in values]

    @property
    def results(self) -> list[ir.Value]:
        return list(self.op.results)

    @contextmanager
    def _filling(self, block: ir.Block, terminator: str) -> Iterator[None]:
        self.yielded = []
        with ir.InsertionPoint(block):
            yield
            build.op(terminator, self.yielded)


class Function(Body):
    module: ir.Operation

    @property
    def arguments(self) -> list[ir.Value]:
        return list(ops.body(self.op).arguments)


class Loop(Body):
    @property
    def counter(self) -> Index:
        return index.of(ops.body(self.op).arguments[0])

    @property
    def carried(self) -> list[ir.Value]:
        return list(ops.body(self.op).arguments)[1:]


class Branch(Body):
    @contextmanager
    def otherwise(self) -> Iterator["Branch"]:
        """The block that runs outside the set. Open it after the first block has ended."""
        with self._filling(build.block(self.op, region=1), self.op.name.replace(".if", ".yield")):
            yield self


def _types(types: Sequence[str | ir.Type]) -> list[ir.Type]:
    try:
        return [ir.Type.parse(str(kind)) for kind in types]
    except ir.MLIRError as error:
        raise InputError(" ".join(str(error).split())) from None


@contextmanager
def function(name: str, arguments: Sequence[str | ir.Type]) -> Iterator[Function]:
    """A new module with one function, which returns what it is told to `yield_`."""
    with building_context(), ir.Location.unknown():
        module, inputs = ir.Module.create().operation, _types(arguments)
        with ir.InsertionPoint(ops.body(module)):
            made = Function(build.op("func.func", regions=1, sym_name=ir.StringAttr.get(name)))
        made.module = module
        with made._filling(build.block(made.op, inputs), "func.return"):
            yield made
        signature = ir.FunctionType.get(inputs, [value.type for value in made.yielded])
        made.op.attributes["function_type"] = ir.TypeAttr.get(signature)
        try:
            module.verify()
        except ir.MLIRError as error:
            raise InputError(f"@{name} is not valid: {error.error_diagnostics[0].message}") from None


def _map(numbers: Sequence[Any]) -> tuple[ir.Attribute, list[ir.Value]]:
    affine_map, operands = index.to_map([index.of(number) for number in numbers])
    return ir.AffineMapAttr.get(affine_map), operands


def _bound(number: Any, kind: str) -> tuple[ir.Attribute, list[ir.Value]]:
    """A loop takes the maximum of several lower bounds, and the minimum of several upper ones, by itself."""
    return _map(index.cases(index.of(number), kind))


@contextmanager
def for_(lower: Any, upper: Any, step: int = 1, carried: Sequence[ir.Value] = ()) -> Iterator[Loop]:
    if not isinstance(step, int) or step < 1:
        raise InputError(f"the step of an affine loop must be a positive integer, not {step}")
    (first, from_), (last, to) = _bound(lower, "max"), _bound(upper, "min")
    types, stride = [value.type for value in carried], ir.IntegerAttr.get(ir.IndexType.get(), step)
    named = {"lowerBoundMap": first, "upperBoundMap": last, "step": stride}
    loop = Loop(build.op("affine.for", [from_, to, list(carried)], types, regions=1, **named))
    with loop._filling(build.block(loop.op, [ir.IndexType.get(), *types]), "affine.yield"):
        yield loop


def load(memref: ir.Value, indices: Sequence[Any]) -> ir.Value:
    affine_map, operands = _map(indices)
    return build.op("affine.load", [memref, *operands], [memref.type.element_type], map=affine_map).result


def store(value: ir.Value, memref: ir.Value, indices: Sequence[Any]) -> None:
    affine_map, operands = _map(indices)
    build.op("affine.store", [index.value(value), memref, *operands], map=affine_map)


def apply(number: Any, operands: Sequence[Any] = ()) -> ir.Value:
    """The SSA value of an index expression, or of an affine map with one result at `operands`."""
    if isinstance(number, ir.AffineMap):
        if (len(number.results), number.n_inputs) != (1, len(operands)):
            raise InputError(f"{number} must have one result, and as many inputs as the {len(operands)} operands")
        (number,) = index.apply_map(number, operands)
    return index.value(number)


@contextmanager
def if_(points: Any, operands: Sequence[Any], results: Sequence[str | ir.Type] = ()) -> Iterator[Branch]:
    """A block that runs where `operands` lie in `points`: an MLIR integer set, its text, or an islpy set.

    The operands are the set's dimensions, then its symbols or parameters.
    """
    first, *others = _disjuncts(points, [index.of(operand) for operand in operands]) or [[(-1, False)]]
    if others:
        branch = Branch(build.op("scf.if", [_in_any([first, *others])], _types(results), regions=2))
    else:
        branch = Branch(_affine_if(first, _types(results)))
    with branch._filling(build.block(branch.op), "scf.yield" if others else "affine.yield"):
        yield branch


Conjunction = list[tuple[Index, bool]]


def _disjuncts(points: Any, numbers: list[Index]) -> list[Conjunction]:
    if isinstance(points, str | ir.IntegerSet | ir.Attribute):
        # The bindings cannot open a set, but they can open a map of its constraints.
        try:
            text = str(ir.Attribute.parse(f"affine_set<{str(points).removeprefix('affine_set<').removesuffix('>')}>"))
        except ir.MLIRError:
            raise InputError(f"{points!r} is not an integer set, such as '(i)[n] : (n - i - 1 >= 0)'") from None
        inputs, _, constraints = text.removeprefix("affine_set<").partition(" : ")
        exprs = constraints.replace(" >= 0", "").replace(" == 0", "")
        affine_map = ir.Attribute.parse(f"affine_map<{inputs} -> {exprs}").value
        _check_count(affine_map.n_inputs, numbers)
        return [list(zip(index.apply_map(affine_map, numbers), ("==" in each for each in constraints.split(","))))]
    from verif.prove.polyhedra import bounds

    dims, parameters = bounds.arity(points)
    _check_count(dims + parameters, numbers)
    return bounds.disjuncts(points, numbers[:dims], numbers[dims:])


def _check_count(wanted: int, numbers: list[Index]) -> None:
    if wanted != len(numbers):
        raise InputError(f"the set has {wanted} dimensions and symbols, but there are {len(numbers)} operands")


def _affine_if(conjunction: Conjunction, types: Sequence[ir.Type]) -> ir.Operation:
    numbers, equalities = zip(*conjunction or [(0, True)])
    affine_map, operands = index.to_map(numbers)
    points = ir.IntegerSet.get(affine_map.n_dims, affine_map.n_symbols, list(affine_map.results), list(equalities))
    return build.op("affine.if", operands, types, regions=2, condition=ir.IntegerSetAttr.get(points))


def _in_any(disjuncts: list[Conjunction]) -> ir.Value:
    """An MLIR set is convex, so a union becomes a chain of `affine.if`s that gives a truth value."""
    bit = ir.IntegerType.get_signless(1)
    true, false = (build.op("arith.constant", [], [bit], value=ir.BoolAttr.get(b)).result for b in (True, False))
    found = false
    for conjunction in disjuncts:
        test = _affine_if(conjunction, [bit])
        for region, value in enumerate((true, found)):
            with ir.InsertionPoint(build.block(test, region=region)):
                build.op("affine.yield", [value])
        found = test.result
    return found


def delinearize(linear: Any, basis: Sequence[Any], outer_bound: bool = True) -> list[Index]:
    """One digit for each element of `basis`; without `outer_bound`, one more in front, which has no bound."""
    return build.delinearize(linear, basis, len(basis) + (not outer_bound))


def linearize(indices: Sequence[Any], basis: Sequence[Any], disjoint: bool = False) -> Index:
    """`basis` has an element for each index, or for each but the first."""
    if len(indices) - len(basis) not in (0, 1):
        raise InputError(f"{len(indices)} indices need {len(indices)} or {len(indices) - 1} basis elements")
    return build.linearize(indices, basis, disjoint)
