"""One z3 context, which is asked in SMT-LIB. Building its terms from Python would cost more than solving them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import z3

from verif.core import clock

_context = z3.Context()


class Answer(NamedTuple):
    #: "sat", "unsat" or "unknown".
    status: str
    #: If it is "sat", the value of each wanted constant, in SMT-LIB.
    values: dict[str, str]


def _run(commands: str) -> str:
    return z3.Z3_eval_smtlib2_string(_context.ref(), commands)


def ask(script: str, seconds: float, wanted: Sequence[str] = (), *, afresh: bool = False) -> Answer:
    """`afresh` has z3 transform the whole problem first, which bit-vectors and floats need and which costs a little."""
    clock.tick()
    limit = max(int(min(seconds, clock.remaining()) * 1000), 1)
    check = f"(check-sat-using (try-for default {limit}))" if afresh else "(check-sat)"
    try:
        status = _run(f"(push)(set-option :timeout {limit}){script}{check}").strip()
        values = _run(f"(get-value ({' '.join(wanted)}))") if wanted and status == "sat" else ""
    except z3.Z3Exception as error:
        if not re.search("cancel|timeout|memory", str(error)):
            raise
        status, values = "unknown", ""
    finally:
        _run("(pop)")
    return Answer(status, dict(re.findall(r"\((\w+) (\([^()]*\)|[^\s()]+)\)", values)))
