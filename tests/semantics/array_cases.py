"""Each op on tensors, memrefs and vectors, and each kind of control flow, with empty shapes and odd strides."""

import math

from semantics.kit import function, listed
from semantics.llvm import Case

CASES = {}
T1, T2, T3 = "tensor<?xf32>", "tensor<?x?xf32>", "tensor<?x?x?xf32>"
M1, M2 = "memref<?xf32>", "memref<?x?xf32>"
S1, S2 = "memref<?xf32, strided<[?], offset: ?>>", "memref<?x?xf32, strided<[?, ?], offset: ?>>"


def ramp(*shape, start=1):
    """Distinct values, whose sums round differently in another order."""
    return {"shape": list(shape), "values": [(start + n) * (-1) ** n / 7 for n in range(math.prod(shape))]}


def add(name, arguments, results, body, *inputs, outside="", tolerance=0.0):
    text = outside + function(arguments, results, body)
    CASES.update({f"{name}-{k}": Case(text, given, tolerance) for k, given in enumerate(inputs)})


def buffer(name, tensor, shape):
    """A memref that holds a copy of a tensor."""
    dynamic = [f"%c{d}" for d, size in enumerate(shape.split("x")[:-1]) if size == "?"]
    lines = [f"{name}d{k} = tensor.dim {tensor}, {d} : tensor<{shape}>" for k, d in enumerate(dynamic)]
    return f"""{" ".join(lines)}
        {name} = memref.alloc({", ".join(f"{name}d{k}" for k in range(len(dynamic)))}) : memref<{shape}>
        bufferization.materialize_in_destination {tensor} in writable {name} : (tensor<{shape}>, memref<{shape}>) -> ()
        """


def result(name, shape, layout=""):
    return f"\n%r = bufferization.to_tensor {name} restrict : memref<{shape}{layout}> to tensor<{shape}>"


_SLICE = f"%t: {T2}, %o: index, %n: index, %s: index"
_SLICES = [ramp(5, 3), 1, 2, 3], [ramp(5, 3), 4, 3, -2], [ramp(5, 3), 5, 0, 1], [ramp(0, 3), 0, 0, 1]
add("extract-slice", _SLICE, T1, f"%r = tensor.extract_slice %t[%o, 2] [%n, 1] [%s, 1] : {T2} to {T1}", *_SLICES)
add("insert-slice", _SLICE, T2, f"""%p = tensor.generate %n {{
    ^bb0(%i: index): %k = arith.index_cast %i : index to i32 %v = arith.sitofp %k : i32 to f32 tensor.yield %v : f32
    }} : {T1}
    %r = tensor.insert_slice %p into %t[%o, 1] [%n, 1] [%s, 1] : {T1} into {T2}""", *_SLICES)  # fmt: skip
add("reshapes", f"%t: {T3}, %n: index", f"{T2}; tensor<?x?x2xf32>", f"""
    %r0 = tensor.collapse_shape %t [[0], [1, 2]] : {T3} into {T2}
    %d = tensor.dim %t, %c0 : {T3}
    %r1 = tensor.expand_shape %r0 [[0], [1, 2]] output_shape [%d, %n, 2] : {T2} into tensor<?x?x2xf32>""",
    [ramp(2, 3, 4), 6], [ramp(0, 2, 1), 1])  # fmt: skip
add("reshape", f"%t: {T3}, %s: tensor<2xi32>", T2, f"%r = tensor.reshape %t(%s) : ({T3}, tensor<2xi32>) -> {T2}",
    [ramp(2, 3, 2), listed([3, 4])])  # fmt: skip
add("pad", f"%t: {T2}, %l: index", T2, f"""%r = tensor.pad %t nofold low[%l, 0] high[1, %l] {{
    ^bb0(%i: index, %j: index): %k = arith.index_cast %j : index to i32 %v = arith.sitofp %k : i32 to f32
    tensor.yield %v : f32 }} : {T2} to {T2}""", [ramp(2, 2), 2], [ramp(0, 1), 0])  # fmt: skip
