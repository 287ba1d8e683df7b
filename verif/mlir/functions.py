"""A `func.func` as a core program."""

from typing import Any

from verif.core import clock
from verif.core import terms as t
from verif.core.builder import DISJOINT
from verif.core.errors import Unsupported
from verif.core.memory import View
from verif.core.program import Argument, Output, Program, Site
from verif.core.sorts import IDEAL_LIMIT, INT
from verif.mlir import dialects  # noqa: F401  (registers the meanings)
from verif.mlir.bindings import ir, where
from verif.mlir.opaque import placement, unmodelled
from verif.mlir.source import argument_names
from verif.mlir.translator import Translator, Value
from verif.mlir.types import DYNAMIC, type_of

#: Attributes of a function or its arguments that turn some inputs or results into poison or undefined behaviour.
_PROMISES = ("llvm.range", "llvm.noundef", "llvm.nofpclass", "llvm.readonly", "llvm.writeonly", "llvm.readnone")


def translate(function: ir.Operation) -> Program:
    """Its inputs are named by position, so two functions of one signature share them."""
    function = function.operation
    escaping: set[Any] = set()
    frees = False
    with clock.deep():
        while True:
            # Both facts reach back to earlier ops, so the function is translated again when one turns up.
            tr = Translator(function, unmodelled, escaping)
            tr.frees, known = frees, len(escaping)
            _translate(tr)
            if (tr.frees, len(escaping)) == (frees, known):
                return tr.program
            frees = tr.frees


def _translate(tr: Translator) -> None:
    function, program = tr.function, tr.program
    tr.site = Site("func.func", where(function.location))
    _refuse_promises(tr)
    body = function.regions[0]
    try:
        named = zip(argument_names(function), body.blocks[0].arguments)
        arguments = [_argument(tr, number, *each) for number, each in enumerate(named)]
    except Unsupported as error:
        raise Unsupported(f"{tr.site.location}: {error}") from None
    if sum(isinstance(value, View) for value in arguments) > 1:
        program.assumes.add(DISJOINT)
    results = tr.region(body, arguments)
    tr.site = site = Site("func.return", where(body.blocks[-1].operations[-1].location))
    for number, value in enumerate(results):
        program.outputs.append(
            Output(f"result {number}", tr.snapshot(value) if isinstance(value, View) else value, site)
        )
        if isinstance(value, View):
            program.outputs += _aliasing(tr, number, value, results)
    program.outputs += [Output(buffer.label, array, site) for buffer, array in tr.memory.items() if buffer.label]


def _refuse_promises(tr: Translator) -> None:
    attributes = tr.function.attributes
    for group in (attributes[name] for name in ("arg_attrs", "res_attrs") if name in attributes):
        for promise in (promise for entry in group for promise in _PROMISES if promise in entry):
            raise Unsupported(f"{tr.site}: the attribute `{promise}` is not modelled")


def _argument(tr: Translator, number: int, name: str, value: ir.Value) -> Value:
    kind = type_of(value.type)
    shape = kind.dims(lambda d: t.symbol(f"arg{number}.{d}", INT, within=(0, IDEAL_LIMIT)))
    term = t.symbol(f"arg{number}", kind.sort, shape)
    tr.program.arguments.append(Argument(name, term))
    if not kind.memref:
        return term
    _refuse_overlap(tr, value.type)
    return tr.allocate(term, f"argument {number}", mortal=tr.frees)


def _refuse_overlap(tr: Translator, mlir: ir.MemRefType) -> None:
    """A memref argument is modelled as an array, so two of its indices must not name one address."""
    if not isinstance(mlir.layout, ir.StridedLayoutAttr):
        if mlir.affine_map.is_permutation:
            return
        raise Unsupported(f"the layout of {mlir} is not modelled")
    reach = 1
    for stride, size in sorted(
        (abs(stride), size) for stride, size in zip(mlir.layout.strides, mlir.shape) if size != 1
    ):
        if stride < reach:
            raise Unsupported(f"the elements of {mlir} overlap, which is not modelled")
        if stride == -DYNAMIC or size == DYNAMIC:
            tr.program.assumes.add(DISJOINT)
        else:
            reach += stride * (size - 1)


def _aliasing(tr: Translator, number: int, view: View, results: list[Value]) -> list[Output]:
    """What a caller can learn by writing through a returned memref: which other memrefs it shares elements with."""
    sharing = [k for k, other in enumerate(results) if isinstance(other, View) and other.buffer is view.buffer]
    owner = view.buffer.label or f"result {sharing[0]}"
    shared = view.buffer.label or len(sharing) > 1 or tr.allocations.get(view.buffer) in tr.escaping
    label = f"the place of result {number} in {owner}"
    return [Output(label, place, tr.site, visible=False) for place in (t.ZERO, *placement(tr, view))] if shared else []
