"""Ops that LLVM cannot lower, constants, and what a caller sees of memory."""

import math
import struct

import pytest
from semantics.kit import function, listed, meaning, outputs, program, run

from verif.core.errors import Unsupported

GRID = listed(range(6), 2, 3)


def test_gather_takes_whole_slices():
    body = """%r0 = tensor.gather %t[%i] gather_dims([1]) : (tensor<2x3xi8>, tensor<2x1xi32>) -> tensor<2x2x1xi8>
        %r1 = tensor.gather %t[%i] gather_dims([1]) unique : (tensor<2x3xi8>, tensor<2x1xi32>) -> tensor<2x2xi8>"""
    text = function("%t: tensor<2x3xi8>, %i: tensor<2x1xi32>", "tensor<2x2x1xi8>; tensor<2x2xi8>", body)
    assert outputs(text, GRID, listed([2, 0], 2, 1)) == [[2, 5, 0, 3]] * 2


def test_scatter_keeps_the_rest():
    types = "tensor<2xi8>, tensor<2x3xi8>, tensor<2x2xindex>"
    body = f"%r = tensor.scatter %s into %t[%i] scatter_dims([0, 1]) unique : ({types}) -> tensor<2x3xi8>"
    text = function("%s: tensor<2xi8>, %t: tensor<2x3xi8>, %i: tensor<2x2xindex>", "tensor<2x3xi8>", body)
    assert outputs(text, listed([8, 9]), GRID, listed([1, 2, 0, 1], 2, 2)) == [[0, 9, 2, 3, 4, 8]]


def test_pack_and_unpack_with_a_dynamic_tile_on_memrefs():
    flat, packed, tiles = "memref<?xi8>", "memref<?x?xi8>", "inner_dims_pos = [0] inner_tiles = [%n]"
    body = f"""linalg.pack %a padding_value(%p : i8) {tiles} into %b : {flat} -> {packed}
        linalg.unpack %b {tiles} into %c : {packed} -> {flat}"""
    text = function(f"%a: {flat}, %b: {packed}, %c: {flat}, %n: index, %p: i8", "", body)
    assert outputs(text, listed([1, 2, 3, 4]), [2, 3], [5], 3, 9)[1:] == [[1, 2, 3, 4, 9, 9], [1, 2, 3, 4, 9]]


def test_masked_contraction_widens_its_factors_by_sign():
    body = """%m = vector.create_mask %c2 : vector<3xi1>
        %r = vector.mask %m { vector.contract {iterator_types = ["reduction"],
          indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>]}
          %a, %a, %s : vector<3xi8>, vector<3xi8> into i32 } : vector<3xi1> -> i32"""
    assert outputs(function("%a: vector<3xi8>, %s: i32", "i32", body), listed([-128, 100, 7]), 1) == [26385]


def test_float_classes():
    body = "%r0 = math.isinf %t : tensor<5xf16> %r1 = math.isnormal %t : tensor<5xf16>"
    found = outputs(
        function("%t: tensor<5xf16>", "tensor<5xi1>; tensor<5xi1>", body), listed(["-inf", "nan", 0, 2**-15, 2**-14])
    )
    assert found == [[True, False, False, False, False], [False, False, False, False, True]]


def test_square_root_is_not_a_power():
    text = function("%x: f32, %y: f32", "f32", "%r = math.powf %x, %y : f32")
    assert [outputs(text, x, 0.5) for x in ("-inf", "-0.0")] == [["inf"], [0.0]]


def test_unsigned_elements_are_their_bits():
    body = "%u = arith.constant dense<[200, 1]> : tensor<2xui8> %r = tensor.bitcast %u : tensor<2xui8> to tensor<2xi8>"
    assert outputs(function("", "tensor<2xi8>", body)) == [[-56, 1]]


def test_wide_integers():
    body = f"%k = arith.constant dense<[{1 << 100}, -1]> : tensor<2xi128> %r = arith.muli %k, %t : tensor<2xi128>"
    assert outputs(function("%t: tensor<2xi128>", "tensor<2xi128>", body), listed([1 << 27, 3])) == [[-(1 << 127), -3]]


def test_dealloc_hands_ownership_to_what_is_retained():
    m = "memref<f32>"
    body = f"""%a = memref.alloc() : {m} %b = memref.alloc() : {m}
        %r0, %r1 = bufferization.dealloc (%a : {m}) if (%p) retain (%a, %b : {m}, {m}) memref.dealloc %a : {m}"""
    assert outputs(function("%p: i1", "i1; i1", body), True) == [True, False]


def test_a_run_takes_the_scale_of_vectors_as_one_but_a_proof_does_not():
    text = function("", "index", "%r = vector.vscale")
    assert outputs(text) == [1]
    assert meaning(text) != meaning(function("", "index", "%r = arith.constant 1 : index"))


