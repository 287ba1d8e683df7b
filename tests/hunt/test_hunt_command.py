"""`verif hunt` against stand-in tools with known faults, and against a real one."""

import json
import shlex
import signal
import subprocess

import pytest
from commandline import VERIF, program, verif, wait_until

#: Each flag is a pass with one fault. Programs pass through as text.
TOOL = r"""#!/bin/sh
text=$(cat)
has() { printf '%s' "$text" | grep -q "$1"; }
case " $* " in
*" --version "*) echo 'stand-in ``` 1.0'; exit ;;
*" --nonsense "*) echo "Unknown argument" >&2; exit 1 ;;
*" --wrong "*) text=$(printf '%s' "$text" | sed 's/arith.subi/arith.addi/') ;;
*" --right "*) text=$(printf '%s' "$text" | sed -E 's/(arith.muli|arith.addi) (%\w+), (%\w+)/\1 \3, \2/') ;;
*" --crash "*) has tensor.pad && { echo "f.cpp:1: Assertion \`padded' failed." >&2; kill -ABRT $$; } ;;
*" --hang "*) has arith && sleep 600 ;;
*" --verify-each=0 "*) ;;
*" --invalid "*) has tensor.pad && { echo "<stdin>:3:1: error: operand #2 does not dominate" >&2; exit 1; } ;;
esac
printf '%s\n' "$text"
"""


@pytest.fixture
def hunt(tmp_path):
    tool = tmp_path / "my opt"
    tool.write_text(TOOL)
    tool.chmod(0o755)

    def run(passes, *more, family="arith", output="out", programs=60):
        flags = ["--passes", passes, "--family", family, "--programs", programs, "-j1", "-o", tmp_path / output]
        return verif("hunt", "--tool", tool, *flags, *more)

    run.tool, run.out = tool, tmp_path / "out"
    return run


def test_a_miscompile_is_shrunk_grouped_blamed_and_reported(hunt):
    done = hunt("--harmless --wrong", programs=150)
    assert done.returncode == 1
    folder = next(hunt.out.glob("*-value-wrong"))
    assert f"{folder}: wrong changes a value" in done.stdout
    assert len(list(hunt.out.glob("*-value-*"))) == 1
    before, after = folder / "case.before.mlir", folder / "case.after.mlir"
    assert [
        line.split()[2] for line in before.read_text().splitlines() if "constant" not in line and " = " in line
    ] == ["arith.subi"]
    report = (folder / "report.md").read_text()
    assert all(f"## {part}" in report for part in ("Program", "Command", "Input", "Expected", "Actual"))
    assert before.read_text().strip() in report
    assert f"{shlex.quote(str(hunt.tool))} case.before.mlir --wrong\n" in report
    assert "````\nstand-in ``` 1.0\n````" in report
    old, new = (verif("run", side, "--inputs", folder / "input.json").stdout for side in (before, after))
    assert old != new
    assert json.loads((folder / "verdict.json").read_text())["format"] == 1
    assert verif("check", folder).returncode == 1


def test_the_same_seed_gives_the_same_findings(hunt, tmp_path):
    def found(output, seed):
        hunt("--crash", "--seed", seed, family="tensor", output=output, programs=25)
        return [(path.parent.name, path.read_text()) for path in sorted((tmp_path / output).glob("*/*"))]

    assert found("a", 3) == found("b", 3) != found("c", 4)


@pytest.mark.parametrize(
    ("flag", "kind", "symptom"),
    [("--crash", "crash", "Assertion `padded' failed"), ("--invalid", "invalid-output", "does not dominate")],
)
def test_a_failure_of_the_tool_is_a_finding_of_its_own_kind(hunt, flag, kind, symptom):
    assert hunt(flag, family="tensor").returncode == 1
    (folder,) = hunt.out.iterdir()
    assert folder.name.startswith(f"001-{kind}-")
    assert symptom in (folder / "report.md").read_text()
    assert (folder / "case.mlir").read_text().count("tensor.pad") == 1


def test_a_right_pass_gives_no_finding(hunt):
    done = hunt("--right")
    assert done.returncode == 0
    assert " proved" in done.stderr
    assert not list(hunt.out.iterdir())


def test_passes_that_change_nothing_are_not_a_success(hunt):
    done = hunt("--harmless", programs=5)
    assert done.returncode == 2
    assert "nothing was checked" in done.stderr


def test_it_stops_at_its_time_though_the_tool_hangs(hunt):
    done = hunt("--hang", "--seconds", 1.5)
    assert "0 finding(s) from 0 programs" in done.stderr


def test_bad_usage_is_told_before_any_work(hunt):
    for passes, complaint in (("--nonsense", "Unknown argument"), ("'", "No closing quotation"), ("", "at least one")):
        done = hunt(passes)
        assert (done.returncode, complaint in done.stderr, hunt.out.exists()) == (2, True, False)
    hunt.out.mkdir()
    (hunt.out / "mine").write_text("kept")
    assert "is not empty" in hunt("--wrong").stderr
    assert [path.read_text() for path in hunt.out.iterdir()] == ["kept"]


def test_an_interrupted_hunt_keeps_its_findings(hunt):
    command = [*VERIF, "hunt", "--tool", hunt.tool, "--passes", "--crash", "--seconds", "600", "-j1", "-o", hunt.out]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        wait_until(lambda: list(hunt.out.glob("*/report.md")))
        process.send_signal(signal.SIGTERM)
        assert "1 finding(s)" in process.communicate()[1]
    assert process.returncode == 130


def test_on_a_cluster(hunt):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, dashboard_address=None) as cluster:
        done = hunt("--crash", "--cluster", cluster.scheduler_address, family="tensor", programs=25)
    assert done.returncode == 1
    assert "1 finding(s) from 25 programs" in done.stderr


def test_a_real_fault_of_mlir_is_found(tmp_path):
    flags = ["--passes", "--scf-for-loop-range-folding", "--programs", 60, "-j1", "-o", tmp_path]
    assert verif("hunt", "--tool", program("mlir-opt-22"), *flags).returncode == 1
    folded = [path.read_text() for path in tmp_path.glob("*/case.before.mlir")]
    assert folded and all("arith.muli" in text or "arith.addi" in text for text in folded)