add("concat", f"%a: {T2}, %b: {T2}", T2, f"%r = tensor.concat dim(1) %a, %b, %a : ({T2}, {T2}, {T2}) -> {T2}",
    [ramp(2, 1), ramp(2, 3, start=9)], [ramp(2, 0), ramp(2, 2)])  # fmt: skip
_E = "tensor<?xindex>"
add("extents", f"%t: {T3}, %i: index", f"tensor<3xindex>; tensor<2xindex>; {_E}; index; index; index; index", f"""
    %s = shape.shape_of %t : {T3} -> {_E}
    %r0 = shape.to_extent_tensor %s : {_E} -> tensor<3xindex>
    %r1 = shape.const_shape [7, 0] : tensor<2xindex>
    %one = tensor.from_elements %zero : tensor<f32> %r2 = shape.shape_of %one : tensor<f32> -> {_E}
    %r3 = shape.rank %s : {_E} -> index
    %r4 = shape.get_extent %s, %i : {_E}, index -> index
    %r5 = shape.dim %t, %i : {T3}, index -> index
    %r6 = shape.num_elements %s : {_E} -> index""", [ramp(2, 3, 4), 1], [ramp(5, 0, 1), 2])  # fmt: skip
add("elements", f"%t: {T2}, %i: index", f"{T2}; {T1}; index; index; f32", f"""
    %v = tensor.extract %t[%i, %c0] : {T2}
    %r0 = tensor.insert %v into %t[%c0, %i] : {T2}
    %r1 = tensor.splat %v[%i] : {T1}
    %u = tensor.cast %t : {T2} to tensor<*xf32>
    %r2 = tensor.rank %u : tensor<*xf32>
    %r3 = tensor.dim %u, %i : tensor<*xf32>
    %w = tensor.cast %u : tensor<*xf32> to {T2}
    %r4 = tensor.extract %w[%c1, %c2] : {T2}""", [ramp(2, 3), 1], [ramp(2, 3), 0])  # fmt: skip
_TABLES = "tensor<3xbf16>; tensor<3xi4>; tensor<2x2xi1>; tensor<101xbf16>; tensor<101xi8>; tensor<101xi17>"
add("tables", "", _TABLES, f"""
    %r0 = arith.constant dense<[0.1, 0xFF80, -0.0]> : tensor<3xbf16>
    %r1 = arith.constant dense<[7, -8, -1]> : tensor<3xi4>
    %r2 = arith.constant dense<[[true, false], [false, false]]> : tensor<2x2xi1>
    %r3 = arith.constant dense<{[n / 3 - 9 for n in range(101)]}> : tensor<101xbf16>
    %n = arith.constant dense<{[n % 16 - 8 for n in range(101)]}> : tensor<101xi4>
    %r4 = arith.extsi %n : tensor<101xi4> to tensor<101xi8>
    %r5 = arith.constant dense<{[n * 999 - 60000 for n in range(101)]}> : tensor<101xi17>""", [])  # fmt: skip

add("matmul", f"%a: {T2}, %b: {T2}, %c: {T2}", T2,
    f"%r = linalg.matmul ins(%a, %b : {T2}, {T2}) outs(%c : {T2}) -> {T2}",
    [ramp(2, 9), ramp(9, 3), ramp(2, 3)], [ramp(2, 0), ramp(0, 3), ramp(2, 3)])  # fmt: skip
add("convolution", f"%a: {T3}, %b: {T3}, %c: {T3}", T3, f"""%r = linalg.conv_1d_nwc_wcf
    {{strides = dense<2> : tensor<1xi64>, dilations = dense<3> : tensor<1xi64>}}
    ins(%a, %b : {T3}, {T3}) outs(%c : {T3}) -> {T3}""", [ramp(1, 8, 2), ramp(2, 2, 3), ramp(1, 3, 3)])  # fmt: skip
