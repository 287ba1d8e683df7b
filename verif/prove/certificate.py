"""The solver questions behind a proof, on disk, for another solver to answer again.

A certificate is a folder with `manifest.json`, the two functions, and one SMT-LIB file for each question. It shows that
the solvers were right. That these were the right questions still rests on the translation and the normaliser.
"""

import hashlib
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from verif.core import clock
from verif.core.errors import InputError
from verif.core.verdict import Options, Verdict
from verif.mlir.bindings import ir, where
from verif.prove.arithmetic import solvers

FORMAT = 1
MANIFEST = "manifest.json"
_ALONE, _EARLIER, _SOLVERS = "the normaliser alone", "the normaliser and earlier answers", "these questions"
_SAME_TERMS = "whatever both sides compute or require in the same way"
_PREMISES = "what follows from BEFORE being defined"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


class Recording:
    """The steps of a proof, and the questions that each had answered."""

    def __init__(self) -> None:
        #: For each step: each question's text, and who answered it.
        self._steps: dict[str, dict[str, str]] = {_SAME_TERMS: {}}
        self._current = _PREMISES

    @contextmanager
    def listening(self) -> Iterator[None]:
        solvers.listeners.append(self._answered)
        try:
            with clock.overheard(self._begin):
                yield
        finally:
            solvers.listeners.remove(self._answered)

    def _begin(self, step: str) -> None:
        self._current = step
        self._steps.setdefault(step, {})

    def _answered(self, script: str, solver: str) -> None:
        text = f"(set-logic ALL)\n(set-info :status unsat)\n{script}\n(check-sat)\n"
        self._steps.setdefault(self._current, {})[text] = solver

    def write(self, before: ir.Operation, after: ir.Operation, options: Options, verdict: Verdict) -> None:
        """Into a folder of its own, named for what was proved, so that many workers can share `options.certificate`."""
        sides = {"before": before, "after": after}
        files = {f"{side}.mlir": function.get_asm(use_local_scope=True) + "\n" for side, function in sides.items()}
        name = before.attributes["sym_name"].value
        key = _digest(repr((files, options.reassociate, options.assume)))[:16]
        steps, asked = [], False
        for step, questions in self._steps.items():
            listed = [{"file": f"{_digest(text)[:16]}.smt2", "solver": solver} for text, solver in questions.items()]
            files |= {entry["file"]: text for entry, text in zip(listed, questions)}
            # An answer is remembered, so a step that asks nothing may still use one.
            basis = _SOLVERS if listed else _EARLIER if asked else _ALONE
            steps.append({"step": step, "rests_on": basis, "questions": listed})
            asked = asked or bool(listed)
        manifest = {"format": FORMAT, "verif": version("mlir-verif"), "function": name}
        manifest |= {side: where(function.location) for side, function in sides.items()}
        manifest |= {"assumes": verdict.assumes, "steps": steps, "sha256": {k: _digest(v) for k, v in files.items()}}
        folder = Path(options.certificate or "", f"{re.sub(r'[^A-Za-z0-9_]', '_', name)[:40]}-{key}")
        _store(folder, files | {MANIFEST: json.dumps(manifest, indent=1) + "\n"})


def _store(folder: Path, files: dict[str, str]) -> None:
    """Each file appears whole, in this order."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        draft = folder / f".{os.getpid()}.tmp"
        for name, text in files.items():
            draft.write_bytes(text.encode())
            draft.replace(folder / name)
    except OSError as error:
        raise InputError(f"{folder.parent}: a certificate cannot be written there: {error.strerror}") from None


@dataclass(frozen=True)
class Certificate:
    folder: Path
    files: list[str]
    #: How many steps asked no question.
    unchecked: int

    def questions(self) -> Iterator[tuple[str, str]]:
        return ((str(self.folder / name), (self.folder / name).read_text()) for name in self.files)


def read_certificates(place: Path) -> list[Certificate]:
    """All those at or below `place`, of which there is at least one. Raises `InputError` if one is damaged."""
    manifests = [place] if place.name == MANIFEST and place.is_file() else sorted(place.rglob(MANIFEST))
    if not manifests:
        raise InputError(f"{place}: has no certificate; `verif check --certificate DIR` writes them")
    found = []
    for path in manifests:
        try:
            found.append(_certificate(path.parent, json.loads(path.read_bytes())))
        except OSError as error:
            raise InputError(f"{error.filename}: cannot be read: {error.strerror}") from None
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            problem = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise InputError(f"{path}: is not a sound certificate: {problem}") from None
    return found


def _certificate(folder: Path, manifest: Any) -> Certificate:
    if manifest["format"] != FORMAT:
        raise ValueError(f"it has format {manifest['format']!r}, and this version of verif reads format {FORMAT}")
    files = list(dict.fromkeys(question["file"] for step in manifest["steps"] for question in step["questions"]))
    for name in ("before.mlir", "after.mlir", *files):
        if Path(name).name != name:
            raise ValueError(f"{name!r} is not a file of its folder")
        if _digest((folder / name).read_bytes().decode()) != manifest["sha256"][name]:
            raise ValueError(f"{name} has changed since it was written")
    return Certificate(folder, files, sum(not step["questions"] for step in manifest["steps"]))
