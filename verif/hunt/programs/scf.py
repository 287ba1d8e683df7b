"""`scf` loops and branches, over memrefs and carried scalars."""

from verif.hunt.programs import memref
from verif.hunt.programs.draft import Draft, Value, commas, typed
from verif.hunt.programs.expressions import applied, shifted
from verif.hunt.programs.scalars import PREDICATES


def program(d: Draft) -> None:
    memref.buffers(d, d.pick((1, 1, 2)))
    for _ in range(d.pick((1, 1, 2))):
        d.results += _loop(d, d.pick((1, 1, 2)))


def _range(d: Draft, type: str = "index") -> tuple[Value, Value, Value]:
    low = d.pick((0, 0, 0, 1, 2, -1, -3))
    high = low + d.pick((d.size(), d.size(), d.size(), d.size(), -2, -5))
    return d.number(low, type), d.number(high, type), d.number(d.pick((1, 1, 2, 3, 4)), type)


def _counter(d: Draft, low: Value, high: Value) -> Value:
    return d.fresh(low.type, low.low, max(high.high - 1, low.low), "i")


def _loop(d: Draft, depth: int) -> list[Value]:
    type = d.pick(("index",) * 6 + ("i32", "i8"))
    low, high, step = _range(d, type)
    counter = _counter(d, low, high)
    carried, clause = d.carrying(d.pick((0, 0, 1, 1, 2)))
    header = f"scf.for {counter} = {low} to {high} step {step}{clause}"
    results = [d.fresh(d.element) for _ in carried]
    with d.region(header + f" : {type}" * (type != "index"), results, [counter, *carried]):
        index = _derived(d, counter) if d.chance(0.5) else counter
        if type != "index":
            index = d.op(f"arith.index_cast {index} : {type} to index", "index", index.low, index.high)
        elif d.chance(0.2):
            rest = applied([step, f"{high} - {counter}"], [counter])
            index = d.op(f"affine.min {rest}", "index", 1, step.high)
        if depth > 1:
            _loop(d, depth - 1)
        for _ in range(d.between(0 if carried or depth > 1 else 1, 2)):
            _statement(d, index)
        if carried:
            yielded = [d.datum() if d.chance(0.3) else d.combined(d.pick(carried), _datum(d, index)) for _ in carried]
            d.emit(f"scf.yield {typed(yielded)}")
    return results


def _derived(d: Draft, index: Value) -> Value:
    name = d.pick(("addi", "addi", "muli", "muli", "subi", "divsi", "remsi"))
    other = d.number(d.pick((1, 2, 2, 3, -1, -2) + (0,) * (name in ("addi", "muli"))), index.type)
    n = other.low
    ends = {"addi": (index.low + n, index.high + n), "subi": (index.low - n, index.high - n)}
    ends["muli"] = index.low * n, index.high * n
    reach = max(abs(index.low), abs(index.high))
    low, high = sorted(ends.get(name, (-reach, reach)))
    return d.op(f"arith.{name} {index}, {other} : {index.type}", index.type, low, high)


def _datum(d: Draft, index: Value) -> Value:
    match d.pick(("load", "load", "counter", "counter", "quotient", "datum")):
        case "load":
            return memref.load(d, d.pick(d.of_kind("memref")), index)
        case "counter":
            return d.as_datum(index)
        case "quotient" if d.element == "i32":
            name = d.pick(("divsi", "divui", "remsi", "ceildivsi"))
            return d.op(f"arith.{name} {d.some('i32')}, {d.number(d.pick((2, 3, -1)), 'i32')} : i32", "i32")
    return d.datum()


def _statement(d: Draft, index: Value) -> None:
    if not d.chance(0.3):
        value = _datum(d, index)
        memref.store(d, d.combined(value, d.datum()) if d.chance(0.3) else value, d.pick(d.of_kind("memref")), index)
        return
    condition = d.op(f"arith.cmpi {d.pick(PREDICATES)}, {index}, {d.number(d.between(-1, 4))} : index", "i1")
    results = [d.fresh(d.element) for _ in range(d.between(0, 1))]
    with d.region(f"scf.if {condition}" + f" -> {d.element}" * len(results), results):
        for branch in range(2 if results else d.between(1, 2)):
            if branch:
                d.otherwise()
            if results:
                d.emit(f"scf.yield {typed([_datum(d, index)])}")
            else:
                _statement(d, index)


def parallel_program(d: Draft) -> None:
    """Each iteration writes an element of its own, and reads no other of the same buffer, so there is no race."""
    rank = d.between(1, 2)
    type = d.shaped("memref", [memref.ROOMY] * rank)
    # Passes take arguments to alias one another, and leave loops over several of them alone.
    given, local = d.argument(type), d.chance(0.7)
    buffers = [given, *(memref.copy_of(d, given) if local else d.argument(type) for _ in range(2))]
    ranges = [_range(d) for _ in range(rank)]
    for _ in range(d.pick((1, 2, 2, 3))):
        if d.chance(0.2):
            ranges = [_range(d) for _ in range(rank)]
        counters = [_counter(d, low, high) for low, high, _ in ranges]
        lows, highs, steps = map(commas, zip(*ranges))
        target, source = d.shuffled(buffers)[:2]
        with d.region(f"scf.parallel ({commas(counters)}) = ({lows}) to ({highs}) step ({steps})", inside=counters):
            own, other = (_distinct_place(d, counters) for _ in range(2))
            value = d.op(f"memref.load {source}[{other}] : {source.type}", d.element)
            if d.chance(0.4):
                value = d.combined(value, d.op(f"memref.load {target}[{own}] : {target.type}", d.element))
            d.emit(f"memref.store {value}, {target}[{own}] : {target.type}")
    if local and target != given:
        d.emit(f"memref.copy {target}, {given} : {type} to {type}")


def _distinct_place(d: Draft, counters: list[Value]) -> str:
    indices = []
    for counter in d.shuffled(counters) if d.chance(0.3) else counters:
        by = max(-counter.low, 0) + d.chance(0.15)
        indices.append(d.op(f"affine.apply {applied([shifted(counter, by)], counters)}", "index") if by else counter)
    return commas(indices)
