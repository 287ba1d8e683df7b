"""Whole commands, start-up included."""

import json
import os
import sys
import time
from collections.abc import Iterator
from statistics import median

from bench.measuring import VERIF, Row, Setup, run, spelled, typical
from bench.programs import FUSE, on_squares, perceptron, rewritten, script, split, tile, transformed

_PAIRS_IN_A_LARGE_FOLDER = 1000
_API = "import sys, pathlib, verif; sys.exit(not verif.check(*map(pathlib.Path, sys.argv[1:])).proved)"


def cold_check(setup: Setup) -> Iterator[Row]:
    pair = transformed(setup, "small", on_squares("?"), script(split(5)))
    ours = typical(VERIF, "check", "--no-cache", pair.before, pair.after, runs=11)
    bare = typical(sys.executable, "-c", "import iree.compiler.ir, islpy, z3", runs=11)
    measure = "a cold `verif check` of a split matmul to importing the bindings, islpy and z3"
    yield Row(measure, ours.seconds / bare.seconds, spelled(ours, bare), at_most=2, decided=ours.decided)


def help_text(_: Setup) -> Iterator[Row]:
    ours, bare = typical(VERIF, "--help", runs=21), typical(sys.executable, "-c", "pass", runs=21)
    yield Row("`verif --help` to `python -c pass`", ours.seconds / bare.seconds, spelled(ours, bare), at_most=3)


def two_jobs(setup: Setup) -> Iterator[Row]:
    """The one measure in wall time, and on more than one core."""
    if len(setup.cores) < 2:
        print("jobs: left out, since it needs two cores", file=sys.stderr)
        return
    for k in range(_PAIRS_IN_A_LARGE_FOLDER):
        transformed(setup, str(k), on_squares(100 + k), script(tile(2 + k % 31, 2 + k % 29)))
    seconds, codes = [], set()
    for jobs in (2, 1) * 3:
        os.sched_setaffinity(0, setup.cores[-jobs:])
        start = time.perf_counter()
        codes.add(run(VERIF, "check", "--no-cache", f"-j{jobs}", setup.scratch)[0])
        seconds.append(time.perf_counter() - start)
    two, one = median(seconds[::2]), median(seconds[1::2])
    measure = f"throughput of `-j 2` to `-j 1`, on {_PAIRS_IN_A_LARGE_FOLDER:,} tiled matmuls"
    yield Row(measure, one / two, spelled(one, two), at_least=1.8, decided=codes == {0})


def each_command(setup: Setup) -> Iterator[Row]:
    """These have no target. They show whether a command adds more to a large input than its proofs explain."""
    schedule = setup.scratch / "tile.mlir"
    schedule.write_text(script(tile(3, 5)))
    runs: dict[str, list] = {}
    for layers in (100, 1):
        pair = rewritten(setup, f"layers{layers}", perceptron(layers), *FUSE)
        inputs = json.dumps([None] * (2 * layers + 1))
        commands = {
            "verif check": [VERIF, "check", "--no-cache", pair.before, pair.after],
            "verif.check": [sys.executable, "-c", _API, pair.before, pair.after],
            "verif split": [VERIF, "split", pair.before, "--op", "linalg.matmul:0", "--dim", 0, "--at", 5],
            "verif apply": [VERIF, "apply", pair.before, "--script", schedule],
            "verif opt": [VERIF, "opt", "--no-cache", "--tool", setup.mlir_opt, pair.before, *FUSE],
            "verif run": [VERIF, "run", pair.before, "--inputs", inputs],
        }
        for name, command in commands.items():
            runs.setdefault(name, []).append(typical(*command, runs=3))
    for name, (large, small) in runs.items():
        yield Row(f"`{name}` on 100 layers to 1 layer", large.seconds / small.seconds, spelled(large, small))
