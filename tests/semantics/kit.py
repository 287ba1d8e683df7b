"""Writing small functions, and running them in the evaluator."""

from verif.core import execution
from verif.mlir.functions import translate
from verif.mlir.source import functions, parse

#: Every function starts with these, so that a test shows only its own ops.
PRELUDE = "".join(f"%c{n} = arith.constant {n} : index\n" for n in range(5)) + "%zero = arith.constant 0.0 : f32\n"


def function(arguments, results, body, name="f"):
    """`body` must define `%r`, with as many values as `results` has types, unless it ends with its own `return`."""
    count = results.count(";") + 1 if results else 0
    values = "%r" if count == 1 else ", ".join(f"%r{k}" for k in range(count))
    types = results.replace(";", ",")
    end = "" if "return" in body.split() else f"return {values} : {types}" if count else "return"
    return f"func.func @{name}({arguments}) -> ({types}) {{\n{PRELUDE}{body}\n{end}\n}}\n"


def program(text, name="f"):
    return translate(functions(parse(text, "t.mlir"))[name])


def run(text, *inputs):
    return execution.run(program(text), list(inputs))


def outputs(text, *inputs):
    """The elements of each result and memref argument."""
    done = run(text, *inputs)
    assert done.undefined is None
    return [value["values"] if isinstance(value, dict) else value for _, value in done.outputs]


def listed(values, *shape):
    return {"shape": list(shape or [len(values)]), "values": list(values)}


def meaning(text):
    """All that the prover is told. Where two functions have the same, it needs no reasoning to call them equal."""
    made = program(text)
    return [(output.label, output.value) for output in made.outputs], [each[:3] for each in made.obligations]
