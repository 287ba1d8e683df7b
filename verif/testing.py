"""Assertions for a compiler's own tests."""

import os
from collections.abc import Iterable

from verif.batch.pairs import Side
from verif.core.errors import InputError
from verif.core.verdict import Options, Verdict
from verif.mlir.source import Source
from verif.prove.check import check_each
from verif.report.text import describe


def assert_refines(
    before: Source,
    after: Source | None = None,
    *,
    function: str | None = None,
    timeout: float = Options.timeout,
    reassociate: bool = False,
    assume: str | Iterable[str] = (),
    allow_unknown: bool = False,
) -> list[Verdict]:
    """Fails, with the counterexample and the line at fault, unless every function of `after` is proved to refine.

    Takes what `verif.check` takes. With `allow_unknown`, only a refutation fails. Returns each function's verdict.
    """
    __tracebackhide__ = True
    verdicts = check_each(before, after, function=function, timeout=timeout, reassociate=reassociate, assume=assume)
    failures = [verdict for verdict in verdicts if verdict.refuted or (verdict.unknown and not allow_unknown)]
    if failures:
        named = zip((failures[0].before, failures[0].after), (before, after))
        sources = {name: _text(name, source) for name, source in named if isinstance(source, str | os.PathLike)}
        raise AssertionError("\n".join(describe(verdict, sources) for verdict in failures))
    for verdict in verdicts:
        if verdict.verdict == "error":
            raise InputError(verdict.reason)
    return verdicts


def _text(name: str, source: Source) -> str:
    return Side(name, source.encode() if isinstance(source, str) else None).text()
