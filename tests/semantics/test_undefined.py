"""Each kind of undefined behaviour and of poison in docs/semantics.md, beside the nearest input that has none."""

import math

import pytest
from semantics.kit import function, listed, outputs, run

from verif.core.errors import Undecided

T, M = "tensor<?xf32>", "memref<?xf32>"
S = "memref<?xf32, strided<[1], offset: ?>>"
_COPY = """linalg.generic {{indexing_maps = [affine_map<(i) -> ({})>, affine_map<(i) -> (i)>],
    iterator_types = ["parallel"]}}
    ins(%t : tensor<?xf32>) outs(%e : tensor<?xf32>) {{
    ^bb0(%x: f32, %y: f32): linalg.yield %x : f32 }} -> tensor<?xf32>"""
_EMPTY = f"%e = tensor.empty(%n) : {T}\n"
_IF = "%p = arith.cmpi ne, %n, %c0 : index\n"
_POISON = f"{_IF} %bad = ub.poison : index %x = arith.select %p, %bad, %c1 : index\n"
_ALLOC = f"%a = memref.alloc(%c4) : {M}\n"
_TILES = "inner_dims_pos = [0] inner_tiles = [2]"

#: By name: ops on `%t` and `%m`, of size 4, and `%n`; an `%n` that is fine; one that is not; and the message.
UNDEFINED = {
    "division by zero": ("%q = arith.divui %c1, %n : index", 1, 0, "the divisor is 0"),
    "remainder by zero": ("%q = index.rems %c1, %n", -1, 0, "the divisor is 0"),
    "division overflow": (
        "%k = arith.index_cast %n : index to i8 %l = arith.constant -128 : i8 %q = arith.divsi %l, %k : i8",
        *(-2, -1, "the smallest integer is divided by -1"),
    ),
    "negative power of 0": (
        "%k = arith.index_cast %n : index to i8 %z = arith.constant 0 : i8 %q = math.ipowi %z, %k : i8",
        *(0, -1, "0 is raised"),
    ),
    "negative size": (_EMPTY, 0, -1, "a size is -1"),
    "negative allocation": (f"%a = memref.alloc(%n) : {M}", 0, -1, "a size is -1"),
    "element past the end": (f"%x = tensor.extract %t[%n] : {T}", 3, 4, "index 4 is outside"),
    "element before the start": (f"memref.store %zero, %m[%n] : {M}", 0, -1, "index -1 is outside"),
    "missing dimension": (f"%d = tensor.dim %t, %n : {T}", 0, 1, "no dimension 1"),
    "negative slice": (f"%s = tensor.extract_slice %t[1] [%n] [1] : {T} to {T}", 0, -1, "has size -1"),
    "slice past the end": (f"%s = tensor.extract_slice %t[1] [%n] [2] : {T} to {T}", 2, 3, "leaves a dimension"),
    "backward slice": (
        f"%k = arith.constant -1 : index %s = tensor.extract_slice %t[2] [%n] [%k] : {T} to {T}",
        3,
        4,
        "leaves",
    ),
    "empty slice past the end": (f"%s = memref.subview %m[%n] [%c0] [1] : {M} to {S}", 4, 5, "leaves a dimension"),
    "slice beside an empty dimension": (
        "%e = tensor.empty(%c0, %c4) : tensor<?x?xf32>"
        " %s = tensor.extract_slice %e[0, 0] [%c0, %n] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>",
        *(4, 5, "leaves a dimension"),
    ),
    "cast": (f"{_EMPTY} %s = tensor.cast %e : {T} to tensor<3xf32>", 3, 2, "2 does not match 3"),
    "expand": (
        f"%s = tensor.expand_shape %t [[0, 1]] output_shape [%n, 2] : {T} into tensor<?x2xf32>",
        *(2, 1, "4 does not match 2"),
    ),
    "insert": (f"{_EMPTY} %s = tensor.insert_slice %e into %t[0] [%c2] [1] : {T} into {T}", 2, 1, "does not match"),
    "concat": (
        "%a = tensor.empty(%n) : tensor<1x?xf32> %b = tensor.empty(%c2) : tensor<1x?xf32>"
        " %s = tensor.concat dim(0) %a, %b : (tensor<1x?xf32>, tensor<1x?xf32>) -> tensor<2x?xf32>",
        *(2, 3, "does not match"),
    ),
    "linalg extents": (f"{_EMPTY} %s = {_COPY.format('i')}", 4, 0, "does not match"),
    "linalg access": (f"{_EMPTY} %s = {_COPY.format('i * 2 + 1')}", 2, 3, "index 5 is outside"),
    "negative pad": (
        f"%s = tensor.pad %t low[%n] high[1] {{ ^bb0(%i: index): tensor.yield %zero : f32 }} : {T} to {T}",
        *(0, -1, "a pad is -1"),
    ),
    "pack": (
        f"%d = tensor.empty(%n) : tensor<?x2xf32> %s = linalg.pack %t {_TILES} into %d : {T} -> tensor<?x2xf32>",
        *(2, 1, "do not fit"),
    ),
    "artificial padding": (
        "%d = tensor.empty(%n) : tensor<?x2xf32>"
        f" %s = linalg.pack %t padding_value(%zero : f32) {_TILES} into %d : {T} -> tensor<?x2xf32>",
        *(2, 3, "do not fit"),
    ),
    "unpack": (
        f"%d = tensor.empty(%n) : tensor<?x2xf32> %s = linalg.unpack %d {_TILES} into %t : tensor<?x2xf32> -> {T}",
        *(2, 1, "do not fit"),
    ),
    "unpack of a spare tile": (
        f"%d = tensor.empty(%n) : tensor<?x2xf32> %s = linalg.unpack %d {_TILES} into %t : tensor<?x2xf32> -> {T}",
        *(2, 3, "do not fit"),
    ),
    "missing extent": (
        f"%s = shape.shape_of %m : {M} -> tensor<?xindex>"
        " %d = shape.get_extent %s, %n : tensor<?xindex>, index -> index",
        *(0, 1, "index 1 is outside"),
    ),
    "extents of another rank": (
        "%e = tensor.empty(%n) : tensor<?xindex> %s = shape.to_extent_tensor %e : tensor<?xindex> -> tensor<2xindex>",
        *(2, 3, "3 does not match 2"),
    ),
    "gather": (
        "%i = tensor.from_elements %n : tensor<1x1xindex>"
        f" %s = tensor.gather %t[%i] gather_dims([0]) : ({T}, tensor<1x1xindex>) -> tensor<1xf32>",
        *(3, 4, "index 4 is outside"),
    ),
    "scatter twice": (
        "%i = tensor.from_elements %n, %c1 : tensor<2x1xindex> %e = tensor.empty() : tensor<2xf32>"
        f" %s = tensor.scatter %e into %t[%i] scatter_dims([0]) unique"
        f" : (tensor<2xf32>, {T}, tensor<2x1xindex>) -> {T}",
        *(0, 1, "are the same"),
    ),
    "affine divisor": ("%q = affine.apply affine_map<()[n] -> (7 mod n)>()[%n]", 1, -1, "the divisor is -1"),
    "basis": ("%q:2 = affine.delinearize_index %c1 into (%n) : index, index", 1, 0, "a basis element is 0"),
    "in_bounds": (
        f"%v = vector.transfer_read %t[%n], %zero {{in_bounds = [true]}} : {T}, vector<2xf32>",
        *(2, 3, "index 4 is outside"),
    ),
    "transfer before the start": (f"%v = vector.transfer_read %t[%n], %zero : {T}, vector<2xf32>", 9, -1, "index -1"),
    "vector load": (f"%v = vector.load %m[%n] : {M}, vector<2xf32>", 2, 3, "index 4 is outside"),
    "poison offset": (
        f"{_POISON} %s = tensor.extract_slice %t[%x] [1] [1] : {T} to tensor<1xf32>",
        0,
        1,
        "offset is poison",
    ),
    "poison size": (f"{_POISON} %e = tensor.empty(%x) : {T}", 0, 1, "size is poison"),
    "poison bound": (f"{_POISON} scf.for %i = %c0 to %x step %c1 {{}}", 0, 1, "bound is poison"),
    "poison divisor": (f"{_POISON} %q = arith.divui %c1, %x : index", 0, 1, "divisor is poison"),
    "poison condition": (f"{_POISON} %q = arith.cmpi eq, %x, %c0 : index scf.if %q {{}}", 0, 1, "condition is poison"),
    "uninitialised index": (
        "%a = memref.alloca() : memref<2xindex> memref.store %c0, %a[%c0] : memref<2xindex>"
        f" %i = memref.load %a[%n] : memref<2xindex> %x = tensor.extract %t[%i] : {T}",
        *(0, 1, "poison or uninitialised"),
    ),
    "assertion": (f'{_IF} cf.assert %p, "n is {{0}}"', 1, 0, "the assertion fails: n is {0}"),
    "step": ("scf.for %i = %c0 to %c0 step %n {}", 1, 0, "the step is 0"),
    "late iteration": (f"affine.for %i = 0 to %n {{ %x = affine.load %m[%i] : {M} }}", 4, 5, "index 4 is outside"),
    "two writers": (f"scf.forall (%i) in (%n) {{ memref.store %zero, %m[%c0] : {M} }}", 1, 2, "writes too"),
    "reader and writer, through a view": (
        f"""%s = memref.subview %m[%n] [%c2] [1] : {M} to {S}
        scf.parallel (%i) = (%c0) to (%c2) step (%c1) {{
          %x = memref.load %s[%i] : {S} memref.store %x, %m[%i] : {M} scf.reduce }}""",
        *(2, 1, "reads too"),
    ),
    "overlapping inserts": (
        f"""%s = scf.forall (%i) in (2) shared_outs(%o = %t) -> {T} {{ {_EMPTY}
          scf.forall.in_parallel {{ tensor.parallel_insert_slice %e into %o[%i] [%n] [1] : {T} into {T} }} }}""",
        *(1, 2, "writes too"),
    ),
    "overlapping copy": (
        f"%a = memref.subview %m[%c0] [%c2] [1] : {M} to {S} %b = memref.subview %m[%n] [%c2] [1] : {M} to {S}"
        f" memref.copy %a, %b : {S} to {S}",
        *(2, 1, "reads too"),
    ),
    "use after free": (
        f"{_IF} {_ALLOC} scf.if %p {{ memref.dealloc %a : {M} }} %x = memref.load %a[%c0] : {M}",
        *(0, 1, "has been freed"),
    ),
    "double free": (f"{_ALLOC} scf.for %i = %c0 to %n step %c1 {{ memref.dealloc %a : {M} }}", 1, 2, "freed already"),
    "conditional free": (
        f"{_IF} {_ALLOC} bufferization.dealloc (%a : {M}) if (%p) %x = memref.load %a[%c0] : {M}",
        *(0, 1, "has been freed"),
    ),
    "free of the stack": (
        f"{_IF} %a = memref.alloca(%c4) : {M} {_ALLOC.replace('%a', '%b')} %x = arith.select %p, %a, %b : {M}"
        f" memref.dealloc %x : {M}",
        *(0, 1, "not on the heap"),
    ),
    "free of a view": (
        f"{_IF} {_ALLOC} %s = memref.subview %a[0] [%c4] [1] : {M} to memref<?xf32, strided<[1]>>"
        f" %v = memref.cast %s : memref<?xf32, strided<[1]>> to {M} %x = arith.select %p, %v, %a : {M}"
        f" %b = memref.realloc %x : {M} to memref<8xf32>",
        *(0, 1, "a view is freed"),
    ),
    "write after a clone": (
        f"%a = bufferization.clone %m : {M} to {M} affine.for %i = 0 to %n {{ affine.store %zero, %m[%i] : {M} }}",
        *(0, 1, "a clone or its source"),
    ),
    "read-only buffer": (
        f"{_IF} %b = bufferization.to_buffer %t read_only : {T} to {M}"
        f" scf.if %p {{ memref.store %zero, %b[%c0] : {M} }}",
        *(0, 1, "read-only"),
    ),
    "constant global": (
        f"{_IF} %g = memref.get_global @k : memref<f32> scf.if %p {{ memref.store %zero, %g[] : memref<f32> }}",
        *(0, 1, "constant global"),
    ),
    "asserted offset": (
        f"%s = memref.subview %m[%n] [%c1] [1] : {M} to {S} %x = memref.cast %s : {S} to {M}",
        *(0, 1, "1 does not match 0"),
    ),
    "gaps in a collapse": (
        "%a = memref.alloc(%c4) : memref<2x?xf32>"
        " %s = memref.subview %a[0, 0] [2, %n] [1, 1] : memref<2x?xf32> to memref<2x?xf32, strided<[?, 1]>>"
        " %x = memref.collapse_shape %s [[0, 1]] : memref<2x?xf32, strided<[?, 1]>> into memref<?xf32, strided<[?]>>",
        *(4, 3, "not contiguous"),
    ),
    "past the allocation": (
        f"{_ALLOC} %s = memref.reinterpret_cast %a to offset: [%n], sizes: [%c4], strides: [1] : {M} to {S}"
        f" %x = memref.load %s[%c1] : {S}",
        *(2, 3, "offset 4 is outside"),
    ),
    "past the bytes": (
        f"%a = memref.alloc() : memref<9xi8> %s = memref.view %a[%c0][%c4] : memref<9xi8> to {M}"
        f" %x = memref.load %s[%n] : {M}",
        *(1, 2, "outside the bytes"),
    ),
}


