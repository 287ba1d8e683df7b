"""Applies patterns until none matches, proving each application on its own.

A pattern only proposes. It tests what types and constants decide, and leaves every other side condition to the gate,
which is shown the candidate's IR. An op is looked at again only when an operand of it changed, so the cost is linear
in the number of applications.
"""

from collections import OrderedDict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice

from verif.core.verdict import Verdict
from verif.mlir.bindings import ir, walk
from verif.transforms import ops
from verif.transforms.gate import Gate
from verif.transforms.gate.staging import Make
from verif.transforms.refused import Refused, about

#: How many rewrites in a row may descend from one op, beyond the one for each op that bubbling up can need.
_SPARE_GENERATIONS = 64


@dataclass(frozen=True)
class Candidate:
    """One way to replace a matched op."""

    make: Make
    #: The producers that the pattern looked into.
    through: Sequence[ir.Operation] = ()
    #: The op to replace, if it is not the matched one but the one around it.
    root: ir.Operation | None = None


Match = Callable[[ir.Operation], Iterable[Candidate]]


@dataclass(frozen=True)
class Pattern:
    name: str
    #: The names of the ops that it can match.
    roots: tuple[str, ...]
    #: Gives candidates, best first, and builds nothing itself. The first that is proved is applied.
    match: Match


def pattern(*roots: str) -> Callable[[Match], Pattern]:
    return lambda match: Pattern(match.__name__.replace("_", "-"), roots, match)


@dataclass
class Outcome:
    applied: int = 0
    #: Why each op that still matches was left as it is.
    skipped: list[Verdict] = field(default_factory=list)
    #: The new ops that are still there, nested ones too.
    created: list[ir.Operation] = field(default_factory=list)


def apply_patterns(
    gate: Gate, patterns: Iterable[Pattern], targets: Iterable[ir.Operation], thorough: bool = False
) -> Outcome:
    """Rewrites `targets`, and the ops that this makes, to a fixed point. For all of an op, pass `walk(op)`.

    `thorough` looks at the whole function for each match that fails locally, which for many would take quadratic time.
    """
    driver = _Driver(gate, patterns, [op.operation for op in targets], thorough)
    gate.listeners.append(driver.forget)
    try:
        return driver.run()
    finally:
        gate.listeners.remove(driver.forget)


def has_one_use(value: ir.Value) -> bool:
    return len(list(islice(value.uses, 2))) == 1


class _Driver:
    def __init__(self, gate: Gate, patterns: Iterable[Pattern], targets: list[ir.Operation], thorough: bool) -> None:
        self.gate, self.thorough = gate, thorough
        self.patterns: dict[str, list[Pattern]] = {}
        for each in dict.fromkeys(patterns):
            for name in each.roots:
                self.patterns.setdefault(name, []).append(each)
        #: The ops that may be rewritten, each with the number of rewrites that led to it.
        self.generation = dict.fromkeys(targets, 0)
        self.limit = len(targets) + _SPARE_GENERATIONS
        self.queue: OrderedDict[ir.Operation, None] = OrderedDict()
        self.skipped: dict[ir.Operation, Verdict] = {}
        #: Tensors that lost a use in the current change.
        self.released: dict[ir.Value, None] = {}
        self.applied = 0
        self.enqueue(targets)

    def enqueue(self, found: Iterable[ir.Operation]) -> None:
        self.queue.update((op, None) for op in found if op in self.generation and op.name in self.patterns)

    def forget(self, op: ir.Operation) -> None:
        for table in (self.generation, self.queue, self.skipped):
            table.pop(op, None)
        for result in op.results:
            self.released.pop(result, None)
        for operand in op.operands:
            if isinstance(operand.type, ir.RankedTensorType) and ops.producer(operand) in self.generation:
                self.released[operand] = None

    def run(self) -> Outcome:
        while self.queue:
            self.visit(self.queue.popitem(last=False)[0])
        return Outcome(self.applied, list(self.skipped.values()), [op for op, age in self.generation.items() if age])

    def visit(self, op: ir.Operation) -> None:
        self.skipped.pop(op, None)
        with op.context, op.location:
            for each in self.patterns[op.name]:
                for candidate in each.match(op):
                    try:
                        if self.attempt(op, candidate):
                            return
                    except Refused as refusal:
                        self.skipped.setdefault(op, about(refusal.verdict, op, each.name))

    def attempt(self, op: ir.Operation, candidate: Candidate) -> bool:
        root, age = op if candidate.root is None else candidate.root, self.generation[op] + 1
        if age > self.limit:
            raise Refused.because("the patterns keep undoing each other")
        if ops.enclosing(root, "func.func") is None:
            raise Refused.because("only ops inside a func.func can be proved")
        users = [user for result in root.results for user in ops.users(result)]
        change = self.gate.swap([root], candidate.make, through=candidate.through, thorough=self.thorough)
        if change is None:
            return False
        self.applied += 1
        created = [inner for outer in change.created for inner in walk(outer)]
        self.generation.update(dict.fromkeys(created, age))
        self.enqueue([*created, *users])
        while self.released:
            value, _ = self.released.popitem()
            if has_one_use(value):
                self.enqueue(ops.users(value))
        return True
