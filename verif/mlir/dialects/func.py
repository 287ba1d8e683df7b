"""Calls and assertions."""

from verif.core.errors import Unsupported
from verif.mlir.bindings import ir
from verif.mlir.opaque import effect
from verif.mlir.translator import Translator, Value, meaning


@meaning("func.call", attributes="callee no_inline")
def _call(tr: Translator, op: ir.Operation, operands: list[Value]) -> list[Value]:
    callee = tr.lookup(op, op.attributes["callee"])
    if callee is None or callee in tr.calls:
        raise Unsupported("recursion is not modelled")
    if not len(callee.regions[0].blocks):
        key = (str(op.attributes["callee"]), str(callee.attributes["function_type"]))
        return effect(tr, op, key, operands, f"{tr.site}: its function has no body")
    outer, tr.calls = tr.calls, [*tr.calls, callee]
    results = tr.region(callee.regions[0], operands)
    tr.calls = outer
    return results


@meaning("cf.assert", attributes="msg")
def _assert(tr: Translator, op: ir.Operation, operands: list[Value]) -> None:
    message = " ".join(op.attributes["msg"].value.split()).replace("{", "{{").replace("}", "}}")
    tr.require(tr.defined(operands[0], "the condition"), f"the assertion fails: {message}")
