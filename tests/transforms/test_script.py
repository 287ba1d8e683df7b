import pytest
from transforms.samples import LAYER, LAYER_INPUTS, MATMUL, STATIC_MATMUL, TOTAL, assert_same, count, match, script

import verif
from verif.transforms.handles import StaleHandle

MATCH = match("%op", "linalg.matmul")
GENERALIZE = "%g = transform.structured.generalize %op : (!T) -> !T"


def applied(text, *steps, **options):
    schedule = verif.Schedule(text, **options)
    schedule.run_script(script(*steps))
    return schedule


def test_parameters_multi_way_split_and_foreach():
    schedule = applied(
        STATIC_MATMUL,
        MATCH,
        "%sizes, %chunks = transform.structured.continuous_tile_sizes %op {dimension = 0, target_size = 5}",
        "  : (!T) -> !transform.param<i64>",
        "%parts = transform.structured.split %op after %chunks {dimension = 0, multiway} : !T, !transform.param<i64>",
        "transform.foreach %parts, %sizes : !T, !transform.param<i64> {",
        "^bb0(%part: !T, %size: !transform.param<i64>):",
        "  %t, %l = transform.structured.tile_using_for %part tile_sizes [%size]",
        "    : (!T, !transform.param<i64>) -> (!T, !T)",
        "}",
    )
    assert [each.op.result.type.shape[0] for each in schedule.find_all("linalg.matmul")] == [5, 2]


def test_an_empty_part_gives_an_empty_handle():
    schedule = applied(
        STATIC_MATMUL,
        MATCH,
        "%parts = transform.structured.split %op after 0 {dimension = 0} : !T",
        "%low, %high = transform.split_handle %parts : (!T) -> (!T, !T)",
        "%t, %l = transform.structured.tile_using_for %low tile_sizes [2] : (!T) -> (!T, !T)",
        "%g = transform.structured.generalize %high : (!T) -> !T",
    )
    assert (count(schedule, "scf.for"), count(schedule, "linalg.generic")) == (0, 1)


def test_handles_and_parameters_cross_to_mlir_and_back():
    schedule = applied(
        LAYER,
        match("%square", "linalg.square"),
        match("%fill", "linalg.fill"),
        "%value = transform.get_operand %square[0] : (!T) -> !transform.any_value",
        "%op = transform.get_defining_op %value : (!transform.any_value) -> !T",
        GENERALIZE,
        "%i = transform.structured.interchange %g iterator_interchange = [1, 0, 2] : (!T) -> !T",
        "%both = transform.merge_handles %i, %fill : !T",
        "%two = transform.num_associations %both : (!T) -> !transform.param<i64>",
        "%t, %l = transform.structured.tile_using_for %both tile_sizes [%two]",
        "  : (!T, !transform.param<i64>) -> (!T, !T)",
    )
    assert count(schedule, "scf.for") == 2 and "verif.mark" not in str(schedule)
    assert_same(LAYER, schedule, LAYER_INPUTS)


def test_a_foreign_op_passes_the_same_gate():
    steps = (
        match("%op", "linalg.reduce"),
        GENERALIZE,
        "%i = transform.structured.interchange %g iterator_interchange = [1, 0] : (!T) -> !T",
    )
    schedule = verif.Schedule(TOTAL)
    with pytest.raises(verif.Refused, match=r":5:6: transform\.structured\.interchange: ") as refusal:
        schedule.run_script(script(*steps))
    assert refusal.value.verdict.kind == "reassociation" and "(d1, d0)" not in str(schedule)
    assert "(d1, d0)" in str(applied(TOTAL, *steps, reassociate=True))


def test_a_foreign_op_may_not_change_a_signature():
    with pytest.raises(verif.Refused, match="signature would change"):
        applied(
            MATMUL,
            '%m = transform.apply_registered_pass "one-shot-bufferize"',
            '  with options = {"bufferize-function-boundaries" = true}',
            "  to %root : (!T) -> !T",
        )


def test_a_failure_in_mlir_names_the_step():
    with pytest.raises(verif.Refused, match=r":4:6: transform\.structured\.interchange: MLIR's interpreter failed"):
        applied(
            MATMUL, MATCH, "%i = transform.structured.interchange %op iterator_interchange = [1, 0, 2] : (!T) -> !T"
        )


def test_a_crash_in_mlir_is_only_a_refusal(monkeypatch):
    monkeypatch.setattr("verif.transforms.script.foreign.run_transform", lambda *_: __import__("os")._exit(1))
    with pytest.raises(verif.Refused, match="crashed"):
        applied(MATMUL, "transform.apply_cse to %root : !T")


def test_our_patterns_and_mlirs_in_one_op():
    text = """func.func @f(%a: tensor<8xf32>) -> tensor<2xf32> {
      %one = arith.constant 1 : index
      %two = arith.addi %one, %one : index
      %x = tensor.extract_slice %a[1] [6] [1] : tensor<8xf32> to tensor<6xf32>
      %y = tensor.extract_slice %x[%two] [2] [1] : tensor<6xf32> to tensor<2xf32>
      return %y : tensor<2xf32>
    }"""
    patterns = "transform.apply_patterns.canonicalization "
    patterns += "transform.apply_patterns.tensor.merge_consecutive_insert_extract_slice"
    schedule = applied(text, match("%f", "func.func"), f"transform.apply_patterns to %f {{ {patterns} }} : !T")
    assert "tensor.extract_slice %arg0[3] [2] [1]" in str(schedule)


