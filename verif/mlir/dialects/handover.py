"""Loops that hand another memref to their next iteration: one of those that they carry, or a new one."""

from collections.abc import Callable

from verif.core import terms as t
from verif.core.arrays import splat
from verif.core.errors import Unsupported
from verif.core.integers import maximum
from verif.core.logic import equal, less
from verif.core.memory import View
from verif.core.nests import nest
from verif.core.poison import poison
from verif.core.terms import Term, Terms
from verif.mlir.bindings import ir
from verif.mlir.buffers import either, maker
from verif.mlir.translator import Translator, Value


def counted_loop(
    tr: Translator, op: ir.Operation, count: Term, inits: list[Value], variable: Callable[[Terms], Term]
) -> list[Value]:
    """An `scf.for` or an `affine.for`. `variable` gives its induction variable."""
    handover = _Handover(tr, op.regions[0].blocks[0], inits)

    def body(point: Terms, carried: list[Value]) -> list[Value]:
        return handover.kept(tr.region(op.regions[0], [variable(point), *handover.after(point[0], carried)]))

    finals = tr.carry(nest, [count], inits, op.results.types, body)
    return handover.after(maximum(count, t.ZERO), finals)


class _Handover:
    """To the loop itself these memrefs never change. Which one the body sees follows from the iteration's number."""

    def __init__(self, tr: Translator, body: ir.Block, inits: list[Value]) -> None:
        self.tr, self.inits = tr, inits
        #: For a memref that takes turns with others: which of `inits` it is in each iteration of one round.
        self.rounds: dict[int, list[int]] = {}
        #: For one that is allocated anew each time: a buffer that stands for the latest.
        self.latest: dict[int, View] = {}
        memrefs = [k for k, init in enumerate(inits) if isinstance(init, View)]
        arguments, yielded = (list(body.arguments)[1:], list(body.operations[-1].operands)) if memrefs else ([], [])
        sources = {k: arguments.index(yielded[k]) for k in memrefs if yielded[k] in arguments}
        for k in memrefs:
            turns = [k]
            while turns[-1] in sources and sources[turns[-1]] not in turns:
                turns.append(sources[turns[-1]])
            if len(turns) > 1 and sources.get(turns[-1]) == k:
                self.rounds[k] = turns
            elif maker(yielded[k]) == "memref.alloc" and yielded[k].owner.operation.block == body:
                self.latest[k] = tr.own(yielded[k], splat(poison(inits[k].sort), inits[k].dims, inits[k].sort))

    def after(self, steps: Term, values: list[Value]) -> list[Value]:
        values = list(values)
        for k, turns in self.rounds.items():
            for turn in range(1, len(turns)):
                values[k] = either(equal(steps % len(turns), turn), self.inits[turns[turn]], values[k])
        for k, view in self.latest.items():
            values[k] = either(less(0, steps), view, values[k])
        return values

    def kept(self, yielded: list[Value]) -> list[Value]:
        tr = self.tr
        for k, view in self.latest.items():
            new = yielded[k]
            plain = type(new) is View and new.dims == view.dims and not tr.escapes(new.buffer)
            if not plain or sum(new is other for other in yielded) > 1 or new.buffer in tr.bans:
                raise Unsupported("this way of passing a new memref to the next iteration is not modelled")
            for old, fresh in zip(tr.reached(view), tr.reached(new)):
                tr.memory[old] = tr.memory[fresh]
        return [self.inits[k] if k in self.rounds or k in self.latest else value for k, value in enumerate(yielded)]
