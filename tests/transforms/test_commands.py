import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from commandline import program, verif
from transforms.samples import MATMUL, STATIC_MATMUL, TOTAL, match, script

from verif.cli.main import main


@pytest.fixture
def command(tmp_path, capsysbinary):
    """Runs a command on FILE in this process, and gives the exit code, the output and the messages."""

    def run(name, text, *flags):
        (tmp_path / "in.mlir").write_bytes(text.encode())
        code = main([name, str(tmp_path / "in.mlir"), *map(str, flags)])
        return code, *(stream.decode() for stream in capsysbinary.readouterr())

    return run


def test_split_keeps_the_rest_of_the_module_and_mlir_reads_it():
    rest = "memref.global @g : memref<2xi32> = dense<[1, 2]>\nfunc.func private @outside(f32)\n"
    done = verif("split", "-", "--dim", 0, "--at", "N floordiv 2", stdin=rest + MATMUL)
    assert done.returncode == 0 and done.stderr.startswith("proved")
    assert done.stdout.count("linalg.matmul") == 2 and "@g" in done.stdout and "@outside" in done.stdout
    subprocess.run([program("mlir-opt-22")], input=done.stdout, text=True, check=True, capture_output=True)


def test_files_as_people_save_them(command):
    flags = ("--dim", 1, "--at", "%p")
    assert command("split", "\ufeff// note\r\n" + MATMUL.replace("\n", "\r\n"), *flags) == command(
        "split", MATMUL, *flags
    )


def test_op_chooses_among_chunks(command):
    text = f"{MATMUL}// -----\n{STATIC_MATMUL}"
    code, _, messages = command("split", text, "--dim", 0, "--at", 4)
    assert code == 2 and re.search(r"linalg.matmul:0 \(at .*:2:8\), linalg.matmul:1 \(at .*:7:8\)", messages)
    code, output, _ = command("split", text, "--dim", 0, "--at", 4, "--op", "linalg.matmul:1")
    assert code == 0 and [chunk.count("linalg.matmul") for chunk in output.split("// -----")] == [1, 2]


def test_an_empty_part(command):
    code, output, messages = command("split", STATIC_MATMUL, "--dim", 0, "--at", -1)
    assert (code, output.count("linalg.matmul")) == (0, 1) and "left as it is" in messages


def test_a_refusal_writes_nothing(command, tmp_path):
    out = tmp_path / "out.mlir"
    out.write_text("kept")
    code, output, messages = command("split", TOTAL, "--dim", 1, "--at", 1, "-o", out)
    assert (code, output, out.read_text()) == (1, "", "kept") and "--reassociate allows" in messages
    assert command("split", TOTAL, "--dim", 1, "--at", 1, "-o", out, "--reassociate")[0] == 0
    assert out.read_text().count("linalg.reduce") == 2


def test_the_input_is_never_overwritten(command, tmp_path):
    assert command("split", MATMUL, "--dim", 0, "--at", 1, "-o", tmp_path / "in.mlir")[0] == 2
    assert (tmp_path / "in.mlir").read_text() == MATMUL


def test_apply(command, tmp_path):
    steps = script(match("%op", "linalg.matmul"), "%g = transform.structured.generalize %op : (!T) -> !T")
    (tmp_path / "steps.mlir").write_text(steps)
    for text, *flags in (
        (MATMUL, "--script", tmp_path / "steps.mlir"),
        (MATMUL + steps,),
        (MATMUL, "--rewrite", "generalize"),
    ):
        code, output, _ = command("apply", text, *flags)
        assert code == 0 and "linalg.generic" in output


@pytest.mark.parametrize(("flags", "message"), [((), "has no script"), (("--rewrite", "nope"), "no rewrite 'nope'")])
def test_apply_without_a_known_request(command, flags, message):
    code, output, messages = command("apply", MATMUL, *flags)
    assert (code, output) == (2, "") and message in messages


def test_import_loads_no_transform():
    code = "import sys, verif; assert not [name for name in sys.modules if name.startswith(('verif.', 'iree'))]"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_documented_extension(tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "extending.md").read_text()
    code, entry = re.search(r"```python\n(.*?)```", page, re.S)[1], re.search(r"^(\S+) = \"(\S+)\"", page, re.M)
    (tmp_path / "my_rewrites.py").write_text(code)
    (tmp_path / "mine-1.dist-info").mkdir()
    (tmp_path / "mine-1.dist-info" / "METADATA").write_text("Name: mine\nVersion: 1\n")
    (tmp_path / "mine-1.dist-info" / "entry_points.txt").write_text(f"[verif.transforms]\n{entry[1]} = {entry[2]}\n")
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    assert entry[1] in verif("apply", "--list", env=environment).stdout
    text = """func.func @f(%a: i32, %b: i32) -> i32 {
      %x = arith.addi %a, %b : i32
      %y = arith.subi %x, %b : i32
      return %y : i32
    }"""
    done = verif("apply", "-", "--rewrite", entry[1], stdin=text, env=environment)
    assert "arith.addi %arg1, %arg0" in done.stdout and "arith.subi %0, %arg1" in done.stdout
    assert done.returncode == 0 and "skipped: refuted" in done.stderr
