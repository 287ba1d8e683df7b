"""Findings as SARIF 2.1.0, for code scanning services."""

import json
import os
from importlib.metadata import version
from urllib.parse import quote

from verif.batch.records import Record
from verif.report.document import Document, repository_path
from verif.report.text import describe, place, title

_RULES = {
    "value": "AFTER gives another value than BEFORE",
    "shape": "AFTER gives another shape than BEFORE",
    "undefined": "AFTER is undefined on an input on which BEFORE is defined",
    "uninitialised": "AFTER leaves unspecified what BEFORE specifies",
    "race": "Iterations of a parallel loop in AFTER race",
    "effect": "AFTER has other outside effects than BEFORE",
    "reassociation": "AFTER changes the order of a float reduction",
    "unknown": "The rewrite was neither proved nor refuted",
    "error": "The pair could not be checked",
}


class Sarif(Document):
    separator = ",\n"

    def entry(self, record: Record, excuse: str | None) -> str:
        verdict = record.verdict
        if verdict.proved:
            return ""
        file, line, column = place(record)
        path = repository_path(file)
        location = {
            "artifactLocation": {"uri": ("file://" if os.path.isabs(path) else "") + quote(os.fsencode(path))},
            "region": {"startLine": line, "startColumn": column},
        }
        result = {
            "ruleId": (verdict.kind or "value") if verdict.refuted else verdict.verdict,
            "level": "note" if excuse else "warning" if verdict.unknown else "error",
            "message": {"text": _literal(describe(verdict, about=title(record)))},
            "locations": [{"physicalLocation": location}],
        }
        return json.dumps(result)

    def head(self, note: str) -> str:
        rules = [{"id": name, "shortDescription": {"text": text}} for name, text in _RULES.items()]
        tool = json.dumps({"driver": {"name": "verif", "version": version("mlir-verif"), "rules": rules}})
        invocations = json.dumps([{"executionSuccessful": not note, "properties": dict(self.counts)}])
        return f'{{"version": "2.1.0", "runs": [{{"tool": {tool}, "invocations": {invocations}, "results": [\n'

    def tail(self) -> str:
        return "\n]}]}\n"


def _literal(text: str) -> str:
    """In SARIF's plain text, `[a](b)` is a link."""
    return text.replace("](", "] (")
