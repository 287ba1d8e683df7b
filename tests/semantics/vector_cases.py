"""Each op of `vector`. Its operands are read from tensors, and its result is written to one."""

from semantics.array_cases import M2, T2, buffer, ramp, result
from semantics.kit import function, listed
from semantics.llvm import Case

CASES = {}


def _transfer(shape):
    rank = shape.count("x") - shape.endswith("index")
    return f"[{', '.join(['%c0'] * rank)}]", f"{{in_bounds = [{', '.join(['true'] * rank)}]}}"


def add(name, vectors, shape, body, *inputs, others=""):
    """`body` makes a vector `%v` of `shape` from the vectors `%a`, `%b`... and the arguments in `others`."""
    lines, arguments = [], []
    for letter, each in zip("abcd", vectors):
        at, inside = _transfer(each)
        arguments.append(f"%t{letter}: tensor<{each}>")
        lines.append(f"%p{letter} = ub.poison : {each.rpartition('x')[2]}")
        lines.append(
            f"%{letter} = vector.transfer_read %t{letter}{at}, %p{letter} {inside} : tensor<{each}>, vector<{each}>"
        )
    at, inside = _transfer(shape)
    lines += [body, f"%e = tensor.empty() : tensor<{shape}>"]
    lines.append(f"%r = vector.transfer_write %v, %e{at} {inside} : vector<{shape}>, tensor<{shape}>")
    text = function(", ".join(filter(None, [*arguments, others])), f"tensor<{shape}>", "\n".join(lines))
    given = [ramp(*map(int, each.split("x")[:-1]), start=9 * k + 1) for k, each in enumerate(vectors)]
    for k, rest in enumerate(inputs or [[]]):
        CASES[f"{name}-{k}"] = Case(text, given[: len(given) + bool(others) * (others.count(":")) - len(rest)] + rest)


A, B, C = "2x3xf32", "3xf32", "3x2x4xf32"
add("broadcast", ["2x1xf32"], "4x2x3xf32", "%v = vector.broadcast %a : vector<2x1xf32> to vector<4x2x3xf32>")
add("broadcast-scalar", [], B, f"%v = vector.broadcast %x : f32 to vector<{B}>", [1.5], others="%x: f32")
add("shape-cast", [C], "4x6xf32", f"%v = vector.shape_cast %a : vector<{C}> to vector<4x6xf32>")
add("transpose", [C], "2x4x3xf32", f"%v = vector.transpose %a, [1, 2, 0] : vector<{C}> to vector<2x4x3xf32>")
add("extract-insert", [C, "4xf32"], C, f"""%row = vector.extract %a[2, 1] : vector<4xf32> from vector<{C}>
    %x = vector.extract %b[%i] : f32 from vector<4xf32>
    %new = vector.insert %x, %row[%i] : f32 into vector<4xf32>
    %v = vector.insert %new, %a[1, 0] : vector<4xf32> into vector<{C}>""", [0], [3], others="%i: index")  # fmt: skip
add("strided", [C], C, f"""%s = vector.extract_strided_slice %a {{offsets = [1, 1], sizes = [2, 1], strides = [1, 1]}}
      : vector<{C}> to vector<2x1x4xf32>
    %t = vector.shape_cast %s : vector<2x1x4xf32> to vector<4x2xf32>
    %u = vector.extract_strided_slice %t {{offsets = [2], sizes = [2], strides = [1]}}
      : vector<4x2xf32> to vector<2x2xf32>
    %v = vector.insert_strided_slice %u, %a {{offsets = [2, 0, 1], strides = [1, 1]}}
      : vector<2x2xf32> into vector<{C}>""")  # fmt: skip
add("shuffle", [A, "1x3xf32"], "4x3xf32", f"%v = vector.shuffle %a, %b [2, 0, 1, 2] : vector<{A}>, vector<1x3xf32>")
add("interleave", [B, B], "6xf32", f"%v = vector.interleave %a, %b : vector<{B}> -> vector<6xf32>")
add("deinterleave", ["6xf32"], B, f"""%x, %y = vector.deinterleave %a : vector<6xf32> -> vector<{B}>
    %v = vector.fma %x, %x, %y : vector<{B}>""")  # fmt: skip
add("elements", [B], "2xi32", f"""%x:3 = vector.to_elements %a : vector<{B}>
    %y = vector.from_elements %x#2, %x#0 : vector<2xf32>
    %v = vector.bitcast %y : vector<2xf32> to vector<2xi32>""")  # fmt: skip
add(
    "step",
    [],
    "3xi32",
    "%s = vector.step : vector<3xindex> %v = arith.index_cast %s : vector<3xindex> to vector<3xi32>",
)
add("masks", [], "2x3xi8", """%x = vector.create_mask %c1, %n : vector<2x3xi1>
    %y = vector.constant_mask [2, 1] : vector<2x3xi1> %z = arith.xori %x, %y : vector<2x3xi1>
    %v = arith.extui %z : vector<2x3xi1> to vector<2x3xi8>""", [-1], [2], [9], others="%n: index")  # fmt: skip

