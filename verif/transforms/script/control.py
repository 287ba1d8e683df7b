"""Script ops that run other script ops. They are ours so that the rewrites inside them are ours too."""

from verif.core.errors import InputError
from verif.mlir.bindings import ir, walk
from verif.transforms import ops
from verif.transforms.refused import Refused
from verif.transforms.script.running import is_failure, run_body, suppresses
from verif.transforms.script.state import STEPS, Payload, State, setting, step


@step("sequence")
def _sequence(state: State, op: ir.Operation) -> list[Payload]:
    arguments = [state.values[value] for value in op.operands] or [[state.root]]
    return run_body(state, ops.body(op), arguments, suppresses(op))


@step("include")
def _include(state: State, op: ir.Operation) -> list[Payload]:
    body = _callee(state, op, op.attributes["target"])
    return run_body(state, body, [state.values[value] for value in op.operands], suppresses(op))


def _callee(state: State, op: ir.Operation, symbol: ir.Attribute) -> ir.Block:
    target: ir.Operation = ops.enclosing(op, "builtin.module")
    for name in ir.SymbolRefAttr(symbol).value:
        target = ir.SymbolTable(target)[name].operation
    if not len(target.regions[0].blocks):
        raise InputError(f"@{name} is declared, but has no body")
    if op in state.running[:-1]:
        raise InputError(f"@{name} includes itself")
    return ops.body(target)


@step("foreach")
def _foreach(state: State, op: ir.Operation) -> list[Payload]:
    columns = [state.values[value] for value in op.operands]
    if len({len(column) for column in columns}) > 1 and not setting(op, "with_zip_shortest"):
        columns = [state.items(value) for value in op.operands]
        if len({len(column) for column in columns}) > 1:
            raise InputError(f"its handles have different lengths: {[len(column) for column in columns]}")
    rows = [list(row) for row in zip(*columns)]
    results: list[Payload] = [[] for _ in op.results]
    for number, row in enumerate(rows):
        if all(item is not None for item in row):
            with state.holding(*rows[number + 1 :], *results):
                _gather(results, run_body(state, ops.body(op), [[item] for item in row]))
    return results


def _gather(results: list[Payload], more: list[Payload]) -> None:
    for gathered, payload in zip(results, more):
        gathered += payload


@step("foreach_match")
def _foreach_match(state: State, op: ir.Operation) -> list[Payload] | None:
    matchers, actions = ([_callee(state, op, name) for name in op.attributes[key]] for key in ("matchers", "actions"))
    if not any(inner.name in STEPS for action in actions for inner in walk(action.owner.operation)):
        return None
    roots, *forwarded = (state.items(value) for value in op.operands)
    handles, with_roots = state.schedule.handles, setting(op, "restrict_root")
    waiting = [
        handles.of(inner)
        for root in reversed(roots)
        for inner in reversed(walk(root.op, inner_first=True))
        if with_roots or inner != root.op
    ]
    results: list[Payload] = [[] for _ in op.results[1:]]
    with state.holding(roots, waiting, *forwarded, *results):
        while waiting:
            current = [waiting.pop()]
            for matcher, action in zip(matchers, actions):
                if current[0] is None or current[0].stale:
                    break
                with state.holding(current):
                    found = _matched(state, matcher, [current, *forwarded])
                if found is not None:
                    _gather(results, run_body(state, action, found))
                    break
    return [roots, *results]


def _matched(state: State, matcher: ir.Block, arguments: list[Payload]) -> list[Payload] | None:
    try:
        return run_body(state, matcher, arguments)
    except (Refused, InputError) as error:
        if not is_failure(error):
            raise
        return None


@step("alternatives")
def _alternatives(state: State, op: ir.Operation) -> list[Payload]:
    scope = state.items(op.operands[0]) if len(op.operands) else [state.root]
    *earlier, last = (region.blocks[0] for region in op.regions)
    for block in earlier:
        try:
            with state.holding(scope), state.schedule.atomic():
                return run_body(state, block, [scope])
        except (Refused, InputError) as error:
            if not is_failure(error):
                raise
            state.skip(error)
    with state.schedule.atomic():
        return run_body(state, last, [scope])
