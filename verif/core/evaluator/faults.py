"""Whether a program is defined on one input: its obligations and its races, checked at every point."""

from typing import NamedTuple

import numpy as np

from verif.core import terms as t
from verif.core.evaluator.machine import Machine
from verif.core.evaluator.points import reached
from verif.core.program import Obligation, Program, Race, Site


class Fault(NamedTuple):
    #: An obligation's role, or "race".
    role: str
    site: Site
    text: str

    def __str__(self) -> str:
        return f"{self.site.location or self.site.op}: {self.text}"


def first_fault(program: Program, machine: Machine) -> Fault | None:
    for obligation in program.obligations:
        if fault := _broken(obligation, machine):
            return fault
    return next(filter(None, (_raced(race, machine) for race in program.races)), None)


def _broken(obligation: Obligation, machine: Machine) -> Fault | None:
    # Most obligations are about sizes alone, and hold whether or not they are reached.
    if not (obligation.condition.free or obligation.condition.data) and machine.number(obligation.condition):
        return None
    points = reached(machine, obligation.scope, obligation.condition.free | t.free_in(obligation.shown))
    failing = np.flatnonzero(np.logical_not(points.column(obligation.condition)))
    if not len(failing):
        return None
    shown = [points.column(term)[failing[0]] for term in obligation.shown]
    return Fault(obligation.role, obligation.site, obligation.fault.format(*shown))


def _raced(race: Race, machine: Machine) -> Fault | None:
    outer = tuple([frame.counter for frame in race.scope if frame.counter])
    tables = []
    for number, access in enumerate(race.accesses):
        terms = (*outer, *access.at, *race.counters, t.const(number))
        points = reached(machine, access.scope, t.free_in(terms))
        tables.append(np.stack([points.column(term) for term in terms], axis=1).astype(np.int64))
    rows = np.concatenate(tables)
    rows = rows[np.lexsort(rows.T[::-1])]
    width = rows.shape[1] - len(race.counters) - 1
    changes = rows[1:] != rows[:-1]
    new_element = changes[:, :width].any(axis=1)
    element = np.concatenate([[0], np.cumsum(new_element)])[: len(rows)]
    contested = element[1:][~new_element & changes[:, width:-1].any(axis=1)]
    writes = np.array([access.writes for access in race.accesses])[rows[:, -1]]
    racing = np.flatnonzero(writes & np.isin(element, contested))
    if not len(racing):
        return None
    row = rows[racing[0]]
    other = next(other for other in rows[element == element[racing[0]]] if (other[width:-1] != row[width:-1]).any())
    verb = "writes" if race.accesses[other[-1]].writes else "reads"
    text = (
        f"iteration {row[width:-1].tolist()} writes element {row[len(outer) : width].tolist()}, "
        f"which iteration {other[width:-1].tolist()} {verb} too"
    )
    return Fault("race", race.accesses[row[-1]].site, text)
