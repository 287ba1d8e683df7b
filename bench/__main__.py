"""Measures verif, and prints a table of ratios with their targets. Exits with 1 if a target is missed."""

import argparse
import compileall
import os
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import verif
from bench import commands, corpora, growth, matches, peer
from bench.measuring import Row, Setup

#: Each name, what measures it, and the options that it cannot do without.
MEASURES = {
    "peer": (peer.common_pairs, ("peer", "corpus")),
    "peer-tests": (peer.own_tests, ("peer", "peer_tests")),
    "extent": (growth.extent, ()),
    "ops": (growth.ops, ()),
    "models": (corpora.models, ("corpus",)),
    "corpora": (corpora.small_pairs, ("corpus",)),
    "cold": (commands.cold_check, ()),
    "help": (commands.help_text, ()),
    "jobs": (commands.two_jobs, ()),
    "schedule": (corpora.schedule, ("corpus",)),
    "matches": (matches.growth, ()),
    "commands": (commands.each_command, ()),
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="MEASURE", help=f"any of {', '.join(MEASURES)}; all by default")
    add("--corpus", type=_existing, metavar="DIR", help="holds structured/, tensor/ and models/")
    add("--peer", type=_existing, metavar="FILE", help="the mlir-tv program")
    add("--peer-tests", type=_existing, metavar="DIR", help="the tests/ folder of mlir-tv")
    add("--timeout", type=float, default=30, metavar="SECONDS", help="for a pair, on either side (%(default)g)")
    add("--mlir-opt", default="mlir-opt-22", metavar="FILE", help="makes inputs, and is a yardstick (%(default)s)")
    add("-v", "--verbose", action="store_true", help="print the time of each pair to standard error")
    options = vars(parser.parse_args())
    names = options.pop("names")
    if strange := set(names) - set(MEASURES):
        parser.error(f"no measure is called {min(strange)}")
    if not shutil.which(options["mlir_opt"]):
        parser.error(f"{options['mlir_opt']}: no such program; name one with --mlir-opt")

    # As installing does. A checkout may have no byte code, and would then compile itself in each process.
    compileall.compile_dir(Path(verif.__file__).parent, quiet=2)
    cores = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, cores[-1:])
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    print("| measure | ratio | target | met | from |\n|---|---|---|---|---|")
    missed = False
    for name in names or MEASURES:
        measure, needs = MEASURES[name]
        if lacking := [f"--{need.replace('_', '-')}" for need in needs if not options[need]]:
            print(f"{name}: left out, since it needs {' and '.join(lacking)}", file=sys.stderr)
            continue
        with TemporaryDirectory(prefix="verif-bench-") as scratch:
            for row in measure(Setup(scratch=Path(scratch), cores=cores, **options)):
                print(_line(row), flush=True)
                missed |= not row.met
    return int(missed)


def _existing(text: str) -> Path:
    if not os.path.exists(text):
        raise argparse.ArgumentTypeError(f"{text} does not exist")
    return Path(text).absolute()


def _line(row: Row) -> str:
    target = f"≤ {row.at_most:g}" if row.at_most else f"≥ {row.at_least:g}" if row.at_least else ""
    met = ("yes" if row.met else "**no**") if target else ""
    return f"| {row.measure} | {float(f'{row.ratio:.3g}'):g} | {target} | {met} | {row.detail} |"


if __name__ == "__main__":
    sys.exit(main())
