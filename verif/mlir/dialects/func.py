"""Calls, assertions and printing."""

from verif.core.errors import Unsupported
from verif.core.memory import View
from verif.mlir.bindings import ir
from verif.mlir.buffers import arms
from verif.mlir.flow import follow
from verif.mlir.opaque import call, seen
from verif.mlir.translator import Translator, Value, meaning

#: Attributes of a function's arguments or results that turn some values into poison or undefined behaviour.
_PROMISES = (
    *("llvm.range", "llvm.noundef", "llvm.nofpclass", "llvm.returned"),
    *("llvm.readonly", "llvm.writeonly", "llvm.readnone"),
)


def refuse_promises(function: ir.Operation, *more: str) -> None:
    attributes = function.attributes
    for group in (attributes[name] for name in ("arg_attrs", "res_attrs") if name in attributes):
        for promise in (promise for entry in group for promise in (*_PROMISES, *more) if promise in entry):
            raise Unsupported(f"the attribute `{promise}` is not modelled")


@meaning("func.call", attributes="callee no_inline")
def _call(tr: Translator, op: ir.Operation, operands: list[Value]) -> list[Value]:
    callee = tr.lookup(op, op.attributes["callee"])
    if callee is None or callee in tr.calls:
        raise Unsupported("recursion is not modelled")
    given = [arm.buffer for operand in operands if isinstance(operand, View) for _, arm in arms(operand)]
    aliased = len(set(given)) < len(given) or any(view.buffer in given for view in tr.globals.values())
    refuse_promises(callee, *["llvm.noalias"] * aliased)
    if not len(callee.regions[0].blocks):
        return call(tr, op, (str(op.attributes["callee"]), str(callee.attributes["function_type"])), operands)
    site, older = tr.site, set(tr.memory)
    outer, tr.calls = tr.calls, [*tr.calls, callee]
    results = follow(tr, callee.regions[0], operands)
    tr.site, tr.calls = site, outer
    returned = {arm.buffer for result in results if isinstance(result, View) for _, arm in arms(result)}
    if returned & tr.release_stack(older, op.results.types):
        raise Unsupported("a memref on the stack of a function that has returned is not modelled")
    return results


@meaning("cf.assert", attributes="msg")
def _assert(tr: Translator, op: ir.Operation, operands: list[Value]) -> None:
    message = " ".join(op.attributes["msg"].value.split()).replace("{", "{{").replace("}", "}}")
    tr.require(tr.defined(operands[0], "the condition"), f"the assertion fails: {message}")


@meaning("vector.print", attributes="punctuation stringLiteral")
def _print(tr: Translator, op: ir.Operation, operands: list[Value]) -> None:
    """An outside effect that is known to touch no memory."""
    style = [str(op.attributes[name]) for name in ("stringLiteral", "punctuation") if name in op.attributes]
    tr.record((op.name, len(operands), (*style, *[operand.type for operand in op.operands])), seen(tr, operands))
