"""Verdicts as JUnit XML: one test case for each function."""

from collections import Counter
from xml.etree.ElementTree import Element, SubElement, tostring

from verif.batch.records import Record
from verif.report.document import Document
from verif.report.text import describe_record, pass_label, place, printable


class JUnit(Document):
    def __init__(self, path: str) -> None:
        super().__init__(path)
        self._tags: Counter[str] = Counter()
        self._seconds = 0.0

    def entry(self, record: Record, excuse: str | None) -> str:
        verdict, origin = record.verdict, record.pair.origin
        file, line, _ = place(record)
        name = (f"@{verdict.function}" if verdict.function else "(file)") + (f" {pass_label(origin)}" if origin else "")
        fields = {"classname": record.file, "name": name, "file": file, "line": line, "time": f"{verdict.seconds:.3f}"}
        case = Element("testcase", {key: printable(str(value)) for key, value in fields.items()})
        self._seconds += verdict.seconds
        if not verdict.proved:
            tag = "skipped" if excuse else "error" if verdict.verdict == "error" else "failure"
            self._tags[tag] += 1
            message = f"{verdict.verdict}{f' ({excuse})' if excuse else ''}: {printable(verdict.reason)}"
            SubElement(case, tag, message=message, type=verdict.kind or verdict.verdict).text = describe_record(record)
        return tostring(case, encoding="unicode")

    def head(self, note: str) -> str:
        tags, cut_short = self._tags, ""
        if note:
            case = Element("testcase", classname="verif", name="the whole run")
            SubElement(case, "error", message=printable(note))
            cut_short = tostring(case, encoding="unicode") + "\n"
        totals = (
            f'tests="{self.counts.total() + bool(note)}" failures="{tags["failure"]}" '
            f'errors="{tags["error"] + bool(note)}" skipped="{tags["skipped"]}" time="{self._seconds:.3f}"'
        )
        return f'<?xml version="1.0" encoding="utf-8"?>\n<testsuites>\n<testsuite name="verif" {totals}>\n{cut_short}'

    def tail(self) -> str:
        return "\n</testsuite>\n</testsuites>\n"
