"""Turns a named op into the `linalg.generic` that defines it.

    linalg.matmul ins(a, b) outs(c)    ->    linalg.generic {maps of matmul} ins(a, b) outs(c) { c + a * b }

Always right: the maps, the order of the loops and the body are the named op's own.
"""

from verif.mlir.bindings import ir
from verif.transforms import ops
from verif.transforms.gate import Gate
from verif.transforms.refused import Refused
from verif.transforms.structured.linalg_space import LinalgSpace, is_structured


def generalize(gate: Gate, op: ir.Operation) -> ir.Operation:
    if op.name == "linalg.generic":
        return op
    if not is_structured(op):
        raise Refused.because(f"{ops.describe(op)} is not a structured op, so no linalg.generic defines it")
    space = LinalgSpace(op)
    change = gate.swap([op], lambda: space.generic(space.operands, space.maps, range(len(space.extents))).results)
    assert change is not None
    return change.created[-1]
