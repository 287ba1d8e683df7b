"""Each scalar op, on every combination of edge values of each type. One function holds all that share their inputs."""

import itertools
import math

from semantics.kit import listed
from semantics.llvm import Case

INTEGERS, FLOATS = ("i1", "i8", "i32", "i64", "index"), ("f16", "bf16", "f32", "f64")
_EPSILON = {"f16": 2.0**-10, "bf16": 2.0**-7, "f32": 2.0**-23, "f64": 2.0**-52}
#: The least and the greatest exponent. Some processors flush subnormal `bf16` results, so we stay clear of those.
_LIMITS = {"f16": (-24, 15), "bf16": (-40, 40), "f32": (-149, 127), "f64": (-1074, 1023)}


def width(element):
    return 64 if element == "index" else int(element.lstrip("ibf"))


def edges(element):
    if element == "i1":
        return [0, 1]
    if element in FLOATS:
        epsilon, (least, most) = _EPSILON[element], _LIMITS[element]
        finite = [0.0, 0.5, 1.0, 1 + epsilon, 1.5, 2.5, 3.0, 128.0, 2.0**least, 2.0**most * (2 - epsilon), math.inf]
        return [*finite, *(-value for value in finite), math.nan]
    bits = width(element)
    most = (1 << bits - 1) - 1
    return [0, 1, 2, 3, 7, bits - 1, bits, most // 3, most - 1, most, -1, -2, -3, -7, -most, -most - 1]


def case(element, arity, ops, keep=lambda *_: True, tolerance=0.0):
    """`ops` are pairs of a result type and the lines that make `%r` from `%a`, `%b` and `%c`."""
    values = edges(element)[:: 1 if arity < 3 or element == "i1" else 2]
    rows = [row for row in itertools.product(values, repeat=arity) if keep(*row)]
    names, size = "abc"[:arity], len(rows)
    types = [f"tensor<{size}x{result}>" for result, _ in ops]
    operands = ", ".join(f"tensor<{size}x{element}>" for _ in names)
    text = f"""func.func @f({", ".join(f"%t{name}: tensor<{size}x{element}>" for name in names)})
      -> ({", ".join(types)}) {{
        {"".join(f"%e{k} = tensor.empty() : {each} " for k, each in enumerate(types))}
        %all:{len(ops)} = linalg.generic {{iterator_types = ["parallel"],
            indexing_maps = [{", ".join(["affine_map<(i) -> (i)>"] * (arity + len(ops)))}]}}
            ins({", ".join(f"%t{name}" for name in names)} : {operands})
            outs({", ".join(f"%e{k}" for k in range(len(ops)))} : {", ".join(types)}) {{
        ^bb0({", ".join([f"%{name}: {element}" for name in names] + [f"%o{k}: {op[0]}" for k, op in enumerate(ops)])}):
            {" ".join(lines.replace("%r", f"%r{k}").replace("%x", f"%x{k}") for k, (_, lines) in enumerate(ops))}
            linalg.yield {", ".join(f"%r{k}" for k in range(len(ops)))} : {", ".join(result for result, _ in ops)}
        }} -> ({", ".join(types)})
        return {", ".join(f"%all#{k}" for k in range(len(ops)))} : {", ".join(types)} }}"""
    return Case(text, [listed(column) for column in zip(*rows)], tolerance)


def _same(element, arity, dialect, names):
    operands = ", ".join(f"%{name}" for name in "abc"[:arity])
    ending = "" if dialect == "index" else f" : {element}"
    return [(element, f"%r = {dialect}.{name} {operands}{ending}") for name in names.split()]


def _cast(name, source, target):
    return target, f"%r = {name} %a : {source} to {target}"


_ORDERS = "eq ne slt sle sgt sge ult ule ugt uge"


def _integer_cases(e):
    bits = width(e)
    total = _same(e, 2, "arith", "addi subi muli andi ori xori maxsi minsi maxui minui")
    total += [("i1", f"%r = arith.cmpi {order}, %a, %b : {e}") for order in _ORDERS.split()]
    total += [(e, f"%x = arith.cmpi slt, %a, %b : {e} %r = arith.select %x, %a, %b : {e}")]
    shifts = _same(e, 2, "arith", "shli shrsi shrui")
    divisions = _same(e, 2, "arith", "divui remui ceildivui")
    signed = _same(e, 2, "arith", "divsi remsi floordivsi ceildivsi")
    for mask in (7, -8, -1, 5)[: 4 * (bits > 1)]:
        total += [(e, f"%x = arith.constant {mask} : {e} %r = arith.{n} %a, %x : {e}") for n in ("andi", "ori", "xori")]
    if e == "index":
        total += _same(e, 2, "index", "add sub mul and or xor maxs mins maxu minu")
        total += [("i1", f"%r = index.cmp {order}(%a, %b)") for order in _ORDERS.split()]
        total += [(e, "%r = index.constant -5"), ("i1", "%r = index.bool.constant true")]
        shifts += _same(e, 2, "index", "shl shrs shru")
        divisions += _same(e, 2, "index", "divu remu ceildivu")
        # LLVM's code for the last two fails at the smallest integer, and next to it.
        rounding = _same(e, 2, "index", "divs rems floordivs ceildivs")
        yield "index-divisions", case(e, 2, rounding, lambda a, b: b != 0 and abs(a) < (1 << 63) - 1)
    else:
        for name, second in (("addui", "i1"), ("mulsi", e), ("mului", e)):
            op = f"arith.{name}_extended %a, %b : {e}" + ", i1" * (name == "addui")
            total += [(e, f"%r, %x = {op}"), (second, f"%x, %r = {op}")]
    yield "total", case(e, 2, total)
    yield "shifts", case(e, 2, shifts, lambda _, b: 0 <= b < bits)
    yield "unsigned-divisions", case(e, 2, divisions, lambda _, b: b != 0)
    yield "signed-divisions", case(e, 2, signed, lambda a, b: b != 0 and (a, b) not in _overflowing(bits))
    yield "unary", case(e, 1, list(_integer_unary(e)))
    if e in ("i8", "i32", "i64"):
        yield "power", case(e, 2, _same(e, 2, "math", "ipowi"), lambda a, b: a != 0 or b >= 0)


def _overflowing(bits):
    return [(1, 1)] if bits == 1 else [(-(1 << bits - 1), -1)]


def _integer_unary(e):
    for other in INTEGERS:
        if "index" in (e, other) and e != other:
            names = ("arith.index_cast", "arith.index_castui", "index.casts", "index.castu")
        else:
            wider = ("arith.extsi", "arith.extui") * (width(other) > width(e))
            names = wider + ("arith.trunci",) * (width(other) < width(e))
        yield from (_cast(name, e, other) for name in names)
    if e != "index":
        yield from _same(e, 1, "math", "absi ctlz cttz ctpop")
        yield from (_cast(name, e, other) for name in ("arith.sitofp", "arith.uitofp") for other in FLOATS)
        yield from (_cast("arith.bitcast", e, other) for other in FLOATS if width(other) == width(e))


_LIBRARY = "exp exp2 log log2 log10 cbrt sin cos tan sinh cosh tanh asin acos atan asinh acosh atanh"
_RELATIONS = "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true"


def _float_cases(e):
    binary = _same(e, 2, "arith", "addf subf mulf divf remf maximumf minimumf")
    binary += [("i1", f"%r = arith.cmpf {relation}, %a, %b : {e}") for relation in _RELATIONS.split()]
    yield "binary", case(e, 2, binary)
    yield "numbers", case(e, 2, _same(e, 2, "arith", "maxnumf minnumf"), lambda a, b: a != 0 or b != 0)
    yield "copysign", case(e, 2, _same(e, 2, "math", "copysign"), lambda _, b: not math.isnan(b))
    unary = _same(e, 1, "arith", "negf") + _same(e, 1, "math", "absf sqrt floor ceil trunc round roundeven")
    unary += [("i1", f"%r = math.{name} %a : {e}") for name in ("isnan", "isfinite")]
    unary += [_cast("arith.extf", e, other) for other in FLOATS if width(other) > width(e)]
    unary += [_cast("arith.truncf", e, other) for other in FLOATS if width(other) < width(e)]
    yield "unary", case(e, 1, unary)
    yield "bits", case(e, 1, [_cast("arith.bitcast", e, f"i{width(e)}")], lambda a: not math.isnan(a))
    yield "to-signed", case(e, 1, [_cast("arith.fptosi", e, to) for to in ("i8", "i64")], lambda a: -129 < a < 128)
    yield "to-unsigned", case(e, 1, [_cast("arith.fptoui", e, to) for to in ("i8", "i64")], lambda a: -1 < a < 256)
    library = _same(e, 1, "math", f"{_LIBRARY} erf erfc rsqrt")
    library += [(e, f"%{first}, %{second} = math.sincos %a : {e}") for first, second in ("rx", "xr")]
    library += [(e, f"%x = arith.constant {n} : i32 %r = math.fpowi %a, %x : {e}, i32") for n in (0, 3)]
    if e in ("f32", "f64"):
        yield "fma", case(e, 3, _same(e, 3, "math", "fma"))
        yield "library", case(e, 1, library, tolerance=4 * _EPSILON[e])
        # LLVM spells these two with `exp` and `log`, which loses what is near zero.
        yield "near-one", case(e, 1, _same(e, 1, "math", "expm1 log1p"), lambda a: abs(a) > 0.1, 4 * _EPSILON[e])
        yield "library-binary", case(e, 2, _same(e, 2, "math", "powf atan2"), tolerance=4 * _EPSILON[e])


CASES = {
    f"{element}-{name}": each
    for element in (*INTEGERS, *FLOATS)
    for name, each in (_float_cases if element in FLOATS else _integer_cases)(element)
    if each.inputs
}
