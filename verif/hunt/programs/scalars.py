"""Straight-line arithmetic: `arith` on edge values, and the ops that compute indices."""

from verif.hunt.programs.draft import Draft, Value, commas
from verif.hunt.programs.expressions import applied, expression

_WIDTHS = {"i1": 1, "i8": 8, "i16": 16, "i32": 32, "i64": 64}
_OVERFLOWING = ("addi", "subi", "muli", "shli")
_INTEGER_OPS = (
    *_OVERFLOWING,
    *("andi", "ori", "xori", "shrsi", "shrui", "minsi", "maxsi", "minui", "maxui"),
    *("divsi", "divui", "remsi", "remui", "ceildivsi", "ceildivui", "floordivsi"),
)
_FLOAT_OPS = ("addf", "subf", "mulf", "divf", "maximumf", "minimumf", "maxnumf", "minnumf")
_FLOATS = ("0.0", "-0.0", "1.0", "-1.0", "2.0", "0.5", "0x7F800000", "0xFF800000", "0x7FC00000")
_FLOAT_PREDICATES = ("oeq", "one", "olt", "oge", "ueq", "une", "ugt", "ule", "ord", "uno")
_INDEX_OPS = ("add", "sub", "mul", "divs", "rems", "ceildivs", "floordivs", "mins", "maxs")
PREDICATES = ("slt", "sle", "sgt", "sge", "eq", "ne", "ult", "ule", "ugt", "uge")


def arith_program(d: Draft) -> None:
    last = d.argument(d.pick(("i8", "i8", "i32", "i32", "i16", "i64", "f32")))
    for _ in range(d.between(2, 6)):
        last = (_float_step if last.type == "f32" else _integer_step)(d, last)
    d.results.append(last)


def _operands(d: Draft, last: Value) -> str:
    other = _operand(d, last.type)
    return f"{commas(d.pick(((last, other), (last, other), (other, last))))} : {last.type}"


def _operand(d: Draft, type: str) -> Value:
    if d.chance(0.45):
        return d.pick(d.of_kind(type)) if d.chance(0.6) else d.argument(type)
    if type == "f32":
        return d.constant(d.pick(_FLOATS), type)
    half = 1 << _WIDTHS[type] - 1
    number = d.pick((0, 1, 1, -1, -1, 2, 3, -2, -3, 4, 7, 8, 100, 127, 255, _WIDTHS[type] - 1, half - 1, -half))
    return d.constant((number + half) % (2 * half) - half, type)


def _integer_step(d: Draft, last: Value) -> Value:
    type = last.type
    match d.pick(("binary",) * 6 + ("cast", "cast", "select", "compare", "convert")):
        case "cast":
            other = d.pick([name for name in _WIDTHS if name != type])
            name = "trunci" if _WIDTHS[other] < _WIDTHS[type] else d.pick(("extsi", "extui"))
            return d.op(f"arith.{name} {last} : {type} to {other}", other)
        case "convert" if d.chance(0.4):
            return d.op(f"arith.{d.pick(('sitofp', 'uitofp'))} {last} : {type} to f32", "f32")
        case "convert":
            casts, other = ("index_cast", "index_castui"), d.pick(("i8", "i32", "i64"))
            index = d.op(f"arith.{d.pick(casts)} {last} : {type} to index", "index")
            return d.op(f"arith.{d.pick(casts)} {index} : index to {other}", other)
        case "select" | "compare" as step:
            condition = d.op(f"arith.cmpi {d.pick(PREDICATES)}, {_operands(d, last)}", "i1")
            return condition if step == "compare" else d.op(f"arith.select {condition}, {_operands(d, last)}", type)
    name, operands = d.pick(_INTEGER_OPS), _operands(d, last)
    if name in _OVERFLOWING and d.chance(0.25):
        operands = operands.replace(" :", f" overflow<{d.pick(('nsw', 'nuw'))}> :")
    return d.op(f"arith.{name} {operands}", type)


def _float_step(d: Draft, last: Value) -> Value:
    match d.pick(("binary", "binary", "binary", "negate", "select", "narrow")):
        case "negate":
            return d.op(f"{d.pick(('arith.negf', 'math.absf'))} {last} : f32", "f32")
        case "select":
            condition = d.op(f"arith.cmpf {d.pick(_FLOAT_PREDICATES)}, {_operands(d, last)}", "i1")
            return d.op(f"arith.select {condition}, {_operands(d, last)}", "f32")
        case "narrow":
            narrow = d.op(f"arith.truncf {last} : f32 to f16", "f16")
            return d.op(f"arith.extf {narrow} : f16 to f32", "f32")
    return d.op(f"arith.{d.pick(_FLOAT_OPS)} {_operands(d, last)}", "f32")


def index_program(d: Draft) -> None:
    for _ in range(d.between(1, 2)):
        d.argument("index", d.between(0, 5))
    for _ in range(d.between(1, 4)):
        made = d.pick((_affine, _affine, _delinearize, _linearize, _index_op))(d)
    d.results += made


def _affine(d: Draft) -> list[Value]:
    name, leaves = d.pick(("apply", "apply", "min", "max")), d.of_kind("index")
    parts = [expression(d, leaves, 3) for _ in range(1 if name == "apply" else d.between(2, 3))]
    if name != "apply" and d.chance(0.5):
        parts[-1] = expression(d, [], 0)
    return [d.op(f"affine.{name} {applied(parts, leaves if d.chance(0.5) else ())}", "index")]


def _basis(d: Draft, count: int) -> str:
    """The outer bound may be left out."""
    return commas(d.mixed(d.pick((1, 2, 2, 3, 4, 6))) for _ in range(count - d.between(0, 1)))


def _delinearize(d: Draft) -> list[Value]:
    source, digits = d.recent(d.of_kind("index")), [d.fresh("index") for _ in range(d.between(2, 3))]
    types = commas(["index"] * len(digits))
    return list(d.ops(f"affine.delinearize_index {source} into ({_basis(d, len(digits))}) : {types}", digits))


def _linearize(d: Draft) -> list[Value]:
    digits = d.of_kind("index")[-d.between(2, 3) :]
    if len(digits) < 2 or d.chance(0.4):
        digits.insert(d.between(0, len(digits)), d.number(d.between(0, 1)))
    disjoint = "disjoint " * d.chance(0.4)
    return [d.op(f"affine.linearize_index {disjoint}[{commas(digits)}] by ({_basis(d, len(digits))}) : index", "index")]


def _index_op(d: Draft) -> list[Value]:
    left, right = d.recent(d.of_kind("index")), d.number(d.pick((1, 2, 3, 4, -1, -3)))
    return [d.op(f"index.{d.pick(_INDEX_OPS)} {left}, {right}", "index")]
