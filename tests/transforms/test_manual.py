"""The Python examples of the manual run as they are printed."""

import re
from pathlib import Path

from transforms.samples import count

import verif

DOCS = Path(__file__).parents[2] / "docs"
KERNEL = """
func.func @first() { return }
func.func @second(%t: tensor<3x4xi32>, %i: index) -> (tensor<2xi32>, index) {
  %flat = tensor.collapse_shape %t [[0, 1]] : tensor<3x4xi32> into tensor<12xi32>
  %some = tensor.extract_slice %flat[1] [9] [1] : tensor<12xi32> to tensor<9xi32>
  %few = tensor.extract_slice %some[2] [2] [3] : tensor<9xi32> to tensor<2xi32>
  %same = arith.maxsi %i, %i : index
  return %few, %same : tensor<2xi32>, index
}"""


def run_page(name):
    names = {"verif": verif, "Path": Path}
    for block in re.findall(r"```python\n(.*?)```", (DOCS / name).read_text(), re.DOTALL):
        exec(block, names)
    return names


def test_transforms(capsys):
    names = run_page("transforms.md")
    printed = verif.Schedule(capsys.readouterr().out)
    inside = printed.find_all("linalg.fill", "linalg.matmul", "linalg.tanh", within=printed.find("scf.forall"))
    assert [each.name for each in inside] == ["linalg.fill", "linalg.matmul", "linalg.matmul", "linalg.tanh"]
    assert names["matmul"].name == "linalg.matmul"


def test_rewrites(tmp_path, monkeypatch):
    (tmp_path / "kernel.mlir").write_text(KERNEL)
    monkeypatch.chdir(tmp_path)
    schedule = run_page("rewrites.md")["schedule"]
    assert count(schedule, "tensor.collapse_shape", "scf.for", "arith.maxsi") == 0 and not schedule.skipped
    assert verif.check(KERNEL, str(schedule)).proved
