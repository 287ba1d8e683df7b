"""The corpora, against the time that mlir-opt takes on the same machine."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median

import verif
from bench.measuring import (
    Pair,
    Row,
    Setup,
    Timed,
    check_in_turn,
    in_one_worker,
    middle,
    pairs_below,
    spelled,
    timed,
    typical,
)
from bench.programs import check_alone, on_squares, rewritten

_MODEL_SECONDS = 120
_CONVOLUTION = "linalg.conv_2d_nhwc_hwcf:0"


def small_corpora(setup: Setup) -> list[Pair]:
    return [pair for name in ("structured", "tensor") for pair in pairs_below(setup.corpus / name)]


def small_pairs(setup: Setup) -> Iterator[Row]:
    pairs = small_corpora(setup)
    runs = check_in_turn(pairs, setup.timeout)
    for pair, each in zip(pairs, runs):
        setup.tell(f"{pair.name}: {spelled(each)}")
    call = typical(setup.mlir_opt, rewritten(setup, "small", on_squares(8)).before, runs=21).seconds
    usual = median(each.seconds for each in runs)
    slowest, its_pair = max(zip(runs, pairs), key=lambda entry: entry[0].seconds)
    measure = "`structured` and `tensor`: the {} pair to one `mlir-opt` call"
    counted = f"{sum(each.decided for each in runs)} of {len(runs)} decided"
    yield Row(measure.format("median"), usual / call, f"{spelled(usual, call)}; {counted}", at_most=0.5)
    yield Row(measure.format("slowest"), slowest.seconds / call, f"{spelled(slowest, call)}; {its_pair.name}", 50)


def models(setup: Setup) -> Iterator[Row]:
    pairs = pairs_below(setup.corpus / "models")
    for kind, limit in (("untiled", 20), ("tiled", 60)):
        rows = [_model(setup, pair, limit) for pair in pairs if pair.name.endswith("-tile") == (kind == "tiled")]
        worst = max(rows, key=lambda row: (not row.decided, row.ratio))
        yield worst._replace(
            measure=f"the worst {kind} model to `mlir-opt --canonicalize` on its two files",
            detail=f"{worst.detail}; {worst.measure}; {sum(row.met for row in rows)} of {len(rows)} meet it",
        )


def _model(setup: Setup, pair: Pair, limit: int) -> Row:
    [ours] = check_alone(setup, [pair], timeout=_MODEL_SECONDS)
    theirs = sum(typical(setup.mlir_opt, "--canonicalize", file, runs=3).seconds for file in (pair.before, pair.after))
    row = Row(pair.name, ours.seconds / theirs, spelled(ours, theirs), limit, decided=ours.decided)
    setup.tell(f"{pair.name}: {row.detail} = {row.ratio:.1f}")
    return row


def schedule(setup: Setup) -> Iterator[Row]:
    model = setup.corpus / "models" / "resnet50-tile.before.mlir"
    # The first call pays for the lazy imports, with other numbers than those that are timed.
    warm_up = partial(_twenty_steps, _alone(model), 3)
    inside, alone = (
        middle(in_one_worker([warm_up, partial(_twenty_steps, source, 10)], _MODEL_SECONDS)[1] for _ in range(3))
        for source in (model, _alone(model))
    )
    yield Row(
        "20 steps on a convolution of ResNet-50 to the same on that op alone",
        inside.seconds / alone.seconds,
        spelled(inside, alone),
        at_most=3,
        decided=inside.decided and alone.decided,
    )


def _alone(model: Path) -> str:
    whole = verif.Schedule(model)
    op = whole.find(_CONVOLUTION).op
    arguments = ", ".join(f"{operand.get_name()}: {operand.type}" for operand in op.operands)
    result = op.results[0]
    return f"func.func @f({arguments}) -> {result.type} {{\n{op}\nreturn {result.get_name()} : {result.type}\n}}"


def _twenty_steps(source: Path | str, rows: int) -> Timed:
    def steps() -> str:
        rest = made.find(_CONVOLUTION)
        for k in range(10):
            band, rest = made.split(rest, dim=1, at=rows)
            made.tile(band, [0, 0, rows + k, 16])
        return "proved"

    made = verif.Schedule(source)
    return timed(steps)
