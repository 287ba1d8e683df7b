"""Split points and tile sizes as users give them."""

import re
from typing import TypeAlias

from verif.core.errors import InputError
from verif.mlir.bindings import ir
from verif.mlir.source import argument_names
from verif.transforms import index, ops
from verif.transforms.handles import Handle, Handles
from verif.transforms.index import Index

#: A number, a handle to an op with one index result, such a value, or text like `%p` or `N floordiv 2`.
Point: TypeAlias = "int | str | Handle | ir.Value"
_NAME = re.compile(r"%[A-Za-z_$.][\w$.]*|%\d+|\bN\b")
_LIMIT = 1 << 62
#: MLIR's parser overflows its stack on deeply nested expressions.
_MAX_LENGTH = 500


def number(point: Point, op: ir.Operation, extent: Index, handles: Handles) -> Index:
    """`point` as a number that can be computed just before `op`. In text, `N` stands for `extent`."""
    if isinstance(point, Handle):
        source = handles.resolve(point)
        if len(source.results) != 1:
            raise InputError(f"{ops.describe(source)} does not have one result, so it cannot give a size")
        point = source.result
    if isinstance(point, str):
        found = _expression(point, op, extent)
    elif isinstance(point, ir.Value):
        found = _value(point, op, "a size")
    elif hasattr(point, "__index__") and not isinstance(point, bool):
        found = point.__index__()
    else:
        raise InputError(f"expected an integer, an expression or a handle, but got {point!r}")
    if isinstance(found, int) and abs(found) > _LIMIT:
        raise InputError(f"{found} is beyond the range of an index")
    return found


def _value(value: ir.Value, op: ir.Operation, name: str) -> Index:
    if not isinstance(value.type, ir.IndexType):
        raise InputError(f"{ops.describe(op)}: {name} must have the type index, not {value.type}")
    found = index.of(value)
    if not all(ops.is_visible(leaf, op) for leaf in index.leaves_of(found)):
        raise InputError(f"{ops.describe(op)}: {name} must be computed before this op")
    return found


def _expression(text: str, op: ir.Operation, extent: Index) -> Index:
    if len(text) > _MAX_LENGTH:
        raise InputError(f"a point has at most {_MAX_LENGTH} characters, and this one has {len(text)}")
    function = ops.enclosing(op, "func.func")
    arguments = dict(zip(argument_names(function), ops.body(function).arguments)) if function else {}
    known = {f"%arg{position}": value for position, value in enumerate(arguments.values())} | arguments
    names = list(dict.fromkeys(_NAME.findall(text)))
    for name in names:
        if name != "N" and name not in known:
            listed = ", ".join(name for name, value in arguments.items() if isinstance(value.type, ir.IndexType))
            raise InputError(f"{ops.describe(op)}: {name} is no argument; the index arguments are {listed or 'none'}")
    numbers = [extent if name == "N" else _value(known[name], op, name) for name in names]
    symbols = ", ".join(f"verif_{position}" for position in range(len(names)))
    body = _NAME.sub(lambda found: f" verif_{names.index(found[0])} ", text)
    try:
        (expr,) = ir.Attribute.parse(f"affine_map<()[{symbols}] -> ({body})>", op.context).value.results
        return index.evaluate(expr, [], numbers)
    except (ir.MLIRError, ValueError, TypeError, ZeroDivisionError):
        raise InputError(f"{text!r} is not a point; write 42, %name, or an expression such as 'N floordiv 2'") from None
