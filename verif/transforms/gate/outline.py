"""Turns a pending change into the two functions that the prover compares.

Both functions start with the same `context`: copies of pure ops that have run whenever the change is reached, and
facts that hold there. Every other value becomes an argument, so the pair covers every state in which the change can
run, and usually more. Where arguments could not stand for the real values, there is no local question (`locality`).
"""

from collections.abc import Iterator
from contextlib import contextmanager

from verif.mlir.bindings import ir, walk
from verif.transforms import build, ops
from verif.transforms.gate import doubt, locality
from verif.transforms.gate.context import Context, Reach
from verif.transforms.gate.staging import Pending


@contextmanager
def whole(pending: Pending, function: ir.Operation) -> Iterator[tuple[ir.Operation, ir.Operation]]:
    """The user's function without the change, and with it."""
    with ir.InsertionPoint(function):
        pair = _copy(pending, function, {}, after=False), _copy(pending, function, {}, after=True)
    try:
        yield pair
    finally:
        for side in pair:
            side.erase()


@contextmanager
def local(pending: Pending, function: ir.Operation, reach: Reach) -> Iterator[tuple[ir.Operation, ...]]:
    """The change and its context as two small functions; nothing if that would not be sound."""
    scope = locality.scope_of(pending)
    subject = [scope] if scope else [*pending.roots, *pending.created]
    made = {result for op in pending.created for result in op.results}
    passed = [] if scope else [value for value in pending.replacements.values() if value not in made]
    # Facts are taken where the new ops start, since an assertion among those has yet to be proved.
    context = Context(pending, scope or [*pending.created, pending.anchor][0], reach)
    context.gather([*ops.free_values(subject), *passed])
    pair: list[ir.Operation] = []
    try:
        if locality.stands_alone(pending, scope, context):
            for after in (False, True):
                outputs = list(scope.results if scope else pending.replacements)
                inputs = [value.type for value in context.arguments] + doubt.masks(context.arguments)
                signature = ir.FunctionType.get(inputs, [value.type for value in outputs])
                with ir.InsertionPoint(function):
                    named = {"sym_name": function.attributes["sym_name"], "function_type": ir.TypeAttr.get(signature)}
                    pair.append(build.op("func.func", regions=1, **named))
                _fill(pair[-1], pending, scope, context, after)
        yield tuple(pair)
    finally:
        for side in pair:
            side.erase()


def _fill(side: ir.Operation, pending: Pending, scope: ir.Operation | None, context: Context, after: bool) -> None:
    entry = build.block(side, side.attributes["function_type"].value.inputs)
    values = dict(zip(context.arguments, entry.arguments))
    with ir.InsertionPoint(entry):
        doubt.cast_on(entry, values)
        context.copy(values)
        if scope:
            outputs = list(_copy(pending, scope, values, after).results)
        else:
            for op in pending.created if after else pending.roots:
                ops.clone(op, values)
            outputs = [values[new if after else old] for old, new in pending.replacements.items()]
        build.op("func.return", outputs)


def _copy(pending: Pending, outer: ir.Operation, values: dict[ir.Value, ir.Value], after: bool) -> ir.Operation:
    """A copy of an op around the change, with only one side of the change in it."""
    copy = ops.clone(outer, values or None)
    twin = dict(zip(walk(outer), walk(copy)))

    def twin_of(value: ir.Value) -> ir.Value:
        op = ops.producer(value)
        if op is not None:
            return twin[op].results[value.result_number] if op in twin else values[value]
        owner = ops.definer(value)
        if owner not in twin:
            return values[value]
        blocks = [[block for region in side.regions for block in region.blocks] for side in (owner, twin[owner])]
        return blocks[1][blocks[0].index(value.owner)].arguments[value.arg_number]

    if after:
        for old, new in pending.replacements.items():
            twin_of(old).replace_all_uses_with(twin_of(new))
    for op in reversed(pending.roots if after else pending.created):
        twin[op].erase()
    return copy
