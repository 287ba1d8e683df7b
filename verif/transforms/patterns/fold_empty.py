"""Folds `tensor.empty` into the slices, reshapes and concatenations that use it.

    extract_slice (empty(%n))[%i] [%m] [1]   ->  empty(%m)

Always right, since the contents are unspecified on both sides.
"""

from collections.abc import Iterator

from verif.mlir.bindings import ir
from verif.transforms import build, ops
from verif.transforms.patterns import views
from verif.transforms.patterns.decompose_concat import CONCAT, layout
from verif.transforms.patterns.driver import Candidate, Pattern, has_one_use


def fold_empty(single_use_only: bool = False) -> Pattern:
    """With `single_use_only`, an empty tensor that has other uses is left, so that none is added."""

    def match(op: ir.Operation) -> Iterator[Candidate]:
        sources = list(op.operands) if op.name == CONCAT else [op.operands[0]]
        empties = [ops.producer(source, "tensor.empty") for source in sources]
        if all(empties) and (not single_use_only or all(map(has_one_use, sources))):
            shape = layout(op)[0] if op.name == CONCAT else views.shape(op.result)
            yield Candidate(lambda: views.result_for(op, build.empty(shape, op.result.type)), empties)

    return Pattern("fold-empty", (views.EXTRACT, views.EXPAND, views.COLLAPSE, CONCAT), match)
