"""Regions with free control flow. Without cycles they are nested branches, each of which ends where its paths meet."""

from graphlib import CycleError, TopologicalSorter

from verif.core import terms as t
from verif.core.errors import Unsupported
from verif.core.integers import signed
from verif.core.logic import equal, truth
from verif.core.sorts import BOOL
from verif.core.terms import Term
from verif.mlir.bindings import ir
from verif.mlir.translator import Translator, Value

#: The terminators that leave a region with their operands as its results, and those that stay inside it.
_EXITS = ("func.return", "scf.yield")
BRANCHES = ("cf.br", "cf.cond_br", "cf.switch")


def follow(tr: Translator, region: ir.Region, arguments: list[Value]) -> list[Value]:
    joins = _joins(list(region.blocks))

    def run(block: ir.Block | None, values: list[Value], stop: ir.Block | None) -> list[Value]:
        """What is passed to `stop`, or out of the region."""
        while block is not None and (stop is None or block != stop):
            end = tr.block_until_end(block, values)
            values = [tr.values[operand] for operand in end.operands]
            if end.name in BRANCHES:
                tr.visit(end)
                values = take(_edges(tr, end, values), joins[block])
            block = joins[block]
        return values

    def take(edges: list[tuple[Term, ir.Block, list[Value]]], join: ir.Block | None) -> list[Value]:
        (condition, target, values), *others = edges
        return tr.fork(condition, lambda: run(target, values, join), lambda: take(others, join))

    return run(region.blocks[0], arguments, None)


def _edges(tr: Translator, end: ir.Operation, operands: list[Value]) -> list[tuple[Term, ir.Block, list[Value]]]:
    """The first edge whose condition holds is taken."""
    rest = iter(operands)
    flag = t.TRUE if end.name == "cf.br" else tr.defined(next(rest), "the condition")
    targets = [(block, [next(rest) for _ in block.arguments]) for block in end.successors]
    if end.name != "cf.switch":
        return [(condition, *target) for condition, target in zip((flag, t.TRUE), targets)]
    width = end.operands[0].type.width
    if width not in (1, 8, 16, 32, 64):
        raise Unsupported(f"a switch on i{width} is not modelled")
    cases = list(end.attributes["case_values"]) if "case_values" in end.attributes else []
    tests = [equal(flag, truth(bool(case)) if flag.sort is BOOL else signed(case, width)) for case in cases]
    return [(test, *target) for test, target in zip((*tests, t.TRUE), (*targets[1:], targets[0]))]


def _joins(blocks: list[ir.Block]) -> dict[ir.Block, ir.Block | None]:
    """For each block, the first one that all paths from it pass through. None is the way out."""
    ends = {block: block.operations[-1].operation for block in blocks}
    if strange := {end.name for end in ends.values()} - {*_EXITS, *BRANCHES}:
        raise Unsupported(f"the terminator {min(strange)} is not modelled")
    try:
        order = list(TopologicalSorter({block: list(end.successors) for block, end in ends.items()}).static_order())
    except CycleError:
        raise Unsupported("a loop made of branches is not modelled") from None
    numbers = {block: number for number, block in enumerate(order, 1)}
    join = [0]
    for block in order:
        paths = {numbers[successor] for successor in ends[block].successors} or {0}
        while len(paths) > 1:
            paths.remove(earliest := max(paths))
            paths.add(join[earliest])
        join.append(paths.pop())
    return {block: order[number - 1] if number else None for block, number in zip(order, join[1:])}
