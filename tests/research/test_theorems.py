import inspect
import json
from functools import cache
from importlib import import_module

import pytest
from commandline import verif as run

from verif.prove.shipped import shipped
from verif.prove.theorems import theorem
from verif.prove.theorems.checking import check
from verif.prove.theorems.library import load
from verif.transforms import registry
from verif.transforms.patterns import indices
from verif.transforms.structured import formulas

STRUCTURED = "split peel peel-loop tile tile-forall tile-multi-size tile-continuous fuse-producer make-independent"


@cache
def theorems():
    return {each.name: each for each in load(shipped("proofs"))}


def verdict(state):
    outcome = check(theorem()(state), 20)
    return f"{outcome.verdict}: {outcome.reason}"


def test_all_are_proved():
    done = run("prove", "--json")
    found = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(each["theorem"], each["verdict"]) for each in found] == [(name, "proved") for name in theorems()]
    assert done.returncode == 0


def test_every_rewrite_has_a_theorem():
    built_in = {name for table in registry._tables() for name in table}
    assert built_in | set(STRUCTURED.split()) <= {name for each in theorems().values() for name in each.about}


@pytest.mark.parametrize(
    ("module", "function", "right", "wrong", "name"),
    [
        (formulas, "split_parts", "offset = offset + size", "offset = offset + size + 1", "split"),
        (
            formulas,
            "split_parts",
            "clamp(chunk, 0, extent - offset, order)",
            "order.min(chunk, extent - offset)",
            "split",
        ),
        (formulas, "loop_parts", "ceildiv(point - lower, step)", "(point - lower) // step", "split-loop"),
        (formulas, "tile_size", "extent - offset", "extent - offset - 1", "tile"),
        (formulas, "thread_tile", "order.min(thread * step, extent)", "thread * step", "tile-by-threads"),
        (formulas, "multi_sizes", "(tiles - units % tiles) * low", "units % tiles * low", "multi-size-tiles"),
        (formulas, "continuous_sizes", "rest % size", "rest - size", "continuous-tiles"),
        (formulas, "peel_point", "lower + span", "span", "peel-loop"),
        (formulas, "window", "constant - lead +", "constant +", "window"),
        (formulas, "clipped", "dim - start", "dim", "clipped-window"),
        (formulas, "pad_window", "clamp(offset - low,", "clamp(offset,", "pad-of-slice"),
        (formulas, "pack_window", "offset * tile", "offset", "pack-of-slice"),
        (formulas, "row_corner", "at if", "at + 1 if", "decompose-window"),
        (formulas, "widened_offset", "widest - low", "low", "make-independent"),
        (indices, "compose", "position(outer, inner.offset)", "outer.offset + inner.offset", "merge-extracts"),
        (indices, "position", "taken.offset +", "1 + taken.offset +", "fold-into-transfer"),
        (indices, "stitched_index", "position(taken, counter)", "taken.offset + counter", "stitch"),
        (indices, "collapsed_range", "shape[1:]", "shape", "box-as-slice"),
        (indices, "expanded_ranges", "taken.offset // row", "taken.offset", "slice-as-box"),
        (indices, "digits", "in reversed(basis)", "in basis", "digits-are-right"),
        (indices, "cut_basis", "basis[at + 1 :]", "basis[at:-1]", "cancel-delinearize"),
        (indices, "merge_digits", "[1, *basis]", "[*basis, 1]", "cancel-linearize"),
        (indices, "drop_digits", "basis[digit - 1]", "basis[digit - 2]", "drop-digits"),
        (indices, "concat_offsets", "[0,", "[1,", "concatenation"),
        ("verif.core.integers", "divide", "low.hi < common", "low.hi <= common", "common-factor"),
        ("verif.core.integers", "ceil_divide", "dividend - 1", "dividend", "ceiling"),
    ],
    ids=lambda value: value if isinstance(value, str) and " " not in value else "",
)
def test_a_slip_in_the_code_refutes_its_theorem(module, function, right, wrong, name, monkeypatch):
    module = import_module(module) if isinstance(module, str) else module
    source, scope = inspect.getsource(getattr(module, function)), {}
    assert right in source
    exec(source.replace(right, wrong), vars(module), scope)
    monkeypatch.setattr(module, function, scope[function])
    assert check(theorems()[name], 20).verdict == "refuted"