add("generic", f"%a: {T2}, %c: {T1}", T1, f"""%r = linalg.generic {{iterator_types = ["parallel", "reduction"],
    indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> ((i + j) mod 3)>]}}
    ins(%a : {T2}) outs(%c : {T1}) {{ ^bb0(%x: f32, %acc: f32):
    %j = linalg.index 1 : index %k = arith.index_cast %j : index to i32 %w = arith.sitofp %k : i32 to f32
    %s = arith.subf %x, %acc : f32 %p = arith.addf %s, %w : f32 linalg.yield %p : f32 }} -> {T1}""",
    [ramp(3, 4), ramp(5)])  # fmt: skip
_PACKED, _TILES = "tensor<2x3x2x4x2xf32>", "outer_dims_perm = [2, 0, 1] inner_dims_pos = [2, 0] inner_tiles = [4, 2]"
add("pack", f"%t: tensor<5x2x7xf32>, %d: {_PACKED}, %p: f32", _PACKED,
    f"%r = linalg.pack %t padding_value(%p : f32) {_TILES} into %d : tensor<5x2x7xf32> -> {_PACKED}",
    [ramp(5, 2, 7), ramp(2, 3, 2, 4, 2), 99.0])  # fmt: skip
add("unpack", f"%t: {_PACKED}, %d: tensor<5x2x7xf32>", "tensor<5x2x7xf32>",
    f"%r = linalg.unpack %t {_TILES} into %d : {_PACKED} -> tensor<5x2x7xf32>",
    [ramp(2, 3, 2, 4, 2), ramp(5, 2, 7)])  # fmt: skip
add("softmax", f"%t: {T2}", T2, f"%r = linalg.softmax dimension(0) ins(%t : {T2}) outs(%t : {T2}) -> {T2}",
    [ramp(3, 2)], [listed([-math.inf, math.nan, 1.0, 2.0], 2, 2)], tolerance=1e-6)  # fmt: skip

add("affine-arithmetic", "%i: index, %n: index", "; ".join(["index"] * 8), """
    %r0 = affine.apply affine_map<(i)[n] -> (i floordiv n + i mod 3 * 100)>(%i)[%n]
    %r1 = affine.min affine_map<(i)[n] -> (i ceildiv n, i mod n)>(%i)[%n]
    %r2 = affine.max affine_map<(i)[n] -> (i ceildiv 4, n - 5)>(%i)[%n]
    %r3, %r4, %r5 = affine.delinearize_index %i into (%n, 2) : index, index, index
    %r6 = affine.linearize_index [%i, %n, %i] by (9, %n, 5) : index
    %r7 = affine.if affine_set<(i)[n] : (i + 7 == 0, n - 3 >= 0)>(%i)[%n] -> index {
      affine.yield %c1 : index } else { affine.yield %c2 : index }""", [17, 3], [-7, 3], [0, 1], [-8, 4])  # fmt: skip
add("affine-loops", f"%t: {T1}, %n: index", T1, buffer("%m", "%t", "?xf32") + f"""
    %s = affine.for %i = max affine_map<(n) -> (n - 5, 1)>(%n) to %n step 2 iter_args(%acc = %zero) -> f32 {{
      %v = affine.load %m[%i - 1] : {M1} %w = arith.addf %v, %acc : f32
      affine.prefetch %m[%i + 99], read, locality<1>, data : {M1}
      affine.store %w, %m[%i + 1] : {M1} affine.yield %w : f32 }}
    affine.store %s, %m[0] : {M1}
    %pair = affine.vector_load %m[1] : {M1}, vector<2xf32>
    affine.vector_store %pair, %m[2] : {M1}, vector<2xf32>""" + result("%m", "?xf32"),
    [ramp(9), 8], [ramp(9), -1])  # fmt: skip
_REDUCTIONS = {"i32": "addi muli andi ori", "f32": "maximumf minimumf"}
for _e, _kinds in _REDUCTIONS.items():
    _types = [_e] * len(_kinds.split())
    add(f"affine-parallel-{_e}", f"%t: tensor<?x{_e}>, %n: index", "; ".join(_types), f"""
        {", ".join(f"%r{k}" for k in range(len(_types)))} = affine.parallel (%i) = (0) to (symbol(%n))
          reduce ({", ".join(f'"{kind}"' for kind in _kinds.split())}) -> ({", ".join(_types)}) {{
          %b = bufferization.to_buffer %t read_only : tensor<?x{_e}> to memref<?x{_e}>
          %v = memref.load %b[%i] : memref<?x{_e}>
          affine.yield {", ".join(["%v"] * len(_types))} : {", ".join(_types)} }}""",
        [listed([7, -3, 13]), 3], [listed([1]), 0])  # fmt: skip

