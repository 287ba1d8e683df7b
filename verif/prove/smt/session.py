"""One z3 context, which is asked in SMT-LIB. Building its terms from Python would cost more than solving them."""

import re
from collections.abc import Sequence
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


def ask(script: str, seconds: float, wanted: Sequence[str] = (), *, afresh: bool = False) -> Answer:
    """`afresh` has z3 transform the whole problem first, which bit-vectors and floats need and which costs a little.

    z3 carries on after a command that failed or was cut short, even a `push`. An assertion left behind would make later
    questions unsatisfiable, so a context is used again only if every command of the last question went through.
    """
    clock.tick()
    context = _idle.pop() if _idle else z3.Context()
    limit = max(int(min(seconds, clock.remaining()) * 1000), 1)
    check = f"(check-sat-using (try-for default {limit}))" if afresh else "(check-sat)"
    timed = f"(set-option :timeout {limit}){check}(set-option :timeout {_NO_LIMIT})"

    def run(commands: str) -> str:
        return str(z3.Z3_eval_smtlib2_string(context.ref(), commands)).strip()

    try:
        status = run(f"(push){script}{timed}")
        if status not in ("sat", "unsat"):
            return Answer("unknown", {})
        values = run(f"(get-value ({' '.join(wanted)}))") if wanted and status == "sat" else ""
        if not run("(pop)"):
            _idle.append(context)
    except z3.Z3Exception as error:
        if not re.search("cancel|timeout|memory", str(error)):
            raise
        return Answer("unknown", {})
    return Answer(status, dict(re.findall(r"\((\w+) (\([^()]*\)|[^\s()]+)\)", values)))
