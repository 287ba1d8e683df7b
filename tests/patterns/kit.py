"""Writes small programs, rewrites them and evaluates the result."""

import numpy as np
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st

from verif.core import execution
from verif.mlir.functions import translate
from verif.transforms import ops
from verif.transforms.patterns.indices import Range
from verif.transforms.schedule import Schedule


def seeded(examples):
    """Nothing is shrunk: each attempt at a question that the prover leaves open can take seconds."""
    quiet = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
    return settings(max_examples=examples, derandomize=True, phases=[Phase.generate], **quiet)


def function(arguments, body, **results):
    """`results` gives the type of each returned value by its name."""
    types = ", ".join(results.values())
    returned = ", ".join(f"%{name}" for name in results)
    return f"func.func @f({arguments}) -> ({types}) {{\n{body}\nreturn {returned} : {types}\n}}"


def rewritten(text, *names):
    schedule = Schedule(text)
    schedule.rewrite(*names)
    assert schedule.module.verify()
    return schedule


def count(schedule, *names):
    return len(schedule.find_all(*names))


def evaluate(schedule, *inputs):
    given = [{"shape": list(x.shape), "values": x.ravel().tolist()} if isinstance(x, np.ndarray) else x for x in inputs]
    done = execution.run(translate(ops.body(schedule.module).operations[0].operation), given)
    assert done.undefined is None
    return [np.reshape(x["values"], x["shape"]) if isinstance(x, dict) else x for _, x in done.outputs]


def numbered(*shape):
    return np.arange(1, 1 + np.prod(shape, dtype=int)).reshape(shape)


def tensor(shape):
    return f"tensor<{''.join(f'{size}x' for size in shape)}i32>"


def take(array, ranges):
    """NumPy's answer for a slice."""
    for axis, (offset, size, stride) in enumerate(ranges):
        array = np.moveaxis(np.moveaxis(array, axis, 0)[offset::stride][:size], 0, axis)
    return array


@st.composite
def ranges_in(draw, extent, strides=(1, 1, 2, 3), smallest=1):
    stride, offset = draw(st.sampled_from(strides)), draw(st.integers(0, max(extent - 1, 0)))
    most = len(range(extent)[offset::stride])
    part = Range(offset, draw(st.integers(min(smallest, most), most)), stride)
    return draw(st.sampled_from([part, part, Range(0, extent)]))


def grouped_shapes(groups=2, longest=3):
    return st.lists(st.lists(st.integers(1, 4), min_size=1, max_size=longest), min_size=1, max_size=groups)


class Arguments:
    """Spells each number as a literal or as a new argument, whichever Hypothesis picks."""

    def __init__(self, data):
        self.data, self.values = data, []

    def is_dynamic(self):
        return self.data.draw(st.sampled_from([False, False, True]))

    def dynamic(self, number):
        self.values.append(number)
        return f"%n{len(self.values) - 1}"

    def any(self, number):
        return self.dynamic(number) if self.is_dynamic() else str(number)

    def slice(self, ranges):
        """The bracketed lists of a slice op, and the static shape that they give."""
        rows = [[self.any(taken[field]) for taken in ranges] for field in range(3)]
        return " ".join(f"[{', '.join(row)}]" for row in rows), ["?" if "%" in size else size for size in rows[1]]

    def signature(self, *leading):
        return ", ".join([*leading, *(f"%n{number}: index" for number in range(len(self.values)))])
