"""Checks a theorem: its claims, that its hypotheses can hold at all, and that each side condition is needed."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field

from verif.core.errors import InputError
from verif.core.verdict import Status
from verif.prove.smt.scripts import Answer, Unreadable, ask_z3
from verif.prove.theorems.formula import Formula, all_of
from verif.prove.theorems.library import running
from verif.prove.theorems.statement import Statement, Theorem


@dataclass
class Outcome:
    theorem: Theorem
    verdict: Status = "proved"
    reason: str = ""
    seconds: float = 0.0
    #: For each claim that was proved, in each case: its name, and the SMT-LIB that is unsatisfiable.
    questions: list[tuple[str, str]] = field(default_factory=list)
    #: For each side condition: a counterexample without it.
    controls: dict[str, str] = field(default_factory=dict)


class _Failed(Exception):
    def __init__(self, verdict: Status, reason: str) -> None:
        self.verdict, self.reason = verdict, reason


def check(theorem: Theorem, seconds: float) -> Outcome:
    """`seconds` is for each question."""
    outcome, start = Outcome(theorem), time.monotonic()
    try:
        cases = _cases(theorem)
        lemmas = {law: general for _, statement in cases for law, general in statement.lemmas.items()}
        for label, statement in (*(("a lemma", general) for general in lemmas.values()), *cases):
            outcome.questions += _claims(statement, f" ({label})" if label else "", seconds)
        for name in dict.fromkeys(name for _, statement in cases for name in statement.conditions):
            outcome.controls[name] = _control(cases, name, seconds)
    except _Failed as failure:
        outcome.verdict, outcome.reason = failure.verdict, failure.reason
    except Unreadable as error:
        outcome.verdict, outcome.reason = "error", f"its formulas are ill-typed: {error}"
    except InputError as error:
        outcome.verdict, outcome.reason = "error", str(error)
    outcome.seconds = time.monotonic() - start
    return outcome


def _cases(theorem: Theorem) -> list[tuple[str, Statement]]:
    with running(theorem.state.__code__.co_filename):
        cases = list(theorem.cases())
    if not cases or not all(statement.claims for _, statement in cases):
        raise _Failed("error", "it claims nothing")
    return cases


def _claims(statement: Statement, case: str, seconds: float) -> Iterator[tuple[str, str]]:
    known = list(statement.conditions.values())
    possible = ask_z3(statement.question(known), seconds).status
    if possible != "sat":
        doubt = "contradict each other" if possible == "unsat" else "were not shown in time to be consistent"
        raise _Failed("unknown", f"its hypotheses {doubt}{case}, so it says nothing")
    for name, claim in statement.claims.items():
        question = statement.question([*known, ~claim])
        answer = ask_z3(question, seconds)
        if answer.status == "sat":
            raise _Failed("refuted", f"`{name}`{case} fails{_at(statement, answer)}")
        if answer.status == "unknown":
            raise _Failed("unknown", f"`{name}`{case} was not decided in {seconds:g} s")
        known.append(claim)
        yield f"`{name}`{case}", question


def _control(cases: list[tuple[str, Statement]], dropped: str, seconds: float) -> str:
    undecided = False
    for label, statement in cases:
        if dropped in statement.conditions:
            others: list[Formula] = [held for name, held in statement.conditions.items() if name != dropped]
            broken = ~statement.conditions[dropped]
            answer = ask_z3(statement.question([*others, broken, ~all_of(statement.claims.values())]), seconds)
            if answer.status == "sat":
                return f"fails{_at(statement, answer)}" + (f" ({label})" if label else "")
            undecided |= answer.status == "unknown"
    doubt = f"no counterexample was found in {seconds:g} s" if undecided else "the claims hold all the same"
    raise _Failed("unknown", f"the control failed: without the side condition `{dropped}`, {doubt}")


def _at(statement: Statement, answer: Answer) -> str:
    values = [f"{name} = {answer.model[f'${name}']}" for name in statement.unknowns if f"${name}" in answer.model]
    return f" at {', '.join(values)}" if values else ""
