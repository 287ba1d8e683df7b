import subprocess
import sys

import pytest
from commandline import doubling, opaque, times, write_pair

import verif
from verif.testing import assert_refines


def outcomes(*sides, **options):
    return [(verdict.function, verdict.verdict) for verdict in verif.check_each(*sides, **options)]


def test_text_and_paths(tmp_path):
    assert verif.check(doubling(), times(2)).proved
    before, after = write_pair(tmp_path, "a", times(3))
    verdict = verif.check(before, after)
    assert (verdict.refuted, verdict.before, verdict.after) == (True, str(before), str(after))
    assert verdict.counterexample.names == ["%a"]


def test_functions_pair_by_name_and_the_worst_verdict_stands_for_all():
    before = doubling("a") + doubling("b") + doubling("c")
    after = times(3, "c") + opaque("b") + times(2, "a") + times(7, "new")
    assert outcomes(before, after) == [("a", "proved"), ("b", "unknown"), ("c", "refuted")]
    assert verif.check(before, after).function == "c"
    assert verif.check(before, after, function="@a").proved


def test_chunks_pair_in_order():
    before, after = "// -----\n".join([doubling()] * 2), times(2) + "// -----\n" + times(3)
    assert outcomes(before, after) == [("f", "proved"), ("f#2", "refuted")]
    assert outcomes(before, times(2)) == [("f", "proved"), ("f#2", "error")]


def test_one_file_holds_src_and_tgt():
    source = doubling("src") + times(2, "tgt") + doubling("src_1") + times(3, "tgt_1")
    assert outcomes(source) == [("src", "proved"), ("src_1", "refuted")]
    assert outcomes(doubling("src") + times(2, "tgt") + doubling("tgt_2"))[1] == ("tgt_2", "error")


def test_a_private_function_may_be_inlined_away():
    caller = "func.func @f(%a: i32) -> i32 { %r = call @g(%a) : (i32) -> i32  return %r : i32 }"
    before = caller + doubling("g").replace("@g", "private @g")
    assert outcomes(before, times(2)) == [("f", "proved")]
    assert outcomes(before, times(3)) == [("f", "refuted")]


@pytest.mark.parametrize(
    ("sides", "problem"),
    [
        ((doubling(), doubling("g")), "<before>:1:1: @f is missing from <after>"),
        ((doubling(), doubling().replace("i32", "i8")), "<after>:1:1: the signature of @f was .i32. -> i32"),
        ((doubling(),), "needs a @src and a @tgt"),
        ((doubling("src"),), "@src has no @tgt"),
        (("", ""), "nothing to check"),
        ((3, 4), "but got int"),
    ],
)
def test_bad_input_raises(sides, problem):
    with pytest.raises(verif.InputError, match=problem):
        verif.check(*sides)


def test_assert_refines():
    assert assert_refines(doubling(), times(2))[0].proved
    with pytest.raises(AssertionError, match=r"(?s)refuted \(value\).*%a = "):
        assert_refines(doubling(), times(3), allow_unknown=True)
    with pytest.raises(AssertionError, match=r"foreign\.twice"):
        assert_refines(doubling(), opaque())
    assert assert_refines(doubling(), opaque(), allow_unknown=True)[0].unknown
    with pytest.raises(verif.InputError):
        assert_refines(doubling(), doubling("g"), allow_unknown=True)


def test_the_pytest_plugin_collects_pairs_only_when_asked(tmp_path):
    for name, after in (("good", times(2)), ("bad", times(3)), ("open", opaque())):
        write_pair(tmp_path, name, after)

    def run(*flags):
        command = [sys.executable, "-m", "pytest", "-p", "no:hypothesispytest", *flags]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout

    assert "no tests ran" in run()
    output = run("--verif", "--verif-allow-unknown")
    assert "1 failed, 1 passed, 1 skipped" in output
    assert "refuted (value)" in output


def test_the_line_at_fault_is_the_op_that_gives_the_value_and_not_the_return():
    assert verif.check(doubling(), times(3)).location == "<after>:3:8"
    guarded = """func.func @f(%c: i1, %m: memref<2xi8>) {
      %k = arith.constant N : i8
      scf.if %c {
        affine.store %k, %m[0] : memref<2xi8>
      }
      return
    }"""
    assert verif.check(guarded.replace("N", "1"), guarded.replace("N", "2")).location == "<after>:4:9"
