"""The fixed point, its scope, and what happens to a match that is not proved."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from patterns.kit import count, evaluate, function, numbered

import verif
from verif.mlir.bindings import walk
from verif.transforms import build
from verif.transforms.patterns import sets
from verif.transforms.patterns.driver import Candidate, apply_patterns, pattern
from verif.transforms.patterns.views import EXTRACT
from verif.transforms.schedule import Schedule

DOCS = Path(__file__).parents[2] / "docs" / "rewrites.md"


def chain(length):
    lines = (
        f"%s{k + 1} = tensor.extract_slice %s{k}[1] [{19 - k}] [1] : tensor<{20 - k}xi32> to tensor<{19 - k}xi32>"
        for k in range(length)
    )
    return function("%s0: tensor<20xi32>", "\n".join(lines), **{f"s{length}": f"tensor<{20 - length}xi32>"})


def test_reaches_the_fixed_point_with_one_proof_for_each_application():
    schedule = Schedule(chain(6))
    assert schedule.merge_slices() == len(schedule.verdicts) == 5
    assert (count(schedule, EXTRACT), schedule.merge_slices()) == (1, 0)
    assert evaluate(schedule, numbered(20))[0].tolist() == list(range(7, 21))


def test_only_the_given_ops_and_what_they_become_are_rewritten():
    schedule = Schedule(chain(5))
    outcome = apply_patterns(schedule.gate, sets.MERGE_SLICES, [schedule.find(f"{EXTRACT}:2").op])
    assert (outcome.applied, [op.name for op in outcome.created], count(schedule, EXTRACT)) == (2, [EXTRACT], 3)


def test_within_keeps_to_one_function():
    schedule = Schedule(chain(2) + chain(2).replace("@f", "@g"))
    assert schedule.merge_slices(schedule.find("func.func:1")) == 1
    assert len(schedule.find_all(EXTRACT, within=schedule.find("func.func:0"))) == 2


@pattern("arith.addi", "arith.subi")
def swap(op):
    yield Candidate(lambda: [build.op(op.name, list(op.operands)[::-1], [op.result.type]).result])


def test_a_wrong_pattern_is_skipped_with_its_place_and_name():
    schedule = Schedule(function("%a: i8, %b: i8", "%x = arith.subi %a, %b : i8", x="i8"))
    before = str(schedule)
    assert (schedule.apply_patterns([swap]), str(schedule)) == (0, before)
    (skipped,) = schedule.skipped
    assert re.search(r":2:\d+: arith.subi: swap: ", skipped.reason)


def test_a_pattern_that_undoes_itself_is_stopped():
    schedule = Schedule(function("%a: i8, %b: i8", "%x = arith.addi %a, %b : i8", x="i8"))
    assert schedule.apply_patterns([swap]) > 0
    assert ["undoing" in verdict.reason for verdict in schedule.skipped] == [True]


def test_a_match_outside_any_function_is_skipped():
    schedule = Schedule(
        "%a = tensor.empty() : tensor<2xi8>\n%b = tensor.concat dim(0) %a : (tensor<2xi8>) -> tensor<2xi8>"
    )
    assert (schedule.decompose_concat(), len(schedule.skipped)) == (0, 1)


def test_an_op_is_tried_again_when_its_operand_loses_a_use():
    body = """%e = tensor.empty() : tensor<8xi32>
        %a = tensor.extract_slice %e[0] [2] [1] : tensor<8xi32> to tensor<2xi32>
        %m = tensor.insert_slice %x into %e[0] [8] [1] : tensor<8xi32> into tensor<8xi32>
        %b = tensor.insert_slice %m into %t[1] [8] [1] : tensor<8xi32> into tensor<9xi32>"""
    schedule = Schedule(function("%x: tensor<8xi32>, %t: tensor<9xi32>", body, a="tensor<2xi32>", b="tensor<9xi32>"))
    assert schedule.apply_patterns([sets.fold_empty(single_use_only=True), *sets.MERGE_SLICES]) == 2
    assert EXTRACT not in [op.name for op in walk(schedule.module)]


def apply(text, *flags):
    return subprocess.run(
        [sys.executable, "-m", "verif", "apply", "-", *flags], input=text, capture_output=True, text=True
    )


def test_the_command_reports_a_skipped_match_and_exits_0():
    body = """%x = affine.linearize_index [%a, %b] by (8) : index
        %p, %q = affine.delinearize_index %x into (8) : index, index
        %r = affine.linearize_index [%b] by (3) : index"""
    text = function("%a: index, %b: index", body, p="index", r="index")
    done = apply(text, "--rewrite", "fold-index-ops")
    assert (done.returncode, done.stdout.count("affine.")) == (0, 2)
    assert "cancel-delinearize" in done.stderr
    assert verif.check(text, done.stdout).proved


@pytest.mark.parametrize(("option", "left"), [("", 0), ("{fold_single_use_only = true}", 1)])
def test_a_script_passes_its_options(option, left):
    body = (
        "%e = tensor.empty() : tensor<8xi32>\n%s = tensor.extract_slice %e[0] [2] [1] : tensor<8xi32> to tensor<2xi32>"
    )
    script = f"""module attributes {{transform.with_named_sequence}} {{
      transform.named_sequence @__transform_main(%root: !transform.any_op {{transform.readonly}}) {{
        %f = transform.structured.match ops{{["func.func"]}} in %root : (!transform.any_op) -> !transform.any_op
        transform.apply_patterns to %f {{
          transform.apply_patterns.tensor.fold_tensor_empty {option}
        }} : !transform.any_op
        transform.yield
      }}
    }}"""
    done = apply(function("", body, e="tensor<8xi32>", s="tensor<2xi32>") + script)
    assert (done.returncode, done.stdout.count(EXTRACT)) == (0, left)


def test_the_slip_in_the_manual_is_refuted_and_its_repair_is_proved():
    (pair,) = [block for block in re.findall(r"```mlir\n(.*?)```", DOCS.read_text(), re.DOTALL) if "@tgt" in block]
    assert verif.check(pair).refuted
    assert verif.check(pair.replace("delinearize_index %i ", "delinearize_index %row ")).proved
