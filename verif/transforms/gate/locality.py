"""When a proof about a few ops, cut out of their function, holds in that function too.

An argument of the outlined function is any value of its type, and a memref is a live buffer of its own that nobody
else sees. Each test here rules out one way in which the real surroundings differ from that.
"""

from collections.abc import Iterator, Sequence

from verif.mlir.bindings import ir, walk
from verif.transforms import build, loops, ops
from verif.transforms.gate.context import Context
from verif.transforms.gate.staging import Pending

_ALLOCATIONS = ("memref.alloc", "memref.alloca")
_ACCESSES = ("linalg.", "vector.", "affine.", "memref.load", "memref.store", "memref.copy", "memref.dim")
_RELEASES = ("memref.dealloc", "memref.realloc", "bufferization.dealloc", "func.call")


def scope_of(pending: Pending) -> ir.Operation | None:
    """The `scf.forall` that must be cut out whole, since only there can a race on its shared tensors be seen."""
    around = [outer for outer in ops.ancestors(pending.anchor) if outer.name == "scf.forall"]
    if not around:
        return None
    touched = _tensors_behind([*ops.free_values(pending.created), *pending.replacements.values()], around[-1])
    for outer in reversed(around):
        if any(shared in touched for _, shared in loops.carried(outer)):
            return outer
    return around[0] if pending.anchor.parent.name == "scf.forall.in_parallel" else None


def _tensors_behind(values: Sequence[ir.Value], outermost: ir.Operation) -> set[ir.Value]:
    """The tensors inside a loop that a read of `values` may reach, through views and updates."""
    found: set[ir.Value] = set()
    stack = list(values)
    while stack:
        value = stack.pop()
        if value in found or not isinstance(value.type, ir.RankedTensorType | ir.UnrankedTensorType):
            continue
        op = ops.definer(value)
        if op == outermost or outermost in ops.ancestors(op):
            found.add(value)
            if _is_own_tile(op):
                stack += _start(op.operands[0])
            else:
                stack += _start(value) or ops.free_values([op])
    return found


def _start(value: ir.Value) -> list[ir.Value]:
    """The initial value of a shared tensor; nothing for any other value."""
    owner = ops.definer(value)
    return [init for init, shared in loops.carried(owner) if shared == value] if owner.name == "scf.forall" else []


def _is_own_tile(op: ir.Operation) -> bool:
    """Whether `op` takes the very slice of a shared tensor that its iteration writes, and so no other touches."""
    if op.name != "tensor.extract_slice" or not _start(shared := op.operands[0]):
        return False
    writes = ops.listed(ops.body(ops.terminator(shared.owner)))
    inserts = (write for write in writes if write.name == "tensor.parallel_insert_slice")
    return any(insert.operands[1] == shared and build.Slice.of(insert) == build.Slice.of(op) for insert in inserts)


def stands_alone(pending: Pending, scope: ir.Operation | None, context: Context) -> bool:
    """Whether what the prover assumes of arguments and results is true of the values that they stand for."""
    subject = [scope] if scope else [*pending.roots, *pending.created]
    if any(op.name == "linalg.index" for op in subject):
        return False  # It means nothing outside its op.
    if any(isinstance(value.type, ir.ShapedType) and not value.type.has_rank for value in context.arguments):
        return False
    if not scope and not all(map(ops.is_pure, pending.roots[:-1])):
        return False  # The effects of the earlier roots move past the ops between them.
    if any(map(ops.is_memref, scope.results if scope else pending.replacements)):
        return False  # Later ops would see what it aliases.
    quiet = all(op.name == "tensor.parallel_insert_slice" or ops.is_pure(op) for op in pending.created)
    if not quiet and ops.enclosing(subject[0], *loops.PARALLEL):
        return False  # Other iterations may see an access that leaves no trace in this one.
    buffers = [value for value in context.arguments if ops.is_memref(value)]
    return _are_live(pending) and _are_separate(buffers, [*subject, *context.taken])


def _are_separate(buffers: list[ir.Value], outlined: list[ir.Operation]) -> bool:
    """Whether no element has two names. A buffer of unknown origin must be dense, and the only memory in reach."""
    if all(ops.is_argument(buffer) or ops.producer(buffer, *_ALLOCATIONS) for buffer in buffers):
        return True
    others = any(_reaches_other_memory(op) for outer in outlined for op in walk(outer))
    kind = buffers[0].type
    dense = kind.layout == ir.AffineMapAttr.get(ir.AffineMap.get_identity(kind.rank))
    return len(buffers) == 1 and dense and not others


def _reaches_other_memory(op: ir.Operation) -> bool:
    return op.name == "func.call" or (
        any(map(ops.is_memref, op.results)) and op.name not in (*ops.MEMREF_VIEWS, *_ALLOCATIONS)
    )


def _are_live(pending: Pending) -> bool:
    """Whether no buffer that the new ops use can have been freed. The old ops may use one only under a condition."""
    old, new = (
        {_buffer(value) for value in ops.free_values(side) if ops.is_memref(value)}
        for side in (pending.roots, pending.created)
    )
    return new <= old and all(_is_live(buffer, pending.anchor) for buffer in new)


def _is_live(buffer: ir.Value, at: ir.Operation) -> bool:
    if ops.is_argument(buffer) or ops.producer(buffer, "memref.alloca", "memref.get_global"):
        return True  # A function may free only what it got from the heap.
    if allocation := ops.producer(buffer, "memref.alloc"):
        block, suspects = allocation.block, list(_escapes(buffer))
    else:
        function = ops.enclosing(at, "func.func")
        block = ops.body(function)
        suspects = [op for op in walk(function) if op.name in _RELEASES and any(map(ops.is_memref, op.operands))]
    place = ops.lifted(at, block)
    return all(place is not None and ops.precedes(place, op) for op in suspects)


def _buffer(value: ir.Value) -> ir.Value:
    while view := ops.producer(value, *ops.MEMREF_VIEWS):
        value = view.operands[0]
    return value


def _escapes(buffer: ir.Value) -> Iterator[ir.Operation]:
    """The users that do more than access `buffer` or a view of it: they may free it, or give it another name."""
    for user in ops.users(buffer):
        if user.name in ops.MEMREF_VIEWS:
            yield from _escapes(user.result)
        elif not _only_accesses(user):
            yield user


def _only_accesses(op: ir.Operation) -> bool:
    return op.name.startswith(_ACCESSES) and not op.name.endswith("yield") and not any(map(ops.is_memref, op.results))
