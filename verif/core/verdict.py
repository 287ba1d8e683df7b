"""What is asked of a check, and what it answers."""

from dataclasses import dataclass, field
from typing import Any, Literal

Status = Literal["proved", "refuted", "unknown", "error"]
Kind = Literal["value", "shape", "undefined", "uninitialised", "race", "effect", "reassociation"]


@dataclass(frozen=True)
class Options:
    timeout: float = 60.0
    reassociate: bool = False
    #: Conditions on sizes and index arguments, as the user wrote them.
    assume: tuple[str, ...] = ()
    #: Whether to look for a condition under which a refuted rewrite is right.
    infer: bool = True
    #: A folder for the solver questions behind a proof.
    certificate: str | None = None


@dataclass(frozen=True)
class Counterexample:
    """An input that the evaluator replayed, and what each side did on it."""

    #: One JSON value for each argument, as `verif run --inputs` takes them.
    inputs: list[Any]
    #: The arguments' names in BEFORE, such as "%a".
    names: list[str] = field(default_factory=list)
    #: What differs, such as "result 0" or "argument 1"; empty when AFTER is undefined.
    output: str = ""
    #: The position in that output, and the output's shape in BEFORE.
    element: list[int] | None = None
    shape: list[int] | None = None
    #: What each side gives there, in words or as a number.
    before: str = ""
    after: str = ""


@dataclass(frozen=True)
class Verdict:
    verdict: Status
    before: str = ""
    after: str = ""
    function: str = ""
    seconds: float = 0.0
    kind: Kind | None = None
    reason: str = ""
    #: "file:line:column" of the op at fault, or of the one whose question stayed open.
    location: str = ""
    assumes: tuple[str, ...] = ()
    counterexample: Counterexample | None = None
    valid_if: str | None = None

    @property
    def proved(self) -> bool:
        return self.verdict == "proved"

    @property
    def refuted(self) -> bool:
        return self.verdict == "refuted"

    @property
    def unknown(self) -> bool:
        return self.verdict == "unknown"