def _with_arrays(body):
    table = 'memref.global "private" constant @k : memref<f32> = dense<1.0>\n'
    return table + function(f"%t: {T}, %m: {M}, %n: index", "", body)


@pytest.mark.parametrize("name", UNDEFINED)
def test_undefined_even_when_unused(name):
    body, fine, broken, message = UNDEFINED[name]
    assert run(_with_arrays(body), [4], [4], fine).undefined is None
    undefined = run(_with_arrays(body), [4], [4], broken).undefined
    assert undefined.startswith("t.mlir:")
    assert message in undefined


#: The op that makes `%r` from `%a` and `%b`; their type; and operands with the result that they give.
POISON = [
    ("arith.addi %a, %b overflow<nsw>", "i8", {(127, 0): 127, (127, 1): "poison", (-1, -1): -2}),
    ("arith.addi %a, %b overflow<nuw>", "i8", {(127, 1): -128, (-1, 1): "poison"}),
    ("arith.subi %a, %b overflow<nuw>", "i8", {(-1, 1): -2, (0, 1): "poison"}),
    ("arith.muli %a, %b overflow<nsw>", "i8", {(-64, 2): -128, (64, 2): "poison"}),
    ("arith.shli %a, %b overflow<nsw>", "i8", {(-1, 7): -128, (1, 7): "poison"}),
    ("arith.shli %a, %b overflow<nuw>", "i8", {(1, 7): -128, (2, 7): "poison"}),
    ("arith.shli %a, %b", "i8", {(3, 7): -128, (0, 8): "poison", (0, -1): "poison"}),
    ("arith.shrsi %a, %b exact", "i8", {(-4, 2): -1, (-3, 1): "poison"}),
    ("arith.divsi %a, %b exact", "i8", {(-6, 3): -2, (7, 2): "poison"}),
    ("arith.divui %a, %b exact", "i8", {(-2, 2): 127, (-1, 2): "poison"}),
    ("arith.addf %a, %b fastmath<nnan>", "f32", {(math.inf, 1): "inf", (math.inf, -math.inf): "poison"}),
    ("arith.divf %a, %b fastmath<ninf>", "f32", {(0, 0): "nan", (1, math.inf): "poison"}),
    ("math.clampf %a to [%b, %a]", "f32", {(2, 1): 2, (1, 2): "poison"}),
    ("affine.linearize_index disjoint [%a, %b] by (3, 4)", "index", {(-1, 3): -1, (3, 0): "poison", (0, 4): "poison"}),
    ("affine.linearize_index [%a, %b] by (3, 4)", "index", {(3, 0): 12, (0, 4): 4, (0, -1): -1}),
]


