"""The error that a transform raises when it leaves the module as it was."""

from dataclasses import replace

from verif.core.verdict import Verdict
from verif.mlir.bindings import ir, where


class Refused(Exception):
    """A step was not applied. `verdict` is *refuted* if it would be wrong, and *unknown* if it was not proved."""

    def __init__(self, verdict: Verdict) -> None:
        super().__init__(verdict)
        self.verdict = verdict

    def __str__(self) -> str:
        return f"{self.verdict.verdict}: {self.verdict.reason}"

    @classmethod
    def because(cls, reason: str) -> "Refused":
        """For a step that has no right result to offer, so that there is nothing to ask the prover."""
        return cls(Verdict("unknown", reason=reason))


def about(verdict: Verdict, op: ir.Operation, step: str = "") -> Verdict:
    """`verdict`, with a reason that starts with the place and the name of `op`, and says each only once."""
    place = where(op.location)
    reason = verdict.reason.removeprefix(f"{place}: ").removeprefix(f"{op.name}: ")
    return replace(verdict, reason=": ".join(filter(None, (place, op.name, step, reason))), location=place)
