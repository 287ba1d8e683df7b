"""Moves an `expand_shape` above the `collapse_shape` that feeds it.

    expand_shape (collapse_shape %t : 2x3x20 into 6x20) into 6x4x5
  ->
    collapse_shape (expand_shape %t : 2x3x20 into 2x3x4x5) into 6x4x5

Each dimension in the middle must be only collapsed, only expanded, or expanded back into the sizes that it came from.
The last is asked of the prover where the sizes are dynamic.
"""

from collections.abc import Iterator

from verif.mlir.bindings import ir
from verif.transforms import ops
from verif.transforms.index import Index
from verif.transforms.patterns import views
from verif.transforms.patterns.driver import Candidate, pattern


@pattern(views.EXPAND)
def bubble_expand(op: ir.Operation) -> Iterator[Candidate]:
    collapse = ops.producer(op.operands[0], views.COLLAPSE)
    if collapse is None or not views.groups(collapse):
        return
    source = collapse.operands[0]
    before, after = views.shape(source), views.shape(op.result)
    sizes: list[Index] = []
    splits: list[int] = []
    joins: list[int] = []
    for joined, parted in zip(views.groups(collapse), views.groups(op)):
        old, new = [before[axis] for axis in joined], [after[axis] for axis in parted]
        if len(old) == 1 < len(new):
            sizes, splits, joins = sizes + new, [*splits, len(new)], joins + [1] * len(new)
        elif len(new) == 1:
            sizes, splits, joins = sizes + old, splits + [1] * len(old), [*joins, len(old)]
        elif len(old) == len(new) and not any(map(views.differ, old, new)):
            sizes, splits, joins = sizes + old, splits + [1] * len(old), joins + [1] * len(old)
        else:
            return
    yield Candidate(
        lambda: views.result_for(op, views.collapse(views.expand(source, splits, sizes), joins)), [collapse]
    )
