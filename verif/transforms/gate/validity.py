"""Whether a function will still be valid MLIR after a pending change, at a cost that does not grow with its size."""

from collections import deque
from collections.abc import Iterable

from verif.mlir.bindings import ir
from verif.transforms import ops
from verif.transforms.gate.staging import Pending

_NEARBY = 64


def fault(pending: Pending, values: list[ir.Value]) -> str | None:
    """Why it would not be, if `values` took the place of the roots' results."""
    roots, anchor = pending.roots, pending.anchor
    results = [result for root in roots for result in root.results]
    if anchor.parent.name == "vector.mask":
        return "a vector.mask holds one op, and gives it its meaning, so the mask is the op to replace"
    if roots and _is_terminator(anchor):
        return "a terminator cannot be replaced"
    if roots and [value.type for value in values] != [result.type for result in results]:
        return "the new values do not have the types of the old"
    if rejected := _rejection(pending.created):
        return rejected
    replaced = set(roots)
    for root in roots[:-1]:
        if root.block != anchor.block or not root.is_before_in_block(anchor):
            return "the replaced ops are not in one block, in order"
        for user in (user for result in root.results for user in ops.users(result)):
            if ops.lifted(user, anchor.block) not in replaced and not ops.precedes(anchor, user):
                return f"{user.name} needs a result of {root.name} before the new one is there"
    made: set[ir.Value] = set()
    needed: dict[ir.Value, ir.Operation] = {}
    for op in pending.created:
        needed = {value: op for value in ops.free_values([op]) if value not in made} | needed
        made.update(op.results)
    needed = {value: anchor for value in values if value not in made} | needed
    if any(result in needed for result in results) or not _are_visible(needed, pending):
        return "it uses a value that is not defined there"
    return None if anchor.parent.name == "func.func" else _affine_rejection(pending)


def _is_terminator(op: ir.Operation) -> bool:
    return not len(op.results) and ops.following(op) is None and op.parent.name != "scf.forall.in_parallel"


def _rejection(found: Iterable[ir.Operation]) -> str | None:
    try:
        for op in found:
            op.verify()
    except ir.MLIRError as error:
        return next((each.message for each in error.error_diagnostics), str(error))
    return None


def _are_visible(needed: dict[ir.Value, ir.Operation], pending: Pending) -> bool:
    # Asking which of two ops is first makes MLIR number the whole block again. What the old op reads needs no asking.
    open_, queue = dict(needed), deque(pending.anchor.operands)
    for _ in range(_NEARBY):
        if not open_ or not queue:
            break
        value = queue.popleft()
        op = ops.producer(value)
        if op is None or op not in pending.roots:
            open_.pop(value, None)
            queue += () if op is None else op.operands
    return all(ops.is_visible(value, at) for value, at in open_.items())


def _affine_rejection(pending: Pending) -> str | None:
    """Inside a loop, an affine op accepts an index only if certain ops computed it. So the users must agree too."""
    users: dict[ir.Operation, None] = {}
    stack = list(pending.replacements)
    while stack:
        for user in ops.users(stack.pop()):
            if user not in users and ops.lifted(user, pending.anchor.block) not in pending.roots:
                users[user] = None
                stack += [result for result in user.results if isinstance(result.type, ir.IndexType)]
    affine = [user for user in users if user.name.startswith("affine.")]
    swaps = [
        (user, position, operand)
        for user in (users if affine else ())
        for position, operand in enumerate(user.operands)
        if operand in pending.replacements
    ]
    try:
        for user, position, operand in swaps:
            user.operands[position] = pending.replacements[operand]
        return _rejection(affine)
    finally:
        for user, position, operand in swaps:
            user.operands[position] = operand
