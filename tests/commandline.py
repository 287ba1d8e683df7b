"""Running `verif` as a user does, and small programs to run it on."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

VERIF = [sys.executable, "-m", "verif"]


def program(name):
    """The path of an outside program. Skips the test where it is absent."""
    found = shutil.which(name) or shutil.which(name, path="/usr/lib/llvm-22/bin")
    return found or pytest.skip(f"{name} is not installed")


def verif(*arguments, stdin="", **options):
    command = [*VERIF, *map(str, arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=300, **options)
    assert "Traceback" not in done.stderr, done.stderr
    return done


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


def doubling(name="f"):
    return f"func.func @{name}(%a: i32) -> i32 {{\n  %r = arith.addi %a, %a : i32\n  return %r : i32\n}}\n"


def times(factor, name="f"):
    """Refines `doubling` only with a factor of 2."""
    return (
        f"func.func @{name}(%a: i32) -> i32 {{\n  %k = arith.constant {factor} : i32\n"
        "  %r = arith.muli %a, %k : i32\n  return %r : i32\n}\n"
    )


def opaque(name="f"):
    return f'func.func @{name}(%a: i32) -> i32 {{\n  %r = "foreign.twice"(%a) : (i32) -> i32\n  return %r : i32\n}}\n'


def write_pair(folder, name, after, before=None):
    paths = Path(folder, f"{name}.before.mlir"), Path(folder, f"{name}.after.mlir")
    paths[0].parent.mkdir(parents=True, exist_ok=True)
    paths[0].write_text(before or doubling())
    paths[1].write_text(after)
    return paths


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def importable_tests():
    """An environment in which another process can unpickle what these modules define."""
    return os.environ | {"PYTHONPATH": str(Path(__file__).parent)}


def misbehave(item):
    """A job for workers, which does as its item says."""
    from verif.batch.workers import note

    yield "started"
    note(f"doing {item}")
    if item == "crash":
        os.abort()
    if item == "raise":
        raise KeyError("oops")
    ballast = b"x" * (400 << 20) if item == "swell" else b""
    if item == "hang" or ballast:
        time.sleep(600)
    if isinstance(item, float):
        time.sleep(item)
    yield item
