"""Check the theorems behind every rewrite and every rule of the normaliser, your own theorems, or certificates."""

import argparse
import json
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from verif.cli.common import PROVED, exit_code, seconds
from verif.core.errors import InputError
from verif.report.text import paint, printable, wants_colour

if TYPE_CHECKING:
    from verif.prove.theorems.checking import Outcome
    from verif.prove.theorems.statement import Theorem

_VERDICTS = {"confirmed": "proved", "disagreed": "refuted", "timed out": "unknown", "unreadable": "error"}


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="*", metavar="FILE", help="Python files of theorems, which are run (the built-in ones)")
    add("--only", action="append", metavar="NAME", help="one theorem, or those about one rewrite")
    add("--controls", action="store_true", help="show how each theorem fails without each side condition")
    add("--recheck", nargs="?", const="", metavar="DIR", help="ask cvc5 too; with DIR, about the certificates there")
    add("--timeout", type=seconds, default=20.0, metavar="SECONDS", help="for one question (%(default)g)")
    add("--json", action="store_true", help="one line for each theorem, and one for what cvc5 found")


def run(arguments: argparse.Namespace) -> int:
    from verif.prove.smt.scripts import require_cvc5

    if arguments.recheck is not None:
        require_cvc5()
    if (arguments.recheck or "").endswith(".py"):
        # In `--recheck rule.py`, the word is a FILE and not a DIR.
        arguments.files, arguments.recheck = [arguments.recheck, *arguments.files], ""
    if arguments.recheck:
        return _certificates(arguments)
    outcomes = _theorems(arguments)
    verdicts: list[str] = [outcome.verdict for outcome in outcomes]
    if arguments.recheck is not None:
        asked = ((f"{each.theorem.name}: {name}", text) for each in outcomes for name, text in each.questions)
        verdicts += _recheck(asked, arguments)
    return exit_code(verdicts)


def _chosen(arguments: argparse.Namespace) -> list["Theorem"]:
    from verif.prove.shipped import shipped
    from verif.prove.theorems.library import load

    theorems = [theorem for path in arguments.files or [shipped("proofs")] for theorem in load(Path(path))]
    wanted = set(arguments.only or ())
    if unknown := wanted - {name for theorem in theorems for name in (theorem.name, *theorem.about)}:
        known = ", ".join(theorem.name for theorem in theorems)
        raise InputError(f"there is no theorem called, or about, {min(unknown)!r}; the theorems are {known}")
    return [theorem for theorem in theorems if not wanted or wanted & {theorem.name, *theorem.about}]


def _theorems(arguments: argparse.Namespace) -> list["Outcome"]:
    from verif.prove.theorems.checking import check

    theorems, outcomes = _chosen(arguments), []
    width = max(len("theorem"), *(len(theorem.name) for theorem in theorems))
    if not arguments.json:
        print(f"{'theorem':{width}}  verdict  claims  controls  seconds  holds for")
    for theorem in theorems:
        outcomes.append(check(theorem, arguments.timeout))
        print(_json(outcomes[-1]) if arguments.json else _row(outcomes[-1], width, arguments.controls), flush=True)
    if not arguments.json:
        print(f"\n{_counted(outcome.verdict for outcome in outcomes)}, in {sum(o.seconds for o in outcomes):.1f} s")
    return outcomes


def _row(outcome: "Outcome", width: int, controls: bool) -> str:
    verdict = paint(f"{outcome.verdict:7}", outcome.verdict, wants_colour(sys.stdout))
    numbers = f"{len(outcome.questions):6}  {len(outcome.controls):8}  {outcome.seconds:7.2f}"
    notes = [f"without `{name}` it {how}" for name, how in outcome.controls.items() if controls]
    row = f"{outcome.theorem.name:{width}}  {verdict}  {numbers}  {printable(outcome.theorem.scope)}".rstrip()
    return "\n    ".join([row, *map(printable, filter(None, [outcome.reason, *notes]))])


def _json(outcome: "Outcome") -> str:
    theorem = outcome.theorem
    stated = {"theorem": theorem.name, "about": theorem.about, "scope": theorem.scope}
    found = {"verdict": outcome.verdict, "reason": outcome.reason, "seconds": round(outcome.seconds, 3)}
    asked = {"claims": [name for name, _ in outcome.questions], "controls": outcome.controls}
    return json.dumps(stated | found | asked)


def _certificates(arguments: argparse.Namespace) -> int:
    from verif.prove.certificate import read_certificates

    if arguments.files or arguments.only:
        raise InputError("--recheck DIR checks certificates, so it takes no theorems")
    certificates = read_certificates(Path(arguments.recheck))
    alone = sum(certificate.unchecked for certificate in certificates)
    asked = (question for certificate in certificates for question in certificate.questions())
    verdicts = _recheck(asked, arguments, certificates=len(certificates), unchecked_steps=alone)
    if not arguments.json:
        print(f"certificates: {len(certificates)}; steps that asked no solver, and so are not rechecked: {alone}")
    return exit_code(verdicts) if verdicts else PROVED


def _recheck(questions: Iterable[tuple[str, str]], arguments: argparse.Namespace, **totals: int) -> list[str]:
    from verif.batch.recheck import recheck

    results = sorted(recheck(questions, arguments.timeout))
    doubts = [result for result in results if result[1] != "confirmed"]
    if arguments.json:
        listed = [dict(zip(("question", "finding", "details"), doubt)) for doubt in doubts]
        print(json.dumps({"solver": "cvc5", "confirmed": len(results) - len(doubts), "doubts": listed, **totals}))
    else:
        for name, finding, details in doubts:
            print(printable(f"{finding}: {name}" + (f": {details}" if details else "")))
        print(f"cvc5: {_counted(finding for _, finding, _ in results) or 'there are no questions'}")
    return [_VERDICTS[finding] for _, finding, _ in results]


def _counted(words: Iterable[str]) -> str:
    return ", ".join(f"{count} {word}" for word, count in Counter(words).most_common())
