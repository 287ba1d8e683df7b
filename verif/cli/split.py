"""Split a structured op or a loop nest along one dimension, once that is proved; or list where it may be split."""

import argparse
import json
import sys
from typing import TYPE_CHECKING

from verif.cli.common import PROVED, UNKNOWN
from verif.cli.transforming import add_output_flags, schedules, transform
from verif.core.errors import InputError
from verif.report.text import details, printable

if TYPE_CHECKING:
    from verif.prove.polyhedra.safe_points import SafePoints
    from verif.transforms.handles import Handle
    from verif.transforms.schedule import Schedule


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="an MLIR file, or - for standard input")
    parser.add_argument("--dim", type=int, required=True, metavar="D", help="the loop to split, counted from 0")
    task = parser.add_mutually_exclusive_group(required=True).add_argument
    task("--at", metavar="POINT", help="42, %%arg, or say 'N floordiv 2' of the extent N")
    task("--safe-points", action="store_true", help="print the points at which it may be split, and change nothing")
    parser.add_argument("--json", action="store_true", help="with --safe-points, print one line of JSON")
    parser.add_argument("--op", metavar="NAME[:K]", help="the op to split, if there are several; K counts from 0")
    add_output_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    def steps(chunks: list["Schedule"]) -> None:
        schedule, op = _chosen_op(chunks, arguments.op)
        schedule.split(op, arguments.dim, arguments.at)

    if arguments.safe_points:
        return _safe_points(arguments)
    if arguments.json:
        raise InputError("--json goes with --safe-points; a split prints the program")
    return transform(arguments, steps, [arguments.file])


def _safe_points(arguments: argparse.Namespace) -> int:
    from verif.batch.records import to_json
    from verif.mlir.bindings import where
    from verif.transforms.refused import Refused

    if arguments.output or arguments.assume or arguments.certificate:
        raise InputError("--safe-points changes nothing, so it takes no -o, --assume or --certificate")
    schedule, op = _chosen_op(schedules(arguments), arguments.op)
    subject = {"op": op.name, "location": where(op.op.location), "dim": arguments.dim}
    try:
        found = schedule.safe_points(op, arguments.dim)
    except Refused as refusal:
        if arguments.json:
            print(json.dumps(subject | {"verdict": "unknown", "reason": refusal.verdict.reason, "safe_points": None}))
        print(f"unknown: {printable(refusal.verdict.reason)}", file=sys.stderr)
        return UNKNOWN
    if arguments.json:
        answer = {"verdict": "proved" if found.exact else "unknown", "reason": found.doubt, "exact": found.exact}
        points = {"safe_points": str(found.points), "words": found.words, "parameters": found.parameters}
        print(json.dumps(subject | answer | points | {"outside": found.refutation and to_json(found.refutation)}))
    else:
        heading = f"{op.name} at {subject['location']} may be split along dimension {arguments.dim}"
        print("\n".join(map(printable, [heading, *_in_words(found)])))
    return PROVED if found.exact else UNKNOWN


def _in_words(found: "SafePoints") -> list[str]:
    lines = [f"  {found.words}", f"  {found.points}"]
    lines += [f"  {name} is {meaning}" for name, meaning in found.parameters.items()]
    if found.refutation:
        lines.append(f"elsewhere a split changes the order of the accesses to {', '.join(found.broken)}")
        lines += [f"  {line}" for line in details(found.refutation)]
    if found.doubt:
        lines.append(f"these points are safe, and others may be: {found.doubt}")
    return lines


def _chosen_op(chunks: list["Schedule"], name: str | None) -> tuple["Schedule", "Handle"]:
    """The op that `--op` names, or else the only structured op, or else the only loop nest."""
    from verif.mlir.bindings import walk
    from verif.transforms import ops
    from verif.transforms.session import choose
    from verif.transforms.structured.nests import NESTS
    from verif.transforms.structured.spaces import has_space

    wanted = name and name.partition(":")[0]
    everything = [(op, schedule) for schedule in chunks for op in walk(schedule.module)]
    chosen = [(op, s) for op, s in everything if (op.name in (wanted, f"linalg.{wanted}") if name else has_space(op))]
    if not chosen and not name:
        chosen = [(op, s) for op, s in everything if op.name in NESTS and ops.enclosing(op, *NESTS) is None]
    found = {schedule.handles.of(op): schedule for op, schedule in chosen}
    handle = choose(list(found), name or "op to split", chunks[0].module)
    return found[handle], handle
