"""Groups findings that look like one fault, and keeps the smallest of each."""

import re
from dataclasses import dataclass

from verif.hunt.passes import name_of
from verif.hunt.trial import Trial

#: Ops that only supply values or show a result. Which of them a program has says nothing about its fault.
_SCAFFOLDING = re.compile(r"\w+\.(yield|load|store|alloca?|empty|fill|constant|index_cast|sitofp|apply)")
#: After so many sightings of a refutation, the next is shrunk.
_SHRUNK_AGAIN = (3, 15, 63, 255)


@dataclass
class Finding:
    number: int
    #: The smallest program of the group.
    trial: Trial
    #: The program that it was cut from.
    origin: int
    sightings: int = 1

    @property
    def passes(self) -> str:
        return " ".join(map(name_of, self.trial.flags))

    def covers(self, other: Trial) -> bool:
        """Whether `other` may be this fault again, in a program with more in it."""
        ours = self.trial
        same = (ours.kind, ours.symptom) == (other.kind, other.symptom) and _passes(ours) <= _passes(other)
        return same and (bool(ours.symptom) or _traits(ours) <= _traits(other))


class Findings:
    def __init__(self) -> None:
        self.all: list[Finding] = []

    def worth_shrinking(self, trial: Trial) -> bool:
        """One that looks known is counted, and only ever more rarely shrunk, to see if it hides another fault."""
        known = self._covering(trial)
        if not known or (not trial.symptom and known.sightings in _SHRUNK_AGAIN):
            return True
        known.sightings += 1
        return False

    def add(self, trial: Trial, origin: int) -> Finding | None:
        """Takes a shrunk trial. Gives its group, if that is new or has changed its program."""
        found = Finding(len(self.all) + 1, trial, origin)
        if not (known := self._covering(trial) or next((old for old in self.all if found.covers(old.trial)), None)):
            self.all.append(found)
            return found
        known.sightings += 1
        if not found.covers(known.trial) or _size(trial) >= _size(known.trial):
            return None
        known.trial, known.origin = trial, origin
        return known

    def _covering(self, trial: Trial) -> Finding | None:
        return next((finding for finding in self.all if finding.covers(trial)), None)


def _passes(trial: Trial) -> set[str]:
    return set(map(name_of, trial.flags))


def _traits(trial: Trial) -> set[str]:
    ops = {op for op in trial.sketch.ops if not _SCAFFOLDING.fullmatch(op)}
    # Where there is any structure, the arithmetic is only there to make a difference show.
    structure = {op for op in ops if not op.startswith("arith.")}
    return structure or ops or set(trial.sketch.ops)


def _size(trial: Trial) -> tuple[int, int, int]:
    return len(trial.flags), len(trial.sketch.lines), len(str(trial.sketch))
