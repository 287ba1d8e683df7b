import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from commandline import VERIF, doubling, lines, program, times, verif

from verif.batch.passes import pairs_of_run
from verif.batch.records import Record
from verif.batch.tool import Invocation, find_tool

GUIDE = Path(__file__).parents[2] / "docs" / "ci.md"

#: Released MLIR clamps a split point only from above, so this script miscompiles at a negative one.
SPLIT = """
func.func @negate(%t: tensor<?xf32>, %p: index) -> (tensor<?xf32>, index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %also_one = arith.constant 1 : index
  %scaled = arith.muli %p, %one : index
  %point = arith.subi %scaled, %also_one : index
  %r = linalg.negf ins(%t : tensor<?xf32>) outs(%t : tensor<?xf32>) -> tensor<?xf32>
  return %r, %point : tensor<?xf32>, index
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!transform.any_op) -> !transform.any_op
    %at = transform.structured.match ops{["arith.subi"]} in %root : (!transform.any_op) -> !transform.any_op
    %parts = transform.structured.split %op after %at {dimension = 0} : !transform.any_op, !transform.any_op
    transform.yield
  }
}
"""
FIVE_PASSES = ["--linalg-generalize-named-ops", "--symbol-dce", "--transform-interpreter", "--cse", "--canonicalize"]
CHUNKS = "// -----\n".join([times(1), "func.func @broken(\n", times(2) + times(1, "g"), times(0)])


def steps(tmp_path, source, *flags):
    (path := tmp_path / "a.mlir").write_text(source)
    return list(pairs_of_run(Invocation(find_tool(None), [*flags, str(path)]), succeeded=True))


def test_the_pass_at_fault_is_named_with_the_ir_on_both_sides():
    done = verif("opt", "--tool", program("mlir-opt-22"), *FIVE_PASSES, stdin=SPLIT)
    assert done.returncode == 1
    assert "first at fault: pass 3, transform-interpreter\n" in done.stderr
    assert done.stderr.count("refuted (") == 1
    before, after = done.stderr.split("\n  <before transform-interpreter>\n")[1].split("\n  <after transform-")
    assert "%p: index" in before
    assert ("extract_slice" in before, "extract_slice" in after) == (False, True)


@pytest.mark.parametrize(
    ("source", "flags", "status"),
    [
        (CHUNKS, ["-split-input-file", "-canonicalize"], 1),
        (times(1), ["--pass-pipeline", "builtin.module(func.func(canonicalize))", "--mlir-print-debuginfo", "-"], 0),
        (times(1), ["--canonicalize", "--mlir-print-ir-after=canonicalize", "--mlir-disable-threading"], 0),
        (
            times(1) + "// -----\n// expected-error @+1 {{undeclared}}\nfunc.func @f() { return %x : i1 }",
            ["--split-input-file", "--verify-diagnostics", "--canonicalize"],
            0,
        ),
        (times(1), [], 0),
        ("", ["--no-such-pass"], 1),
        ("", ["none.mlir"], 1),
    ],
)
def test_output_and_failure_are_the_tools_own(source, flags, status):
    tool = program("mlir-opt-22")
    plain = subprocess.run([tool, *flags], input=source, capture_output=True, text=True)
    done = verif("opt", *flags, stdin=source, env=os.environ | {"VERIF_OPT_TOOL": tool})
    assert (done.stdout, done.returncode, plain.returncode) == (plain.stdout, status, status)
    assert done.stderr.startswith(plain.stderr)
    assert ("1 proved" in done.stderr) == (status == 0 and bool(flags))


def test_the_bundled_tool_may_write_over_its_input(tmp_path):
    (path := tmp_path / "a b.mlir").write_text(times(1))
    done = verif("opt", "-o", path, "--json", path, "--canonicalize")
    assert (done.returncode, done.stdout, "muli" in path.read_text()) == (0, "", False)
    (line,) = lines(done.stderr.rpartition("}")[0] + "}")
    assert (line["verdict"], line["pass"], line["file"]) == ("proved", "canonicalize", str(path))


def test_only_functions_that_changed_are_paired_and_each_knows_its_line(tmp_path):
    found = steps(tmp_path, CHUNKS, "--split-input-file", "--pass-pipeline=builtin.module(func.func(cse,canonicalize))")
    seen = [(pair.function, pair.origin.line, pair.origin.position, pair.origin.repeat) for pair in found]
    assert seen == [("f", 1, 2, 0), ("g", 14, 2, 0), ("f", 20, 2, 2)]


