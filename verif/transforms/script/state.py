"""What the values of a running script stand for, and the table of script ops that run our code."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from verif.core.errors import InputError
from verif.mlir.bindings import ir
from verif.transforms import index, ops
from verif.transforms.handles import Handle
from verif.transforms.refused import Refused

if TYPE_CHECKING:
    from verif.transforms.schedule import Schedule

#: Handles, or attributes for a parameter. None keeps the place of a part that was empty, and so was never built.
Payload = list[Any]
#: The value of `failure_propagation_mode` that `failures(suppress)` stands for.
SUPPRESS = 2


@dataclass
class State:
    schedule: "Schedule"
    values: dict[ir.Value, Payload] = field(default_factory=dict)
    #: The script ops that are running, outermost first.
    running: list[ir.Operation] = field(default_factory=list)
    #: What running loops still have to visit, or have gathered.
    held: list[Payload] = field(default_factory=list)

    @property
    def root(self) -> Handle:
        return self.schedule.handles.of(self.schedule.module)

    @contextmanager
    def holding(self, *payloads: Payload) -> Iterator[None]:
        """Keeps these up to date across steps that MLIR's interpreter runs."""
        outside, self.held = self.held, [*self.held, *payloads]
        try:
            yield
        finally:
            self.held = outside

    def skip(self, error: Exception) -> None:
        refusal = error if isinstance(error, Refused) else Refused.because(str(error))
        self.schedule.skipped.append(refusal.verdict)

    def items(self, value: ir.Value) -> Payload:
        return [item for item in self.values[value] if item is not None]

    def only(self, value: ir.Value) -> Handle:
        found = self.items(value)
        if len(found) != 1:
            raise InputError(f"expected a handle to one op, but it has {len(found)}")
        return found[0]

    def numbers(self, value: ir.Value) -> list[int | Handle]:
        """A parameter's integers, or the ops that compute numbers."""
        try:
            return [item if isinstance(item, Handle) else ir.IntegerAttr(item).value for item in self.items(value)]
        except ValueError:
            raise InputError("expected a parameter that holds integers") from None

    def for_each(self, count: int, static: Iterable[int], dynamic: Iterable[ir.Value]) -> list[list[int | Handle]]:
        """A list of sizes for each of `count` targets, from a static list with holes and the operands for those."""
        operands = iter(dynamic)
        columns = [self.numbers(next(operands)) if number == index.DYNAMIC else [number] for number in static]
        if wrong := [len(column) for column in columns if len(column) not in (1, count) and count]:
            raise InputError(f"expected a size for each of {count} targets, but got {wrong[0]}")
        return [[column[target % len(column)] for column in columns] for target in range(count)]

    def needed(self) -> Iterator[Payload]:
        """The payloads that the script may still use once the current op is done."""
        yield from self.held
        for value, payload in self.values.items():
            if any(self._comes_later(user, value) for user in ops.users(value)):
                yield payload

    def _comes_later(self, user: ir.Operation, value: ir.Value) -> bool:
        return any(
            ops.precedes(op, user) or (op.name == "transform.foreach" and ops.is_visible(value, op) and op in around)
            for around in [list(ops.ancestors(user))]
            for op in self.running
        )

    def drop_erased(self, payloads: Iterable[Payload]) -> None:
        """As in MLIR, an op that patterns erase leaves the handles that held it."""
        for payload in payloads:
            payload[:] = [None if isinstance(item, Handle) and item.stale else item for item in payload]

    def live(self) -> list[Payload]:
        """The needed payloads that no step has consumed."""
        self.drop_erased(self.held)
        return [each for each in self.needed() if not any(isinstance(item, Handle) and item.stale for item in each)]


#: Gives the payload of each result, or None to leave this use of the op to MLIR's interpreter.
Step = Callable[[State, ir.Operation], Sequence[Payload] | None]
STEPS: dict[str, Step] = {}


def step(*names: str) -> Callable[[Step], Step]:
    def register(run: Step) -> Step:
        STEPS.update({f"transform.{name}": run for name in names})
        return run

    return register


def setting(op: ir.Operation, name: str, default: Any = None) -> Any:
    """An attribute as a Python value. A unit attribute is True."""
    if name not in op.attributes:
        return default
    held = op.attributes[name]
    return True if isinstance(held, ir.UnitAttr) else held.value


def is_parameter(value: ir.Value) -> bool:
    return "param" in str(value.type).partition("<")[0]
