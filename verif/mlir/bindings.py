"""The one place that knows where the MLIR bindings come from."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from iree.compiler import ir as ir
from iree.compiler._mlir_libs import _mlir

# The extension alone: `dialects.linalg` takes as long to import as all the rest.
from iree.compiler._mlir_libs._mlirDialectsLinalg import get_indexing_maps as get_indexing_maps

_address = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
_CAPSULE = f"{ir.__name__}.Operation._CAPIPtr".encode()
#: Of an op's name, operands, attributes and result types.
content_hash = ir.Operation.__base__.__hash__
# The bindings compare ops by identity but hash them by content, so an op is lost from a set once an operand of it is
# replaced, and hashing an erased one reads freed memory. Hashing by identity keeps every promise that theirs makes.
ir.Operation.__base__.__hash__ = lambda op: _address(op.operation._CAPIPtr, _CAPSULE)


@cache
def context() -> ir.Context:
    """The context that all text is parsed in. Making one costs as much as checking a small pair."""
    made = ir.Context(load_on_create_dialects=[])
    # The parser loads the dialects that it meets, but for `index`, which is not registered and comes with this one.
    made.get_dialect_descriptor("transform")
    made.allow_unregistered_dialects = True
    made.enable_multithreading(False)
    return made


@cache
def building_context() -> ir.Context:
    """The same, ready for ops to be built in. A builder loads no dialect, and would make an unregistered op."""
    context().load_all_available_dialects()
    return context()


@contextmanager
def plain_ops() -> Iterator[None]:
    """Keep the bindings from importing a dialect's Python classes when they meet its ops, which takes 0.25 s."""
    modules = _mlir.globals.dialect_search_modules
    _mlir.globals.dialect_search_modules = []
    try:
        yield
    finally:
        _mlir.globals.dialect_search_modules = modules


def where(location: ir.Location) -> str:
    """`file:line:column`, or nothing for an op that came from no file."""
    if location.is_a_file():
        return f"{location.filename}:{location.start_line}:{location.start_col}"
    if location.is_a_name():
        return where(location.child_loc)
    if location.is_a_callsite():
        return where(location.callee)
    if location.is_a_fused():
        return next(filter(None, map(where, location.locations)), "")
    return ""


def walk(op: ir.Operation, inner_first: bool = False) -> list[ir.Operation]:
    """`op` and everything in it, in the order of the text; with `inner_first`, each op after those in it."""
    found: list[ir.Operation] = []

    def visit(inner: ir.Operation) -> ir.WalkResult:
        found.append(inner)
        return ir.WalkResult.ADVANCE

    op.walk(visit, ir.WalkOrder.POST_ORDER if inner_first else ir.WalkOrder.PRE_ORDER)
    return found


def run_transform(payload: ir.Operation, entry: ir.Operation, script: ir.Operation) -> None:
    """MLIR's own Transform interpreter. It changes `payload`, and raises `ValueError` if the script fails."""
    from iree.compiler._mlir_libs._mlirTransformInterpreter import apply_named_sequence

    apply_named_sequence(payload, entry, script)


def run_passes(pipeline: str, module: ir.Operation) -> None:
    """Changes `module`, or raises `ir.MLIRError`. No proof of refinement may rest on this."""
    from iree.compiler.passmanager import PassManager

    PassManager.parse(pipeline, module.context).run(module)
