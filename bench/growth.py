"""How the cost of a check grows with the tensors, and with the number of ops."""

from collections.abc import Iterator

from bench.measuring import Row, Setup, spelled
from bench.programs import FUSE, check_alone, on_squares, perceptron, rewritten, script, split, tile, transformed


def extent(setup: Setup) -> Iterator[Row]:
    for name, step in (("split", split(5)), ("tiled", tile(3, 3, 3))):
        pairs = [transformed(setup, f"{name}{k}", on_squares(n), script(step)) for k, n in enumerate((8, 4096, "?"))]
        runs = check_alone(setup, pairs, runs=15)
        seconds = [each.seconds for each in runs]
        yield Row(
            f"a {name} matmul at extent 8, 4096 and dynamic: slowest to fastest",
            max(seconds) / min(seconds),
            spelled(*runs),
            at_most=1.5,
            decided=all(each.decided for each in runs),
        )


def ops(setup: Setup) -> Iterator[Row]:
    pairs = [rewritten(setup, f"layers{layers}", perceptron(layers), *FUSE) for layers in (1000, 100)]
    large, small = check_alone(setup, pairs, runs=3)
    decided = large.decided and small.decided
    measure = "a fused model of 5,000 ops to one of 500"
    yield Row(f"{measure}: time", large.seconds / small.seconds, spelled(large, small), 12, decided=decided)
    detail = f"{large.memory / 2**20:.1f} MiB / {small.memory / 2**20:.1f} MiB"
    yield Row(f"{measure}: memory above start-up", large.memory / max(small.memory, 1), detail, 12, decided=decided)
