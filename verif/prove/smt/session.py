"""One z3 context, which is asked in SMT-LIB. Building its terms from Python would cost more than solving them."""

import re
from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

import z3

from verif.core import clock

_NO_LIMIT = (1 << 32) - 1

#: Contexts that are known to hold no assertion.
_idle: list[z3.Context] = []


class Answer(NamedTuple):
    #: "sat", "unsat" or "unknown".
    status: str
    #: If it is "sat", the value of each wanted constant, in SMT-LIB.
    values: dict[str, str]


class Session:
    """Questions that share a script, so that z3 takes that in once.

    z3 carries on after a command that failed or was cut short, even a `push`. An assertion left behind would make later
    questions unsatisfiable, so a context is used again only if every command of the last question went through.
    """

    def __init__(self, shared: str = "") -> None:
        self._opening = shared and f"(push){shared}"
        #: One that holds the shared script, and nothing else.
        self._context: z3.Context | None = None

    def ask(self, script: str, seconds: float, wanted: Sequence[str] = (), *, afresh: bool = False) -> Answer:
        """`afresh` has z3 transform the whole problem first, which bit-vectors and floats need, and which is slower."""
        clock.tick()
        opening = "" if self._context else self._opening
        context, self._context = self._context or (_idle.pop() if _idle else z3.Context()), None
        limit = max(int(min(seconds, clock.remaining()) * 1000), 1)
        check = f"(check-sat-using (try-for default {limit}))" if afresh else "(check-sat)"
        timed = f"(set-option :timeout {limit}){check}(set-option :timeout {_NO_LIMIT})"
        status = _run(context, f"{opening}(push){script}{timed}")
        if status not in ("sat", "unsat"):
            return Answer("unknown", {})
        values = _run(context, f"(get-value ({' '.join(wanted)}))") if wanted and status == "sat" else ""
        if values is None:
            return Answer("unknown", {})
        if _run(context, "(pop)") == "":
            self._context = context
        return Answer(status, dict(re.findall(r"\((\w+) (\([^()]*\)|[^\s()]+)\)", values)))

    def close(self) -> None:
        context, self._context = self._context, None
        if context and (not self._opening or _run(context, "(pop)") == ""):
            _idle.append(context)


def ask(script: str, seconds: float, wanted: Sequence[str] = (), *, afresh: bool = False) -> Answer:
    with closing(Session()) as session:
        return session.ask(script, seconds, wanted, afresh=afresh)


def _run(context: z3.Context, commands: str) -> str | None:
    """What z3 printed, or None if it was cut short."""
    try:
        return str(z3.Z3_eval_smtlib2_string(context.ref(), commands)).strip()
    except z3.Z3Exception as error:
        if not re.search("cancel|timeout|memory", str(error)):
            raise
        return None
