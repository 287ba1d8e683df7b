"""A `func.func` as a core program."""

from functools import cache, partial

from verif.core import clock, sorts
from verif.core import terms as t
from verif.core.arrays import choose, read
from verif.core.builder import DISJOINT
from verif.core.errors import Unsupported
from verif.core.logic import all_equal, all_of, any_of, both, negate
from verif.core.memory import Buffer, View
from verif.core.program import Argument, Output, Program, Site
from verif.core.sorts import BOOL, IDEAL_LIMIT, INT
from verif.core.terms import Term, Terms
from verif.mlir import dialects  # noqa: F401  (registers the meanings)
from verif.mlir.bindings import ir, plain_ops, where
from verif.mlir.buffers import Hindsight, arms, maker
from verif.mlir.dialects.func import refuse_promises
from verif.mlir.dialects.memref import declare_globals
from verif.mlir.dialects.shapes import unspecified
from verif.mlir.dialects.views import as_bytes, new_buffer
from verif.mlir.flow import follow
from verif.mlir.layouts import refuse_overlap
from verif.mlir.opaque import itself, place, placement, seen, unmodelled
from verif.mlir.source import argument_names
from verif.mlir.translator import Translator, Value
from verif.mlir.types import type_of

#: A caller may write to and free a memref that is returned, unless one of these made it.
_NOT_THE_CALLERS = {
    "memref.alloca": "the stack",
    "memref.get_global": "a constant",
    "bufferization.to_buffer": "a tensor",
}


def translate(function: ir.Operation) -> Program:
    """Its inputs are named by position, so two functions of one signature share them."""
    return _settled(function.operation, Hindsight())


def translate_pair(before: ir.Operation, after: ir.Operation) -> tuple[Program, Program]:
    """Both have every global that either uses, since to leave one alone can be the same as to use it."""
    sides = (before.operation, Hindsight()), (after.operation, Hindsight())
    programs = [_settled(*side) for side in sides]
    used = sides[0][1].globals | sides[1][1].globals
    for number, (function, hindsight) in enumerate(sides):
        if len(hindsight.globals) < len(used):
            hindsight.globals = used | hindsight.globals
            programs[number] = _settled(function, hindsight)
    return programs[0], programs[1]


def _settled(function: ir.Operation, hindsight: Hindsight) -> Program:
    with clock.deep(), plain_ops():
        while True:
            tr, known = Translator(function, unmodelled, hindsight), hindsight.count()
            try:
                _translate(tr)
            except Unsupported as error:
                if hindsight.count() == known:
                    raise Unsupported(f"{tr.site}: {error}") from None
            if hindsight.count() == known:
                return tr.program


def _translate(tr: Translator) -> None:
    function, program = tr.function, tr.program
    tr.site = Site("func.func", where(function.location))
    refuse_promises(function)
    body = function.regions[0]
    named = zip(argument_names(function), body.blocks[0].arguments)
    arguments = [_argument(tr, number, *each) for number, each in enumerate(named)]
    declare_globals(tr)
    if sum(isinstance(value, View) for value in arguments) + len(tr.globals) > 1:
        program.assumes.add(DISJOINT)
    untouched = {view.buffer: tr.memory[view.buffer] for view in tr.globals.values()}
    results = follow(tr, body, arguments)
    end = body.blocks[-1].operations[-1]
    tr.site = site = Site("func.return", where(end.location))
    for number, value in enumerate(results):
        contents = seen(tr, [value])[0] if isinstance(value, View) else value
        program.outputs.append(Output(f"result {number}", contents, _source(end, number) or site))
        if isinstance(value, View):
            program.outputs += _aliasing(tr, number, value, results) + _limits(tr, number, value)
    tr.end_stack(tr.memory, function.attributes["function_type"].value.results)
    tr.abandon(0, stack=False)
    program.outputs += tr.bans.burdens(cache(partial(itself, tr)))
    flags = {buffer.alive for buffer in tr.memory}
    for buffer, array in tr.memory.items():
        if array is untouched.get(buffer):
            program.outputs.append(Output(buffer.label, array, site, visible=False))
        elif buffer.label and buffer not in flags:
            program.outputs += _left_behind(tr, buffer)


