"""Programs to transform, fixed and random, and a way to run them that owes nothing to the prover."""

import math
from dataclasses import dataclass

import pytest
from hypothesis import strategies as st

import verif
from verif.core import execution
from verif.mlir.functions import translate
from verif.mlir.source import functions, parse

MATMUL = """\
func.func @f(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %c: tensor<?x?xf32>, %p: index) -> tensor<?x?xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}
"""
STATIC_MATMUL = MATMUL.replace("?x?", "12x12")
TOTAL = """\
func.func @f(%a: tensor<?x?xf32>, %c: tensor<f32>) -> tensor<f32> {
  %r = linalg.reduce { arith.addf } ins(%a : tensor<?x?xf32>) outs(%c : tensor<f32>) dimensions = [0, 1]
  return %r : tensor<f32>
}
"""
LAYER = """\
!t = tensor<?x?xf32>
func.func @f(%a: !t, %b: !t, %c: !t, %d: !t) -> !t {
  %zero = arith.constant 0.0 : f32
  %init = linalg.fill ins(%zero : f32) outs(%c : !t) -> !t
  %product = linalg.matmul ins(%a, %b : !t, !t) outs(%init : !t) -> !t
  %r = linalg.square ins(%product : !t) outs(%d : !t) -> !t
  return %r : !t
}
"""
LAYER_INPUTS = [[5, 3], [3, 4], [5, 4], [5, 4]]


def script(*steps):
    """`T` stands for the type of a handle."""
    body = "\n".join(steps).replace("!T", "!transform.any_op")
    return (
        "module attributes {transform.with_named_sequence} {\n"
        "transform.named_sequence @__transform_main(%root: !transform.any_op {transform.consumed}) {\n"
        f"{body}\ntransform.yield\n}}\n}}\n"
    )


def match(handle, name):
    return f'{handle} = transform.structured.match ops{{["{name}"]}} in %root : (!T) -> !T'


def run(source, inputs):
    done = execution.run(translate(functions(parse(source))["f"]), inputs)
    return done.undefined or done.outputs


def assert_same(before, schedule, inputs):
    """The schedule's module is valid, and gives on `inputs` what `before` gives."""
    expected = run(before, inputs)
    assert not isinstance(expected, str), expected
    assert run(str(schedule), inputs) == expected


def assert_stopped(schedule, step):
    """The gate refutes `step`, and the module stays as it was."""
    before = schedule.module.get_asm(print_generic_op_form=True)
    with pytest.raises(verif.Refused) as refusal:
        step()
    assert refusal.value.verdict.refuted, refusal.value
    assert refusal.value.verdict.counterexample is not None
    assert schedule.module.get_asm(print_generic_op_form=True) == before
    return refusal.value.verdict


def count(schedule, *names):
    return len(schedule.find_all(*names))


def filled(shape, seed=0):
    return {"shape": list(shape), "values": [(7 * at + 3 * seed) % 23 - 5 for at in range(math.prod(shape))]}


def spelled(shape, dynamic, kind="tensor"):
    return f"{kind}<{''.join('?x' if hidden else f'{size}x' for size, hidden in zip(shape, dynamic))}i32>"


@dataclass
class Sample:
    text: str
    #: All but the last argument, which is `%p: index`.
    inputs: list
    extents: list
    #: The dimension that is reduced, if any.
    reduction: int | None


@st.composite
def generics(draw, kinds=("tensor", "tensor", "memref"), plain=False, reduces=True, then=False):
    """A linalg.generic whose result depends on every index, and on the order of its one reduction.

    Unless `plain`, its last input is read through a window, a reversal, a division or a remainder.
    With `then`, a linalg.mul squares its result.
    """
    kind, rank = draw(st.sampled_from(kinds)), draw(st.integers(1, 2))
    dynamic = [draw(st.booleans()) for _ in range(rank)]
    extents = [draw(st.integers(0 if hidden else 1, 7)) for hidden in dynamic]
    reduction = draw(st.sampled_from([None, *range(rank)])) if reduces and (rank > 1 or not then) else None
    first, last = draw(st.integers(0, rank - 1)), rank - 1
    forms = [f"d{first}"] if plain else [f"2 * d{first} + 1", f"d0 + d{last}", f"8 - d{first}"]
    forms += [] if plain else [f"d{first} floordiv 2", f"d{first} mod 3"]
    order = draw(st.permutations(range(rank)))
    kept = [dim for dim in range(rank) if dim != reduction]
    maps = [[f"d{dim}" for dim in order], [draw(st.sampled_from(forms))], [f"d{dim}" for dim in kept]]
    groups = [order, [first], kept]
    shapes, hidden = [[extents[d] for d in dims] for dims in groups], [[dynamic[d] for d in dims] for dims in groups]
    if not plain:
        shapes[1], hidden[1] = [16], [draw(st.booleans())]
    a, b, c = (spelled(shape, mask, kind) for shape, mask in zip(shapes, hidden))
    dims = ", ".join(f"d{dim}" for dim in range(rank))
    attribute = ", ".join(f"affine_map<({dims}) -> ({', '.join(exprs)})>" for exprs in maps)
    iterators = ", ".join('"reduction"' if dim == reduction else '"parallel"' for dim in range(rank))
    name, arrow, returned = ("%r = ", f"-> {c}", f"%{'s' if then else 'r'} : {c}") if kind == "tensor" else ("",) * 3
    text = f"""
    func.func @f(%a: {a}, %b: {b}, %c: {c}, %p: index) {arrow} {{
      {name}linalg.generic {{indexing_maps = [{attribute}], iterator_types = [{iterators}]}}
          ins(%a, %b : {a}, {b}) outs(%c : {c}) {{
      ^bb0(%x: i32, %y: i32, %old: i32):
        %i = linalg.index {draw(st.integers(0, rank - 1))} : index
        %at = arith.index_cast %i : index to i32
        %0 = arith.muli %old, %x : i32
        %1 = arith.subi %y, %0 : i32
        %2 = arith.xori %1, %at : i32
        linalg.yield %2 : i32
      }} {arrow}
      {f"%s = linalg.mul ins(%r, %r : {c}, {c}) outs(%c : {c}) -> {c}" if then else ""}
      return {returned}
    }}"""
    return Sample(text, [filled(shape, seed) for seed, shape in enumerate(shapes)], extents, reduction)


def pad(shape, dynamic, low, high, positional=False):
    """`low` and `high` may hold `%p`."""
    source = spelled(shape, dynamic)
    sizes = [0 if "%p" in (a, b) else size + a + b for size, a, b in zip(shape, low, high)]
    result = spelled(sizes, [hidden or "%p" in pair for hidden, *pair in zip(dynamic, low, high)])
    value = "arith.index_cast %i0 : index to i32" if positional else "arith.constant 77 : i32"
    return f"""
    func.func @f(%a: {source}, %p: index) -> {result} {{
      %r = tensor.pad %a low[{", ".join(map(str, low))}] high[{", ".join(map(str, high))}] {{
      ^bb0({", ".join(f"%i{axis}: index" for axis in range(len(shape)))}):
        %v = {value}
        tensor.yield %v : i32
      }} : {source} to {result}
      return %r : {result}
    }}"""


@st.composite
def pads(draw):
    rank = draw(st.integers(1, 2))
    shape, dynamic, low, high = (
        draw(st.lists(values, min_size=rank, max_size=rank))
        for values in (st.integers(1, 4), st.booleans(), *[st.sampled_from([0, 1, 3, "%p"])] * 2)
    )
    return Sample(pad(shape, dynamic, low, high, draw(st.booleans())), [filled(shape)], shape, None)
