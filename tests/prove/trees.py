"""Random expressions and loop nests as plain trees, with two meanings: Python's integers, and the core's terms."""

import math
import operator
from functools import cache
from itertools import product

from verif.core import clock, integers, logic
from verif.core import terms as t
from verif.core.arrays import read, splat
from verif.core.builder import Builder
from verif.core.loops import Loop
from verif.core.nests import nest
from verif.core.program import Output, Site
from verif.core.sorts import INT, integer

#: The values that are tried for each input. `n` is a size.
RANGES = {"x": range(-3, 6), "y": range(-2, 4), "n": range(7)}
POINTS = [dict(zip(RANGES, values)) for values in product(*RANGES.values())]
#: Stores and loads stay within this distance of the middle of the array.
REACH, WIDTH = 200, 8


def _wrapped(value, width):
    return (value + 2 ** (width - 1)) % 2**width - 2 ** (width - 1)


#: Each op on integers, and on terms.
_OPS = {
    "+": (operator.add, operator.add),
    "-": (operator.sub, operator.sub),
    "*": (operator.mul, operator.mul),
    "div": (operator.floordiv, operator.floordiv),
    "mod": (operator.mod, operator.mod),
    "min": (min, integers.minimum),
    "max": (max, integers.maximum),
    "wrap": (_wrapped, lambda value, width: integers.wrap(value, integer(width.param))),
    "<": (operator.lt, logic.less),
    "<=": (operator.le, logic.at_most),
    "==": (operator.eq, logic.equal),
    "within": (lambda at, count: 0 <= at < count, logic.within),
    "not": (operator.not_, logic.negate),
    "and": (operator.and_, logic.both),
    "or": (operator.or_, lambda *both: logic.any_of(both)),
}


def number(rng, names, depth):
    if depth <= 0 or rng.random() < 0.2:
        return rng.choice([*names, *names, rng.randint(-2, 4)])
    op = rng.choice(["+", "+", "-", "*", "scale", "div", "mod", "min", "max", "wrap", "if", "guarded", "digits"])
    one, other = number(rng, names, depth - 1), number(rng, names, depth - 1)
    divisor = rng.choice([2, 3, 4, 6, ("+", "n", 1), ("max", other, 1)])
    return {
        "scale": ("*", one, rng.choice([2, 3, 4, -2])),
        "div": ("div", one, divisor),
        "mod": ("mod", one, divisor),
        "wrap": ("wrap", one, rng.choice([2, 3, 4])),
        "if": ("if", condition(rng, names, depth - 1), one, other),
        "guarded": ("if", ("==", "n", 0), rng.choice([0, other]), ("div", one, "n")),
        "digits": ("+", ("*", one, divisor), ("mod", other, divisor)),
    }.get(op, (op, one, other))


def condition(rng, names, depth):
    op = rng.choice(["<", "<=", "==", "within", "not", "and", "or"][: 7 if depth > 0 else 4])
    if op in ("not", "and", "or"):
        return (op, *[condition(rng, names, depth - 1) for _ in range(1 + (op != "not"))])
    return op, number(rng, names, depth), number(rng, names, depth)


def value(tree, scope):
    if not isinstance(tree, tuple):
        return scope.get(tree, tree)
    op, *args = tree
    if op == "if":
        return value(args[1] if value(args[0], scope) else args[2], scope)
    if op == "load":
        at = REACH + value(args[0], scope)
        return scope["array"].get(at, element(at))
    return _OPS[op][0](*[value(arg, scope) for arg in args])


def term(tree, scope):
    if not isinstance(tree, tuple):
        return scope[tree] if tree in scope else t.const(tree)
    op, *args = tree[0], *[term(arg, scope) for arg in tree[1:]]
    if op == "load":
        return read(scope["array"], [args[0] + REACH])
    return logic.ite(*args) if op == "if" else _OPS[op][1](*args)


def inputs():
    return {name: t.symbol(name, INT, within=(0, 1 << 62) if name == "n" else (-(1 << 62), 1 << 62)) for name in RANGES}


def element(at):
    """What the array holds at first."""
    return _wrapped(at * at * 37 + at * 11, WIDTH)


