"""Split a structured op along one dimension, after proving that the split is right for every size."""

import argparse
from typing import TYPE_CHECKING

from verif.cli.transforming import add_output_flags, transform

if TYPE_CHECKING:
    from verif.transforms.handles import Handle
    from verif.transforms.schedule import Schedule


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="an MLIR file, or - for standard input")
    parser.add_argument("--dim", type=int, required=True, metavar="D", help="the loop to split, counted from 0")
    parser.add_argument("--at", required=True, metavar="POINT", help="42, %%arg, or say 'N floordiv 2' of the extent N")
    parser.add_argument("--op", metavar="NAME[:K]", help="the op to split, if there are several; K counts from 0")
    add_output_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    def steps(chunks: list["Schedule"]) -> None:
        schedule, op = chosen_op(chunks, arguments.op)
        schedule.split(op, arguments.dim, arguments.at)

    return transform(arguments, steps, [arguments.file])


def chosen_op(chunks: list["Schedule"], name: str | None) -> tuple["Schedule", "Handle"]:
    """The op that `--op` names, or else the only one that can be split."""
    from verif.transforms import ops
    from verif.transforms.session import choose
    from verif.transforms.structured.spaces import has_space

    wanted = name and name.partition(":")[0]
    found = {
        schedule.handles.of(op): schedule
        for schedule in chunks
        for op in ops.walk(schedule.module)
        if (op.name in (wanted, f"linalg.{wanted}") if name else has_space(op))
    }
    handle = choose(list(found), name or "op to split", chunks[0].module)
    return found[handle], handle
