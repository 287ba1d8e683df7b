"""Rewrites of generated programs, by MLIR's bundled passes and by our own transforms. They need not be right."""

from contextlib import suppress

from iree.compiler.passmanager import PassManager

import verif
from verif.hunt.passes import settled
from verif.mlir.bindings import context, ir
from verif.mlir.source import parse

_AFFINE = (
    "affine-loop-tile{tile-size={2|3|4}}",
    "affine-loop-unroll{unroll-factor={2|3}}",
    "affine-loop-unroll-jam{unroll-jam-factor=2}",
    "affine-loop-fusion{maximal={0|1}}",
    "affine-loop-coalescing",
    "affine-loop-normalize",
    "affine-loop-invariant-code-motion",
    "affine-parallelize",
    "affine-scalrep",
    "lower-affine",
)
_PASSES = {
    "affine": _AFFINE,
    "arith": ("cse",),
    "index": (
        "affine-expand-index-ops",
        "affine-expand-index-ops-as-affine",
        "affine-simplify-min-max",
        "lower-affine",
    ),
    "linalg": (
        "linalg-generalize-named-ops,linalg-fuse-elementwise-ops",
        "linalg-fold-unit-extent-dims{use-rank-reducing-slices={0|1}}",
        "linalg-specialize-generic-ops",
        "convert-linalg-to-{loops|affine-loops|parallel-loops}",
    ),
    "memref": ("fold-memref-alias-ops",),
    "parallel": ("scf-parallel-loop-fusion", "scf-parallel-loop-tiling{parallel-loop-tile-sizes={2|3}}"),
    "scf": ("loop-invariant-code-motion", "lower-affine"),
    "tensor": ("convert-elementwise-to-linalg", "resolve-shaped-type-result-dims"),
    "vector": ("fold-memref-alias-ops",),
}
_NAMED = {
    "index": ("fold-index-ops", "expand-index-ops"),
    "linalg": ("generalize", "decompose", "bubble-up-slice", "fold-empty"),
    "tensor": ("merge-slices", "fold-subset-ops", "slice-through-collapse", "decompose-concat", "bubble-up-expand"),
    "vector": ("fold-subset-into-transfers",),
}
_STRUCTURED = ("linalg.generic", "linalg.matmul", "linalg.conv_1d", "linalg.transpose", "linalg.broadcast")


def rewritten(text, family, rng):
    """Now and then not at all, since a mutant of the program itself is the hardest to tell from it."""
    ours = family in (*_NAMED, "scf") and rng.random() < (0.6 if family == "linalg" else 0.4)
    if ours:
        text = _by_schedule(text, family, rng)
    passes = [] if ours or rng.random() < 0.1 else [settled(rng.choice(_PASSES[family]), rng)]
    passes += ["canonicalize"] * (rng.random() < (0.9 if family == "arith" else 0.4))
    module = parse(text)
    try:
        for each in passes:
            PassManager.parse(f"builtin.module(func.func({each}))", context()).run(module)
    except ir.MLIRError:
        module = parse(text)
    return module.get_asm(use_local_scope=True)


def _by_schedule(text, family, rng):
    schedule = verif.Schedule(text, timeout=2)
    with suppress(verif.Refused, verif.InputError):
        if family == "scf":
            schedule.peel_loop(rng.choice(schedule.find_all("scf.for")), rng.choice(("first", "last", "partial")))
        elif (found := schedule.find_all(*_STRUCTURED)) and rng.random() < 0.85:
            _restructure(schedule, rng.choice(found), rng)
        else:
            schedule.rewrite(*rng.sample(_NAMED[family], len(_NAMED[family])))
    return str(schedule)


def _restructure(schedule, op, rng):
    sizes = [rng.randint(1, 3) for _ in range(rng.choice((1, 1, 2)))]
    match rng.choice(("split", "peel", "tile", "tile", "forall", "fuse")):
        case "split":
            schedule.split(op, len(sizes) - 1, sizes[0])
        case "peel":
            schedule.peel(op, len(sizes) - 1, sizes[0] + 1)
        case "tile":
            schedule.tile(op, sizes)
        case "forall":
            schedule.tile_forall(op, sizes)
        case "fuse":
            schedule.tile_and_fuse(op, sizes)
