"""Small slips in the text of a program. Most leave it valid, and many change what it does."""

import re

_NAME = re.compile(r"%[\w#]+")
#: Words that can stand for one another.
_WORDS = [
    ("arith.addi", "arith.subi", "arith.muli", "arith.ori"),
    ("arith.addf", "arith.subf", "arith.mulf"),
    ("arith.divsi", "arith.divui", "arith.floordivsi", "arith.ceildivsi"),
    ("arith.remsi", "arith.remui"),
    ("arith.shrsi", "arith.shrui"),
    ("arith.extsi", "arith.extui"),
    ("arith.index_cast", "arith.index_castui"),
    ("arith.maxsi", "arith.maxui", "arith.minsi"),
    ("arith.maximumf", "arith.maxnumf", "arith.minimumf"),
    ("affine.min", "affine.max"),
    ("floordiv", "ceildiv", "mod"),
    ("slt", "sle", "ult", "sgt"),
    ("sge", "sgt", "uge", "eq", "ne"),
    ("olt", "ole", "ult", "oeq", "une"),
    ("true", "false"),
    ("parallel", "reduction"),
    ("0.000000e+00", "-0.000000e+00", "1.000000e+00"),
]
_FLAGS = [
    (r"(arith\.(?:addi|subi|muli|shli) [^:<]*) :", (r"\1 overflow<nsw> :", r"\1 overflow<nuw> :")),
    (r"(arith\.(?:div[su]i|shr[su]i) [^:]*) :", (r"\1 exact :",)),
    (r" overflow<\w+>| disjoint", ("",)),
    (r"(affine\.linearize_index) \[", (r"\1 disjoint [",)),
    (r"(affine\.delinearize_index \S+ into \()", (r"\g<1>2, ",)),
    (r"(vector\.transfer_\w+ [^{:]*) :", (r"\1 {in_bounds = [true]} :", r"\1 {in_bounds = [true, true]} :")),
]


def _replaced(text, found, new):
    return text[: found.start()] + new + text[found.end() :]


def _number(body, rng):
    """An offset, a size, a stride, a bound, a step, a coefficient or a constant."""
    found = rng.choice(list(re.finditer(r"(?<![\w.%#^<+-])-?\d+(?![\w.])", body)))
    return _replaced(body, found, str(int(found[0]) + rng.choice((1, 1, -1, -1, 2, -2))))


def _operand(body, rng):
    found = rng.choice([found for found in _NAME.finditer(body) if not body.startswith((" =", ":"), found.end())])
    return _replaced(body, found, rng.choice(_NAME.findall(body[: found.start()])))


def _swap(body, rng):
    """Two neighbours in a list: operands, indices, sizes, or the results of a map."""
    found = rng.choice(list(re.finditer(r"(?<=[ (\[])([%\w#]+), ([%\w#]+)(?=[ ,)\]])", body)))
    return _replaced(body, found, f"{found[2]}, {found[1]}")


def _map(body, rng):
    found = rng.choice(list(re.finditer(r"\b[ds]\d\b(?![^<]*->)|%arg\d+(?=[^\[\n]*\] : memref)", body)))
    it = found[0]
    return _replaced(
        body, found, rng.choice(("d0", "d1", "0", f"({it} + 1)", f"({it} * 2)", f"({it} mod 4)", f"({it} mod 2)"))
    )


def _word(body, rng):
    places = [
        (found, group)
        for group in _WORDS
        for found in re.finditer(rf"(?<![\w.-])({'|'.join(map(re.escape, group))})\b", body)
    ]
    found, group = rng.choice(places)
    return _replaced(body, found, rng.choice(group))


def _flag(body, rng):
    found, new = rng.choice([(found, new) for pattern, new in _FLAGS for found in re.finditer(pattern, body)])
    return _replaced(body, found, found.expand(rng.choice(new)))


def _order(body, rng):
    """A line is dropped, doubled, or changes places with the next."""
    lines = body.split("\n")
    k = rng.choice(range(1, len(lines) - 2))
    here, below = lines[k : k + 2]
    return "\n".join(
        [*lines[:k], *rng.choice(([below], [below, here], [below, here], [here, here, below])), *lines[k + 2 :]]
    )


_KINDS = (_number, _number, _number, _operand, _operand, _swap, _map, _word, _flag, _order)


def mutate(text, rng):
    """The kind of slip, and the text with it. The text is unchanged if it has no place for that kind."""
    kind, start = rng.choice(_KINDS), text.index("func.func")
    try:
        return kind.__name__[1:], text[:start] + kind(text[start:], rng)
    except IndexError:
        return "", text
