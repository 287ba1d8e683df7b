"""Tries to make the prover prove a wrong rewrite. For a long run, from the root of the repository:

PYTHONPATH=tests python -m soundness.mutants --count 100000 --seed 1 -o found/
"""

import argparse
import sys
import time
from collections import Counter
from contextlib import closing
from functools import cache
from hashlib import blake2b
from itertools import count
from pathlib import Path
from random import Random
from types import SimpleNamespace
from typing import NamedTuple
from unittest.mock import patch

from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from soundness import oracle
from soundness.mutations import mutate
from soundness.rewrites import rewritten

from verif.batch.workers import Job, Limits, map_items, note
from verif.core import clock
from verif.core.errors import InputError, Undecided
from verif.core.terms import forget
from verif.core.verdict import Options
from verif.hunt.programs import FAMILIES, generate
from verif.mlir.functions import translate
from verif.mlir.source import functions, parse
from verif.prove import refinement

#: For the rewrite as it was made. A mutant gets some times what that proof took, since most are wrong, and a prover
#: that cannot run anything would spend all its time on those.
_SECONDS, _TIMES_AS_LONG, _LEAST_SECONDS = 0.3, 5, 0.025
_MUTANTS_OF_A_REWRITE = 20
_INPUTS = 12
_PROGRAMS_IN_A_BATCH = 200
#: The prover has most ways to go wrong on loops and on positions.
_FAMILIES = (*FAMILIES, "linalg", "linalg", "tensor", "affine")


class Result(NamedTuple):
    family: str
    #: The kind of slip, or "" for the rewrite as it was made.
    slip: str
    #: "not proved", "out of time", "proved", "false proof", or "crash" if the prover gave no answer.
    status: str
    before: str
    after: str
    detail: str = ""


@st.composite
def _cases(draw):
    family = draw(st.sampled_from(_FAMILIES))
    return family, draw(st.integers(0, 2**32)), generate(family, draw(st.randoms(use_true_random=False)))


def cases(start):
    """Programs without end. Hypothesis only draws them: MLIR's passes can crash, so the rest runs on workers."""
    for batch in count():
        drawn = []

        @seed(f"{start} {batch}")
        @settings(
            max_examples=_PROGRAMS_IN_A_BATCH,
            database=None,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(_cases())
        def collect(drawn, case):
            drawn.append(case)

        collect(drawn)
        # The first that it draws are the simplest, and a short run should not see only those.
        Random(start).shuffle(drawn)
        yield from drawn


def _program(text):
    """None for text that is not valid, or that has an op with no model."""
    try:
        program = translate(functions(parse(text))["f"])
    except (InputError, Undecided, KeyError):
        return None
    return None if program.opaque else program


def _signature(text):
    return text[text.index("func.func") :].partition("\n")[0]


def _proves(before, after, seconds):
    """In processor time, so that a busy machine does not make the attack weaker."""
    start = time.thread_time()
    with patch.object(clock, "time", SimpleNamespace(monotonic=time.thread_time)):
        return refinement.proves(before, after, Options(timeout=seconds)), time.thread_time() - start


def attack(case):
    """Yields each pair before it is put to the prover, so that a crash can be told, and then its result."""
    family, number, sketch = case
    rng, before = Random(f"{number} {sketch}"), str(sketch)
    yield Result(family, "", "crash", before, before)
    note("MLIR")
    if not _program(before):
        return
    after = rewritten(before, family, rng)
    # Terms last only until the next check, and our transforms make checks. So the program is translated again.
    forget()
    original = _program(before)
    runs = cache(lambda: oracle.defined_runs(original, oracle.small_inputs(sketch, Random(number), _INPUTS)))
    seen, allowed = set(), _SECONDS
    for slip, text in [("", after), *(mutate(after, rng) for _ in range(3 * _MUTANTS_OF_A_REWRITE))]:
        note("MLIR")
        if len(seen) > _MUTANTS_OF_A_REWRITE:
            return
        if text in seen or _signature(text) != _signature(after) or not (mutant := _program(text)):
            continue
        seen.add(text)
        yield (result := Result(family, slip, "crash", before, text))
        note("verif")
        proved, took = _proves(original, mutant, allowed)
        hurried = took >= allowed
        if not slip:
            allowed = min(max(_TIMES_AS_LONG * took * proved, _LEAST_SECONDS), _SECONDS)
        if not proved:
            yield result._replace(status="out of time" if hurried else "not proved")
        elif detail := oracle.difference(runs(), mutant):
            yield result._replace(status="false proof", detail=detail)
        else:
            yield result._replace(status="proved")


def campaign(start, mutants, jobs=1):
    """Results until `mutants` different mutants have been put to the prover."""
    seen, tried = set(), 0
    with closing(map_items(Job(attack, Limits(60)), cases(start), jobs=jobs)) as outcomes:
        for outcome in outcomes:
            results = [result for result in outcome.results if result.status != "crash"]
            # A crash in MLIR's own passes or parser is no fault of ours.
            if outcome.lost and (outcome.doing == "verif" or "fault in verif" in outcome.lost):
                results.append(outcome.results[-1]._replace(status="crash", detail=outcome.lost))
            for result in results:
                key = blake2b(f"{result.before}{result.after}".encode(), digest_size=8).digest()
                if key not in seen:
                    seen.add(key)
                    tried += bool(result.slip)
                    yield result
            if tried >= mutants:
                return


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--count", type=int, default=100_000, help="mutants (%(default)s)")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("-j", "--jobs", type=int, default=1)
    parser.add_argument("-o", "--output", type=Path, required=True, help="a folder for false proofs and crashes")
    arguments = parser.parse_args()
    arguments.output.mkdir(parents=True, exist_ok=True)
    mutants, rewrites, start = Counter(), Counter(), time.monotonic()

    def show():
        print(
            f"{time.monotonic() - start:.0f} s: {mutants.total()} mutants {dict(mutants)}; unmutated {dict(rewrites)}"
        )
        sys.stdout.flush()

    for number, result in enumerate(campaign(arguments.seed, arguments.count, arguments.jobs), 1):
        (mutants if result.slip else rewrites)[result.status] += 1
        if result.detail:
            name = f"{result.status.upper().replace(' ', '-')}-{arguments.seed}-{number}"
            (arguments.output / f"{name}.before.mlir").write_text(result.before)
            (arguments.output / f"{name}.after.mlir").write_text(f"// {result.detail}\n{result.after}")
            print(name, result.detail[:200], flush=True)
        if number % 2000 == 0:
            show()
    show()
    return any((mutants + rewrites)[status] for status in ("false proof", "crash"))


if __name__ == "__main__":
    sys.exit(main())
