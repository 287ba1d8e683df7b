"""Runs many functions with one start of LLVM's JIT. They take and give tensors and scalars."""

import math
import re
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

from verif.core import execution
from verif.core.numerics import rounded
from verif.mlir.functions import translate
from verif.mlir.source import functions, parse

OPT, RUNNER = shutil.which("mlir-opt-22"), shutil.which("mlir-runner-22")
needs_llvm = pytest.mark.skipif(not (OPT and RUNNER), reason="mlir-opt-22 and mlir-runner-22 are not installed")

_PASSES = (
    "transform-interpreter,test-transform-dialect-erase-schedule,"
    "func.func(shape-to-shape-lowering),convert-shape-to-std,convert-elementwise-to-linalg,"
    "func.func(lower-vector-mask,lower-vector-multi-reduction),"
    "one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops"
    " function-boundary-type-conversion=identity-layout-map},"
    "convert-bufferization-to-memref,expand-realloc,scf-forall-to-for,convert-linalg-to-loops,lower-affine,"
    "convert-vector-to-scf,memref-expand,expand-strided-metadata,lower-affine,convert-math-to-funcs,"
    "convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-to-llvm,"
    "reconcile-unrealized-casts"
)

#: These ops have no pass that lowers them.
_SCRIPT = """module attributes {transform.with_named_sequence} {
transform.named_sequence @__transform_main(%root: !transform.any_op) {
  %packs = transform.structured.match ops{["linalg.pack"]} in %root
    : (!transform.any_op) -> !transform.op<"linalg.pack">
  transform.structured.lower_pack %packs {lowerPadLikeWithInsertSlice = false} : (!transform.op<"linalg.pack">)
    -> (!transform.op<"tensor.pad">, !transform.op<"tensor.expand_shape">, !transform.op<"linalg.transpose">)
  %unpacks = transform.structured.match ops{["linalg.unpack"]} in %root
    : (!transform.any_op) -> !transform.op<"linalg.unpack">
  transform.structured.lower_unpack %unpacks {lowerUnpadLikeWithExtractSlice = false} : (!transform.op<"linalg.unpack">)
    -> (!transform.op<"tensor.empty">, !transform.op<"linalg.transpose">, !transform.op<"tensor.collapse_shape">,
        !transform.op<"tensor.extract_slice">)
  %soft = transform.structured.match ops{["linalg.softmax"]} in %root : (!transform.any_op) -> !transform.any_op
  transform.structured.decompose_interface %soft : (!transform.any_op) -> !transform.any_op
  transform.yield
}}"""


class Case(NamedTuple):
    #: A module with a function `@f`. The names of its other symbols start with `@f_`.
    text: str
    #: A scalar, or a shape and all the values, for each argument.
    inputs: list
    #: The relative error that is allowed, where a library defines the result.
    tolerance: float = 0.0


def _element(mlir):
    return re.search(r"(index|b?f\d+|i\d+)>?$", mlir)[1]


def _literal(value, element):
    if element == "i1":
        return "true" if value else "false"
    if "f" not in element:
        return str(value)
    with np.errstate(over="ignore"):
        raw = np.array(float(value), {"f16": ">f2", "f64": ">f8"}.get(element, ">f4")).tobytes()
    return "0x" + raw[: 2 if element == "bf16" else None].hex()


def _argument(name, mlir, given):
    element = _element(mlir)
    if not isinstance(given, dict):
        return f"{name} = arith.constant {_literal(given, element)}" + f" : {element}" * (element != "i1")
    flat = [_literal(value, element) for value in given["values"]]
    rows = str(np.array(flat).reshape(given["shape"]).tolist()).replace("'", "") if flat else ""
    static = "tensor<" + "".join(f"{size}x" for size in given["shape"]) + element + ">"
    return f"{name}s = arith.constant dense<{rows}> : {static}\n{name} = tensor.cast {name}s : {static} to {mlir}"


