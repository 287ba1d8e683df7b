"""Finds what differs between a module and an edited copy, for the gate to prove."""

from verif.mlir.bindings import ir, walk
from verif.transforms import ops
from verif.transforms.refused import Refused


def changed_functions(
    module: ir.Operation, candidate: ir.Operation, twins: dict[ir.Operation, ir.Operation]
) -> list[tuple[ir.Operation, ir.Operation]]:
    """Refuses any change that is not inside a function, since no proof would cover it. New symbols are harmless."""
    olds, news = _members(module), _members(candidate)
    changed = []
    for key, old in olds.items():
        new = news.get(key)
        if new is None:
            if "private" not in str(ops.attributes(old).get("sym_visibility")):
                raise Refused.because(f"{ops.describe(old)} would be removed")
        elif _text(old) == _text(new):
            twins.update(zip(walk(old), walk(new)))
        elif old.name == new.name == "builtin.module":
            twins[old] = new
            changed += changed_functions(old, new, twins)
        elif not all(side.name == "func.func" and len(side.regions[0].blocks) for side in (old, new)):
            raise Refused.because(f"{ops.describe(old)} would change, and only changes to a func.func can be proved")
        elif old.attributes["function_type"] != new.attributes["function_type"]:
            raise Refused.because(f"{ops.describe(old)}: its signature would change, so there is nothing to compare")
        else:
            twins[old] = new
            changed.append((old, new))
    for key, new in news.items():
        if key not in olds and isinstance(key, int):
            raise Refused.because(f"{ops.describe(new)} would be added outside any function")
    return changed


def _members(module: ir.Operation) -> dict[str | int, ir.Operation]:
    """Symbols by name, and other ops by their order."""
    members = ops.listed(ops.body(module))
    named = {op.attributes["sym_name"].value: op for op in members if "sym_name" in op.attributes}
    return {**named, **dict(enumerate(op for op in members if "sym_name" not in op.attributes))}


def _text(op: ir.Operation) -> str:
    return str(op.get_asm(print_generic_op_form=True, use_local_scope=True, assume_verified=True))
