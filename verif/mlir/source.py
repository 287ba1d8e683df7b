"""Reads what the user gives us into modules whose ops know their place in the user's file."""

import os
import re
import sys
from collections import Counter
from collections.abc import Iterator
from typing import Any

from verif.core.errors import InputError
from verif.mlir import text
from verif.mlir.bindings import context, ir, where

#: MLIR text, the bytes of a file (text or bytecode), a path, or a module or operation of any MLIR bindings.
Source = Any

_SSA_NAME = re.compile(rb"%[\w$.-]+")
_OTHER_VERSION = (
    "if another version of MLIR wrote this, convert it with that version's `mlir-opt --mlir-print-op-generic`"
)
#: How the parser words a spelling that it does not know, as opposed to IR that is plainly broken.
_UNKNOWN_SYNTAX = re.compile(r"^custom op |^expected |unregistered operation|unknown attribute|unknown type|bytecode")

#: The bindings free a module under the ops that came from it, and offer no way to tie the two. So each function that
#: `functions` gave out is listed with its module, for as long as anyone else holds it.
_lent: list[tuple[ir.Operation, ir.Operation]] = []


def read(source: Source, name: str | None = None) -> list[ir.Operation]:
    """One `builtin.module` for each `// -----` chunk. They are always new, so the caller may change them."""
    name = (name or name_of(source)).encode(errors="backslashreplace").decode()
    if isinstance(source, os.PathLike):
        source = text.read_file(source)
    if not isinstance(source, str | bytes):
        return [_parse(_printed(source), name)]
    if isinstance(source, bytes) and source.startswith(text.BYTECODE_MAGIC):
        return [_parse(source, name)]
    if isinstance(source, str) and re.fullmatch(r"[^\n{]*\.mlir(bc)?", source) and not source.startswith("//"):
        raise InputError(f"{source}: a string is read as MLIR text; pass a pathlib.Path to read a file")
    content = text.decode(source)
    text.check_limits(content, name)
    return [_parse_chunk(chunk, name) for chunk in text.chunks(content)]


def parse(source: Source, name: str | None = None) -> ir.Operation:
    """The one module of a source. Chunks that hold nothing do not count."""
    modules = read(source, name)
    filled = [module for module in modules if len(_body(module))] or modules[:1]
    if len(filled) > 1:
        place = where(filled[1].location) or name or name_of(source)
        raise InputError(f"{place}: expected one module, but `// -----` lines make {len(filled)}")
    return filled[0]


def name_of(source: Source, default: str = "<input>") -> str:
    return os.fspath(source) if isinstance(source, os.PathLike) else default


def functions(module: ir.Operation) -> dict[str, ir.Operation]:
    """Every `func.func` with a body. Where nested modules share a name, it is given in full, as `inner::f`."""
    found = list(_functions(module, ""))
    uses = Counter(name for _, name, _ in found)
    # The list's own reference and the argument of `getrefcount` make two.
    _lent[:] = [entry for entry in _lent if sys.getrefcount(entry[0]) > 2]
    _lent.extend((function, module) for _, _, function in found)
    return {name if uses[name] == 1 else scope + name: function for scope, name, function in found}


def argument_names(function: ir.Operation) -> list[str]:
    """The arguments as the user's text spells them, such as `%a`. MLIR itself forgets these names."""
    return [
        argument.location.name_str if _is_named(argument.location) else f"%arg{number}"
        for number, argument in enumerate(function.regions[0].blocks[0].arguments)
    ]


def _is_named(location: ir.Location) -> bool:
    return location.is_a_name() and location.name_str.startswith("%")


def _body(module: ir.Operation) -> Any:
    return module.regions[0].blocks[0].operations


def _functions(parent: ir.Operation, scope: str) -> Iterator[tuple[str, str, ir.Operation]]:
    children = (child.operation for region in parent.regions for block in region for child in block)
    for number, op in enumerate(children):
        if op.name == "func.func":
            if len(op.regions[0].blocks):
                yield scope, op.attributes["sym_name"].value, op
        elif len(op.regions) and (op.name == "builtin.module" or "sym_name" in op.attributes):
            inner = getattr(op.attributes["sym_name"], "value", number) if "sym_name" in op.attributes else number
            yield from _functions(op, f"{scope}{inner}::")


def _printed(source: Source) -> str:
    """Text is the one form that crosses contexts, and bindings other than ours."""
    if not hasattr(source, "operation"):
        raise InputError(f"expected MLIR text, a Path or a module, but got {type(source).__name__}")
    printed = source.operation.get_asm(print_generic_op_form=True, enable_debug_info=True)
    text.check_limits(printed, name_of(source))
    return printed


def _parse_chunk(chunk: str, name: str) -> ir.Operation:
    module = _parse(text.without_locations(chunk), name)
    lines = chunk.encode().split(b"\n")
    for _, _, function in _functions(module, ""):
        for argument in function.regions[0].blocks[0].arguments:
            place = argument.location
            if place.is_a_file() and (found := _SSA_NAME.match(lines[place.start_line - 1], place.start_col - 1)):
                place = ir.Location.file(name, place.start_line, place.start_col, context())
                argument.set_location(ir.Location.name(found[0].decode(), place, context()))
    return module


def _parse(content: str | bytes, name: str) -> ir.Operation:
    try:
        if isinstance(content, bytes):
            return ir.Module.parse(content, context()).operation
        return _parse_one_op(content, name) or _parse_many_ops(content, name)
    except ir.MLIRError as error:
        raise InputError(_message(error, name)) from None


def _parse_one_op(content: str, name: str) -> ir.Operation | None:
    """The only entry to the parser that takes a file name wants exactly one op at the top."""
    try:
        op = ir.Operation.parse(content, source_name=name, context=context()).operation
    except ir.MLIRError as error:
        if any("single top-level operation" in diagnostic.message for diagnostic in error.error_diagnostics):
            return None
        raise
    if op.name == "builtin.module":
        return op
    module = ir.Module.create(op.location)
    module.body.append(op)
    return module.operation


def _parse_many_ops(content: str, name: str) -> ir.Operation:
    def rename(op: ir.Operation) -> ir.WalkResult:
        place = op.location
        if place.is_a_file() and place.filename == "-":
            op.location = ir.Location.file(name, place.start_line, place.start_col, ours)
        return ir.WalkResult.ADVANCE

    ours = context()
    module = ir.Module.parse(content, ours).operation
    module.walk(rename)
    if len(_body(module)):
        module.location = _body(module)[0].location
    return module


def _message(error: ir.MLIRError, name: str) -> str:
    if not error.error_diagnostics:
        return f"{name}: cannot be parsed"
    first = error.error_diagnostics[0]
    message = " ".join(first.message.split())
    advice = f" ({_OTHER_VERSION})" if _UNKNOWN_SYNTAX.search(message) else ""
    place = where(first.location)
    return f"{place if place.startswith(name) else name}: {message[:400]}{advice}"