@pytest.mark.parametrize(("op", "mlir", "results"), POISON)
def test_broken_promise_is_poison(op, mlir, results):
    text = function(f"%a: {mlir}, %b: {mlir}", mlir, f"%r = {op} : {mlir}")
    assert {operands: outputs(text, *operands)[0] for operands in results} == results


def test_outer_bound_poisons_every_digit():
    text = function("%i: index", "index; index", "%r0, %r1 = affine.delinearize_index %i into (3, 4) : index, index")
    assert [outputs(text, i) for i in (11, -1, 12)] == [[2, 3], [-1, 3], ["poison", "poison"]]


def test_float_out_of_range_is_poison():
    text = function("%t: tensor<5xf32>", "tensor<5xi8>", "%r = arith.fptosi %t : tensor<5xf32> to tensor<5xi8>")
    assert outputs(text, listed([-128.9, -129, 127.9, 128, "nan"])) == [[-128, "poison", 127, "poison", "poison"]]


def test_lane_out_of_range_is_poison():
    text = function("%v: vector<2xi8>, %i: index", "i8", "%r = vector.extract %v[%i] : i8 from vector<2xi8>")
    assert [outputs(text, listed([5, 6]), i)[0] for i in (1, 2, -1)] == [6, "poison", "poison"]


def test_poison_survives_multiplying_by_zero_but_not_being_passed_over():
    body = """%p = ub.poison : index %yes = arith.constant true
        %r0 = arith.muli %p, %c0 : index %r1 = arith.select %yes, %c2, %p : index"""
    assert outputs(function("", "index; index", body)) == ["poison", 2]