def test_a_side_condition_that_is_not_needed_fails_its_control():
    def state(s):
        (x,) = s.integers("x")
        s.requires("x > 0", x > 0)
        s.claim("square", x * x >= 0)

    assert verdict(state).startswith("unknown: the control failed")


def test_hypotheses_that_contradict_each_other_prove_nothing():
    def state(s):
        (x,) = s.integers("x")
        s.given(x > 0, x < 1)
        s.claim("anything", x == 5)

    assert "contradict" in verdict(state)


def test_a_claim_must_not_divide_by_zero():
    def state(s):
        x, d = s.integers("x d")
        s.given(d >= 0)
        s.claim("itself", x // d == x // d)

    assert verdict(state).startswith("refuted") and "d = 0" in verdict(state)


def test_a_lemma_is_not_taken_on_trust():
    def state(s):
        (x,) = s.integers("x")
        s.use(lambda n: n > 0, x)
        s.claim("positive", x > 0)

    assert verdict(state).startswith("refuted")


def test_a_lemma_cannot_capture_an_unknown():
    def state(s):
        a, b = s.vector("x", 2)
        s.use(lambda n: n == a, b)
        s.claim("all are equal", a == b)

    assert verdict(state).startswith("error")


def test_each_form_of_a_lemma_is_proved():
    def ends_agree(*numbers):
        return numbers[0] == numbers[-1]

    def state(s):
        a, b = s.integers("a b")
        s.use(ends_agree, a, b)
        s.use(ends_agree, a)
        s.claim("all are equal", a == b)

    assert verdict(state).startswith("refuted")


@pytest.mark.parametrize("assume", [lambda s, fact: s.given(fact), lambda s, fact: s.requires("it", fact)])
@pytest.mark.parametrize(("wanted", "outcome"), [(divmod(1, -2), "proved"), ((0, 1), "refuted")])
def test_a_hypothesis_divides_as_python_does(assume, wanted, outcome):
    def state(s):
        x, q, r = s.integers("x q r")
        assume(s, (x == 1) & (q == x // -2) & (r == x % -2))
        s.claim("1 by -2", (q == wanted[0]) & (r == wanted[1]))

    assert verdict(state).startswith(outcome)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("s.claim('range', 0 <= x < 5)", "rule.py:5: TypeError: a formula has no truth value"),
        ("s.integers('a|b')", "is not a name"),
        ("s.claim('mixed', x == s.values('v')[0])", "ill-typed"),
        ("pass", "claims nothing"),
        ("raise SystemExit(0)", "rule.py:5: SystemExit"),
        ("s.claim('same', x == x)\n@theorem\ndef other(s): pass", "rule.py:6: TypeError: write `@theorem()`"),
        ("s.claim(", "rule.py:5: SyntaxError"),
    ],
)
def test_a_mistake_in_a_file_is_one_message(line, message, tmp_path):
    head = "from verif.prove.theorems import theorem\n@theorem()\ndef rule(s):\n    (x,) = s.integers('x')\n"
    (tmp_path / "rule.py").write_text(f"{head}    {line}\n")
    done = run("prove", tmp_path / "rule.py")
    assert done.returncode == 2 and message in done.stdout + done.stderr


def test_cvc5_agrees():
    pytest.importorskip("cvc5")
    done = run("prove", "--only", "split", "--recheck", "--json")
    last = json.loads(done.stdout.splitlines()[-1])
    assert done.returncode == 0 and last["confirmed"] > 50 and not last["doubts"]
