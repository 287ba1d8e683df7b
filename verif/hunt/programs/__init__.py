"""Generators of small programs. Each is a function that adds ops to a `Draft`."""

import re
from collections.abc import Callable, Iterable
from random import Random

from verif.hunt.programs import affine, linalg, memref, scalars, scf, tensor, vector
from verif.hunt.programs.draft import Draft
from verif.hunt.sketch import Sketch

FAMILIES: dict[str, Callable[[Draft], None]] = {
    "affine": affine.program,
    "arith": scalars.arith_program,
    "index": scalars.index_program,
    "linalg": linalg.program,
    "memref": memref.program,
    "parallel": scf.parallel_program,
    "scf": scf.program,
    "tensor": tensor.program,
    "vector": vector.program,
}

#: A word in the name of a pass, and the families that give such a pass work. The first row that matches counts.
_AIMS = {
    "index-ops|min-max": ("index",),
    "linalg": ("linalg",),
    "lower-affine|simplify-structures": ("affine", "index"),
    "affine": ("affine",),
    "scf-parallel": ("parallel",),
    "forall": ("tensor",),
    "scf": ("scf",),
    "subset": ("tensor", "vector"),
    "loop": ("scf", "affine", "tensor"),
    "vector": ("vector",),
    "tensor|shaped-type": ("tensor", "linalg"),
    "memref|strided": ("memref", "vector"),
    "arith|int-range": ("arith", "index", "scf"),
}


def generate(family: str, rng: Random) -> Sketch:
    """Nearly always valid. The caller's parser is the judge of that."""
    draft = Draft(rng)
    FAMILIES[family](draft)
    return draft.sketch()


def aimed_at(flags: Iterable[str]) -> list[str]:
    """The families for these passes, or all if no name gives a hint."""
    rows = (next((aims for words, aims in _AIMS.items() if re.search(words, flag)), ()) for flag in flags)
    return sorted({family for aims in rows for family in aims} or FAMILIES)