for _e, _kinds in {"i32": "addi andi assign maxs maxu mins minu ori xori", "f32": "addf maximumf minimumf"}.items():
    for _kind in _kinds.split():
        add(f"atomic-{_kind}", f"%t: tensor<2x{_e}>, %x: {_e}", f"tensor<2x{_e}>", buffer("%m", "%t", f"2x{_e}") + f"""
            %old = memref.atomic_rmw {_kind} %x, %m[%c0] : ({_e}, memref<2x{_e}>) -> {_e}
            memref.store %old, %m[%c1] : memref<2x{_e}>""" + result("%m", f"2x{_e}"),
            [listed([13, 0]), -6])  # fmt: skip

_BOUNDS = [-3, 4, 2], [5, 5, 1], [2, -9, 3]
add("for", "%l: i8, %u: i8, %s: i8", "i8; i8", """%one = arith.constant 1 : i8
    %r0 = scf.for %i = %l to %u step %s iter_args(%a = %one) -> i8 : i8 {
      %b = arith.muli %a, %u : i8 %c = arith.addi %b, %i : i8 scf.yield %c : i8 }
    %r1 = scf.for unsigned %i = %l to %u step %s iter_args(%a = %one) -> i8 : i8 {
      %c = arith.xori %a, %i : i8 scf.yield %c : i8 }""", *_BOUNDS)  # fmt: skip
for _order, _op in (("slt", "addi"), ("sle", "addi"), ("sgt", "subi"), ("sge", "subi")):
    add(f"while-{_order}", "%l: i32, %u: i32, %s: i32", "i32; i32", f"""
        %r0, %r1 = scf.while (%a = %s, %i = %l) : (i32, i32) -> (i32, i32) {{
          %b = arith.muli %a, %u : i32 %go = arith.cmpi {_order}, %i, %u : i32 scf.condition(%go) %i, %b : i32, i32
        }} do {{ ^bb0(%j: i32, %b: i32):
          %k = arith.{_op} %j, %s : i32 %c = arith.addi %b, %j : i32 scf.yield %c, %k : i32, i32 }}""",
        *_BOUNDS)  # fmt: skip
add("growing", f"%t: {T1}, %n: index", T1, f"""%r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %t) -> {T1} {{
    %b = tensor.concat dim(0) %a, %t : ({T1}, {T1}) -> {T1} scf.yield %b : {T1} }}""",
    [ramp(2), 3], [ramp(2), 0])  # fmt: skip
add("forall", f"%t: {T1}, %n: index", T1, f"""
    %r = scf.forall (%i) = (1) to (%n) step (2) shared_outs(%o = %t) -> {T1} {{
    %p = tensor.extract_slice %o[%i] [2] [1] : {T1} to tensor<2xf32> %q = arith.negf %p : tensor<2xf32>
    scf.forall.in_parallel {{ tensor.parallel_insert_slice %q into %o[%i] [2] [1] : tensor<2xf32> into {T1} }} }}""",
    [ramp(7), 4], [ramp(7), 0])  # fmt: skip
add("parallel", "%n: index", "index", """%r = scf.parallel (%i, %j) = (%c1, %c0) to (%n, %c3) step (%c2, %c1)
    init (%c4) -> index { %p = arith.muli %i, %j : index
    scf.reduce(%p : index) { ^bb0(%a: index, %b: index): %s = arith.addi %a, %b : index scf.reduce.return %s : index } }
    """, [6], [-1])  # fmt: skip
add("branches", "%i: index", "index", """
    %r = scf.index_switch %i -> index case 2 { scf.yield %c4 : index } case 0 {
      %v = scf.execute_region -> index { scf.yield %c3 : index } scf.yield %v : index
    } default { %v = func.call @f_twice(%i) : (index) -> index scf.yield %v : index }
    """, [2], [0], [-5], outside="""
    func.func @f_twice(%i: index) -> index { %r = arith.addi %i, %i : index return %r : index }""")  # fmt: skip
