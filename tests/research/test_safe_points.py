import json
from pathlib import Path

import islpy as isl
import pytest
from commandline import verif as run

import verif

MODELS = Path(__file__).parents[2] / "models"
ENDS = "[M, N, K] -> { [p] : 0 <= p <= K and (p = 0 or p = K or N <= 1 or M = 0) }"
ANYWHERE = "[K] -> { [p] : 0 <= p <= K }"


def safe_points(source, name, dim, **options):
    schedule = verif.Schedule(source, **options)
    return schedule.safe_points(schedule.find(name), dim)


def same(found, expected):
    sizes = isl.Set("[M, N, K] -> { : M >= 0 and N >= 0 and K >= 0 }")
    return found.points.intersect_params(sizes).is_equal(isl.Set(expected).intersect_params(sizes))


def sums(kind, step):
    return f"""func.func @f(%x: tensor<?x?x?x{kind}>, %y: tensor<?x{kind}>) -> tensor<?x{kind}> {{
      %r = linalg.reduce ins(%x : tensor<?x?x?x{kind}>) outs(%y : tensor<?x{kind}>) dimensions = [1, 2]
        (%new: {kind}, %old: {kind}) {{
          %next = {step} : {kind}
          linalg.yield %next : {kind}
        }}
      return %r : tensor<?x{kind}>
    }}"""


def nest(body, arguments="%a: memref<?x?xf32>"):
    return f"""func.func @f({arguments}, %m: index, %n: index) {{
      affine.for %i = 0 to %m {{ {body} }}
      return
    }}"""


def test_the_rows_of_a_matmul():
    done = run("split", MODELS / "matmul.mlir", "--dim", 0, "--safe-points", "--json")
    answer = json.loads(done.stdout)
    assert (done.returncode, answer["safe_points"]) == (0, "[M] -> { [p] : 0 <= p <= M }")
    assert answer["parameters"] == {"M": "dim(%a, 0)"}


def test_an_inner_float_reduction_splits_only_at_its_ends_and_shows_why():
    found = safe_points(MODELS / "block_sums.mlir", "linalg.reduce", 2)
    assert found.exact and same(found, ENDS)
    assert found.words == "only at its ends: p = 0 or p = K; but if M = 0 or N <= 1, anywhere in its range: 0 <= p <= K"
    assert found.refutation.kind == "reassociation" and found.refutation.counterexample


@pytest.mark.parametrize(
    ("kind", "step", "expected"),
    [
        ("f32", "arith.maximumf %old, %new", ANYWHERE),
        ("f32", "arith.addf %old, %new fastmath<reassoc>", ANYWHERE),
        ("f32", "arith.mulf %old, %new", ENDS),
        *(("i32", f"arith.{name} %old, %new", ANYWHERE) for name in ("addi", "subi", "muli", "xori", "minsi", "maxui")),
        *(("i1", f"arith.{name} %old, %new", ANYWHERE) for name in ("ori", "xori")),
        ("i32", "arith.subi %new, %old", ENDS),
        ("i32", "arith.addi %old, %new overflow<nsw>", ENDS),
    ],
)
def test_the_combiner_decides(kind, step, expected, monkeypatch):
    # The set does not depend on the search for a counterexample.
    monkeypatch.setattr("verif.transforms.structured.safe_points._SECONDS", 0.01)
    assert same(safe_points(sums(kind, step), "linalg.reduce", 2), expected)


def test_reassociation_frees_a_float_sum():
    assert same(safe_points(MODELS / "block_sums.mlir", "linalg.reduce", 2, reassociate=True), ANYWHERE)


def test_a_set_that_the_prover_shows_to_be_too_small_is_not_called_exact():
    # Every iteration does the same, so their order cannot matter.
    found = safe_points(sums("f32", "arith.addf %old, %old"), "linalg.reduce", 2)
    assert not found.exact and "at 1" in found.doubt


def test_operands_that_overlap_in_memory():
    text = """func.func @f(%a: memref<9x9xf32>) {
      %from = memref.subview %a[0, 1] [8, 8] [1, 1] : memref<9x9xf32> to memref<8x8xf32, strided<[9, 1], offset: 1>>
      %to = memref.subview %a[1, 0] [8, 8] [1, 1] : memref<9x9xf32> to memref<8x8xf32, strided<[9, 1], offset: 9>>
      linalg.exp ins(%from : memref<8x8xf32, strided<[9, 1], offset: 1>>)
          outs(%to : memref<8x8xf32, strided<[9, 1], offset: 9>>)
      return
    }"""
    assert same(safe_points(text, "linalg.exp", 0), "{ [p] : 0 <= p <= 8 }")
    assert same(safe_points(text, "linalg.exp", 1), "{ [0]; [8] }")


@pytest.mark.parametrize(("kind", "add", "is_free"), [("f32", "addf", False), ("i32", "addi", True)])
def test_a_scalar_that_the_nest_carries(kind, add, is_free):
    text = f"""func.func @f(%a: memref<4x6x{kind}>, %start: {kind}) -> {kind} {{
      %r = affine.for %i = 0 to 4 iter_args(%outer = %start) -> {kind} {{
        %row = affine.for %j = 0 to 6 iter_args(%inner = %outer) -> {kind} {{
          %x = affine.load %a[%i, %j] : memref<4x6x{kind}>
          %next = arith.{add} %inner, %x : {kind}
          affine.yield %next : {kind}
        }}
        affine.yield %row : {kind}
      }}
      return %r : {kind}
    }}"""
    found = safe_points(text, "affine.for:0", 1)
    assert found.exact and same(found, "{ [p] : 0 <= p <= 6 }" if is_free else "{ [0]; [6] }")