def test_a_consumed_handle():
    with pytest.raises(StaleHandle, match=r":5:6: transform\.structured\.generalize: .* was replaced"):
        applied(MATMUL, MATCH, GENERALIZE, GENERALIZE.replace("%g", "%h"))


def test_suppressed_failures_are_skipped_and_reported():
    schedule = applied(
        TOTAL,
        match("%op", "linalg.reduce"),
        "transform.sequence %op : !T failures(suppress) { ^bb0(%x: !T):",
        "  %parts = transform.structured.split %x after 1 {dimension = 1} : !T",
        "}",
    )
    assert count(schedule, "linalg.reduce") == 1 and schedule.skipped[0].kind == "reassociation"


def test_include_and_a_script_inside_the_module():
    text = script(MATCH, "transform.include @lower failures(propagate) (%op) : (!T) -> ()").removesuffix("}\n")
    helper = (
        f"transform.named_sequence @lower(%op: !T {{transform.consumed}}) {{\n{GENERALIZE}\ntransform.yield\n}}\n}}"
    )
    schedule = verif.Schedule(MATMUL + text + helper.replace("!T", "!transform.any_op"))
    schedule.run_script()
    assert count(schedule, "linalg.generic") == 1


def test_a_step_on_several_targets_is_applied_to_all_or_to_none():
    schedule = verif.Schedule(MATMUL + TOTAL.replace("@f", "@g"))
    before = str(schedule)
    both = '%op = transform.structured.match ops{["linalg.matmul", "linalg.reduce"]} in %root : (!T) -> !T'
    with pytest.raises(verif.Refused, match=r":4:10: transform\.structured\.split: "):
        schedule.run_script(script(both, "%parts = transform.structured.split %op after 1 {dimension = 1} : !T"))
    assert (str(schedule), schedule.verdicts) == (before, [])


def test_a_failed_alternative_is_undone_and_the_next_is_tried():
    def alternative(how, sizes):
        tile = f"%t, %l = transform.structured.tile_using_{how} %g tile_sizes {sizes} : (!T) -> (!T, !T)"
        return f"{{ ^bb0(%scope: !T):\n{MATCH.replace('%root', '%scope')}\n{GENERALIZE}\n{tile}\n}}"

    both = f"{alternative('forall', [0, 0, 4])}, {alternative('for', [0, 0, 4])}"
    schedule = applied(STATIC_MATMUL, match("%f", "func.func"), f"transform.alternatives %f : !T {both}")
    assert (count(schedule, "scf.for"), count(schedule, "scf.forall"), len(schedule.verdicts)) == (1, 0, 2)
    assert [verdict.kind for verdict in schedule.skipped] == ["race"]


@pytest.mark.parametrize(
    "matcher",
    [
        'transform.match.operation_name %x ["linalg.matmul"] : !T',
        """transform.match.structured %x : !T { ^bb0(%s: !T):
             transform.match.structured.dim %s[2] {reduction} : !T
           }""",
    ],
    ids=["ours", "MLIR's"],
)
def test_the_actions_of_foreach_match_run_our_code(matcher):
    text = script("%same = transform.foreach_match in %root @wanted -> @halve : (!T) -> !T").removesuffix("}\n")
    helpers = f"""
    transform.named_sequence @wanted(%x: !T {{transform.readonly}}) -> !T {{
      {matcher}
      transform.yield %x : !T
    }}
    transform.named_sequence @halve(%op: !T {{transform.consumed}}) {{
      %parts = transform.structured.split %op after 2 {{dimension = 0}} : !T
      transform.yield
    }}}}"""
    schedule, by_hand = verif.Schedule(LAYER), verif.Schedule(LAYER)
    schedule.run_script(text + helpers.replace("!T", "!transform.any_op"))
    by_hand.split(by_hand.find("linalg.matmul"), 0, 2)
    assert str(schedule) == str(by_hand)


def test_a_producer_that_stays_outside_is_reported_with_its_step():
    fuse = "%t, %l:2 = transform.structured.fuse %op tile_sizes [2, 0, 2] : (!T) -> (!T, !T, !T)"
    (skipped,) = applied(LAYER, MATCH, fuse).skipped
    assert skipped.reason.startswith("<input>:4:12: transform.structured.fuse: ")


def test_a_suppressed_step_may_ask_for_a_dimension_that_is_not_there():
    split = "%parts = transform.structured.split %x after 1 {dimension = 7} : !T"
    schedule = applied(MATMUL, MATCH, f"transform.sequence %op : !T failures(suppress) {{ ^bb0(%x: !T):\n{split}\n}}")
    assert "no dimension 7" in schedule.skipped[0].reason
