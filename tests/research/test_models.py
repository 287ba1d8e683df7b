"""`VERIF_UPDATE_GOLDEN=1 pytest tests/research/test_models.py` writes the files in models/ anew."""

import json
import os
from pathlib import Path

import islpy as isl
import pytest
from commandline import verif as run

import verif

MODELS = Path(__file__).parents[2] / "models"
KERNELS = sorted(path.name for path in MODELS.glob("*.mlir"))


@pytest.mark.parametrize("kernel", KERNELS)
def test_golden(kernel, monkeypatch):
    monkeypatch.chdir(MODELS)
    golden, model = Path(kernel).with_suffix(".model"), verif.model(Path(kernel))
    if os.environ.get("VERIF_UPDATE_GOLDEN"):
        golden.write_text(f"{model}\n")
    assert f"{model}\n" == golden.read_text()
    assert not model.gaps
    # Every dependence runs forward in time.
    assert model.dependences.is_subset(model.schedule.lex_lt_union_map(model.schedule))


def test_a_matmul_as_islpy_objects():
    model = verif.model(MODELS / "matmul.mlir")
    box = "0 <= i < M and 0 <= j < N and 0 <= k < K"
    assert model.domain.is_equal(isl.UnionSet(f"[M, N, K] -> {{ S0[i, j, k] : {box} }}"))
    assert model.writes.is_equal(isl.UnionMap(f"[M, N, K] -> {{ S0[i, j, k] -> c[i, j] : {box} }}"))
    chain = isl.UnionMap(f"[M, N, K] -> {{ S0[i, j, k] -> S0[i, j, k + 1] : {box} and k + 1 < K }}")
    assert model.exact and model.dependences.is_equal(chain)


def test_flow_is_the_last_write_before_each_read():
    model = verif.model(MODELS / "stencil.mlir")
    last, expected = {}, []
    for t, i in ((t, i) for t in range(3) for i in range(1, 5)):
        expected += [f"S0{last[at]} -> S0[{t}, {i}]" for at in (i - 1, i + 1) if at in last]
        last[i] = [t, i]
    fixed = model.flow.intersect_params(isl.Set("[sweeps, M] -> { : sweeps = 3 and M = 6 }")).project_out_all_params()
    assert fixed.is_equal(isl.UnionMap(f"{{ {'; '.join(expected)} }}"))


def test_a_value_that_is_loaded_outside_a_loop_is_a_dependence():
    model = verif.model("""func.func @f(%a: memref<4xf32>, %b: memref<4x5xf32>) {
      affine.for %i = 0 to 4 {
        %x = affine.load %a[%i] : memref<4xf32>
        affine.for %j = 0 to 5 { affine.store %x, %b[%i, %j] : memref<4x5xf32> }
      }
      return
    }""")
    assert model.flow.is_equal(isl.UnionMap("{ S0[i] -> S1[i, j] : 0 <= i < 4 and 0 <= j < 5 }"))


def test_a_tensor_that_is_used_again_keeps_its_old_value():
    model = verif.model("""func.func @f(%a: tensor<4xf32>, %x: f32) -> (tensor<4xf32>, tensor<4xf32>) {
      %filled = linalg.fill ins(%x : f32) outs(%a : tensor<4xf32>) -> tensor<4xf32>
      %empty = tensor.empty() : tensor<4xf32>
      %r = linalg.exp ins(%a : tensor<4xf32>) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
      return %filled, %r : tensor<4xf32>, tensor<4xf32>
    }""")
    assert len(model.statements) == 2 and model.flow.is_empty()


def test_any_names_give_text_that_isl_reads_back():
    text = """func.func @f(%max: memref<?xf32>, %a.b$-: memref<?xf32>, %i: index, %M: index, %0: index) {
      affine.for %k = %0 to %i {
        %x = affine.load %max[%k + symbol(%M)] : memref<?xf32>
        affine.store %x, %a.b$-[%k] : memref<?xf32>
      }
      return
    }"""
    done = run("model", "-", "--json", stdin=text)
    printed, model = json.loads(done.stdout), verif.model(text)
    assert isl.UnionMap(printed["reads"]).is_equal(model.reads) and not model.reads.is_empty()
    assert sorted(printed["parameters"].values()) == ["%0", "%M", "%i"]


def test_an_op_with_no_model_is_named():
    text = 'func.func @f(%a: memref<4xf32>) { "foreign.op"(%a) : (memref<4xf32>) -> ()  return }'
    done = run("model", "-", stdin=text)
    assert done.returncode == 3 and "missing" in done.stdout and "foreign.op" in done.stdout


def test_a_vector_argument_is_a_value_and_not_an_array():
    model = verif.model("""func.func @f(%a: memref<4xi32>, %v: vector<4xi32>, %i: index) {
      %twice = arith.addi %v, %v : vector<4xi32>
      vector.store %twice, %a[%i] : memref<4xi32>, vector<4xi32>
      return
    }""")
    assert model.exact and list(model.arrays) == ["a"] and model.reads.is_empty()


def test_a_loop_that_passes_on_a_new_buffer_is_not_called_exact():
    model = verif.model("""func.func @f(%a: memref<f32>, %out: memref<4xf32>) {
      affine.for %i = 0 to 4 iter_args(%old = %a) -> memref<f32> {
        %new = memref.alloc() : memref<f32>
        %x = affine.load %old[] : memref<f32>
        affine.store %x, %new[] : memref<f32>
        affine.store %x, %out[%i] : memref<4xf32>
        affine.yield %new : memref<f32>
      }
      return
    }""")
    assert not model.exact and "a new memref" in model.gaps[0]


def test_a_size_can_be_fixed():
    done = run("model", MODELS / "matmul.mlir", "--size", "M=12")
    assert "0 <= i <= 11" in done.stdout
    done = run("model", MODELS / "matmul.mlir", "--size", "Z=12")
    assert done.returncode == 2 and "M, N, K" in done.stderr


def test_several_functions_need_a_name():
    text = "func.func @f() { return }  func.func @g() { return }"
    with pytest.raises(verif.InputError, match="@f, @g"):
        verif.model(text)
    assert verif.model(text, "g").function == "g"
