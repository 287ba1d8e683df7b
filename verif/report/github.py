"""A finding as a GitHub Actions command, which shows it on the line at fault."""

from verif.batch.records import Record
from verif.report.document import repository_path
from verif.report.text import describe, place, printable, title

_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY = _MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def annotation(record: Record, excuse: str | None) -> str:
    verdict = record.verdict
    file, line, column = place(record)
    level = "notice" if excuse else "warning" if verdict.unknown else "error"
    path = printable(repository_path(file)).translate(_PROPERTY)
    message = describe(verdict, about=title(record)).translate(_MESSAGE)
    return f"::{level} file={path},line={line},col={column},title=verif%3A {verdict.verdict}::{message}"
