"""Constant attributes as terms."""

import math
import re

import numpy as np

from verif.core import terms as t
from verif.core.arrays import splat, tabulate
from verif.core.constants import constant_array, sparse_array
from verif.core.errors import Unsupported
from verif.core.integers import linearize, signed
from verif.core.logic import pick
from verif.core.numerics import compute, rounded
from verif.core.scalars import number, opaque
from verif.core.sorts import BOOL, IDEAL_LIMIT, Sort
from verif.core.terms import Term
from verif.mlir.attributes import printed
from verif.mlir.bindings import ir
from verif.mlir.types import type_of

_NATIVE = ("f16", "f32", "f64", "i1", "i8", "i16", "i32", "i64", "index")
#: A blob starts with four bytes of alignment.
_BLOB = re.compile(r'dialect_resources: \{\s*builtin: \{\s*\S.*?: "0x[0-9A-F]{8}([0-9A-F]*)"\s*\}\s*\}')


def constant(op: ir.Operation, name: str, mlir: ir.Type) -> Term:
    """The attribute `name` of `op`, as a value of the type `mlir`."""
    sort, shape, _ = type_of(mlir)
    if sort.name.startswith("complex<") and shape is not None:
        return _complex(op, shape, sort)
    if sort.kind == "opaque":
        raise Unsupported(f"constants of type {mlir} are not modelled")
    attribute = op.attributes[name]
    if shape is None:
        return _scalar(attribute, sort)
    if isinstance(attribute, ir.DenseElementsAttr):
        return _dense(attribute, shape, sort)
    text = str(attribute)
    if text.startswith("sparse<"):
        return _sparse(text.removeprefix("sparse<").partition(">")[0], mlir, shape, sort)
    if not text.startswith("dense_resource<"):
        raise Unsupported("constants of this kind are not modelled")
    blob = _BLOB.search(printed(op, resources=True))
    if not blob:
        raise Unsupported("the contents of its resource are not in the file")
    return constant_array(_from_hex(blob[1], math.prod(shape), sort), shape, sort)


def _scalar(attribute: ir.Attribute, sort: Sort) -> Term:
    if sort.kind != "int":
        return number(attribute.value, sort)
    return t.const(signed(int(str(attribute).split()[0]) if sort.width > 64 else attribute.value, sort.width))


@t.cached
def _dense(attribute: ir.DenseElementsAttr, shape: tuple[int, ...], sort: Sort) -> Term:
    """MLIR keeps one copy of equal attributes, so a table that both sides have is hashed once."""
    if attribute.is_splat:
        return splat(_scalar(attribute.get_splat_value().maybe_downcast(), sort), tuple(map(t.const, shape)), sort)
    return constant_array(_values(attribute, math.prod(shape), sort), shape, sort)


def _values(attribute: ir.DenseElementsAttr, count: int, sort: Sort) -> np.ndarray:
    """Its `count` elements, or the one of a splat."""
    if not count:
        return np.empty(0)
    if sort.name in _NATIVE:
        values = np.asarray(attribute)
        return values.view(f"i{values.itemsize}") if values.dtype.kind == "u" else values
    text = str(attribute).removeprefix("dense<").partition(">")[0]
    return _from_hex(text[3:-1], count, sort) if text[0] == '"' else _from_list(text, sort)


def _sparse(text: str, mlir: ir.Type, shape: tuple[int, ...], sort: Sort) -> Term:
    """From `INDICES, VALUES`, which the bindings give only as text. One number stands for an index full of it."""
    if not shape or math.prod(shape) >= IDEAL_LIMIT:
        raise Unsupported("sparse constants of rank 0, or of 2^62 elements, are not modelled")
    if not text:
        return splat(number(0, sort), tuple(map(t.const, shape)), sort)
    indices, _, listed = text.partition("], " if text[1] != "[" else "]], ") if text[0] == "[" else text.partition(", ")
    numbers = np.array(re.findall(r"-?\d+", indices), np.int64)
    rows = (numbers if text[0] == "[" else numbers.repeat(len(shape))).reshape(-1, len(shape))
    positions = np.asarray(np.ravel_multi_index(tuple(rows.T), shape))
    if len(np.unique(positions)) < len(rows) or (len(rows) == 1 and listed[0] in '["'):
        raise Unsupported("it lists an element twice, which MLIR gives no meaning")
    attribute = ir.Attribute.parse(f"dense<{listed}> : tensor<{len(rows)}x{mlir.element_type}>", mlir.context)
    return sparse_array(positions, np.broadcast_to(_values(attribute, len(rows), sort), len(rows)), shape, sort)


def _complex(op: ir.Operation, shape: tuple[int, ...], sort: Sort) -> Term:
    """Of a complex number we know only that it equals one with the same text. The bindings cannot read these."""
    listed = re.match(r'dense<([^>"]+)>', printed(op).partition("<{value = ")[2])
    if not listed:
        raise Unsupported(f"constants of {sort} are modelled only as splats and short lists")
    elements = [opaque(("complex", text), (), sort) for text in re.findall(r"\(.*?\)", listed[1])]
    dims = tuple(map(t.const, shape))
    return tabulate(dims, sort, lambda index: pick(linearize(index, dims), elements))


def _from_hex(digits: str, count: int, sort: Sort) -> np.ndarray:
    """Little-endian elements, each of a whole number of bytes."""
    raw, size = bytes.fromhex(digits), -(-sort.width // 8)
    if len(raw) != count * size:
        raise Unsupported("the size of its data does not fit its type")
    if sort.name == "bf16":
        return (np.frombuffer(raw, "<u2").astype(np.uint32) << 16).view(np.float32)
    if sort is BOOL:
        return np.frombuffer(raw, np.uint8) % 2 == 1
    if sort.name in _NATIVE:
        return np.frombuffer(raw, f"<{sort.kind[0]}{size}")
    if size == 1:
        return signed(np.frombuffer(raw, np.uint8).astype(np.int64), sort.width)  # type: ignore[arg-type,return-value]
    return _integers([int.from_bytes(raw[at : at + size], "little") for at in range(0, len(raw), size)], sort)


def _from_list(text: str, sort: Sort) -> np.ndarray:
    words = re.findall(r"[^\[\], ]+", text)
    if sort.kind == "int":
        return _integers([int(word) for word in words], sort)
    # A float that has no decimal form is printed as its bits.
    values = [compute("from_bits", [int(w, 16)], sort, sort) if "x" in w else rounded(float(w), sort) for w in words]
    return np.array(values, np.float32)


def _integers(values: list[int], sort: Sort) -> np.ndarray:
    return np.array([signed(value, sort.width) for value in values], np.int64 if sort.width <= 64 else object)
