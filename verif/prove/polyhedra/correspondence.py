"""Which iterations of AFTER stand for which of BEFORE: those that compute alike on the same elements.

This serves pictures only, at fixed sizes. No verdict rests on it.
"""

from collections import Counter
from functools import reduce

import islpy as isl

from verif.core import terms as t
from verif.prove.polyhedra.model import Access, Model, Statement, maps_of, union
from verif.prove.polyhedra.notation import IN, OUT

#: How many copies a name is followed through.
_COPIES = 3
_TEMPORARY = "temporary"


def is_copy(statement: Statement) -> bool:
    step = statement.step
    return len(step.reads) == len(step.writes) == 1 and step.reads[0].value is step.writes[0].value


def _kind(statement: Statement) -> object:
    computed = t.walk([touch.value for touch in statement.step.writes], lambda term: term.op != t.READ)
    functions = {term.param[0] for term in computed if term.op == t.APPLY}
    return len(statement.reads), len(statement.writes), functions, is_copy(statement)


class Names:
    """What the elements of a program's arrays are to its caller, or to another program with the same temporaries."""

    def __init__(self, model: Model) -> None:
        known, shapes = [], Counter[str]()
        for array, name in model.names.items():
            labels = [f"argument {array.name}"] if array.kind == "argument" else []
            labels += [] if array.result is None else [f"result {array.result} {array.shape}"]
            if array.kind == "temporary" and not array.prefix and not labels:
                shapes[str(array.shape)] += 1
                labels.append(f"{_TEMPORARY} {array.shape} {shapes[str(array.shape)]}")
            rank = len(array.shape)
            same = isl.Map.identity(isl.Space.alloc(isl.DEFAULT_CONTEXT, 0, rank, rank)).set_tuple_name(IN, name)
            known += [same.set_tuple_name(OUT, label) for label in labels]
        links = []
        for copy in filter(is_copy, model.statements):
            for one, other in ((*copy.reads, *copy.writes), (*copy.writes, *copy.reads)):
                if one.exact and other.exact and one.array.kind != "argument":
                    links.append(one.relation.reverse().apply_range(other.relation))
        self._of = union(known)
        for _ in range(_COPIES if links else 0):
            self._of = self._of.union(union(links).apply_range(self._of)).coalesce()

    def of(self, access: Access) -> dict[str, isl.Map]:
        """By each name that every element it touches has: the map from iterations to elements of that name."""
        named = maps_of(union([access.relation]).apply_range(self._of)) if access.exact else []
        return {each.get_tuple_name(OUT): each for each in named if access.relation.domain().is_subset(each.domain())}


def stands_for(old: Statement, new: Statement, names: tuple[Names, Names]) -> isl.Map | None:
    """From iterations of `old` to those of `new`; None if they are not the same computation."""
    if _kind(old) != _kind(new) or not new.exact:
        return None
    matches = []
    for first, second in zip((*old.reads, *old.writes), (*new.reads, *new.writes)):
        ours, theirs = names[0].of(first), names[1].of(second)
        shared = [ours[name].apply_range(theirs[name].reverse()) for name in ours.keys() & theirs.keys()]
        matches += shared
        if not shared and all(any(not name.startswith(_TEMPORARY) for name in side) for side in (ours, theirs)):
            return None
    relation = reduce(isl.Map.intersect, matches) if matches else None
    return None if relation is None or relation.is_empty() else relation.coalesce()
