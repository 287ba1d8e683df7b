"""Arrays that travel as one scalar: unranked tensors, and vectors that are the elements of a tensor or memref.

A box is an opaque term. We see through one that was just made, and know of any other only that equal boxes hold
equal arrays.
"""

from verif.core import terms as t
from verif.core.arrays import splat
from verif.core.poison import poison
from verif.core.scalars import opaque
from verif.core.sorts import Sort
from verif.core.terms import Term, Terms


def box(array: Term, sort: Sort) -> Term:
    opened = made_by("unbox", array)
    # A vector's type fixes its shape, so boxing it again gives the same box.
    same = opened and opened[0].sort is sort and sort.name.startswith("vector<")
    return opened[0] if same else opaque(("box",), (array,), sort)


def unbox(value: Term, sort: Sort, shape: Terms) -> Term:
    if value.op == t.POISON:
        return splat(poison(sort, unspecified=value.param), shape, sort)
    inside = made_by("box", value)
    return inside[0] if inside else opaque(("unbox",), (value,), sort, shape)


def made_by(name: str, term: Term) -> Terms:
    """The arguments of `term`, if it is the opaque function `name`."""
    return term.args[: term.param[1]] if term.op == t.OPAQUE and term.param[0] == (name,) else ()
