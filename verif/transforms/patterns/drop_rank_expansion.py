"""Drops an `insert_slice` that only adds unit dimensions, next to an `extract_slice`.

    extract_slice (insert_slice %x into 1x8x8)[0, i, j] [1, m, n]   ->  extract_slice %x[i, j] [m, n]
    insert_slice (extract_slice %t[...] [1, 8] to 8) into 1x8       ->  extract_slice %t[...] [1, 8] to 1x8

The insertion must overwrite its whole destination in order, which for dynamic sizes is asked of the prover.
"""

from collections.abc import Iterator
from functools import partial

from verif.mlir.bindings import ir
from verif.transforms import ops
from verif.transforms.patterns import views
from verif.transforms.patterns.driver import Candidate, has_one_use, pattern
from verif.transforms.patterns.views import Window


@pattern(views.EXTRACT)
def extract_of_rank_expansion(op: ir.Operation) -> Iterator[Candidate]:
    insert = ops.producer(op.operands[0], views.INSERT)
    if insert is None or not (added := Window.of(insert)).may_cover(insert.operands[1]):
        return
    ranges, static = Window.of(op).ranges, ops.integers(op, "static_sizes")
    kept = views.kept_axes([static[axis] for axis in added.kept], op.result.type.shape)
    if kept is not None:
        window = Window([ranges[axis] for axis in added.kept], kept)
        yield Candidate(partial(views.reextract, op, insert.operands[0], window), [insert])


@pattern(views.INSERT)
def rank_expansion_of_extract(op: ir.Operation) -> Iterator[Candidate]:
    extract = ops.producer(op.operands[0], views.EXTRACT)
    if extract is None or not has_one_use(extract.result) or not (added := Window.of(op)).may_cover(op.operands[1]):
        return
    kept = views.kept_axes(ops.integers(extract, "static_sizes"), ops.integers(op, "static_sizes"))
    # With no dimension added, this is the usual copy of a tile, and no rank expansion.
    if kept is not None and (len(added.kept) < len(added.ranges) or added.covers(op.operands[1])):
        window = Window(Window.of(extract).ranges, kept)
        yield Candidate(partial(views.reextract, op, extract.operands[0], window), [extract])