_SWAPPED = "permutation_map = affine_map<(i, j) -> (j, 0, i)>"
add("transfer-read", [], "3x2x2xf32", f"""%m = vector.create_mask %c2, %n : vector<2x3xi1>
    %v = vector.transfer_read %t[%i, %c1], %zero, %m {{{_SWAPPED}, in_bounds = [false, true, false]}}
      : {T2}, vector<3x2x2xf32>""",
    [ramp(4, 5), 1, 2], [ramp(2, 3), 1, 3], [ramp(0, 0), 5, 3], others=f"%t: {T2}, %i: index, %n: index")  # fmt: skip
_MASK = "%m = vector.create_mask %n : vector<3xi1>\n"
_MEMORY, _ARGUMENTS = buffer("%buffer", "%t", "?x?xf32"), f"%t: {T2}, %n: index"
_AT, _OFFSETS = "%buffer[%c1, %c1]", "%o = arith.constant dense<[2, -1, 0]> : vector<3xi32>\n"
_GATHERED = f"{M2}, vector<3xi32>, vector<3xi1>, vector<{B}>"
_LOADS = {
    "load": f"%v = vector.load {_AT} : {M2}, vector<{B}>",
    "masked-load": f"%v = vector.maskedload {_AT}, %m, %a : {M2}, vector<3xi1>, vector<{B}> into vector<{B}>",
    "gather": f"{_OFFSETS}%v = vector.gather {_AT}[%o], %m, %a : {_GATHERED} into vector<{B}>",
    "mask-read": f"%v = vector.mask %m {{ vector.transfer_read {_AT}, %zero : {M2}, vector<{B}> }}"
    f" : vector<3xi1> -> vector<{B}>",
}
for _name, _body in _LOADS.items():
    add(_name, [B], B, _MEMORY + _MASK + _body, [ramp(2, 4), 2], others=_ARGUMENTS)
_STORES = {
    "store": f"vector.store %a, {_AT} : {M2}, vector<{B}>",
    "masked-store": f"vector.maskedstore {_AT}, %m, %a : {M2}, vector<3xi1>, vector<{B}>",
    "scatter": f"{_OFFSETS}vector.scatter {_AT}[%o], %m, %a : {_GATHERED}",
    "transfer-write": f"vector.transfer_write %a, {_AT}, %m {{permutation_map = affine_map<(i, j) -> (i)>}}"
    f" : vector<{B}>, {M2}",
}
for _name, _body in _STORES.items():
    _start = f"%a = arith.constant dense<[7.0, 8.0, 9.0]> : vector<{B}>\n{_MEMORY}{_MASK}"
    CASES[_name] = Case(function(_ARGUMENTS, T2, _start + _body + result("%buffer", "?x?xf32")), [ramp(2, 4), 2])

_KINDS = {"f32": "add mul minnumf maxnumf minimumf maximumf", "i32": "add mul minsi minui maxsi maxui and or xor"}
for _e, _kinds in _KINDS.items():
    _rows = [listed([5, -3, 12, 7, -1, 6], 2, 3), listed([2, -4, 9])] if _e == "i32" else []
    for _kind in _kinds.split():
        add(f"reduce-{_kind}-{_e}", [f"2x3x{_e}", f"3x{_e}"], f"3x{_e}", f"""
            %x = vector.multi_reduction <{_kind}>, %a, %b [0] : vector<2x3x{_e}> to vector<3x{_e}>
            %y = vector.reduction <{_kind}>, %b : vector<3x{_e}> into {_e}
            %m = vector.constant_mask [2] : vector<3xi1>
            %z = vector.mask %m {{ vector.reduction <{_kind}>, %b, %y : vector<3x{_e}> into {_e} }}
              : vector<3xi1> -> {_e}
            %v = vector.insert %z, %x[1] : {_e} into vector<3x{_e}>""", _rows)  # fmt: skip
_MATMUL = """vector.contract {iterator_types = ["parallel", "parallel", "reduction"],
    indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>]}
    %a, %b, %c : vector<2x3xi32>, vector<2x3xi32> into vector<2x2xi32>"""
_FACTORS = [listed([5, -3, 120, 7, -1, 6], 2, 3), listed([1, 2, -1 << 31, 4, 5, 6], 2, 3), listed([1, 2, 3, 4], 2, 2)]
add("contract", ["2x3xi32", "2x3xi32", "2x2xi32"], "2x2xi32", f"%v = {_MATMUL}", _FACTORS)
add("outer-product", ["2xf32", B, A], A, f"%v = vector.outerproduct %a, %b, %c : vector<2xf32>, vector<{B}>")
add("axpy", [B], B, f"%v = vector.outerproduct %a, %x : vector<{B}>, f32", [1.5], others="%x: f32")
