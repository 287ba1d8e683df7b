"""Against mlir-tv, which is started once for each pair, since it has no batch mode."""

import re
from collections.abc import Iterator, Sequence
from statistics import geometric_mean, median

from bench.corpora import small_corpora
from bench.measuring import Pair, Row, Setup, Timed, batch_seconds, check_in_turn, pairs_below, run, spelled

_VERDICTS = {0: "proved", 102: "refuted", 103: "refuted"}
_ROUNDS = 7
#: The folders of its tests that are about linalg, tensor, memref and arith. `fp-ops` is arith on floats.
_OUR_DIALECTS = re.compile(r"(?!tosa|sparse)[^/]*(linalg|tensor|memref|arith|fp-ops|conv)[^/]*/")


def common_pairs(setup: Setup) -> Iterator[Row]:
    pairs = small_corpora(setup)
    runs = _both(setup, pairs, check_in_turn(pairs, setup.timeout))
    common = [(pair, ours, theirs) for pair, ours, theirs in runs if ours.decided and theirs.decided]
    if not common:
        yield Row("pairs that both decide", 0, "there are none", at_least=10)
        return
    pairs, ours, theirs = zip(*[(pair, ours.seconds, theirs.seconds) for pair, ours, theirs in common])
    # Both take turns again, since the speed of a machine drifts in the minutes that mlir-tv spends on the others.
    rounds = [(sum(_peer(setup, pair).seconds for pair in pairs), batch_seconds(setup, pairs)) for _ in range(_ROUNDS)]
    total, batch = map(median, zip(*rounds))
    measure = f"the {len(pairs)} corpus pairs that both decide, mlir-tv to verif"
    yield Row(f"{measure}: total", total / batch, spelled(total, batch), at_least=10)
    yield Row("the same: median pair", median(theirs) / median(ours), spelled(median(theirs), median(ours)), at_least=4)
    mean = geometric_mean(slow / fast for slow, fast in zip(theirs, ours))
    yield Row("the same: geometric mean of the ratios", mean, "", at_least=5)


def own_tests(setup: Setup) -> Iterator[Row]:
    pairs = [
        pair._replace(reassociate="--associative" in _its_flags(pair))
        for pair in pairs_below(setup.peer_tests)
        if _OUR_DIALECTS.match(pair.name)
    ]
    read = [entry for entry in zip(pairs, check_in_turn(pairs, setup.timeout)) if entry[1].verdict != "error"]
    pairs, ours, theirs = zip(*_both(setup, *zip(*read)))
    we, they = (sum(each.decided for each in side) for side in (ours, theirs))
    measure = f"the {len(pairs)} of mlir-tv's own tests that current MLIR reads"
    yield Row(f"{measure}: decided, verif to mlir-tv", we / they, f"{we} / {they}", at_least=1)
    total, batch = sum(each.seconds for each in theirs), batch_seconds(setup, pairs)
    yield Row("the same: total time, mlir-tv to verif", total / batch, spelled(total, batch), at_least=10)


def _both(setup: Setup, pairs: Sequence[Pair], our_runs: Sequence[Timed]) -> Iterator[tuple[Pair, Timed, Timed]]:
    for pair, ours in zip(pairs, our_runs):
        theirs = _peer(setup, pair)
        times = spelled(ours.seconds, theirs.seconds)
        setup.tell(f"{pair.name}: verif {ours.verdict}, mlir-tv {theirs.verdict}; {times}")
        yield pair, ours, theirs


def _peer(setup: Setup, pair: Pair) -> Timed:
    code, seconds = run(setup.peer, pair.before, pair.after, *_its_flags(pair), timeout=setup.timeout)
    return Timed(_VERDICTS.get(code, "unknown"), seconds)


def _its_flags(pair: Pair) -> list[str]:
    """Those that mlir-tv's own test runner would give it."""
    found = re.search(r"^// *ARGS ?: ?(.+)$", pair.before.read_text(), re.MULTILINE)
    return found[1].split() if found else []
