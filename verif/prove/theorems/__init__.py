"""Theorems about index arithmetic, stated in Python and checked by an SMT solver. `proofs/` is written with these."""

from verif.prove.theorems.formula import (
    ORDER,
    Formula,
    all_of,
    any_of,
    choose,
    equal,
    implies,
    inside,
    scaled_division,
    scaling,
    unique_quotient,
    within,
)
from verif.prove.theorems.statement import Statement, theorem

__all__ = [
    "ORDER",
    "Formula",
    "Statement",
    "all_of",
    "any_of",
    "choose",
    "equal",
    "implies",
    "inside",
    "scaled_division",
    "scaling",
    "theorem",
    "unique_quotient",
    "within",
]
