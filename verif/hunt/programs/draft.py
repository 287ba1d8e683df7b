"""A function under construction: its lines, the values in scope, and the choices that every family makes.

Every size and index has a value on one example input, also where the program leaves it open. Accesses are kept in
bounds for that input, so the program is defined on at least one.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from random import Random
from typing import Any, TypeVar

from verif.hunt.sketch import NAME, Sketch

T = TypeVar("T")
_SIZES = (1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4, 4, 5, 5, 6, 6, 7, 8, 0)
_COMBINERS = {"i32": ("addi", "addi", "subi", "muli", "xori", "maxsi"), "f32": ("addf", "subf", "mulf", "maximumf")}


@dataclass(frozen=True)
class Shaped:
    kind: str
    #: On the example input.
    sizes: tuple[int, ...]
    #: Whether the type states each size.
    static: tuple[bool, ...]
    element: str
    #: The offset and then the strides of a memref that has a layout. None is dynamic.
    layout: tuple[int | None, ...] = ()

    def __str__(self) -> str:
        shape = "".join(f"{size}x" if static else "?x" for size, static in zip(self.sizes, self.static))
        if not self.layout:
            return f"{self.kind}<{shape}{self.element}>"
        offset, *strides = ("?" if number is None else number for number in self.layout)
        return f"{self.kind}<{shape}{self.element}, strided<[{commas(strides)}], offset: {offset}>>"

    def with_dims(self, dims: Iterable[tuple[int, bool]]) -> "Shaped":
        dims = list(dims)
        return replace(self, sizes=tuple(size for size, _ in dims), static=tuple(static for _, static in dims))

    @property
    def dims(self) -> list[tuple[int, bool]]:
        return list(zip(self.sizes, self.static))


@dataclass(frozen=True)
class Value:
    name: str
    #: The name of a scalar type, or a `Shaped`.
    type: Any
    #: What an index stays within, on the example input.
    low: int = 0
    high: int = 0

    def __str__(self) -> str:
        return self.name


def commas(parts: Iterable[object]) -> str:
    return ", ".join(map(str, parts))


def typed(values: Sequence[Value]) -> str:
    """Such as `%a, %b : i32, f32`."""
    return f"{commas(values)} : {commas(value.type for value in values)}" if values else ""


class Draft:
    def __init__(self, rng: Random) -> None:
        self.rng = rng
        #: The type of the data, and how likely a size or an index is to be left open.
        self.element = self.pick(("i32", "i32", "f32"))
        self.openness = self.pick((0, 0, 0.25, 0.7))
        self.results: list[Value] = []
        self._lines: list[str] = []
        self._constants: dict[str, Value] = {}
        self._scopes: list[list[Value]] = [[]]
        self._types: dict[str, str] = {}
        self._example: dict[str, Any] = {}

    def sketch(self) -> Sketch:
        results = tuple(dict.fromkeys(value.name for value in self.results))
        used = set(NAME.findall(" ".join((*self._lines, *results))))
        constants = [f"{value} = {text}" for text, value in self._constants.items() if value.name in used]
        return Sketch((*constants, *self._lines), results, self._types, self._example)

    def between(self, low: int, high: int) -> int:
        return self.rng.randint(low, high)

    def pick(self, options: Sequence[T]) -> T:
        return options[self.between(0, len(options) - 1)]

    def recent(self, options: Sequence[T]) -> T:
        """Favours the last ones, so that ops form chains."""
        return self.pick(options[-self.pick((1, 1, 2, 4, 99)) :])

    def chance(self, probability: float) -> bool:
        return self.between(0, 99) >= 100 - 100 * probability

    def shuffled(self, items: Iterable[T]) -> list[T]:
        rest = list(items)
        return [rest.pop(self.between(0, len(rest) - 1)) for _ in range(len(rest))]

    def size(self) -> int:
        return self.pick(_SIZES)

    def shaped(self, kind: str, sizes: Iterable[int]) -> Shaped:
        dims = [(size, kind == "vector" or not self.chance(self.openness)) for size in sizes]
        return Shaped(kind, (), (), self.element).with_dims(dims)

    def fresh(self, type: Any, low: int = 0, high: int = 0, prefix: str = "v") -> Value:
        """A name, not yet in scope."""
        value = Value(f"%{prefix}{len(self._types)}", type, low, high)
        self._types[value.name] = str(type)
        return value

    def argument(self, type: Any, number: int = 1) -> Value:
        value = self.fresh(type, number, number, "a")
        self._example[value.name] = list(type.sizes) if isinstance(type, Shaped) else number
        self._scopes[0].append(value)
        return value

    def constant(self, number: Any, type: Any = "index") -> Value:
        literal = f"{number}.0" if isinstance(number, int) and str(type).startswith("f") else number
        text = f"arith.constant {literal} : {type}"
        if text not in self._constants:
            known = number if isinstance(number, int) else 0
            self._constants[text] = self.fresh(type, known, known, "c")
        return self._constants[text]

    def number(self, number: int, type: str = "index") -> Value:
        """A constant, or an argument that is `number` on the example input."""
        if not self.chance(self.openness):
            return self.constant(number, type)
        same = [value for value in self._scopes[0] if value.type == type and self._example.get(value.name) == number]
        return self.pick(same) if same and self.chance(0.5) else self.argument(type, number)

    def mixed(self, number: int) -> int | Value:
        """An offset, size or stride, which may stand in the op itself."""
        return self.number(number) if self.chance(self.openness + 0.1) else number

    def emit(self, line: str) -> None:
        self._lines.append(line)

    def op(self, text: str, type: Any, low: int = 0, high: int = 0) -> Value:
        return self.ops(text, [self.fresh(type, low, high)])[0]

    def ops(self, text: str, results: Sequence[Value]) -> Sequence[Value]:
        self.emit(f"{commas(results)} = {text}" if results else text)
        self._scopes[-1] += results
        return results

    @contextmanager
    def region(
        self, header: str, results: Sequence[Value] = (), inside: Sequence[Value] = (), footer: str = ""
    ) -> Iterator[None]:
        self.emit(f"{commas(results)} = {header} {{" if results else f"{header} {{")
        self._scopes.append(list(inside))
        yield
        self._scopes.pop()
        self.emit(f"}} {footer}".strip())
        self._scopes[-1] += results

    def carrying(self, count: int) -> tuple[list[Value], str]:
        """The data that a loop carries, and the clause of its header that starts them."""
        carried = [self.fresh(self.element) for _ in range(count)]
        starts = commas(f"{value} = {self.datum()}" for value in carried)
        return carried, f" iter_args({starts}) -> ({commas([self.element] * count)})" if count else ""

    def otherwise(self) -> None:
        self.emit("} else {")
        self._scopes[-1] = []

    def block(self, arguments: Sequence[Value]) -> None:
        self.emit(f"^bb0({commas(f'{value}: {value.type}' for value in arguments)}):")
        self._scopes[-1] += arguments

    def visible(self, wanted: Callable[[Value], bool]) -> list[Value]:
        return [value for scope in self._scopes for value in scope if wanted(value)]

    def of_kind(self, kind: str) -> list[Value]:
        return self.visible(lambda value: getattr(value.type, "kind", value.type) == kind)

    def some(self, type: Any) -> Value:
        """A value of this type: one in scope, or a new argument."""
        found = self.visible(lambda value: value.type == type)
        return self.recent(found) if found and self.chance(0.9) else self.argument(type)

    def datum(self) -> Value:
        found = self.of_kind(self.element)
        return self.recent(found) if found and self.chance(0.85) else self.number(self.between(-2, 3), self.element)

    def combined(self, left: Value, right: Value) -> Value:
        return self.op(f"arith.{self.pick(_COMBINERS[self.element])} {left}, {right} : {left.type}", left.type)

    def as_datum(self, index: Value) -> Value:
        whole = self.op(f"arith.index_cast {index} : index to i32", "i32")
        return whole if self.element == "i32" else self.op(f"arith.sitofp {whole} : i32 to f32", "f32")
