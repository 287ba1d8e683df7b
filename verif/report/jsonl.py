"""A verdict as one line of JSON, and folders of such lines."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from verif.batch.pairs import Origin, Pair, Side
from verif.batch.records import Record, from_json, known_fields, to_json
from verif.core.verdict import Verdict
from verif.mlir.text import decode, read_file

_ORIGIN = {"file": "file", "line": "line", "pass": "pass_name", "position": "position", "repeat": "repeat"}


def to_line(verdict: Verdict) -> str:
    return json.dumps(to_json(verdict))


def record_line(record: Record, known: bool = False) -> str:
    """A finding about a pass carries the IR on both sides of it, which exists in no file."""
    data = to_json(record.verdict)
    if origin := record.pair.origin:
        data |= {key: getattr(origin, field) for key, field in _ORIGIN.items()}
        if not record.verdict.proved:
            data["sources"] = record.sources()
    return json.dumps(data | {"baseline": True} if known else data)


def log_files(place: str) -> list[str]:
    return sorted(map(str, Path(place).rglob("*.jsonl"))) if os.path.isdir(place) else [place]


def read_log(path: str) -> Iterator[Record]:
    """The lines that `--log` or `--json` wrote. One that is damaged becomes an error, and the rest still count."""
    for number, line in enumerate(decode(read_file(path)).split("\n"), 1):
        try:
            if line.strip():
                yield _record(json.loads(line))
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            reason = f"{path}:{number}: cannot be read as a verdict: {error}"
            yield Record(Verdict("error", path, path, reason=reason), Pair(Side(path, b"")))


def _record(data: Any) -> Record:
    verdict = from_json(data)
    names = verdict.before, verdict.after
    if "pass" not in data:
        return Record(verdict, Pair(Side(names[0]), Side(names[1]) if names[0] != names[1] else None))
    before, after = (Side(name, data.get("sources", {}).get(name, "").encode()) for name in names)
    origin = Origin(**known_fields(Origin, {field: data[key] for key, field in _ORIGIN.items()}))
    return Record(verdict, Pair(before, after, origin=origin))