def test_a_caller_is_checked_with_what_it_calls(tmp_path):
    caller = "func.func @f(%x: i32) -> i32 { %r = func.call @g(%x) : (i32) -> i32  return %r : i32 }\n"
    found = steps(tmp_path, f"module @inner {{\n{caller}{times(1, 'g')}{doubling('h')}}}", "--canonicalize")
    assert [pair.function for pair in found] == ["f", "g"]
    assert [("@g(%arg0" in side.text(), "@h" in side.text()) for side in found[0].sides] == [(True, False)] * 2


@pytest.mark.parametrize(
    ("source", "flag", "reason"),
    [
        (doubling(), "--convert-func-to-llvm", "turns it into llvm.func"),
        (
            "func.func @f(%t: tensor<2xi8>) { return }",
            "--one-shot-bufferize=bufferize-function-boundaries",
            "changes the signature",
        ),
        ("%k = arith.constant 1 : i32", "--canonicalize", "changes arith.constant"),
    ],
)
def test_what_cannot_be_compared_is_unknown(tmp_path, source, flag, reason):
    (path := tmp_path / "a.mlir").write_text(source)
    (record,) = pairs_of_run(Invocation([program("mlir-opt-22")], [str(path), flag]), succeeded=True)
    assert isinstance(record, Record)
    assert record.verdict.unknown
    assert reason in record.verdict.reason


def test_a_tool_that_hides_its_passes_is_unknown():
    tool = shlex.join([sys.executable, "-c", "print('module {}')"])
    done = verif("opt", "--tool", tool, "--cse", "--verify-diagnostics", stdin=doubling())
    assert (done.returncode, done.stdout) == (3, "module {}\n")
    assert verif("opt", "--tool", "no-such-opt").returncode == 2


def test_an_empty_value_is_a_value():
    assert "1 proved" in verif("opt", "--tool", "", "--canonicalize", stdin=times(1)).stderr


def test_an_input_that_only_the_tool_can_find_is_unknown(tmp_path):
    (tmp_path / "a.mlir").write_text(times(1))
    (tmp_path / "flags").write_text("a.mlir --canonicalize")
    done = verif("opt", "@flags", cwd=tmp_path)
    assert (done.returncode, "func.func" in done.stdout, "no pass was checked" in done.stderr) == (3, True, True)
    assert verif("opt", "--version").returncode == 0


def test_the_guides_line_checks_a_lit_suite_and_a_baseline_adopts_it(tmp_path):
    pytest.importorskip("lit")
    tool, file_check = program("mlir-opt-22"), program("FileCheck")
    (line,) = re.findall(r"^config\.substitutions.*", GUIDE.read_text(), re.MULTILINE)[:1]
    (suite := tmp_path / "suite").mkdir()
    (suite / "good.mlir").write_text(
        f"// RUN: mlir-opt %s -canonicalize | {file_check} %s\n// CHECK: return\n{times(1)}"
    )
    (suite / "bad.mlir").write_text(
        f"// RUN: mlir-opt %s -transform-interpreter | {file_check} %s\n// CHECK: slice{SPLIT}"
    )

    def lit(flags):
        command = f"{shlex.join(VERIF)} opt --tool {tool} --log {tmp_path}/log {flags}"
        (suite / "lit.cfg.py").write_text(
            "import lit.formats, os\nconfig.name = 'suite'\nconfig.suffixes = ['.mlir']\n"
            "config.test_format = lit.formats.ShTest()\nconfig.environment.update(os.environ)\n"
            + re.sub(r'"verif opt[^"]*"', repr(command), line)
        )
        code = "from lit.main import main; main()"
        return subprocess.run([sys.executable, "-c", code, "-j1", suite], capture_output=True, text=True).stdout

    assert re.findall(r"^(PASS|FAIL): suite :: (\w+)", lit(""), re.MULTILINE) == [("FAIL", "bad"), ("PASS", "good")]
    report = verif("report", tmp_path / "log", "--html", tmp_path / "page.html")
    assert (report.returncode, "1 proved, 1 refuted" in report.stderr) == (1, True)
    assert re.search(r"^transform-interpreter +1 refuted$", report.stdout, re.MULTILINE)
    assert "tensor.extract_slice" in (tmp_path / "page.html").read_text()

    assert verif("report", tmp_path / "log", "--baseline", tmp_path / "known.json").returncode == 0
    assert "FAIL" not in lit(f"--baseline {tmp_path}/known.json")
    assert len(os.listdir(tmp_path / "log")) == 2


def test_the_guides_workflow_passes_actionlint():
    (workflow,) = re.findall(r"```yaml\n(.*?)```", GUIDE.read_text(), re.DOTALL)
    done = subprocess.run([program("actionlint"), "-"], input=workflow, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")
