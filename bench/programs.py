"""Inputs of any size, and MLIR's own rewrites of them."""

import subprocess

from bench.measuring import Pair, Setup, Timed, check_in_turn, middle

FUSE = ("--linalg-generalize-named-ops", "--linalg-fuse-elementwise-ops", "--canonicalize", "--cse")
_OP = "!transform.any_op"


def script(step: str, name: str = "linalg.matmul") -> str:
    return f"""module attributes {{transform.with_named_sequence}} {{
  transform.named_sequence @__transform_main(%root: {_OP} {{transform.readonly}}) {{
    %op = transform.structured.match ops{{["{name}"]}} in %root : ({_OP}) -> {_OP}
    {step}
    transform.yield
  }}
}}"""


def split(at: int) -> str:
    return f"%parts = transform.structured.split %op after {at} {{dimension = 0}} : {_OP}"


def tile(*sizes: int) -> str:
    count = len(sizes) + 1
    signature = f"({_OP}) -> ({', '.join([_OP] * count)})"
    return f"%tiled:{count} = transform.structured.tile_using_for %op tile_sizes {list(sizes)} : {signature}"


def on_squares(extent: int | str, name: str = "linalg.matmul") -> str:
    square = f"tensor<{extent}x{extent}xf32>"
    return f"""func.func @f(%a: {square}, %b: {square}, %c: {square}) -> {square} {{
  %r = {name} ins(%a, %b : {square}, {square}) outs(%c : {square}) -> {square}
  return %r : {square}
}}"""


def perceptron(layers: int) -> str:
    """Each layer has a width of its own, so that no answer about one serves for another."""
    arguments, body = ["%x0: tensor<8x16xf32>"], ["%zero = arith.constant 0.0 : f32"]
    for k in range(layers):
        old, new, weights = (f"tensor<{m}x{n}xf32>" for m, n in ((8, k + 16), (8, k + 17), (k + 16, k + 17)))
        arguments += [f"%w{k}: {weights}", f"%b{k}: {new}"]
        body += [
            f"%e{k} = tensor.empty() : {new}",
            f"%z{k} = linalg.fill ins(%zero : f32) outs(%e{k} : {new}) -> {new}",
            f"%m{k} = linalg.matmul ins(%x{k}, %w{k} : {old}, {weights}) outs(%z{k} : {new}) -> {new}",
            f"%s{k} = linalg.add ins(%m{k}, %b{k} : {new}, {new}) outs(%e{k} : {new}) -> {new}",
            f"%x{k + 1} = linalg.max ins(%s{k}, %z{k} : {new}, {new}) outs(%e{k} : {new}) -> {new}",
        ]
    return "\n".join([f"func.func @f({', '.join(arguments)}) -> {new} {{", *body, f"return %x{layers} : {new}", "}"])


def rewritten(setup: Setup, name: str, text: str, *flags: str) -> Pair:
    before, after = (setup.scratch / f"{name}.{side}.mlir" for side in ("before", "after"))
    before.write_text(text)
    subprocess.run([setup.mlir_opt, before, *flags, "-o", after], check=True)
    return Pair(name, before, after)


def transformed(setup: Setup, name: str, text: str, schedule: str) -> Pair:
    path = setup.scratch / f"{name}.schedule.mlir"
    path.write_text(schedule)
    flags = f"--transform-preload-library=transform-library-paths={path}", "--transform-interpreter"
    return rewritten(setup, name, text, *flags)


def check_alone(setup: Setup, pairs: list[Pair], runs: int = 1, timeout: float = 0) -> list[Timed]:
    """In a new process each time, after an unrelated pair that pays for the lazy imports.

    The pairs take turns, so that a machine whose speed drifts slows them all alike.
    """
    other = transformed(setup, "other", on_squares("?", "linalg.sub"), script(tile(7), "linalg.sub"))
    rounds = [[check_in_turn([other, pair], timeout or setup.timeout)[1] for pair in pairs] for _ in range(runs)]
    return [middle(times) for times in zip(*rounds)]
