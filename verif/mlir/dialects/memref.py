"""The ops of `memref` that make, write and free buffers."""

from collections.abc import Callable

from verif.core import terms as t
from verif.core.arrays import splat
from verif.core.errors import Unsupported
from verif.core.logic import ite, less
from verif.core.memory import View
from verif.core.parallel import parallel
from verif.core.poison import poison, zero
from verif.core.terms import Term, Terms
from verif.mlir.bindings import ir
from verif.mlir.buffers import arms
from verif.mlir.constants import constant
from verif.mlir.dialects.reductions import ATOMIC_KINDS, combine
from verif.mlir.dialects.shapes import copy, position, sizes, unspecified
from verif.mlir.dialects.views import new_buffer
from verif.mlir.layouts import given, is_row_major, refuse_overlap
from verif.mlir.translator import Translator, Value, meaning, segments
from verif.mlir.types import type_of


@meaning("memref.alloc", "memref.alloca", attributes="alignment")
def _alloc(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    sort, static, _ = type_of(op.result.type)
    dynamic, symbols = segments(op, operands)
    if symbols:
        raise Unsupported("a layout with symbols is not modelled")
    refuse_overlap(tr, op.result.type, assume=False)
    return new_buffer(tr, op.result, unspecified(sizes(tr, static, dynamic), sort))


@meaning("memref.realloc", attributes="alignment")
def _realloc(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    old, *dynamic = operands

    def element(at: Terms) -> Term:
        kept = less(at[0], old.dims[0])
        return ite(kept, tr.guarded(kept, lambda: tr.read(old, at)), poison(old.sort, unspecified=True))

    contents = tr.tabulate(sizes(tr, type_of(op.result.type).shape, dynamic), old.sort, element)
    tr.free(old)
    return tr.own(op.result, contents)


@meaning("memref.dealloc")
def _dealloc(tr: Translator, op: ir.Operation, operands: list[Value]) -> None:
    tr.free(operands[0])


@meaning("memref.alloca_scope")
def _alloca_scope(tr: Translator, op: ir.Operation, _: list[Value]) -> list[Value]:
    if any(type_of(mlir).memref for mlir in op.results.types):
        raise Unsupported("a memref that leaves the scope is not modelled")
    older = set(tr.memory)
    results = tr.region(op.regions[0])
    tr.release_stack(older, op.results.types)
    return results


@meaning("memref.store", attributes="nontemporal")
def _store(tr: Translator, op: ir.Operation, operands: list[Value]) -> None:
    value, view, *index = operands
    tr.write(view, position(tr, view, index), tr.element(value, view.sort))


def _update(tr: Translator, view: View, index: list[Term], change: Callable[[Term], Term]) -> tuple[Term, Term]:
    """An element before and after an atomic op."""
    if tr.parallel or view.sort.kind == "opaque":
        raise Unsupported("it is modelled only on numbers, and outside parallel loops")
    at = position(tr, view, index)
    old = tr.read(view, at)
    tr.write(view, at, new := change(old))
    return old, new


@meaning("memref.atomic_rmw", attributes="kind")
def _atomic(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    (value, view, *index), kind = operands, ATOMIC_KINDS[op.attributes["kind"].value]
    return _update(tr, view, index, lambda old: value if kind == "assign" else combine(kind, old, value, view.sort))[0]


@meaning("memref.generic_atomic_rmw")
def _generic_atomic(tr: Translator, op: ir.Operation, operands: list[Value]) -> Value:
    """MLIR's text has it give the new value, and its lowering gives the old one. So the result must not be used."""
    if any(True for _ in op.result.uses):
        raise Unsupported("whether its result is the old or the new value is not settled")
    return _update(tr, operands[0], operands[1:], lambda old: tr.region(op.regions[0], [old])[0])[0]


@meaning("memref.copy")
def _copy(tr: Translator, op: ir.Operation, operands: list[Value]) -> None:
    source, target = operands
    if len(source.dims) != len(target.dims):
        raise Unsupported("a copy between ranks is not modelled")
    if {arm.buffer for _, arm in arms(source)} & {arm.buffer for _, arm in arms(target)}:
        # It may become a `memcpy`, whose operands must be the same or not overlap.
        copy(tr, source, target, parallel)
    else:
        copy(tr, tr.snapshot(source), target)


@meaning("memref.prefetch", "affine.prefetch", attributes="isWrite localityHint isDataCache map")
def _prefetch(tr: Translator, op: ir.Operation, operands: list[Value]) -> None:
    """It does nothing, wherever it points."""


def _initial(variable: ir.Operation) -> Term | None:
    """The contents that a global is defined with."""
    mlir = variable.attributes["type"].value
    if not is_row_major(mlir) or type_of(mlir).sort.kind == "opaque":
        raise Unsupported(f"a global of type {mlir} is not modelled")
    if "initial_value" not in variable.attributes or isinstance(variable.attributes["initial_value"], ir.UnitAttr):
        return None
    return constant(variable, "initial_value", mlir)


def _on_entry(name: str, variable: ir.Operation) -> Term:
    """Earlier calls may have left anything in a global. A run takes it as fresh, or as zeros."""
    kind = type_of(variable.attributes["type"].value)
    return given(name, _initial(variable) or splat(zero(kind.sort), tuple(map(t.const, kind.shape or ())), kind.sort))


def declare_globals(tr: Translator) -> None:
    """Mutable globals are like arguments."""
    for name, variable in sorted(tr.hindsight.globals.items()):
        tr.globals[name] = tr.allocate(_on_entry(name, variable), f"global {name}")


@meaning("memref.get_global", attributes="name")
def _get_global(tr: Translator, op: ir.Operation, _: list[Value]) -> View:
    name, variable = str(op.attributes["name"]), tr.lookup(op, op.attributes["name"])
    if variable is None:
        raise Unsupported("its global is not in the module")
    if "constant" in variable.attributes:
        view = tr.own(op.result, _initial(variable) or _on_entry(name, variable))
        tr.bans.read_only[view.buffer] = "a constant global is written"
        return view
    if name in tr.globals:
        tr.widen()
        tr.memory.setdefault(tr.globals[name].buffer, _on_entry(name, variable))
        return tr.globals[name]
    view = tr.allocate(_on_entry(name, variable), f"global {name}")
    tr.hindsight.globals[name] = variable
    return view
