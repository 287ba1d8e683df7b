import json
import os
import pty
import signal
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial
from subprocess import PIPE
from xml.etree import ElementTree

import psutil
import pytest
from commandline import VERIF, doubling, lines, opaque, times, verif, write_pair

from verif import InputError
from verif.cli.common import exit_code, write_output
from verif.cli.main import main


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """The command in this process, in an empty folder: its exit code, output and errors."""
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: (main(list(map(str, arguments))), *capsys.readouterr())


def test_help_loads_nothing_heavy():
    code = "import sys; from verif.cli.main import main; main(['--help']); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "check" in loaded
    assert not {"argparse", "iree", "islpy", "numpy", "z3"} & set(loaded)


def test_the_order_of_exit_codes():
    worst_first = ["refuted", "error", "unknown", "proved"]
    assert [exit_code(worst_first[k:]) for k in range(5)] == [1, 2, 3, 0, 2]


def test_a_refutation_shows_input_values_and_line(run):
    code, output, errors = run("check", *write_pair(".", "a", times(3)))
    assert code == 1
    assert output.startswith("refuted (value)  @f  a.before.mlir -> a.after.mlir\n")
    assert all(part in output for part in ("%a = ", "before: ", "after:  ", " | "))
    assert errors.startswith("1 refuted in ")


def test_standard_input_is_one_side_or_both(tmp_path):
    before, _ = write_pair(tmp_path, "a", "")
    assert verif("check", before, "--json", "-", stdin=times(2)).returncode == 0
    assert verif("check", "-", stdin=doubling("src") + times(3, "tgt")).returncode == 1


def test_a_folder_gives_a_line_for_each_pair_in_order(run, tmp_path):
    for name, after in (("a", times(2)), ("b", opaque()), ("c", "func.func @f("), ("d", ""), ("sub dir/e", times(2))):
        write_pair("pairs", name, after)
    os.remove("pairs/d.before.mlir")
    os.rename("pairs/a.before.mlir", "pairs/a.src.mlir")
    os.rename("pairs/a.after.mlir", "pairs/a.tgt.mlir")
    code, output, _ = run("check", "pairs", "--json", "-j", 2)
    found = lines(output)
    assert (code, [line["verdict"] for line in found]) == (2, ["proved", "unknown", "error", "error", "proved"])
    assert found[2]["reason"].startswith("pairs/c.after.mlir:1:")
    assert found[3]["reason"].startswith("pairs/d.before.mlir: cannot be read")
    shards = [lines(run("check", "pairs", "--json", "--shard", f"{k}/3")[1]) for k in (1, 2, 3)]
    assert sorted(line["before"] for shard in shards for line in shard) == [line["before"] for line in found]


def test_bad_usage_is_one_message(run):
    before, after = write_pair("pair", "a", times(2))
    os.mkdir("empty")
    for arguments, problem in (
        (["empty"], "empty: nothing to check"),
        (["none.mlir", after], "none.mlir: cannot be read"),
        ([before, after, "--function", "g"], "no function @g, only @f"),
        ([before, after, "--cluster", "no-such-scheme://"], "Dask"),
        ([before, after, "--html", after], "is also an input"),
        (["pair", "--junit", "none/report.xml"], "its folder does not exist"),
    ):
        code, output, errors = run("check", *arguments)
        assert (code, output, errors.count("\n")) == (2, "", 1)
        assert errors.startswith("error: ")
        assert problem in errors
    assert after.read_text() == times(2)


def test_allow_unknown_still_counts_and_hides_no_refutation(run):
    write_pair(".", "a", opaque())
    assert run("check", ".")[0] == 3
    code, _, errors = run("check", ".", "--allow-unknown")
    assert (code, "1 unknown" in errors) == (0, True)
    write_pair(".", "b", times(3))
    assert run("check", ".", "--allow-unknown")[0] == 1


def test_a_baseline_fails_only_on_what_is_new(run, tmp_path, monkeypatch):
    write_pair("old/pairs", "a", times(3))
    write_pair("old/pairs", "b", opaque())
    assert run("check", "old/pairs", "--baseline", "old/known.json")[0] == 0
    os.rename("old", "moved")
    monkeypatch.chdir(tmp_path / "moved")
    command = ["check", "pairs", "--baseline", "known.json"]
    write_pair("pairs", "a", "// now on other lines\n" + times(4))
    assert run(*command)[:2] == (0, "")
    assert "gone" not in run(*command, "--shard", "1/2")[2]

    write_pair("pairs", "a", times(2))
    write_pair("pairs", "b", times(3))
    code, output, errors = run(*command)
    assert (code, "refuted" in output) == (1, True)
    assert "gone from the baseline: refuted  @f  pairs/a.before.mlir" in errors
    assert run(*command, "--update-baseline")[0] == 0
    stored = json.loads((tmp_path / "moved/known.json").read_text())
    assert [(row["file"], row["verdict"]) for row in stored["findings"]] == [("pairs/b.before.mlir", "refuted")]

    (tmp_path / "moved/known.json").write_text(json.dumps(stored | {"format": 99}))
    assert run(*command)[0] == 2


