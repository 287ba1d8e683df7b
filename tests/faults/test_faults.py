"""Faults of MLIR 22 stay refuted. Each AFTER is what mlir-opt-22 makes of its BEFORE, with the FLAGS named there."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest
from commandline import program

import verif

HERE = Path(__file__).parent
NAMES = sorted(path.name.removesuffix(".before.mlir") for path in HERE.glob("*.before.mlir"))


def stated(name, key):
    return re.search(rf"^// {key}: (.*)", (HERE / f"{name}.before.mlir").read_text(), re.MULTILINE)[1]


@pytest.mark.parametrize("name", NAMES)
def test_the_fault_is_refuted(name):
    verdict = verif.check(HERE / f"{name}.before.mlir", HERE / f"{name}.after.mlir")
    assert (verdict.verdict, verdict.kind) == ("refuted", stated(name, "KIND"))


@pytest.mark.parametrize("name", NAMES)
def test_the_after_is_what_mlir_makes(name):
    command = [program("mlir-opt-22"), HERE / f"{name}.before.mlir", *shlex.split(stated(name, "FLAGS"))]
    made = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert made.strip() == (HERE / f"{name}.after.mlir").read_text().strip()


def test_the_manual_lists_every_fault():
    page = (HERE.parent.parent / "docs" / "mlir-faults.md").read_text()
    assert sorted(re.findall(r"tests/faults/([\w-]+)\.before\.mlir\)", page)) == NAMES
