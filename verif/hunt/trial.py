"""One program through the tool, and what came of it."""

import os
import re
import signal
import subprocess
from dataclasses import dataclass, replace

from verif.core import clock
from verif.core.errors import InputError, Undecided
from verif.core.verdict import Options, Verdict
from verif.hunt.sketch import Sketch

BEFORE, AFTER = "case.before.mlir", "case.after.mlir"
#: A program of ten ops takes a hundredth of this.
TOOL_SECONDS = 5.0
_FRAME = re.compile(r"^ *#?\d+ .*?\b(mlir::[\w:]+)", re.MULTILINE)
_ASSERTION = re.compile(r"Assertion .*|LLVM ERROR: .*|UNREACHABLE executed.*")


@dataclass(frozen=True)
class Trial:
    sketch: Sketch
    flags: tuple[str, ...]
    #: A verdict's name; "crash", "hang" or "invalid-output"; or, where there is nothing to check, "unchanged",
    #: "declined" (the tool gave an error) or "malformed" (the generator or the shrinker slipped).
    status: str
    #: What the tool printed: the program, or else its complaint.
    output: str = ""
    verdict: Verdict | None = None
    #: What tells one crash or error from another.
    symptom: str = ""

    @property
    def file_name(self) -> str:
        """Of the program, in the folder of a finding."""
        return BEFORE if self.verdict else "case.mlir"

    @property
    def kind(self) -> str | None:
        """What sort of finding this is, if it is one."""
        if self.verdict and self.verdict.refuted:
            return self.verdict.kind
        return self.status if self.status in ("crash", "hang", "invalid-output") else None


@dataclass(frozen=True)
class Bench:
    """The tool under test, and how its output is judged."""

    tool: tuple[str, ...]
    options: Options

    def run(self, flags: tuple[str, ...], text: str) -> subprocess.CompletedProcess[str]:
        """Raises `subprocess.TimeoutExpired` if the tool hangs."""
        # Symbolizing a crash takes seconds, and the stack that is printed without it names enough.
        environment = os.environ | {"LLVM_DISABLE_SYMBOLIZATION": "1"}
        try:
            return subprocess.run(
                [*self.tool, *flags],
                input=text,
                capture_output=True,
                encoding="utf-8",
                errors="backslashreplace",
                timeout=TOOL_SECONDS,
                env=environment,
            )
        except OSError as error:
            raise InputError(f"{self.tool[0]}: cannot be run: {error.strerror}") from None

    def attempt(self, sketch: Sketch, flags: tuple[str, ...]) -> Trial:
        from verif.mlir.source import parse
        from verif.prove.check import check_pairs, pair_functions

        text, trial = str(sketch), Trial(sketch, flags, "malformed")
        try:
            given = parse(text)
        except InputError:
            return trial
        try:
            clock.announce("running the tool")
            # The generic form is the one that travels between versions of MLIR.
            done = self.run((*flags, "--mlir-disable-threading", "--mlir-print-op-generic"), text)
            if done.returncode:
                return self._failure(trial, done)
        except subprocess.TimeoutExpired:
            return replace(trial, status="hang", symptom=f"no end after {TOOL_SECONDS:g} s")
        try:
            # Printed in the usual form, so that the locations in a verdict are those of the file in the report.
            output = parse(done.stdout, AFTER).get_asm()
            if output == given.get_asm():
                return replace(trial, status="unchanged")
            pairs = pair_functions(text, output, (BEFORE, AFTER), "f")
            (verdict,) = check_pairs(pairs, (BEFORE, AFTER), self.options)
        except (InputError, Undecided) as error:
            output, verdict = done.stdout, Verdict("unknown", reason=str(error))
        status = "unknown" if verdict.verdict == "error" else verdict.verdict
        return replace(trial, status=status, output=output, verdict=verdict)

    def _failure(self, trial: Trial, done: subprocess.CompletedProcess[str]) -> Trial:
        trial = replace(trial, output=done.stderr)
        # A shell or a wrapper turns death by a signal into a code above 128.
        if number := max(-done.returncode, done.returncode - 128, 0):
            places = [*_ASSERTION.findall(done.stderr), *(f"in {name}" for name in _FRAME.findall(done.stderr))]
            cause = signal.strsignal(number) if number < signal.NSIG else f"exit code {done.returncode}"
            return replace(trial, status="crash", symptom=", ".join([str(cause), *places[:1]]))
        # An error that goes away without the verifier was not the pass declining: it left IR that is not valid.
        if self.run((*trial.flags, "--verify-each=0"), str(trial.sketch)).returncode:
            return replace(trial, status="declined")
        complaint = done.stderr.partition("error: ")[2].partition("\n")[0]
        return replace(trial, status="invalid-output", symptom=re.sub(r"'\w+<.*?>'|-?\b\d+\b", "_", complaint))