def _resource(name, values, element="f32", code="f"):
    blob = struct.pack(f"<I{len(values)}{code}", 4, *values).hex()
    body = f"%r = arith.constant dense_resource<{name}> : tensor<2x{element}>"
    return (
        function("", f"tensor<2x{element}>", body) + f'{{-# dialect_resources: {{builtin: {{{name}: "0x{blob}"}}}} #-}}'
    )


def test_resources_are_compared_by_content():
    inline = function("", "tensor<2xf32>", "%r = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>")
    assert meaning(_resource("w", [1, 2])) == meaning(_resource("other", [1, 2])) == meaning(inline)
    assert meaning(_resource("w", [1, 2])) != meaning(_resource("w", [1, 3]))


def test_resources_of_other_types():
    assert outputs(_resource("w", [0x3FC0, 0xFF80], "bf16", "H")) == [[1.5, "-inf"]]
    assert outputs(_resource("w", [-2, 300], "i16", "h")) == [[-2, 300]]
    assert "does not fit" in program(_resource("w", [1, 2, 3])).opaque[0]


def test_arguments_keep_their_names():
    assert [argument.name for argument in program(function("%lhs: f32, %n.1: index", "", "")).arguments] == [
        "%lhs",
        "%n.1",
    ]


def test_returning_an_argument_is_not_returning_a_copy():
    m = "memref<2xf32>"
    copy = function(f"%m: {m}", m, f"%r = memref.alloc() : {m} memref.copy %m, %r : {m} to {m}")
    same = function(f"%m: {m}", m, f"return %m : {m}")
    assert run(copy, None).outputs == run(same, None).outputs
    assert [label for label, _ in meaning(copy)[0]] != [label for label, _ in meaning(same)[0]]


def test_a_global_is_an_input_and_an_output():
    def text(body):
        table = 'memref.global "private" @g : memref<f32> = dense<2.0>\n'
        return table + function("", "f32", f"%g = memref.get_global @g : memref<f32> {body}")

    load, store = "%r = memref.load %g[] : memref<f32>", " memref.store %zero, %g[] : memref<f32>"
    assert run(text(load + store)).outputs == [("result 0", 2.0), ("global @g", {"shape": [], "values": [0.0]})]
    assert meaning(text(load)) != meaning(text("%r = arith.constant 2.0 : f32"))


def test_strides_of_an_argument_cancel_in_a_view_from_its_base():
    s = "memref<?x?xf32, strided<[?, ?], offset: ?>>"
    body = f"""%base, %o, %n:2, %s:2 = memref.extract_strided_metadata %m
          : {s} -> memref<f32>, {", ".join(["index"] * 5)}
        %v = memref.reinterpret_cast %base to offset: [%o], sizes: [%n#1, %n#0], strides: [%s#1, %s#0]
          : memref<f32> to {s}
        %r = memref.load %v[%j, %i] : {s}"""
    arguments = f"%m: {s}, %i: index, %j: index"
    direct = function(arguments, "f32", f"%r = memref.load %m[%i, %j] : {s}")
    assert meaning(function(arguments, "f32", body))[0] == meaning(direct)[0]
    assert outputs(function(arguments, "f32", body), GRID, 1, 2)[0] == 5


def test_the_size_of_an_unranked_reshape_is_known():
    body = """%u = tensor.reshape %t(%s) : (tensor<4xf32>, tensor<?xindex>) -> tensor<*xf32>
        %r = tensor.dim %u, %c1 : tensor<*xf32>"""
    arguments = "%t: tensor<4xf32>, %s: tensor<?xindex>"
    direct = function(arguments, "index", "%r = tensor.extract %s[%c1] : tensor<?xindex>")
    assert meaning(function(arguments, "index", body))[0] == meaning(direct)[0]
    with pytest.raises(Unsupported):
        run(function(arguments, "index", body), None, listed([2, 2]))


def test_a_reshape_sees_through_an_unranked_one():
    body = """%u = tensor.reshape %t(%s) : (tensor<2x3xi8>, tensor<?xindex>) -> tensor<*xi8>
        %n = arith.constant dense<6> : tensor<1xindex>
        %r = tensor.reshape <>(%n) : (tensor<SHAPExi8>, tensor<1xindex>) -> tensor<6xi8>"""
    twice, once = (
        function(
            "%t: tensor<2x3xi8>, %s: tensor<?xindex>", "tensor<6xi8>", body.replace("<>", x).replace("SHAPE", shape)
        )
        for x, shape in (("%u", "*"), ("%t", "2x3"))
    )
    assert meaning(twice)[0] == meaning(once)[0]


def test_a_sum_of_negative_zeros_starts_from_positive_zero():
    text = function("%v: vector<2xf32>", "f32", "%r = vector.reduction <add>, %v : vector<2xf32> into f32")
    assert math.copysign(1, float(outputs(text, listed(["-0.0", "-0.0"]))[0])) == 1
