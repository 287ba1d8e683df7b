"""The passes that a hunt tries when it is given none."""

import re
from random import Random

_ON_FUNCTIONS = "--pass-pipeline=builtin.module(func.func({}))".format
#: MLIR's own passes that should keep a program's meaning. `{a|b}` is a choice that is made anew for each program.
_USUAL = (
    "--affine-data-copy-generate=generate-dma=0 fast-mem-space=0 skip-non-unit-stride-loops={0|1}",
    "--affine-expand-index-ops",
    "--affine-expand-index-ops-as-affine",
    "--affine-loop-coalescing",
    "--affine-loop-fusion",
    "--affine-loop-fusion=mode={greedy|producer} maximal={0|1}",
    "--affine-loop-invariant-code-motion",
    "--affine-loop-normalize=promote-single-iter={0|1}",
    "--affine-loop-tile=tile-size={2|3|4} separate={0|1}",
    _ON_FUNCTIONS("affine-loop-unroll{unroll-factor={2|3|4|-1} cleanup-unroll={0|1}}"),
    _ON_FUNCTIONS("affine-loop-unroll-jam{unroll-jam-factor={2|3}}"),
    "--affine-parallelize=parallel-reductions={0|1}",
    "--affine-scalrep",
    _ON_FUNCTIONS("affine-simplify-min-max"),
    "--affine-simplify-structures",
    "--arith-expand",
    "--arith-int-range-narrowing=int-bitwidths-supported={8|8,16,32}",
    "--arith-unsigned-when-equivalent",
    # It holds more rewrites than any other.
    *["--canonicalize"] * 6,
    "--convert-linalg-to-loops",
    "--cse",
    "--expand-strided-metadata",
    "--fold-memref-alias-ops",
    "--fold-tensor-subset-ops",
    "--int-range-optimizations",
    "--linalg-fold-unit-extent-dims=use-rank-reducing-slices={0|1}",
    "--linalg-fuse-elementwise-ops",
    "--linalg-generalize-named-ops",
    "--linalg-inline-scalar-operands",
    "--linalg-specialize-generic-ops",
    "--loop-invariant-code-motion",
    "--loop-invariant-subset-hoisting",
    "--lower-affine",
    "--resolve-shaped-type-result-dims",
    "--sccp",
    "--scf-for-loop-canonicalization",
    "--scf-for-loop-peeling=peel-front={0|0|1}",
    "--scf-for-loop-range-folding",
    "--scf-forall-to-for",
    "--scf-parallel-loop-fusion",
    "--scf-parallel-loop-tiling=parallel-loop-tile-sizes={2|3|2,3} no-min-max-bounds={0|1}",
)


def name_of(flag: str) -> str:
    """Without its options. For a whole pipeline, the passes in it."""
    name, _, value = flag.lstrip("-").partition("=")
    if name not in ("p", "pass-pipeline"):
        return name
    while (bare := re.sub(r"\{[^{}]*\}", "", value)) != value:
        value = bare
    return re.sub(r"[\w.]+\(|[) ]", "", value)


def usual(help_text: str) -> list[str]:
    """Those that a tool with this `--help` has."""
    offered = set(re.findall(r"--([\w-]+)", help_text))
    return [flag for flag in _USUAL if name_of(flag) in offered]


def settled(flag: str, rng: Random) -> str:
    """With each choice made."""
    return re.sub(r"\{([^{}]*\|[^{}]*)\}", lambda found: rng.choice(found[1].split("|")), flag)
