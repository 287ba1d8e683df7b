"""The sets of safe points, against running every split at small sizes on values that remember how they were made."""

from itertools import product

import islpy as isl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import verif
from verif.prove.polyhedra.notation import limited
from verif.prove.polyhedra.safe_points import safe_points
from verif.transforms.structured import safe_points as finder

quick = settings(max_examples=30, deadline=None, derandomize=True, database=None)
SIZES = range(4)


def found_for(text, name, dim):
    """Without the counterexamples, which take the prover longer than all the rest."""
    schedule = verif.Schedule(text)
    return safe_points(finder._trace(schedule.find(name).op, dim), dim, reassociate=False)


def members(found, sizes, candidates):
    points = found.points
    for name, meaning in found.parameters.items():
        points = points.fix_val(isl.dim_type.param, points.find_dim_by_name(isl.dim_type.param, name), sizes[meaning])
    return [p for p in candidates if not points.fix_val(isl.dim_type.set, 0, p).is_empty()]


@st.composite
def structured_ops(draw):
    rank = draw(st.integers(1, 3))
    factors = st.tuples(*[st.integers(0, 2)] * rank)
    body = draw(st.sampled_from(["addf", "subi", "addi", "overwrite"]))
    return rank, draw(st.lists(factors, max_size=2)), body, draw(st.integers(0, rank - 1))


def generic(rank, rows, body):
    kind, dims = "f32" if body == "addf" else "i32", ", ".join(f"d{k}" for k in range(rank))
    index = ", ".join(" + ".join(f"d{k} * {factor}" for k, factor in enumerate(row)) + " + 1" for row in rows)
    source, target = f"tensor<{'?x' * rank}{kind}>", f"tensor<{'?x' * len(rows)}{kind}>"
    step = "arith.addi %new, %new" if body == "overwrite" else f"arith.{body} %new, %old"
    return f"""func.func @f(%x: {source}, %y: {target}) -> {target} {{
      %r = linalg.generic {{indexing_maps = [affine_map<({dims}) -> ({dims})>, affine_map<({dims}) -> ({index})>],
          iterator_types = [{", ".join(['"reduction"'] * rank)}]}} ins(%x : {source}) outs(%y : {target}) {{
      ^bb0(%new: {kind}, %old: {kind}):
        %next = {step} : {kind}
        linalg.yield %next : {kind}
      }} -> {target}
      return %r : {target}
    }}"""


@quick
@given(structured_ops())
def test_structured_ops(case):
    rank, rows, body, dim = case
    found = found_for(generic(rank, rows, body), "linalg.generic", dim)
    assert found.exact

    def result(points):
        histories = {}
        for point in points:
            histories.setdefault(tuple(sum(map(int.__mul__, row, point)) for row in rows), []).append(point)
        keep = {"addi": sorted, "overwrite": lambda history: history[-1]}.get(body, list)
        return {cell: keep(history) for cell, history in histories.items()}

    for shape in product(SIZES, repeat=rank):
        points = list(product(*map(range, shape)))
        safe = [p for p in range(shape[dim] + 1) if result(sorted(points, key=lambda x: x[dim] >= p)) == result(points)]
        sizes = {f"dim(%x, {axis})": size for axis, size in enumerate(shape)}
        assert members(found, sizes, range(-2, 6)) == safe, shape


places = st.tuples(st.integers(0, 1), st.integers(-1, 1), st.integers(-1, 1))
statements = st.tuples(
    st.tuples(st.sampled_from("ab"), places), st.lists(st.tuples(st.sampled_from("ab"), places), max_size=2)
)
nests = st.fixed_dictionaries(
    {
        "dialect": st.sampled_from(["scf", "affine"]),
        "lower": st.sampled_from(["0", "0", "1", "i"]),
        "step": st.sampled_from([1, 1, 2]),
        "body": st.lists(statements, min_size=1, max_size=2),
        "dim": st.sampled_from([0, 1, 1, 1]),
    }
)


