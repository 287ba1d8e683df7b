"""MLIR as text: decoding, chunks, and the limits that keep MLIR's parser from crashing. Needs no bindings."""

import io
import os
import re
from collections.abc import Iterator
from itertools import accumulate
from typing import BinaryIO

from verif.core.errors import InputError

MAX_BYTES = 1 << 30
#: MLIR's parser recurses once for each open bracket, and once for each operator of an affine expression.
MAX_NESTING = 256
MAX_OPERATORS = 2000

BYTECODE_MAGIC = b"ML\xefR"

STRING = r'"(?:[^"\\\n]++|\\.)*+"'
_NOT_CODE = re.compile(rf"{STRING}|//[^\n]*+|->|>=|<=")
_SEPARATOR = re.compile(r"// -----[ \t]*$", re.MULTILINE)
_STEPS = bytes.maketrans(b"([{<)]}>", b"\1\1\1\1\xff\xff\xff\xff")
_NOT_BRACKETS = bytes(set(range(256)) - set(b"([{<)]}>"))
_WORD_OPERATOR = re.compile(r"(?:mod|floordiv|ceildiv)\b")
_NOT_OPERATORS = bytes(set(range(256)) - set(b"+-*,=:"))
_OPERATORS = bytes.maketrans(b"-*=:", b"++,,")
_ALIAS = re.compile(r"[#!][\w$.-]++")
_ALIAS_OF_ALIASES = re.compile(rf"\n[ \t]*+({_ALIAS.pattern})[ \t]*+=(?!\s*loc\b)([^\n#!]*+{_ALIAS.pattern}.*)")
_LOCATION_TOKEN = re.compile(rf"{STRING}|//[^\n]*+|(?<![\w$.@#!%^-])loc\s*\(|->|>=|<=|[()<>]")


def read_file(path: str | os.PathLike[str]) -> bytes:
    try:
        with open(path, "rb") as file:
            _check_size(os.fstat(file.fileno()).st_size, os.fspath(path))
            return read_stream(file, os.fspath(path))
    except OSError as error:
        raise InputError(f"{os.fspath(path)}: cannot be read: {error.strerror}") from None


def read_stream(stream: BinaryIO, name: str) -> bytes:
    """In blocks, because a pipe does not tell its size."""
    blocks, size = [], 0
    while block := stream.read(1 << 16):
        size += len(block)
        _check_size(size, name)
        blocks.append(block)
    return b"".join(blocks)


def decode(data: str | bytes) -> str:
    """Text without a BOM, and with plain line ends. A byte that is not UTF-8 does no harm in a comment."""
    raw = data.encode(errors="surrogateescape") if isinstance(data, str) else data
    return io.TextIOWrapper(io.BytesIO(raw), encoding="utf-8-sig", errors="backslashreplace").read()


def chunks(text: str) -> Iterator[str]:
    """The parts between `// -----` lines, each after enough empty lines to keep its line numbers."""
    start = lines = 0
    for mark in _SEPARATOR.finditer(text):
        if not text[text.rfind("\n", 0, mark.start()) + 1 : mark.start()].strip():
            yield "\n" * lines + text[start : mark.start()]
            lines += text.count("\n", start, mark.end())
            start = mark.end()
    yield "\n" * lines + text[start:]


def check_limits(text: str, name: str) -> None:
    _check_size(len(text), name)
    if "\0" in text:
        raise InputError(f"{name}:1:1: this is neither UTF-8 text nor MLIR bytecode; save it as UTF-8")
    code = _WORD_OPERATOR.sub("*", _NOT_CODE.sub("", text))
    if excess := _excess(code):
        # The shortest prefix that is over the limit ends on the line at fault.
        low, high = 0, len(code)
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (low, middle) if _excess(code[:middle]) else (middle, high)
        line = code.count("\n", 0, high) + 1
        raise InputError(f"{name}:{line}: {_excess(code[:high]) or excess}")
    # An alias nests what it names, and printing recurses through all of it.
    depths: dict[str, int] = {}
    for alias in _ALIAS_OF_ALIASES.finditer("\n" + code):
        below = max(depths.get(used, 0) for used in _ALIAS.findall(alias[2]))
        depths[alias[1]] = below + max(accumulate(_steps(alias[2].encode())), default=0)
        if depths[alias[1]] > MAX_NESTING:
            line = code.count("\n", 0, alias.start()) + 1
            raise InputError(f"{name}:{line}: aliases are nested more than {MAX_NESTING} deep, which is the limit")


def _steps(code: bytes) -> memoryview:
    """+1 for each bracket that opens, and -1 for each that closes."""
    return memoryview(code.translate(_STEPS, _NOT_BRACKETS)).cast("b")


def _excess(code: str) -> str | None:
    raw = code.encode()
    steps = _steps(raw)
    if len(steps) > MAX_NESTING and any(map(MAX_NESTING.__lt__, accumulate(steps))):
        return f"brackets are nested more than {MAX_NESTING} deep, which is the limit"
    if b"+" * (MAX_OPERATORS + 1) in raw.translate(_OPERATORS, _NOT_OPERATORS):
        return f"an expression has more than {MAX_OPERATORS} operators, which is the limit"
    return None


def _check_size(size: int, name: str) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{name}: is larger than {MAX_BYTES >> 20} MiB, which is the limit")


def without_locations(text: str) -> str:
    """Blanks the `loc(...)` after ops and arguments, so that the parser gives each its place in this text.

    A location that is an attribute's value, or stands inside `<...>`, is part of the program, and stays.
    """
    if "loc(" not in text and "loc (" not in text:
        return text
    kept, copied, angles, depth = [], 0, 0, 0
    for token in _LOCATION_TOKEN.finditer(text):
        word, start = token[0], token.start()
        if depth:
            depth += word.endswith("(") and word[0] in "(l"
            depth -= word == ")"
            if not depth:
                kept.append(re.sub(r"[^\n]", " ", text[copied : token.end()]))
                copied = token.end()
        elif word in ("<", ">"):
            angles += 1 if word == "<" else -1
        elif word[0] == "l" and not angles and _previous(text, start) not in "=,[(":
            kept.append(text[copied:start])
            copied, depth = start, 1
    return "".join(kept) + text[copied:]


def _previous(text: str, position: int) -> str:
    while position and text[position - 1].isspace():
        position -= 1
    return text[position - 1 : position]
