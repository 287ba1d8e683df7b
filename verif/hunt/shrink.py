"""Cuts a finding down, one edit at a time, for as long as it stays a finding of the same sort."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count, islice

from verif.hunt.sketch import NAME, Sketch, defines, results_of
from verif.hunt.trial import Trial

#: A whole number, and not the digits in a name or a float.
_NUMBER = re.compile(r"(?<![\w.%])\d+(?![\d.])(?!x[0-9A-F]{8})|(?<=[\d?]x)\d+(?=x)")
#: What a line can do without: a term of an affine expression, a step, a flag.
_DETAIL = re.compile(r" ([-+*]|floordiv|ceildiv|mod) -?(\d+|%\w+|[ds]\d)\b| step \d+| overflow<\w+>| disjoint")
_CARRYING = re.compile(r"([%\w, ]+) = (.*) iter_args\((.*)\) -> \((.*)\)(.*)")
_YIELD = re.compile(r"(\w+\.yield) (.*) : .*")


def shrink(trial: Trial, attempt: Callable[[Sketch, tuple[str, ...]], Trial]) -> Iterator[Trial]:
    """Each is smaller than the last. It ends when no single edit keeps the finding."""
    tried = {(str(trial.sketch), trial.flags)}
    while True:
        first, position = trial, 0
        # After an edit that works, it goes on from the same place, since the edits before it have just failed.
        while smaller := next(_surviving(trial, position, tried, attempt), None):
            position, trial = smaller
            yield trial
        if trial is first:
            return


def _surviving(
    trial: Trial, start: int, tried: set, attempt: Callable[[Sketch, tuple[str, ...]], Trial]
) -> Iterator[tuple[int, Trial]]:
    for position, (sketch, flags) in zip(count(start), islice(_candidates(trial), start, None)):
        if (key := (str(sketch), flags)) not in tried:
            tried.add(key)
            smaller = attempt(sketch, flags)
            if (smaller.kind, smaller.symptom) == (trial.kind, trial.symptom):
                yield position, smaller


def _candidates(trial: Trial) -> Iterator[tuple[Sketch, tuple[str, ...]]]:
    sketch, flags = trial.sketch, trial.flags
    for k in range(len(flags) if len(flags) > 1 else 0):
        yield sketch, flags[:k] + flags[k + 1 :]
    for edit in (_fewer_results, _fewer_ops, _fewer_carried, _simpler_lines):
        yield from ((_without_unused_constants(smaller), flags) for smaller in edit(sketch))


def _fewer_results(sketch: Sketch) -> Iterator[Sketch]:
    for k, result in enumerate(sketch.results):
        others = sketch.results[:k] + sketch.results[k + 1 :]
        yield replace(sketch, results=others)
        for line in sketch.lines:
            if result in results_of(line):
                earlier = [name for name in NAME.findall(line) if name not in defines(line)]
                yield from (replace(sketch, results=(*others, name)) for name in earlier[:2])


def _fewer_ops(sketch: Sketch) -> Iterator[Sketch]:
    """A value whose op is gone becomes an argument, unless one of that op's operands can stand for it."""
    lines = sketch.lines
    for start, end in sorted(_statements(lines), key=lambda span: (span[0] - span[1], -span[0])):
        if "arith.constant" in lines[start]:
            continue
        rest = replace(sketch, lines=lines[:start] + lines[end:])
        for result in results_of(lines[start]):
            operands = [name for name in NAME.findall(lines[start]) if name not in defines(lines[start])]
            yield from (_renamed(rest, result, name) for name in operands if sketch.types[name] == sketch.types[result])
        yield rest
        if end - start > 1:
            body = [lines[a:b] for a, b in _statements(lines[: end - 1], start + 1, nested=False)]
            kept = [line for op in body if not re.match(r"\w+\.yield|\^", op[0]) for line in op]
            yield replace(sketch, lines=(*lines[:start], *kept, *lines[end:]))


def _fewer_carried(sketch: Sketch) -> Iterator[Sketch]:
    for start, end in _statements(sketch.lines):
        loop, last = _CARRYING.fullmatch(sketch.lines[start]), _YIELD.fullmatch(sketch.lines[end - 2])
        if not loop or not last:
            continue
        lists = [part.split(", ") for part in (*loop.group(1, 3, 4), last[2])]
        for k in range(len(lists[0])):
            results, starts, types, yielded = (", ".join(each[:k] + each[k + 1 :]) for each in lists)
            header = f"{results} = {loop[2]} iter_args({starts}) -> ({types})" if results else loop[2]
            ending = [f"{last[1]} {yielded} : {types}"] if results else []
            lines = list(sketch.lines)
            lines[start : end - 1] = [header + loop[5], *lines[start + 1 : end - 2], *ending]
            yield replace(sketch, lines=tuple(lines))


def _statements(lines: tuple[str, ...], first: int = 0, nested: bool = True) -> Iterator[tuple[int, int]]:
    """The first line of each op, and the line after its last."""
    opened: list[int] = []
    for number, line in islice(enumerate(lines), first, None):
        closes, opens = line.startswith("}"), line.endswith("{")
        if opens and not closes:
            opened.append(number)
        elif not opens:
            start = opened.pop() if closes else number
            if nested or not opened:
                yield start, number + 1


def _simpler_lines(sketch: Sketch) -> Iterator[Sketch]:
    for k, line in enumerate(sketch.lines):
        simpler = [line[: found.start()] + line[found.end() :] for found in _DETAIL.finditer(line)]
        for found in _NUMBER.finditer(line):
            simpler += [f"{line[: found.start()]}{n}{line[found.end() :]}" for n in _below(int(found[0]))]
        yield from (replace(sketch, lines=(*sketch.lines[:k], new, *sketch.lines[k + 1 :])) for new in simpler)
    # A size stands in many places, which must change together.
    for size in sorted({int(n) for n in _NUMBER.findall(str(sketch))}, reverse=True):
        yield from (_renumbered(sketch, size, smaller) for smaller in _below(size))


def _below(number: int) -> list[int]:
    """Never 0: an empty tensor, or a stride or divisor of 0, shows another fault than the one in hand."""
    return sorted({n for n in (1, 2, number // 2, number - 1) if 0 < n < number < 100})


def _renamed(sketch: Sketch, old: str, new: str) -> Sketch:
    def rename(text: str) -> str:
        return re.sub(rf"{old}\b", new, text)

    return replace(sketch, lines=tuple(map(rename, sketch.lines)), results=tuple(map(rename, sketch.results)))


def _renumbered(sketch: Sketch, old: int, new: int) -> Sketch:
    def renumber(text: str) -> str:
        return _NUMBER.sub(lambda found: str(new) if int(found[0]) == old else found[0], text)

    types = {name: renumber(type) for name, type in sketch.types.items()}
    return replace(sketch, lines=tuple(map(renumber, sketch.lines)), types=types)


def _without_unused_constants(sketch: Sketch) -> Sketch:
    names = NAME.findall(" ".join((*sketch.lines, *sketch.results)))
    kept = [line for line in sketch.lines if "arith.constant" not in line or names.count(results_of(line)[0]) > 1]
    return replace(sketch, lines=tuple(kept))
