"""Folds a reshape that only adds or drops unit dimensions into the slice beside it.

    expand_shape (extract_slice %t[...] [n, 1, 5] to ?x5) to ?x1x5  ->  extract_slice %t[...] [n, 1, 5] to ?x1x5
    insert_slice (collapse_shape %x : 1x6 into 6) into %t[...] [1, 6]  ->  insert_slice %x into %t[...] [1, 6]

and likewise with the two reshapes exchanged. The slice's sizes must list every unit dimension of the other type.
"""

from collections.abc import Iterator
from functools import partial

from verif.mlir.bindings import ir
from verif.transforms import ops
from verif.transforms.patterns import views
from verif.transforms.patterns.driver import Candidate, has_one_use, pattern
from verif.transforms.patterns.views import Window


@pattern(views.EXPAND, views.COLLAPSE)
def reshape_of_extract(op: ir.Operation) -> Iterator[Candidate]:
    extract = ops.producer(op.operands[0], views.EXTRACT)
    # A collapse folds only if its slice goes away with it, as in MLIR: two slices can bufferize to two copies.
    if extract is None or (op.name == views.COLLAPSE and not has_one_use(extract.result)):
        return
    if window := Window.retyped(extract, op.result):
        yield Candidate(partial(views.reextract, op, extract.operands[0], window), [extract])


@pattern(*views.INSERTS)
def insert_of_reshape(op: ir.Operation) -> Iterator[Candidate]:
    reshape = ops.producer(op.operands[0], views.EXPAND, views.COLLAPSE)
    if reshape is not None and (window := Window.retyped(op, reshape.operands[0])):
        yield Candidate(partial(views.reinsert, op, reshape.operands[0], window), [reshape])
