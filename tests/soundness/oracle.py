"""Whether two programs differ on a small input, by the evaluator alone. It shares no code with the prover's search."""

import math
import re

from verif.core.errors import Undecided
from verif.core.execution import run

_ANYTHING = ("poison", "unspecified")
_FLOATS = (0.0, "-0.0", 1.0, -1.5, 0.1, 3e38, 16777216.0, "inf", "-inf", "nan")
_NUMBERS = range(-3, 10)


def small_inputs(sketch, rng, count):
    """The input on which the program is known to be in bounds, and then others ever further from it."""
    types = [sketch.types[name] for name in sketch.arguments]
    example = [sketch.example[name] for name in sketch.arguments]
    yield example
    for number in range(1, count):
        # Sizes that must agree are equal in the example, so they move together.
        moved = {rng.randrange(9): rng.choice(_NUMBERS) for _ in range(number % 4)}
        stray = rng.choice((0, 0, 0.2, 0.5))

        def near(old, moved=moved, stray=stray):
            return old + rng.choice((-2, -1, 1, 2)) if rng.random() < stray else moved.get(old, old)

        yield [_value(type, old, near, rng) for type, old in zip(types, example)]


def _value(type, old, near, rng):
    if not (shaped := re.match(r"\w+<((?:[\d?]+x)*)(\w+)", type)):
        return near(old) if type == "index" or (type != "i1" and rng.random() < 0.3) else _element(type, rng)
    shape = [max(near(size), 0) if dim == "?" else size for dim, size in zip(shaped[1].split("x"), old)]
    if rng.random() < 0.5:
        return shape
    return {"shape": shape, "values": [_element(shaped[2], rng) for _ in range(math.prod(shape))]}


def _element(type, rng):
    if type.startswith("f"):
        return rng.choice(_FLOATS)
    if type == "i1":
        return rng.randrange(2)
    half = 1 << int(type[1:]) - 1
    return rng.choice((0, 1, -1, half - 1, -half, rng.choice(_NUMBERS), rng.randrange(-half, half)))


def defined_runs(program, inputs):
    """Each input on which the program is defined, with what it gives."""
    runs = [(each, _run(program, each)) for each in inputs]
    return [(each, done) for each, done in runs if done and not done.undefined]


def difference(runs, after):
    """Words on the first of `defined_runs` that `after` does not refine, or None."""
    for inputs, old in runs:
        if (new := _run(after, inputs)) and (what := _difference(old, new)):
            return f"{what}, on {inputs}"
    return None


def _run(program, inputs):
    try:
        return run(program, inputs, timeout=10)
    except Undecided:
        return None


def _difference(old, new):
    if new.undefined:
        return new.undefined
    olds, news = dict(old.outputs), dict(new.outputs)
    for label in sorted({*olds, *news}):
        # Only a function that frees something says of each argument whether it is still alive.
        expected, actual = (side.get(label, {"shape": [], "values": [True]}) for side in (olds, news))
        if not isinstance(expected, dict):
            expected, actual = ({"shape": [], "values": [scalar]} for scalar in (expected, actual))
        if expected["shape"] != actual["shape"]:
            return f"{label}: shape {expected['shape']} became {actual['shape']}"
        for k, (before, after) in enumerate(zip(expected["values"], actual["values"], strict=True)):
            if before != after and before not in _ANYTHING:
                return f"{label}, element {k}: {before} became {after}"
    return None if old.effects == new.effects else f"the effects {old.effects} became {new.effects}"
