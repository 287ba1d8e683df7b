"""Removes the repeated and the unused from newly built ops, so that rewrites can build naively."""

from collections.abc import Iterable, Sequence
from typing import Any

from verif.mlir.bindings import ir, walk
from verif.transforms import ops


def tidy(created: Sequence[ir.Operation], kept: Iterable[ir.Value]) -> list[ir.Operation]:
    """Changes `created` and the ops in them, sparing the producers of `kept`. Returns those that are left."""
    spared = {ops.producer(value) for value in kept}
    left = dict.fromkeys(created)
    _share(created, {}, spared)
    for op in reversed([inner for outer in created for inner in walk(outer)]):
        if op not in spared and is_dead(op):
            left.pop(op, None)
            op.erase()
    return list(left)


def is_dead(op: ir.Operation) -> bool:
    return len(op.results) > 0 and not ops.is_used(op) and ops.is_pure(op)


def _share(block: Iterable[ir.Operation], known: dict[Any, ir.Value], spared: set[ir.Operation | None]) -> None:
    for op in block:
        for region in op.regions:
            for inner in region.blocks:
                _share(ops.listed(inner), dict(known), spared)
        if (
            len(op.results) == 1
            and isinstance(op.result.type, ir.IndexType)
            and not len(op.regions)
            and ops.is_pure(op)
        ):
            first = known.setdefault((op.name, *op.operands, *ops.attributes(op).items()), op.result)
            if first != op.result and op not in spared:
                op.result.replace_all_uses_with(first)
