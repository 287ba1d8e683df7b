"""A finding as a folder, with a report that can be pasted into a bug tracker."""

import json
import os
import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path

from verif.core.errors import InputError
from verif.hunt.findings import Finding
from verif.hunt.trial import AFTER, Trial
from verif.report.files import replacing
from verif.report.jsonl import to_line
from verif.report.text import difference, named_inputs, printable, show_value

_TITLES = {
    "value": "changes a value",
    "shape": "changes a shape",
    "undefined": "introduces undefined behaviour",
    "uninitialised": "leaves a value uninitialised",
    "race": "introduces a data race",
    "effect": "changes an outside effect",
    "reassociation": "reorders a floating-point reduction",
    "crash": "crashes",
    "hang": "does not finish",
    "invalid-output": "produces IR that fails verification",
}
_LOG_LINES = 30


def title(finding: Finding) -> str:
    return f"{finding.passes} {_TITLES[finding.trial.kind or '']}"


@dataclass
class Folder:
    path: Path
    tool: tuple[str, ...]
    #: What the tool says to `--version`.
    version: str
    seed: int
    _names: dict[int, str] = field(default_factory=dict)

    def create(self) -> None:
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            if os.listdir(self.path):
                raise InputError(f"{self.path}: is not empty, and findings would mix with what it holds")
        except OSError as error:
            raise InputError(f"{self.path}: cannot be written: {error.strerror}") from None

    def has(self, finding: Finding) -> bool:
        return finding.number in self._names

    def write(self, finding: Finding) -> Path:
        trial = finding.trial
        name = re.sub(r"[^a-zA-Z0-9]+", "-", f"{finding.number:03}-{trial.kind}-{finding.passes}")[:80].strip("-")
        place = self.path / self._names.setdefault(finding.number, name)
        files = {trial.file_name: str(trial.sketch), "report.md": self._report(finding)}
        if trial.verdict and trial.verdict.counterexample:
            files[AFTER] = trial.output
            files["input.json"] = json.dumps(trial.verdict.counterexample.inputs) + "\n"
            files["verdict.json"] = to_line(trial.verdict) + "\n"
        try:
            place.mkdir(exist_ok=True)
        except OSError as error:
            raise InputError(f"{place}: cannot be written: {error.strerror}") from None
        for file_name, content in files.items():
            with replacing(str(place / file_name)) as file:
                file.write(content.encode(errors="backslashreplace"))
        return place

    def _report(self, finding: Finding) -> str:
        trial = finding.trial
        command = shlex.join([*self.tool, trial.file_name, *trial.flags])
        parts = [
            "# " + re.sub(r"([\\`*_\[\]<>&#])", r"\\\1", printable(title(finding))),
            _section("Program", str(trial.sketch), "mlir"),
            _section("Command", command, "sh"),
            *_outcome(trial),
            _section("Version", self.version),
            f"Found by `verif hunt` with seed {self.seed}, in program {finding.origin}. "
            f"Programs that look like this fault: {finding.sightings}.",
        ]
        return "\n\n".join(parts) + "\n"


def _outcome(trial: Trial) -> list[str]:
    if not trial.verdict or not (example := trial.verdict.counterexample):
        log = "\n".join(trial.output.splitlines()[:_LOG_LINES])
        return [_section("Expected", "a valid program, or an error"), _section("Actual", f"{trial.symptom}\n\n{log}")]
    where = f"{difference(example)}: " if example.output else ""
    inputs = "\n".join(f"{name} = {show_value(value)}" for name, value in named_inputs(example))
    return [
        _section("Output", trial.output, "mlir"),
        _section("Input", inputs or "none"),
        _section("Expected", where + (example.before or "defined behaviour")),
        _section("Actual", f"{where}{example.after}\n{trial.verdict.reason}"),
    ]


def _section(heading: str, text: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    lines = "\n".join(map(printable, text.strip().split("\n")))
    return f"## {heading}\n\n{fence}{language}\n{lines}\n{fence}"
