"""Turns a run of an `mlir-opt` into pairs: one for each function that a pass changed."""

import re
from collections import Counter
from collections.abc import Generator, Iterator
from functools import lru_cache
from typing import NamedTuple

from verif.batch.pairs import Origin, Pair, Side
from verif.batch.records import Record
from verif.batch.tool import Invocation
from verif.core.errors import InputError
from verif.core.verdict import Verdict
from verif.mlir.dumps import CHUNK_MARK, DUMP_FLAGS, Dump, Item, Step, read_steps, readable

_DEFINITION = re.compile(r'^(?![ \t]*//).*?\bfunc\.func\b(?:[ \t]+\w+)?[ \t]*@"?([^\s("]+)', re.MULTILINE)
_ARGUMENT = re.compile(r"(%[\w$.-]+)\s*:")
_PAST_SIGNATURE = re.compile(r"%[\w$.:-]+\s*=|\breturn\b|\bfunc\.func\b")
_GENERIC_OP = re.compile(rb'^"[\w.]+"\(', re.MULTILINE)


def pairs_of_run(invocation: Invocation, succeeded: bool) -> Generator[Pair | Record, None, None]:
    """What cannot be made a pair comes as a `Record` that says *unknown*, and why."""
    source = _Source(invocation)
    positions: Counter[tuple[object, ...]] = Counter()
    watched = False
    with invocation.watch(DUMP_FLAGS, CHUNK_MARK) as (errors, output):
        for step in read_steps(errors):
            watched = True
            if step.after:
                yield from _Comparison(step, step.after, source, positions).pairs()
            elif succeeded and not invocation.expects_errors:
                # Otherwise the pass gave no program, and the tool has said so itself.
                yield _unknown(source.origin(step), "", "the pass failed when it was run again to be watched")
        # With no pass to run, a tool that heeds our flags still prints generic form, unless errors were all it had.
        printed = b"" if watched else re.sub(rb"//.*", b"", output.read_bytes()).strip()
        if succeeded and not watched and not _GENERIC_OP.search(printed) and (printed or not invocation.expects_errors):
            reason = f"the tool does not show the IR around its passes when given {' '.join(DUMP_FLAGS)}"
            yield _unknown(Origin(invocation.name, 1, "all passes", 0), "", reason)


class _Definition(NamedTuple):
    line: int
    #: How many functions of this name come before it.
    repeat: int = 0
    arguments: tuple[str, ...] = ()


class _Source:
    """The user's file, which the dumps know nothing of: where each function is, and what its arguments are called."""

    def __init__(self, invocation: Invocation) -> None:
        self.name = invocation.name
        self._starts: list[int] = []
        self._functions: dict[tuple[int, str], _Definition] = {}
        repeats: Counter[str] = Counter()
        line = 1
        for chunk, text in enumerate(part.decode(errors="replace") for part in invocation.chunks()):
            self._starts.append(line)
            counted = 0
            for found in _DEFINITION.finditer(text):
                line += text.count("\n", counted, found.start())
                counted = found.start()
                end = _PAST_SIGNATURE.search(text, found.end())
                arguments = tuple(_ARGUMENT.findall(text, found.end(), end.start() if end else len(text)))
                self._functions.setdefault((chunk, found[1]), _Definition(line, repeats[found[1]], arguments))
                repeats[found[1]] += 1
            line += text.count("\n", counted)

    def definition(self, step: Step, function: str) -> _Definition:
        """One that a pass made is placed at the start of its chunk."""
        start = self._starts[min(step.chunk, len(self._starts) - 1)]
        return self._functions.get((step.chunk, function), _Definition(start))

    def origin(self, step: Step, function: str = "", position: int = 0) -> Origin:
        found = self.definition(step, function)
        return Origin(self.name, found.line, step.pass_name, position, found.repeat)


class _Comparison:
    """The two sides of one step."""

    def __init__(self, step: Step, after: Dump, source: _Source, positions: Counter[tuple[object, ...]]) -> None:
        self._step, self._after, self._source, self._positions = step, after, source, positions

    def pairs(self) -> Iterator[Pair | Record]:
        step, before, after = self._step, self._step.before, self._after
        if not (before.readable and after.readable):
            yield _unknown(self._source.origin(step), "", "the IR that the tool printed cannot be read")
            return
        for key, function in before.functions.items():
            # The header spells a name as it is, and the IR with escapes.
            if step.function in (None, function.symbol) or "\\" in function.symbol:
                self._positions[step.chunk, key] += 1
                origin = self._source.origin(step, function.symbol, self._positions[step.chunk, key])
                if before.parts != after.parts and (pair := self._compare(function, key, origin)):
                    yield pair
        if step.function is None and before.parts != after.parts:
            yield from self._outside_functions()

    def _compare(self, old: Item, key: tuple[str, ...], origin: Origin) -> Pair | Record | None:
        after = self._after
        if not (new := after.functions.get(key)):
            heirs = [item.op for item in after.items if (*item.scope, item.symbol) == key and item.op != "func.func"]
            if old.private and not heirs:
                # It was unused or inlined. Its callers answer for it.
                return None
            fate = f"turns it into {heirs[0]}, which verif does not know" if heirs else "removes it"
            return _unknown(origin, old.symbol, f"the pass {fate}")
        cuts = self._step.before.cut(old), after.cut(new)
        if cuts[0] == cuts[1]:
            return None
        arguments = self._source.definition(self._step, old.symbol).arguments
        try:
            (name, old_type, old_text), (_, new_type, new_text) = (_readable(cut, arguments) for cut in cuts)
        except InputError as error:
            message = str(error).partition(": ")[2].partition(" (if another version")[0]
            return _unknown(origin, old.symbol, f"verif's MLIR cannot read the tool's IR: {message}")
        if old_text == new_text:
            return None
        pair = _pair(origin, name, old_text, new_text)
        if old_type != new_type:
            reason = f"the pass changes the signature from {old_type} to {new_type}"
            return Record(Verdict("unknown", *pair.names, name, reason=reason), pair)
        return pair

    def _outside_functions(self) -> Iterator[Record]:
        before, after = self._step.before, self._after
        remaining = {after.cut(item) for item in after.items if _is_other_code(item)}
        for item in filter(_is_other_code, before.items):
            if before.cut(item) not in remaining:
                reason = f"the pass changes {item.op}, and only func.func is checked"
                yield _unknown(self._source.origin(self._step, item.symbol), item.symbol, reason)
                if not item.symbol:
                    return


def _is_other_code(item: Item) -> bool:
    """Not a global or a declaration, which count as part of the functions that use them, and not a script."""
    known = item.op in ("func.func", "builtin.module") or item.op.startswith(("transform.", "pdl."))
    return not known and (item.has_body or not item.symbol)


@lru_cache(maxsize=2)
def _readable(cut: str, arguments: tuple[str, ...]) -> tuple[str, str, str]:
    """One pass's output is the next one's input."""
    return readable(cut, "<dump>", list(arguments))


def _pair(origin: Origin, function: str, before: str, after: str) -> Pair:
    name = origin.pass_name
    return Pair(Side(f"<before {name}>", before.encode()), Side(f"<after {name}>", after.encode()), function, origin)


def _unknown(origin: Origin, function: str, reason: str) -> Record:
    pair = _pair(origin, function, "", "")
    return Record(Verdict("unknown", *pair.names, function, reason=reason), pair)
