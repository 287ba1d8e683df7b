"""Lowers `delinearize_index` and `linearize_index` to `arith` ops.

    linearize [%a, %b] by (%n)      ->  %a * %n + %b
    delinearize %x into (%n)        ->  %q = floordivsi %x, %n;  %x - %q * %n

Always right: the lowered ops compute the same numbers, and make none of the promises. Where an affine op in a loop
needs the result, and so would reject `arith`, the same arithmetic goes into `affine.apply` ops.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from verif.mlir.bindings import ir
from verif.transforms import build, index
from verif.transforms.patterns import indices, radix
from verif.transforms.patterns.driver import Candidate, pattern
from verif.transforms.patterns.radix import DELINEARIZE, LINEARIZE, Radix


@dataclass(frozen=True)
class _Emitted:
    """A number whose arithmetic builds ops. The gate shares the repeated ones."""

    value: ir.Value

    def _apply(self, name: str, other: "_Emitted") -> "_Emitted":
        flags = {} if name == "floordivsi" else {"overflowFlags": ir.Attribute.parse("#arith.overflow<nsw>")}
        return _Emitted(build.op(f"arith.{name}", [self.value, other.value], [self.value.type], **flags).result)

    def __add__(self, other: "_Emitted") -> "_Emitted":
        return self._apply("addi", other)

    def __mul__(self, other: "_Emitted") -> "_Emitted":
        return self._apply("muli", other)

    def __floordiv__(self, other: "_Emitted") -> "_Emitted":
        return self._apply("floordivsi", other)

    def __mod__(self, other: "_Emitted") -> "_Emitted":
        return self._apply("subi", self // other * other)


@pattern(DELINEARIZE, LINEARIZE)
def expand_index_op(op: ir.Operation) -> Iterator[Candidate]:
    read = Radix.of(op)

    def computed(inputs: list[Any], basis: list[Any]) -> list[Any]:
        return [indices.linearize(inputs, basis)] if op.name == LINEARIZE else indices.digits(inputs[0], basis)

    def as_arith() -> list[ir.Value]:
        basis = [_Emitted(index.value(base)) for base in read.basis]
        return [number.value for number in computed([_Emitted(value) for value in read.inputs], basis)]

    yield Candidate(as_arith)
    if read.is_legal:
        yield Candidate(lambda: radix.values(computed(read.numbers, read.basis)))