def nest_text(dialect, lower, step, body, dim):
    lines = []

    def place(name, array, factors):
        formula = "i * {} + j * {} + {} + 20".format(*factors)
        lines.append(f"%at{name} = affine.apply affine_map<(i, j) -> ({formula})>(%i, %j)")
        return f"%{array}[%at{name}] : memref<64xi64>"

    for number, (target, sources) in enumerate(body):
        # Each iteration computes a value of its own.
        lines.append(f"%n{number} = affine.apply affine_map<(i, j) -> (i * 100 + j * 2 + {number})>(%i, %j)")
        lines.append(f"%v{number}_0 = arith.index_cast %n{number} : index to i64")
        for k, source in enumerate(sources):
            lines.append(f"%x{number}_{k} = memref.load {place(f'{number}_{k}', *source)}")
            lines.append(f"%v{number}_{k + 1} = arith.shrui %v{number}_{k}, %x{number}_{k} : i64")
        lines.append(f"memref.store %v{number}_{len(sources)}, {place(number, *target)}")
    if dialect == "scf":
        loops = f"scf.for %i = %c0 to %m step %c1 {{ scf.for %j = %{'c' * (lower != 'i')}{lower} to %n step %c{step} {{"
    else:
        loops = f"affine.for %i = 0 to %m {{ affine.for %j = affine_map<(i) -> ({lower})>(%i) to %n step {step} {{"
    constants = [f"%c{k} = arith.constant {k} : index" for k in range(3)]
    signature = "func.func @f(%a: memref<64xi64>, %b: memref<64xi64>, %m: index, %n: index) {"
    return "\n".join([signature, *constants, loops, *lines, "} } return }"])


@quick
@given(nests)
def test_loop_nests(nest):
    compare(nest)


@pytest.mark.parametrize(
    "body",
    [
        pytest.param([(("a", (0, 1, 0)), [("a", (0, 1, -1)), ("a", (0, 1, 1))])], id="a stencil"),
        pytest.param([(("a", (0, 0, 0)), [("a", (0, 1, 0))])], id="reads whose results are overwritten"),
        pytest.param(
            [(("b", (0, 0, 0)), [("a", (0, 1, 0))]), (("a", (0, 1, 0)), [("b", (0, 0, 0))])], id="a reused cell"
        ),
        pytest.param([(("a", (1, 1, 0)), [("a", (1, 1, 0))])], id="diagonals"),
    ],
)
def test_these_nests_are_exact(body):
    assert compare({"dialect": "scf", "lower": "0", "step": 1, "body": body, "dim": 1}).exact


def compare(nest):
    """A set that is not exact must still hold only safe points."""
    with limited(60):
        found = found_for(nest_text(**nest), f"{nest['dialect']}.for:0", nest["dim"])

    def iterations(outer, inner=lambda lower, upper: (lower, upper)):
        starts = ((i, i if nest["lower"] == "i" else int(nest["lower"])) for i in range(*outer))
        return [(i, j) for i, lower in starts for j in range(*inner(lower, n), nest["step"])]

    def result(points):
        memory = {}
        for (i, j), (number, (target, sources)) in product(points, enumerate(nest["body"])):
            cell, *read = [(array, a * i + b * j + c) for array, (a, b, c) in (target, *sources)]
            memory[cell] = hash(
                (i + 9, j + 9, number, *(memory.get(source, (source[0], source[1] + 99)) for source in read))
            )
        return memory

    def is_safe(p):
        if nest["dim"] == 0:
            return [*range(p), *range(p, m)] == list(range(m))
        split = iterations((0, m), lambda lower, _: (lower, p)) + iterations((0, m), lambda _, upper: (p, upper))
        return sorted(split) == iterations((0, m)) and result(split) == result(iterations((0, m)))

    for m, n in product(range(-1, 4), range(-1, 6)):
        candidates = range(-3, 8)
        listed, safe = members(found, {"%m": m, "%n": n}, candidates), list(filter(is_safe, candidates))
        assert listed == safe if found.exact else set(listed) <= set(safe), (m, n)
    return found
