"""Affine expressions. Each is a `Value` whose name is its text, so that it carries its range."""

from collections.abc import Collection, Sequence

from verif.hunt.programs.draft import Draft, Value, commas
from verif.hunt.sketch import NAME


def literal(number: int) -> Value:
    return Value(str(number), "index", number, number)


def expression(d: Draft, leaves: Sequence[Value], depth: int) -> Value:
    if not leaves:
        return literal(d.between(0, 3))
    if not depth:
        return d.recent(leaves)
    inner = expression(d, leaves, d.between(0, depth - 1))
    text, low, high = (f"({inner})" if " " in inner.name else inner.name), inner.low, inner.high
    n = d.between(2, 4)
    match d.pick(("shift", "shift", "shift", "sum", "sum", "scale", "scale", "floordiv", "ceildiv", "mod")):
        case "shift":
            return shifted(inner, d.pick((1, -1, 2, -2, 3)))
        case "sum":
            other = expression(d, d.shuffled(leaves), d.between(0, depth - 1))
            return Value(f"{inner} + {other}", "index", low + other.low, high + other.high)
        case "scale":
            n = d.pick((n, n, -1, -1, -n))
            return Value(f"{text} * {n}", "index", *sorted((low * n, high * n)))
        case "floordiv":
            return Value(f"{text} floordiv {n}", "index", low // n, high // n)
        case "ceildiv":
            return Value(f"{text} ceildiv {n}", "index", -(-low // n), -(-high // n))
    return Value(f"{text} mod {n}", "index", 0, n - 1)


def shifted(value: Value, by: int) -> Value:
    text = f"{value} {'-' if by < 0 else '+'} {abs(by)}" if by else value.name
    return Value(text, "index", value.low + by, value.high + by)


def fitted(value: Value, size: int) -> Value:
    """Moved, or else wrapped, into `0 .. size - 1`."""
    if value.high - value.low >= size:
        return Value(f"({value}) mod {max(size, 1)}", "index", 0, max(size - 1, 0))
    return shifted(value, max(-value.low, 0) + min(size - 1 - value.high, 0))


def applied(parts: Sequence[object], counters: Collection[Value], form: str = "affine_map<{} -> ({})>") -> str:
    """A map or set with its operands. Those that are not among `counters` become symbols."""
    text = commas(parts)
    names, varying = list(dict.fromkeys(NAME.findall(text))), {counter.name for counter in counters}
    dims, symbols = [name for name in names if name in varying], [name for name in names if name not in varying]
    spelling = {name: f"d{k}" for k, name in enumerate(dims)} | {name: f"s{k}" for k, name in enumerate(symbols)}
    operands = f"({commas(dims)})" + (f"[{commas(symbols)}]" if symbols else "")
    return NAME.sub(lambda found: spelling[found[0]], form.format(operands, text)) + operands
