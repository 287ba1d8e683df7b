import hashlib
import json
import shutil

import pytest
from commandline import doubling, times, write_pair
from commandline import verif as run

pytest.importorskip("cvc5")


SUM = """func.func @"../m"(%a: i32, %b: i32) -> i32 {
  %both = arith.andi %a, %b : i32
  %either = arith.ori %a, %b : i32
  %r = arith.addi %a, %b : i32
  return %r : i32
}"""


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("certificates")
    write_pair(folder / "pairs", "same", doubling())
    write_pair(folder / "pairs", "wrong", times(3))
    write_pair(folder / "pairs", "bits", SUM.replace("addi %a, %b", "addi %both, %either"), SUM)
    assert run("check", folder / "pairs", "--certificate", folder / "out").returncode == 1
    return folder / "out"


@pytest.fixture
def certificate(written, tmp_path):
    return shutil.copytree(next(written.glob("___m-*")), tmp_path / "copy")


def manifest_of(folder):
    return json.loads((folder / "manifest.json").read_text())


def with_question(folder, text):
    """Puts another question in place of one, as a faulty solver would have left it."""
    manifest, file = manifest_of(folder), next(folder.glob("*.smt2"))
    file.write_text(text)
    manifest["sha256"][file.name] = hashlib.sha256(text.encode()).hexdigest()
    (folder / "manifest.json").write_text(json.dumps(manifest))


def test_each_proof_has_one_and_cvc5_confirms_them(written):
    assert sorted(manifest_of(folder)["function"] for folder in written.iterdir()) == ["../m", "f"]
    done = run("prove", "--recheck", written, "--json")
    found = json.loads(done.stdout)
    assert (done.returncode, found["doubts"], found["certificates"]) == (0, [], 2)
    assert found["confirmed"] == len(list(written.rglob("*.smt2"))) > 0


def test_the_manifest_says_what_each_step_rests_on(written, certificate):
    assert {step["rests_on"] for step in manifest_of(next(written.glob("f-*")))["steps"]} == {"the normaliser alone"}
    asking = [step for step in manifest_of(certificate)["steps"] if step["rests_on"] == "these questions"]
    assert asking and all((certificate / each["file"]).exists() for step in asking for each in step["questions"])


CUBES = "(assert (and (> x 0) (> y 0) (= (+ (* x x x) (* y y y)) (* z z z))))"


@pytest.mark.parametrize(
    ("question", "code", "finding"),
    [("(assert (> x 0))", 1, "disagreed"), (CUBES, 3, "timed out"), ("(assert (> w", 2, "unreadable")],
)
def test_what_cvc5_does_not_confirm_is_reported_as_such(certificate, question, code, finding):
    with_question(certificate, "".join(f"(declare-const {name} Int)" for name in "xyz") + question)
    done = run("prove", "--recheck", certificate, "--timeout", 0.5)
    assert done.returncode == code and f"{finding}: {certificate}" in done.stdout


def test_a_question_cannot_write_a_file(certificate, tmp_path):
    with_question(certificate, f'(set-option :regular-output-channel "{tmp_path / "made"}")(assert false)(check-sat)')
    assert run("prove", "--recheck", certificate).returncode == 0 and not (tmp_path / "made").exists()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: next(folder.glob("*.smt2")).write_text("(assert false)"), "has changed"),
        (lambda folder: next(folder.glob("*.smt2")).unlink(), "cannot be read"),
        (lambda folder: (folder / "manifest.json").write_text('{"format": 99}'), "format 99"),
        (lambda folder: (folder / "manifest.json").write_text("[1"), "not a sound certificate"),
        (lambda folder: (folder / "manifest.json").unlink(), "has no certificate"),
    ],
)
def test_damage_is_an_error(certificate, damage, message):
    damage(certificate)
    done = run("prove", "--recheck", certificate)
    assert done.returncode == 2 and message in done.stderr


def test_a_place_that_cannot_be_written_is_an_error(tmp_path):
    before, after = write_pair(tmp_path, "a", times(2))
    done = run("check", before, after, "--certificate", before)
    assert done.returncode == 2 and before.read_text() == doubling()