@pytest.mark.parametrize(("kind", "code"), [("undefined", 0), ("reassociation", 1)])
def test_a_known_fault_may_show_in_another_way_unless_it_was_a_reassociation(run, tmp_path, kind, code):
    write_pair("pairs", "a", times(3))
    finding = {"file": "pairs/a.before.mlir", "function": "f", "by": "", "verdict": "refuted", "kind": kind}
    (tmp_path / "known.json").write_text(json.dumps({"format": 1, "findings": [finding]}))
    assert run("check", "pairs", "--baseline", "known.json")[0] == code


def test_run_replays_a_stored_counterexample(run, tmp_path):
    before, after = write_pair(".", "a", times(2, "g") + times(3), doubling("g") + doubling())
    (tmp_path / "found.jsonl").write_text(stored := run("check", before, after, "--json")[1])
    example = lines(stored)[1]["counterexample"]
    for side, file in (("before", before), ("after", after)):
        assert run("run", file, "--inputs", "found.jsonl")[:2] == (0, f"result 0 = {example[side]}\n")
    output = run("run", after, "--function", "f", "--inputs", "[14]", "--json")[1]
    assert json.loads(output)["outputs"] == [{"name": "result 0", "value": 42}]
    for inputs in ("[1, 2]", "[1,", '{"a": 1}', "[" * 100_000, '{"inputs": [1], "format": 99}', "none.json"):
        assert run("run", after, "--function", "f", "--inputs", inputs)[:2] == (2, "")
    assert "give --function one of g, f" in run("run", after, "--inputs", "[1]")[2]


def test_run_says_where_a_program_is_undefined(run, tmp_path):
    (tmp_path / "a.mlir").write_text(doubling().replace("addi", "divsi"))
    code, output, _ = run("run", "a.mlir", "--inputs", "[0]")
    assert (code, output.startswith("undefined: a.mlir:2:8: ")) == (1, True)


SLICE = """func.func @f(%a: tensor<?xi8>, %p: index) -> index {
  %s = tensor.extract_slice %a[0] [%p] [1] : tensor<?xi8> to tensor<?xi8>
  return %p : index
}"""


def test_the_condition_that_a_refutation_gives_can_be_assumed(run):
    pair = write_pair(".", "a", SLICE, "func.func @f(%a: tensor<?xi8>, %p: index) -> index { return %p : index }")
    code, output, _ = run("check", *pair)
    condition = output.partition("  valid if: ")[2].partition("\n")[0]
    assert (code, "%p" in condition) == (1, True)
    code, output, _ = run("check", *pair, "--assume", condition)
    assert (code, f"assumes: {condition}\n" in output) == (0, True)
    assert run("check", *pair, "--assume", "%p >= 0")[0] == 1
    for bad in ("%q > 0", "%p >", "%p > 0 and %p < 0"):
        code, output, errors = run("check", *pair, "--assume", bad)
        assert (code, output, errors.count("\n"), errors.startswith("error: --assume")) == (2, "", 1, True)


def test_a_billion_elements_and_steps_are_proved_refuted_and_replayed(run, tmp_path):
    n, t = 10**9, f"tensor<{10**9}xf32>"

    def loop(steps):
        return f"""func.func @f(%a: {t}) -> {t} {{
          %c0 = arith.constant 0 : index  %c1 = arith.constant 1 : index  %n = arith.constant {steps} : index
          %two = arith.constant 2.0 : f32
          %r = scf.for %i = %c0 to %n step %c1 iter_args(%t = %a) -> {t} {{
            %u = tensor.insert %two into %t[%i] : {t}
            scf.yield %u : {t}
          }}
          return %r : {t} }}"""

    splat = f"func.func @f(%a: {t}) -> {t} {{ %k = arith.constant dense<2.0> : {t}  return %k : {t} }}"
    assert run("check", *write_pair(".", "a", loop(n), splat))[0] == 0
    before, after = write_pair(".", "b", loop(n - 1), splat)
    (tmp_path / "found.jsonl").write_text(stored := run("check", before, after, "--json")[1])
    example = lines(stored)[0]["counterexample"]
    for side, file in (("before", before), ("after", after)):
        assert run("run", file, "--inputs", "found.jsonl")[:2] == (0, f"result 0 at [{n - 1}] = {example[side]}\n")
    command = ["run", after, "--inputs", "[null]"]
    assert run(*command, "--element", 5)[:2] == (0, "result 0 at [5] = 2.0\n")
    assert [run(*command, *more)[0] for more in ([], ["--element", n], ["--element", "1,1"])] == [3, 2, 2]