def _left_behind(tr: Translator, buffer: Buffer) -> list[Output]:
    """What the caller finds in a buffer of its own. If that is freed, the contents no longer matter."""
    contents = as_bytes(tr, buffer, tr.memory[buffer])
    if buffer.alive is None:
        return [Output(buffer.label, contents, tr.site)]
    flag = tr.memory[buffer.alive]
    alive, site = read(flag, ()), tr.program.origins.get(flag, tr.site)
    kept = choose(alive, contents, unspecified(contents.dims, contents.sort))
    return [Output(buffer.alive.label, negate(alive), site, burden=True), Output(buffer.label, kept, tr.site)]


def _source(end: ir.OpView, number: int) -> Site | None:
    """The op that gives a result, which is blamed if nothing better is found."""
    value = end.operands[number] if len(end.parent.regions[0].blocks) == 1 else None
    return Site(maker(value), where(value.owner.location)) if value and maker(value) else None


def _argument(tr: Translator, number: int, name: str, value: ir.Value) -> Value:
    kind = type_of(value.type)
    if kind.memref:
        try:
            refuse_overlap(tr, value.type)
        except Unsupported as error:
            tr.program.opaque.append(f"{tr.site}: {error}")
            kind = kind._replace(sort=sorts.opaque(str(value.type)), shape=None, memref=False)
    shape = kind.dims(lambda d: t.symbol(f"arg{number}.{d}", INT, within=(0, IDEAL_LIMIT)))
    term = t.symbol(f"arg{number}", kind.sort, shape)
    tr.program.arguments.append(Argument(name, term))
    return new_buffer(tr, value, term, f"argument {number}") if kind.memref else term


def _limits(tr: Translator, number: int, result: View) -> list[Output]:
    """The caller can free no view, and can write to nothing that is shared."""
    limits = {
        "is a view": any_of(condition for condition, view in arms(result) if view.derived),
        "must not be written": any_of(condition for condition, view in arms(result) if view.buffer in tr.bans),
    }
    return [
        Output(f"whether result {number} {limit}", holds, tr.site, visible=False, burden=True)
        for limit, holds in limits.items()
        if holds is not t.FALSE
    ]


def _aliasing(tr: Translator, number: int, result: View, results: list[Value]) -> list[Output]:
    """What a caller can learn by writing through a returned memref: which elements change with it."""
    found: list[tuple[str, Term]] = []
    own = []
    for condition, view in arms(result):
        buffer = view.buffer
        owner = buffer.label or _NOT_THE_CALLERS.get(maker(tr.owners.get(buffer)))
        if tr.escapes(buffer):
            owner = tr.known_as(buffer) + (f" ({owner})" if owner and not buffer.label else "")
        if owner:
            found += [(f"the place of result {number} in {owner}", x) for x in (condition, *placement(tr, view))]
        if not buffer.label:
            own.append((condition, view))
    for k, other in enumerate(results[: number + 1]):
        theirs = arms(other) if isinstance(other, View) else ()
        pairs = [(both(p, q), a, b) for p, a in own for q, b in theirs if a.buffer is b.buffer]
        if pairs:
            label = f"the overlap of result {number} with {'itself' if k == number else f'result {k}'}"
            found += [(label, any_of(taken for taken, _, _ in pairs)), (label, _overlap(tr, result, other, pairs))]
    return [Output(label, value, tr.site, visible=False) for label, value in found]


def _overlap(tr: Translator, one: View, other: View, pairs: list[tuple[Term, View, View]]) -> Term:
    """For an element of each memref, whether they are the same one. `pairs` are the cases in which that can be."""

    def meet(at: Terms) -> Term:
        here, there = at[: len(one.dims)], at[len(one.dims) :]
        return any_of(all_of([taken, all_equal(place(tr, a, here), place(tr, b, there))]) for taken, a, b in pairs)

    return tr.tabulate(one.dims + other.dims, BOOL, meet)