def test_fresh_memory_is_unspecified_in_every_iteration():
    body = f"""%r = scf.for %i = %c0 to %c2 step %c1 iter_args(%last = %zero) -> f32 {{
        {_ALLOC} %x = memref.load %a[%c0] : {M} memref.store %zero, %a[%c0] : {M}
        %y = arith.mulf %x, %zero : f32 scf.yield %y : f32 }}"""
    assert outputs(function("", "f32", body)) == ["unspecified"]


def test_plain_index_arithmetic_wraps_as_data():
    assert outputs(function("%n: index", "index", "%r = arith.muli %n, %c4 : index"), 1 << 61) == [-(1 << 63)]


@pytest.mark.parametrize(
    ("body", "n", "message"),
    [
        (f"%k = arith.muli %n, %c4 : index %e = tensor.empty(%k) : {T}", 1 << 61, "beyond 2\\^62"),
        (f"%b = bufferization.to_buffer %t : {T} to {M} memref.store %zero, %b[%n] : {M}", 0, "may share"),
        (f"%x = bufferization.to_tensor %m : {M} to {T} memref.store %zero, %m[%n] : {M}", 0, "may share"),
        (
            f"%s = memref.reinterpret_cast %m to offset: [%n], sizes: [%c4], strides: [1] : {M} to {S}"
            f" %x = memref.load %s[%c0] : {S}",
            *(4, "outside the buffer"),
        ),
        (
            """%k = arith.index_cast %n : index to i8 %two = arith.constant 2 : i8 %most = arith.constant 127 : i8
            %w = scf.while (%i = %k) : (i8) -> i8 { %go = arith.cmpi slt, %i, %most : i8 scf.condition(%go) %i : i8 }
            do { ^bb0(%i: i8): %j = arith.addi %i, %two : i8 scf.yield %j : i8 }""",
            *(0, "the counter wraps"),
        ),
    ],
)
def test_beyond_the_model_is_neither_defined_nor_undefined(body, n, message):
    with pytest.raises(Undecided, match=message):
        run(_with_arrays(body), [4], [4], n)