def test_the_timeout_holds_when_a_solver_never_returns(run, monkeypatch):
    from verif.prove import refinement

    # Like a call into C, this looks at no clock.
    monkeypatch.setattr(refinement, "check_functions", lambda *_: signal.pause())
    code, output, _ = run("check", *write_pair(".", "a", times(2)), "--timeout", 0.1)
    assert (code, "was stopped after" in output) == (3, True)


def test_a_function_that_runs_out_of_time_leaves_some_to_the_next(run, monkeypatch):
    from verif.prove import refinement

    real = refinement.check_functions

    def slow(before, after, options):
        if before.attributes["sym_name"].value == "hard":
            time.sleep(options.timeout)
        return real(before, after, options)

    monkeypatch.setattr(refinement, "check_functions", slow)
    pair = write_pair(".", "a", doubling("hard") + times(2), doubling("hard") + doubling())
    assert lines(run("check", *pair, "--json", "--timeout", 2)[1])[1]["verdict"] == "proved"


def test_output_is_whole_or_absent_and_never_the_input(tmp_path, monkeypatch):
    (source := tmp_path / "in.mlir").write_text("mine")
    (link := tmp_path / "link.mlir").symlink_to(source)
    with pytest.raises(InputError, match="also an input"):
        write_output(str(link), "new", [str(source)])
    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", lambda *_: os.close(-1))
        with pytest.raises(InputError, match="cannot be written"):
            write_output(str(source), "new")
    assert (source.read_text(), len(os.listdir(tmp_path))) == ("mine", 2)
    source.chmod(0o640)
    write_output(str(link), "new")
    assert (link.is_symlink(), source.read_text(), source.stat().st_mode & 0o777) == (True, "new", 0o640)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_keeps_the_results_and_leaves_no_process(tmp_path, number):
    write_pair(tmp_path, "a", times(2))
    # Nothing ever writes to this, so the run cannot end by itself before it is interrupted.
    write_pair(tmp_path, "z", times(2))[0].unlink()
    for name in "bcd":
        write_pair(tmp_path, name, times(2))
    os.mkfifo(tmp_path / "z.before.mlir")
    command = [*VERIF, "check", tmp_path, "--json", "-j1", "--no-cache", "--junit", tmp_path / "report.xml"]
    # A shell's background job ignores SIGINT, and would hand that on.
    heeding = partial(signal.signal, number, signal.SIG_DFL)
    with subprocess.Popen(command, stdout=PIPE, stderr=PIPE, text=True, preexec_fn=heeding) as process:
        assert json.loads(process.stdout.readline())["verdict"] == "proved"
        children = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(number)
        try:
            errors = process.communicate(timeout=60)[1]
        finally:
            process.kill()
    assert (process.returncode, "cut short" in errors) == (130, True)
    assert children
    assert not any(child.is_running() for child in children)
    assert ElementTree.parse(tmp_path / "report.xml").find(".//testcase[@name='@f']") is not None


@pytest.mark.parametrize("no_color", ["", "1"])
def test_a_terminal_gets_a_progress_bar_and_colour_unless_it_declines(tmp_path, no_color):
    write_pair(tmp_path, "a", times(2))
    ours, theirs = pty.openpty()
    code = "from verif.report import progress; progress._PATIENCE_SECONDS = 0; import verif.__main__"
    environment = os.environ | {"NO_COLOR": no_color, "TERM": "xterm", "TQDM_NCOLS": "80", "TQDM_NROWS": "24"}
    subprocess.run([sys.executable, "-c", code, "check", tmp_path], stdout=theirs, stderr=theirs, env=environment)
    os.close(theirs)
    shown = b""
    with suppress(OSError), open(ours, "rb", buffering=0) as terminal:
        while block := terminal.read(4096):
            shown += block
    assert b"1/1" in shown
    assert (b"\x1b[1;32mproved" in shown) == (not no_color)
