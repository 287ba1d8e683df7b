"""Runs the examples of the guides. In an output, `...` stands for any text."""

import doctest
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from commandline import VERIF

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("page", ["README.md", "docs/split-points.md", "docs/research.md", "models/README.md"])
def test_examples(page, tmp_path, monkeypatch):
    pytest.importorskip("cvc5")
    (tmp_path / "models").symlink_to(ROOT / "models")
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```(console|python)\n(.*?)```", (ROOT / page).read_text(), re.S)
    assert blocks
    for language, text in blocks:
        if named := re.match(r"# (\w+\.py)\n", text):
            Path(named[1]).write_text(text)
        elif language == "python":
            exec(text, {})
        for command, expected in re.findall(r"^\$ verif (.*)\n((?:(?!\$ ).*\n)*)", text, re.M):
            line = f"{shlex.join(VERIF)} {command}"
            done = subprocess.run(line, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
            assert done.returncode == expected.startswith("refuted"), done.stdout
            assert doctest.OutputChecker().check_output(expected, done.stdout, doctest.ELLIPSIS), done.stdout
