"""The findings that a team knows of, so that a run fails only on new ones."""

import json
import os
from typing import NamedTuple

from verif.batch.records import FORMAT, Record, check_format
from verif.core.errors import InputError
from verif.mlir.text import decode, read_file
from verif.report.files import check_destination, replacing


class Finding(NamedTuple):
    """Holds no line number and no wording, so that it outlasts edits to the file and new versions of verif."""

    #: From the baseline's own folder, so that it holds in any checkout.
    file: str
    function: str
    by: str
    verdict: str
    kind: str

    def covers(self, other: "Finding") -> bool:
        """A known fault that runs out of time today is not new, nor is one that another input shows in another way."""
        worse = self.kind == "reassociation" != other.kind
        return self[:3] == other[:3] and (other.verdict == "unknown" or (self.verdict == other.verdict and not worse))

    def __str__(self) -> str:
        parts = (self.verdict, self.function and f"@{self.function}", self.file, self.by)
        return "  ".join(filter(None, parts))


class Baseline:
    def __init__(self, path: str, update: bool = False) -> None:
        self.path = path
        self._folder = os.path.dirname(os.path.abspath(path))
        #: Whether this run's findings are to be written down, rather than judged.
        self.recording = update or not os.path.exists(path)
        if self.recording:
            check_destination(path)
        self._known = _read(path) if os.path.exists(path) else set()
        self._by_file: dict[str, list[Finding]] = {}
        for finding in self._known:
            self._by_file.setdefault(finding.file, []).append(finding)
        self._found: set[Finding] = set()
        self._revisited: set[Finding] = set()

    def knows(self, record: Record) -> bool:
        """Takes note of a verdict, and tells whether it is a finding that was known."""
        verdict, origin = record.verdict, record.pair.origin
        file = record.file if record.file.startswith("<") else os.path.relpath(record.file, self._folder)
        kind = (verdict.refuted and verdict.kind) or ""
        function = f"{verdict.function}#{origin.repeat + 1}" if origin and origin.repeat else verdict.function
        finding = Finding(file, function, origin.pass_name if origin else "", verdict.verdict, kind)
        earlier = [known for known in self._by_file.get(file, ()) if known.by == finding.by]
        all_functions = verdict.function and not (origin or record.pair.function)
        self._revisited.update(known for known in earlier if all_functions or known.function == function)
        if verdict.proved:
            return False
        same = [known for known in earlier if known.covers(finding)]
        self._found.update(same or [finding])
        return self.recording or bool(same)

    def gone(self, whole: bool) -> list[Finding]:
        """Unless the run was `whole`, what it did not look at is not gone: another shard or test may find it."""
        return sorted(
            finding
            for finding in self._known - self._found
            if whole or finding in self._revisited or not self._may_exist(finding.file)
        )

    def save(self, whole: bool) -> int:
        findings = sorted((self._known - set(self.gone(whole))) | self._found)
        rows = ",\n".join(f"  {json.dumps(finding._asdict())}" for finding in findings)
        with replacing(self.path) as file:
            file.write(f'{{"format": {FORMAT}, "findings": [\n{rows}\n]}}\n'.encode())
        return len(findings)

    def _may_exist(self, file: str) -> bool:
        return file.startswith("<") or os.path.exists(os.path.join(self._folder, file))


def _read(path: str) -> set[Finding]:
    content = decode(read_file(path))
    try:
        data = json.loads(content)
        check_format(data)
        return {Finding(*(str(row[field]) for field in Finding._fields)) for row in data["findings"]}
    except json.JSONDecodeError as error:
        raise InputError(f"{path}:{error.lineno}:{error.colno}: is not a baseline: {error.msg}") from None
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None
    except (KeyError, TypeError, AttributeError, RecursionError):
        raise InputError(f"{path}: is not a baseline that `--baseline` wrote") from None