add("blocks", "%i: index, %k: i32", "index", """%small = arith.cmpi slt, %i, %c2 : index
    cf.cond_br %small, ^low(%c1 : index), ^high
    ^high: cf.switch %k : i32, [default: ^out(%c0 : index), -1: ^low(%i : index), 7: ^early]
    ^low(%x: index): %y = arith.addi %x, %c4 : index cf.br ^out(%y : index)
    ^early: cf.assert %small, "never" return %c3 : index
    ^out(%z: index): %w = arith.muli %z, %c3 : index return %w : index""", [0, 7], [5, -1], [5, 0])  # fmt: skip

add("subview", _SLICE, T2, buffer("%m", "%t", "?x?xf32") + f"""
    %a = memref.subview %m[%o, 0] [%n, 1] [%s, 1] : {M2} to {S1}
    %b = memref.subview %m[%o, 2] [%n, 1] [%s, 1] : {M2} to memref<?xf32, strided<[?], offset: ?>>
    linalg.copy ins(%a : {S1}) outs(%b : {S1})""" + result("%m", "?x?xf32"), *_SLICES)  # fmt: skip
add("metadata", _SLICE, "index; index; index; index; index; f32", buffer("%m", "%t", "?x?xf32") + f"""
    %w = memref.cast %m : {M2} to {S2}
    %v = memref.subview %w[%o, 1] [%n, %c2] [%s, 1] : {S2} to {S2}
    %x = memref.transpose %v (i, j) -> (j, i) : {S2} to {S2}
    %base, %r0, %r1, %r2, %r3, %r4 = memref.extract_strided_metadata %x
      : {S2} -> memref<f32>, index, index, index, index, index
    %y = memref.reinterpret_cast %base to offset: [%r0], sizes: [%r1, %r2], strides: [%r3, %r4] : memref<f32> to {S2}
    %r5 = memref.load %y[%c1, %c1] : {S2}""", *_SLICES[:2])  # fmt: skip
add("memref-reshapes", "%t: tensor<4x6xf32>, %s: tensor<2xindex>", "tensor<4x6xf32>",
    buffer("%m", "%t", "4x6xf32") + f"""
    %e = memref.expand_shape %m [[0], [1, 2]] output_shape [4, 2, 3] : memref<4x6xf32> into memref<4x2x3xf32>
    %c = memref.collapse_shape %e [[0, 1], [2]] : memref<4x2x3xf32> into memref<8x3xf32>
    %sizes = bufferization.to_buffer %s read_only : tensor<2xindex> to memref<2xindex>
    %d = memref.reshape %m(%sizes) : (memref<4x6xf32>, memref<2xindex>) -> {M2}
    %u = memref.cast %d : {M2} to memref<*xf32>
    %k = memref.rank %u : memref<*xf32> %n = memref.dim %d, %c0 : {M2}
    %v = memref.load %c[%n, %k] : memref<8x3xf32>
    %same = memref.memory_space_cast %d : {M2} to {M2}
    memref.prefetch %d[%c0, %c0], read, locality<1>, data : {M2}
    memref.store %v, %same[%c1, %c1] : {M2}""" + result("%m", "4x6xf32"),
    [ramp(4, 6), listed([2, 12])])  # fmt: skip
add("lifetimes", f"%t: {T1}", "tensor<2xf32>", buffer("%m", "%t", "?xf32") + f"""
    %short = memref.realloc %m : {M1} to memref<2xf32>
    %out = memref.alloc() : memref<2xf32>
    memref.alloca_scope {{
      %stack = memref.alloca() : memref<2xf32>
      memref.copy %short, %stack : memref<2xf32> to memref<2xf32>
      memref.copy %stack, %out : memref<2xf32> to memref<2xf32> }}
    memref.dealloc %short : memref<2xf32>
    %twin = bufferization.clone %out : memref<2xf32> to memref<2xf32>
    %x = bufferization.to_tensor %twin restrict : memref<2xf32> to tensor<2xf32>
    %r = bufferization.alloc_tensor() copy(%x) : tensor<2xf32>""", [ramp(3)])  # fmt: skip