def test_a_nest_on_tensors_is_cut_between_its_steps():
    found = safe_points(MODELS / "tiled_matmul.mlir", "scf.for:0", 1)
    at_seven = found.points.intersect_params(isl.Set("[M, N] -> { : M = 1 and N = 7 }")).project_out_all_params()
    assert at_seven.is_equal(isl.Set("{ [0]; [3]; [6]; [p] : 7 <= p <= 9 }"))


INNER = """affine.for %j = 0 to %n {
  %x = affine.load %a[%i, %j] : memref<?x?xf32>
  BODY
}"""
STORE = "affine.store %x, %a[%j, %i] : memref<?x?xf32>"


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (INNER.replace("BODY", "vector.print %x : f32"), "outside effect"),
        (INNER.replace("BODY", '"foreign.op"(%x) : (f32) -> ()'), "foreign.op"),
        (
            INNER.replace("BODY", STORE)
            + "%y = affine.load %a[0, 0] : memref<?x?xf32>"
            + STORE.replace("%x,", "%y,").replace("%j", "0"),
            "both parts",
        ),
        (
            "%t = memref.alloca() : memref<f32>" + INNER.replace("BODY", "affine.store %x, %t[] : memref<f32>"),
            "own copy",
        ),
    ],
    ids=["effect", "unknown op", "between the loops", "buffer between the loops"],
)
def test_what_cannot_be_modelled_is_unknown(body, reason):
    with pytest.raises(verif.Refused, match=reason) as refusal:
        safe_points(nest(body), "affine.for:0", 1)
    assert refusal.value.verdict.unknown


def test_a_nest_that_two_paths_reach_is_not_judged_by_one_of_them():
    text = """func.func @f(%a: memref<9x9xf32>, %b: memref<9x9xf32>, %c: i1, %d: i1) {
      cf.cond_br %c, ^nest(%a : memref<9x9xf32>), ^other
    ^other:
      cf.cond_br %d, ^nest(%b : memref<9x9xf32>), ^end
    ^nest(%v: memref<9x9xf32>):
      affine.for %i = 1 to 8 { affine.for %j = 0 to 8 {
        %x = affine.load %v[%i - 1, %j + 1] : memref<9x9xf32>
        affine.store %x, %a[%i, %j] : memref<9x9xf32>
      } }
      cf.br ^end
    ^end:
      return
    }"""
    with pytest.raises(verif.Refused, match="several paths"):
        safe_points(text, "affine.for:0", 1)


def test_buffers_that_take_turns_are_split_only_along_the_outermost_loop():
    text = """func.func @f(%a: memref<8xf32>, %b: memref<8xf32>) {
      affine.for %t = 0 to 3 iter_args(%old = %a, %new = %b) -> (memref<8xf32>, memref<8xf32>) {
        affine.for %i = 0 to 8 {
          %x = affine.load %old[%i] : memref<8xf32>
          affine.store %x, %new[%i] : memref<8xf32>
        }
        affine.yield %new, %old : memref<8xf32>, memref<8xf32>
      }
      return
    }"""
    assert same(safe_points(text, "affine.for:0", 0), "{ [p] : 0 <= p <= 3 }")
    with pytest.raises(verif.Refused, match="take turns"):
        safe_points(text, "affine.for:0", 1)
    schedule = verif.Schedule(text)
    with pytest.raises(verif.Refused, match="refuted"):
        schedule.split(schedule.find("affine.for:0"), 1, 4)


def test_positions_that_depend_on_data_give_safe_points_but_not_all():
    scatter = "%at = affine.load %b[%j] : memref<?xindex>  memref.store %x, %c[%at] : memref<?xf32>"
    text = nest(INNER.replace("BODY", scatter), "%a: memref<?x?xf32>, %b: memref<?xindex>, %c: memref<?xf32>")
    done = run("split", "-", "--dim", 1, "--safe-points", stdin=text)
    assert done.returncode == 3 and "only at its ends" in done.stdout and "others may be" in done.stdout


@pytest.mark.parametrize(("file", "name"), [("stencil", "affine.for:0"), ("histogram", "scf.for")])
@pytest.mark.parametrize("at", [2, "N floordiv 2"])
def test_a_nest_splits_along_its_outer_loop(file, name, at):
    schedule = verif.Schedule(MODELS / f"{file}.mlir")
    loops = len(schedule.find_all("affine.for", "scf.for"))
    schedule.split(schedule.find(name), 0, at)
    assert len(schedule.find_all("affine.for", "scf.for")) == 2 * loops


def test_a_split_of_a_nest_that_breaks_a_dependence_is_refused():
    schedule = verif.Schedule(MODELS / "stencil.mlir")
    before = str(schedule)
    with pytest.raises(verif.Refused) as refusal:
        schedule.split(schedule.find("affine.for:0"), 1, 3)
    assert refusal.value.verdict.refuted and str(schedule) == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["--dim", 2, "--safe-points"], "no dimension 2"), (["--dim", 0, "--at", 1, "--json"], "--json goes with")],
)
def test_bad_usage(arguments, message):
    done = run("split", MODELS / "stencil.mlir", *arguments)
    assert done.returncode == 2 and message in done.stderr