def _index(rng, counters):
    parts = [rng.choice([name, name, ("*", name, rng.choice([2, 3, -1]))]) for name in counters if rng.random() < 0.7]
    index = rng.choice([0, 0, 1, -1, "y"])
    for part in parts:
        index = ("+", index, part)
    return rng.choice([index] * 5 + [("div", index, 2), ("mod", index, 3), ("mod", "s", 3)])


def _datum(rng, counters, old):
    other = rng.choice([("load", _index(rng, counters))] * 3 + ["s", "x", 1, *counters])
    op = rng.choice(["+", "+", "*", "-", "max", "copy"])
    return "wrap", other if op == "copy" else (op, old, other), WIDTH


def statements(rng, counters=()):
    """Loops, branches, stores to one array, and updates of the scalar `s`."""
    found = []
    for _ in range(rng.choice([1, 1, 2])):
        kind = rng.choice(["for"] * (6, 2, 0)[len(counters)] + ["store", "store", "set", "guard"])
        at, counter = _index(rng, counters), "ij"[len(counters) % 2]
        if kind == "for":
            counts = [3, 2, "n", "n", "y", ("div", ("+", "n", 2), 3)]
            counts += [c for i in counters for c in (i, ("min", 3, ("-", "n", ("*", i, 3))))]
            found.append(("for", counter, rng.choice(counts), statements(rng, (*counters, counter))))
        elif kind == "guard":
            guard = rng.choice(["<", "<=", "=="]), at, rng.choice(["x", "n", 1, *counters])
            found.append(("guard", guard, statements(rng, counters)))
        else:
            old = ("load", at) if kind == "store" else "s"
            found.append((kind, at, _datum(rng, counters, old)))
    return found


def run(block, scope):
    for kind, *parts in block:
        if kind == "for":
            for step in range(value(parts[1], scope)):
                scope[parts[0]] = step
                run(parts[2], scope)
        elif kind == "guard":
            run(parts[1] if value(parts[0], scope) else [], scope)
        elif kind == "store":
            scope["array"][REACH + value(parts[0], scope)] = value(parts[1], scope)
        else:
            scope["s"] = value(parts[1], scope)


def outcome(block, point):
    """The scalar, and the elements that have changed."""
    scope = {**point, "s": 5, "array": {}}
    run(block, scope)
    return scope["s"], {at: new for at, new in scope["array"].items() if new != element(at)}


def program(block):
    builder, sort = Builder(), integer(WIDTH)
    array = builder.allocate(t.symbol("array", sort, (t.const(2 * REACH),)))
    scalar = builder.allocate(splat(t.const(5), (), sort))

    def build(block, names):
        for kind, *parts in block:
            scope = {**names, "array": builder.memory[array.buffer], "s": builder.read(scalar, ())}
            if kind == "for":
                name, count, body = parts
                nest(builder, [term(count, scope)], (), lambda at, _, n=name, b=body: build(b, {**names, n: at[0]}))
            elif kind == "guard":
                builder.branch(term(parts[0], scope), lambda body=parts[1]: build(body, names), tuple)
            elif kind == "store":
                builder.write(array, [term(parts[0], scope) + REACH], term(parts[1], scope))
            else:
                builder.write(scalar, (), term(parts[1], scope))
        return ()

    build(block, inputs())
    views = {"scalar": scalar, "array": array}
    builder.program.outputs = [Output(name, builder.memory[v.buffer], Site("", "")) for name, v in views.items()]
    return builder.program


def evaluated(node, point):
    """A term at some inputs, by the definition of each node. An array is a function of its index."""
    return _Evaluation(point)(node)