add("view", "%x: f32, %shift: index", "tensor<2x3xf32>", f"""%bytes = memref.alloc() : memref<64xi8>
    %all = memref.view %bytes[%c0][] : memref<64xi8> to memref<2x3xf32>
    %part = memref.view %bytes[%shift][%c2] : memref<64xi8> to {M1}
    linalg.fill ins(%zero : f32) outs(%all : memref<2x3xf32>)
    linalg.fill ins(%x : f32) outs(%part : {M1})""" + result("%all", "2x3xf32"), [1.5, 8])  # fmt: skip
add("globals", "%i: index", "f32; f32", """%k = memref.get_global @f_table : memref<2xf32>
    %g = memref.get_global @f_state : memref<2xf32>
    %r0 = memref.load %k[%i] : memref<2xf32> %v = memref.load %g[%c0] : memref<2xf32>
    %s = arith.addf %r0, %v : f32 memref.store %s, %g[%i] : memref<2xf32>
    %again = memref.get_global @f_state : memref<2xf32>
    %r1 = memref.load %again[%c1] : memref<2xf32>""", [1], outside="""
    memref.global "private" constant @f_table : memref<2xf32> = dense<[1.0, 2.0]>
    memref.global "private" @f_state : memref<2xf32> = dense<[10.0, 20.0]>""")  # fmt: skip
add("choices", f"%t: {T1}, %p: i1, %q: i1", T1, buffer("%a", "%t", "?xf32") + buffer("%b", "%t", "?xf32") + f"""
    %x = arith.select %p, %a, %b : {M1}
    %y = scf.if %q -> {M1} {{ scf.yield %x : {M1} }} else {{
      {buffer("%new", "%t", "?xf32")} scf.yield %new : {M1} }}
    memref.store %zero, %x[%c0] : {M1}
    %v = memref.load %y[%c0] : {M1} memref.store %v, %a[%c1] : {M1}""" + result("%a", "?xf32"),
    *[[ramp(2), p, q] for p in (True, False) for q in (True, False)])  # fmt: skip
_STEP = f"""%v = memref.load %x[%c0] : {M1} %w = memref.load %x[%c1] : {M1} %s = arith.addf %v, %w : f32
    memref.store %s, %y[%c0] : {M1} memref.store %v, %y[%c1] : {M1}"""
add("ping-pong", f"%t: {T1}, %n: index", T1, buffer("%a", "%t", "?xf32") + buffer("%b", "%t", "?xf32") + f"""
    %last, %other = scf.for %i = %c0 to %n step %c1 iter_args(%x = %a, %y = %b) -> ({M1}, {M1}) {{
      {_STEP} scf.yield %y, %x : {M1}, {M1} }}""" + result("%last", "?xf32"),
    *[[ramp(2), n] for n in (-1, 3, 4)])  # fmt: skip
add("fresh-each-time", f"%t: {T1}, %n: index", T1, buffer("%a", "%t", "?xf32") + f"""
    %last = scf.for %i = %c0 to %n step %c1 iter_args(%x = %a) -> {M1} {{
      %d = memref.dim %x, %c0 : {M1} %y = memref.alloc(%d) : {M1}
      {_STEP} memref.dealloc %x : {M1} scf.yield %y : {M1} }}""" + result("%last", "?xf32"),
    [ramp(2), 0], [ramp(2), 3])  # fmt: skip
add("vector-elements", "%x: f32, %i: index", "f32", """%m = memref.alloc() : memref<2xvector<3xf32>>
    %v = vector.from_elements %zero, %x, %zero : vector<3xf32>
    memref.store %v, %m[%i] : memref<2xvector<3xf32>> %w = memref.load %m[%i] : memref<2xvector<3xf32>>
    %r = vector.extract %w[1] : f32 from vector<3xf32>""", [1.5, 1])  # fmt: skip
