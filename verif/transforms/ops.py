"""Reading, walking and copying ops. Nothing here changes an op that already exists."""

from collections.abc import Iterable, Iterator

from verif.mlir.bindings import ir, walk, where

_PURE_DIALECTS = {"arith", "math", "index", "complex", "tensor", "linalg", "scf", "affine", "vector", "ub"}
#: Ops that give another name to the memory of their first operand.
MEMREF_VIEWS = {f"memref.{name}" for name in ("subview", "cast", "expand_shape", "collapse_shape", "transpose")}
_PURE_ON_MEMREFS = {"memref.dim", "memref.rank", "memref.get_global", *MEMREF_VIEWS}
_NEVER_PURE = {"vector.print", "scf.while", "tensor.parallel_insert_slice"}


def producer(value: ir.Value, *names: str) -> ir.Operation | None:
    """The op that defines `value`, if there is one and it has one of `names` (any name, if none is given)."""
    owner = value.owner
    if isinstance(owner, ir.Block):
        return None
    op = owner.operation
    return op if not names or op.name in names else None


def definer(value: ir.Value) -> ir.Operation:
    """The op that has `value` as a result, or as an argument of one of its blocks."""
    return producer(value) or value.owner.owner.operation


def is_argument(value: ir.Value) -> bool:
    """Whether `value` is an argument of its function."""
    owner = definer(value)
    return owner.name == "func.func" and value.owner == body(owner)


def users(value: ir.Value) -> Iterator[ir.Operation]:
    return (use.owner.operation for use in value.uses)


def is_used(op: ir.Operation) -> bool:
    return any(next(iter(result.uses), None) is not None for result in op.results)


def body(op: ir.Operation) -> ir.Block:
    return op.regions[0].blocks[0]


def listed(block: ir.Block) -> list[ir.Operation]:
    return [view.operation for view in block.operations]


def terminator(block: ir.Block) -> ir.Operation:
    return block.operations[-1].operation


def following(op: ir.Operation) -> ir.Operation | None:
    """The next op of the same block, in constant time."""
    after = ir.InsertionPoint.after(op).ref_operation
    return None if after is None else after.operation


def ancestors(op: ir.Operation) -> Iterator[ir.Operation]:
    """The ops around `op`, innermost first."""
    while (op := op.parent) is not None:
        yield op


def enclosing(op: ir.Operation, *names: str) -> ir.Operation | None:
    return next((outer for outer in ancestors(op) if outer.name in names), None)


def lifted(op: ir.Operation, block: ir.Block) -> ir.Operation | None:
    """`op` or the op around it that lies directly in `block`."""
    while op.parent is not None:
        if op.block == block:
            return op
        op = op.parent
    return None


def precedes(first: ir.Operation, second: ir.Operation) -> bool:
    """Whether `first` has run whenever `second` starts."""
    peer = lifted(second, first.block)
    return peer is not None and peer != first and first.is_before_in_block(peer)


def is_visible(value: ir.Value, at: ir.Operation) -> bool:
    """Whether an op placed just before `at` may use `value`."""
    op = producer(value)
    return lifted(at, value.owner) is not None if op is None else precedes(op, at)


def free_values(roots: Iterable[ir.Operation]) -> list[ir.Value]:
    """The values that `roots` use and do not define, in order of first use."""
    defined: set[ir.Value] = set()
    used: dict[ir.Value, None] = {}
    for root in roots:
        for op in walk(root):
            used.update(dict.fromkeys(op.operands))
            defined.update(op.results)
            for region in op.regions:
                for block in region.blocks:
                    defined.update(block.arguments)
    return [value for value in used if value not in defined]


def clone(op: ir.Operation, values: dict[ir.Value, ir.Value] | None = None) -> ir.Operation:
    """Copies `op` to the current insertion point, renaming by `values`, to which its results are added."""
    copy = op.clone().operation
    if values is not None:
        for inner in walk(copy):
            operands = inner.operands
            for position, operand in enumerate(operands):
                if operand in values:
                    operands[position] = values[operand]
        values.update(zip(op.results, copy.results))
    return copy


def clone_with(op: ir.Operation, operands: Iterable[tuple[int, ir.Value]]) -> ir.Operation:
    """Copies `op` to the current insertion point, with other operands at some positions."""
    copy = clone(op)
    for position, operand in operands:
        copy.operands[position] = operand
    return copy


def clone_body(op: ir.Operation, into: ir.Block) -> None:
    """Fills an empty block with a copy of the body of `op`."""
    values = dict(zip(body(op).arguments, into.arguments))
    with ir.InsertionPoint(into):
        for inner in listed(body(op)):
            clone(inner, values)


def is_memref(value: ir.Value) -> bool:
    return isinstance(value.type, ir.MemRefType | ir.UnrankedMemRefType)


def is_pure(root: ir.Operation) -> bool:
    """Whether `root` is known to touch no memory and to have no outside effect."""
    for op in walk(root):
        name = op.name
        if name in _PURE_ON_MEMREFS or (name == "tensor.parallel_insert_slice" and op != root):
            continue
        if name.partition(".")[0] not in _PURE_DIALECTS or name in _NEVER_PURE or any(map(is_memref, op.operands)):
            return False
    return True


def attributes(op: ir.Operation) -> dict[str, ir.Attribute]:
    held = op.attributes
    return {named.name: named.attr for named in (held[position] for position in range(len(held)))}


def integers(op: ir.Operation, name: str) -> list[int]:
    """An attribute that lists integers, in any of MLIR's three spellings; empty if absent."""
    if name not in op.attributes:
        return []
    return [item if isinstance(item, int) else item.value for item in op.attributes[name]]


def segments(op: ir.Operation) -> list[list[ir.Value]]:
    """The operands of an op that has several variadic groups, group by group."""
    operands = iter(op.operands)
    return [[next(operands) for _ in range(count)] for count in integers(op, "operandSegmentSizes")]


def describe(op: ir.Operation) -> str:
    """`file:line:column: name`, to start a message about `op`."""
    place = where(op.location)
    return f"{place}: {op.name}" if place else op.name