def _printing(name, mlir):
    """Print a value as a tensor of `i64`. A float goes as the bits of an `f64`."""
    element, lines = _element(mlir), []
    steps = {"i64": [], "f64": ["bitcast"], "index": ["index_cast"], "i1": ["extui"]}
    for step in steps.get(element, ["extf", "bitcast"] if "f" in element else ["extsi"]):
        wider = re.sub(r"(index|b?f\d+|i\d+)(>?)$", r"f64\2" if step == "extf" else r"i64\2", mlir)
        lines.append(f"{name}w = arith.{step} {name} : {mlir} to {wider}")
        name, mlir = f"{name}w", wider
    if mlir == "i64":
        lines.append(f"{name}t = tensor.from_elements {name} : tensor<i64>")
        name, mlir = f"{name}t", "tensor<i64>"
    return [
        *lines,
        f"{name}u = tensor.cast {name} : {mlir} to tensor<*xi64>",
        f"func.call @printMemrefI64({name}u) : (tensor<*xi64>) -> ()",
    ]


def _driver(number, case):
    module = parse(case.text)
    signature = functions(module)["f"].attributes["function_type"].value
    takes, gives = [str(each) for each in signature.inputs], [str(each) for each in signature.results]
    names, results = [f"%a{k}" for k in range(len(takes))], [f"%r{k}" for k in range(len(gives))]
    lines = [f"func.func @run{number}() {{", *map(_argument, names, takes, case.inputs)]
    lines.append(f"{', '.join(results)} = func.call @f{number}({', '.join(names)}) : {signature}")
    lines += [line for pair in zip(results, gives) for line in _printing(*pair)]
    return "\n".join([re.sub(r"@f(?=[(_])", f"@f{number}", case.text), *lines, "return }"]), gives


def _call(command, text):
    done = subprocess.run(command, input=text, capture_output=True, text=True, timeout=300, check=False)
    assert done.returncode == 0, done.stderr[:3000]
    return done.stdout


def compiled(cases):
    """For each case, the shape and the values of each result."""
    drivers = [_driver(number, case) for number, case in enumerate(cases)]
    calls = "".join(f"func.call @run{number}() : () -> ()\n" for number in range(len(cases)))
    text = "\n".join(driver for driver, _ in drivers) + f"\nfunc.func @main() {{\n{calls}return }}\n"
    text += f"func.func private @printMemrefI64(tensor<*xi64>)\n{_SCRIPT}"
    lowered = _call([OPT, "--mlir-disable-threading", f"--pass-pipeline=builtin.module({_PASSES})"], text)
    libraries = Path(RUNNER).resolve().parent.parent / "lib"
    shared = [str(min(libraries.glob(f"libmlir_{name}runner_utils.so*"))) for name in ("", "c_")]
    printed = _call([RUNNER, "--entry-point-result=void", f"--shared-libs={','.join(shared)}"], lowered)
    found = iter(re.findall(r"sizes = \[(.*?)\] strides = \[.*?\] data = ([^U]*)", printed))

    def result(mlir):
        shape, values = ([int(word) for word in re.findall(r"-?\d+", part)] for part in next(found))
        values = values[: math.prod(shape)]
        return shape, np.array(values, np.int64).view(np.float64).tolist() if "f" in _element(mlir) else values

    return [[result(mlir) for mlir in gives] for _, gives in drivers]


def _agree(ours, theirs, tolerance):
    if not isinstance(theirs, float):
        return int(ours) == theirs
    if tolerance and math.isfinite(theirs) and theirs:
        return math.isclose(float(ours), theirs, rel_tol=tolerance)
    return repr(float(ours)) == repr(theirs)


def differences(case, expected):
    """Where the evaluator disagrees with what LLVM gave, and how many elements are poison, so cannot disagree."""
    program = translate(functions(parse(case.text))["f"])
    done = execution.run(program, case.inputs)
    assert done.undefined is None
    found, poison = [], 0
    for (label, value), output, (shape, values) in zip(done.outputs, program.outputs, expected):
        value = value if isinstance(value, dict) else {"shape": [], "values": [value]}
        assert (value["shape"], len(value["values"])) == (shape, len(values)), label
        for at, (ours, theirs) in enumerate(zip(value["values"], values)):
            if ours == "poison":
                poison += 1
                continue
            ours = float(rounded(float(ours), output.value.sort)) if isinstance(theirs, float) else ours
            if not _agree(ours, theirs, case.tolerance):
                found.append((label, at, ours, theirs))
    return found, poison
