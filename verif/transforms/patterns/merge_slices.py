"""Merges consecutive `extract_slice`s, and consecutive `insert_slice`s.

    extract_slice (extract_slice %t[o1] [n1] [s1])[o2] [n2] [s2]   ->  extract_slice %t[o1 + o2 * s1] [n2] [s1 * s2]
    insert_slice (insert_slice %x into %m[...]) into %t[...]        ->  insert_slice %x into %t[...]

An empty slice at the end of a strided one can land beyond `%t`; where it might, the merged offset is clamped.
Insertions merge if `%x` overwrites all of `%m`, or the rest of `%m` is unspecified.
"""

from collections.abc import Iterator
from functools import partial

from verif.mlir.bindings import ir
from verif.transforms import ops
from verif.transforms.patterns import views
from verif.transforms.patterns.driver import Candidate, pattern
from verif.transforms.patterns.views import Window


@pattern(views.EXTRACT)
def merge_extracts(op: ir.Operation) -> Iterator[Candidate]:
    first = ops.producer(op.operands[0], views.EXTRACT)
    if first is not None:
        source = first.operands[0]
        for window in Window.of(first).narrowed(Window.of(op)).or_clamped(source):
            yield Candidate(partial(views.reextract, op, source, window), [first])


@pattern(*views.INSERTS)
def merge_inserts(op: ir.Operation) -> Iterator[Candidate]:
    first = ops.producer(op.operands[0], views.INSERT)
    if first is None:
        return
    inner, middle = Window.of(first), first.operands[1]
    if inner.may_cover(middle) or ops.producer(middle, "tensor.empty") is not None:
        for window in Window.of(op).narrowed(inner).or_clamped(op.operands[1]):
            yield Candidate(partial(views.reinsert, op, first.operands[0], window), [first])