class _Evaluation:
    def __init__(self, values, outer=None, binds=0):
        self.values, self.outer, self.binds, self.done = values, outer, binds, {}

    def __call__(self, node):
        if self.outer and not node.free & self.binds:
            return self.outer(node)
        if node not in self.done:
            clock.tick()
            self.done[node] = self._node(node)
        return self.done[node]

    def _with(self, variables, values):
        named = {var.param[0]: x for var, x in zip(variables, values)}
        return _Evaluation(self.values | named, self, t.mask_of(variables))

    def _loop(self, loop, state, depth=0):
        if depth == len(loop.counters):
            return [*map(self._with(loop.carried, state), loop.nexts)]
        for step in range(self(loop.counts[depth])):
            state = self._with([loop.counters[depth]], [step])._loop(loop, state, depth + 1)
        return state

    def _node(self, node):
        op, args = node.op, node.args
        if op in (t.SYMBOL, t.VAR):
            return element if node.param[0] == "array" else self.values[node.param[0]]
        if op == t.ITE:
            return self(args[1] if self(args[0]) else args[2])
        if op == t.LAMBDA:
            return cache(lambda *index: self._with(args[: len(index)], index)(args[-1]))
        if op in (t.LOOP, t.FOLD):
            state = self._loop(Loop.of(node), [*map(self, Loop.of(node).inits)])
            return state if op == t.LOOP else state[0]
        xs = [*map(self, args)]
        return {
            t.CONST: lambda: node.param,
            t.SUM: lambda: sum(map(operator.mul, xs, node.param[0])) + node.param[1],
            t.PRODUCT: lambda: math.prod(xs),
            t.APPLY: lambda: {"times": math.prod}[node.param[0]](xs),
            # Nothing may depend on a quotient whose divisor is not positive, so it gets a value that would show.
            t.DIV: lambda: xs[0] // xs[1] if xs[1] > 0 else max(node.lo, min(node.hi, 7)),
            t.MIN: lambda: min(xs),
            t.MAX: lambda: max(xs),
            t.WRAP: lambda: _wrapped(xs[0], node.param.width),
            t.GE: lambda: xs[0] >= 0,
            t.EQ: lambda: xs[0] == 0,
            t.NOT: lambda: not xs[0],
            t.AND: lambda: all(xs),
            t.OR: lambda: any(xs),
            t.READ: lambda: xs[0](*xs[1:]),
            t.STORE: lambda: lambda *index: xs[2] if xs[1] and [*index] == xs[3:] else xs[0](*index),
            t.RESULT: lambda: xs[0][node.param],
        }[op]()


def mutated(rng, block):
    """With one part changed, two statements swapped, or a loop reversed, interchanged or distributed."""
    n = rng.randrange(len(block))
    kind, *parts = block[n]
    choices = [[_nudged(rng, block[n], rng.randrange(2))]] if kind in ("store", "set") else []
    if kind in ("for", "guard"):
        choices += [[(kind, *parts[:-1], mutated(rng, parts[-1]))]] * 2 + [[_nudged(rng, block[n], len(parts) - 2)]]
    if kind == "for":
        name, count, body = parts
        tiles = ("div", ("+", count, 1), 2), ("min", 2, ("-", count, ("*", f"{name}o", 2)))
        tile = ("for", f"{name}t", tiles[1], _renamed(body, name, ("+", f"{name}t", ("*", f"{name}o", 2))))
        choices += [
            [("for", name, count, _renamed(body, name, ("-", ("-", count, 1), name)))],
            [("for", name, count, [each]) for each in body],
            [("for", f"{name}o", tiles[0], [tile])],
        ]
        if len(body) == 1 and body[0][0] == "for" and _renamed(body[0][2], name, 0) == body[0][2]:
            choices += [[(*body[0][:3], [("for", name, count, body[0][3])])]] * 2
    changed = [*block[:n], *rng.choice(choices), *block[n + 1 :]]
    return block[::-1] if len(block) > 1 and rng.random() < 0.3 else changed


def _nudged(rng, tree, place):
    """With a slip somewhere in part number `place`. Widths, divisors and the kind of each part stay."""
    part = tree[1 + place]
    if isinstance(part, tuple) and (part[0] in ("wrap", "<", "<=", "==") or rng.random() < 0.7):
        part = _nudged(rng, part, 0 if part[0] in ("wrap", "div", "mod", "load") else rng.randrange(2))
    else:
        part = rng.choice([("+", part, 1), ("-", part, 1), ("max", part, 0), ("min", part, 3), ("min", part, "n")])
    return (*tree[: 1 + place], part, *tree[2 + place :])


def _renamed(tree, name, new):
    if isinstance(tree, tuple | list):
        return type(tree)(_renamed(part, name, new) for part in tree)
    return new if tree == name else tree
