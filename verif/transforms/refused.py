"""The error that a transform raises when it leaves the module as it was."""

from verif.core.verdict import Verdict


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
