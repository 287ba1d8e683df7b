"""Reads the IR that `mlir-opt` dumps around each pass, and cuts it into functions.

The cutting is done on the text, whose generic form has one op to a line, indented by depth. So a function that our
parser cannot read does not keep us from its neighbours, and one that did not change is never parsed at all.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from verif.core.errors import InputError
from verif.mlir.bindings import context, ir
from verif.mlir.source import functions, parse
from verif.mlir.text import STRING

#: With these, the tool prints the whole module to standard error before and after each pass.
DUMP_FLAGS = (
    "--mlir-print-ir-before-all",
    "--mlir-print-ir-after-all",
    "--mlir-print-ir-module-scope",
    "--mlir-print-op-generic",
    "--mlir-disable-threading",
)
#: A chunk that holds only this fails to parse, and so marks its place among the dumps.
CHUNK_MARK = "verif_next_chunk"

_HEADER = re.compile(
    r"// -----// IR Dump (?P<when>Before|After) (?P<title>.*?)(?P<failed> Failed)?(?: \((?P<flag>[^' ]*)\))?"
    r" \('(?P<op>[^']*)' operation(?:: @(?P<symbol>.*))?\) //----- //$"
)
_BODY = re.compile(r'(?P<aliases>(?:[#!].*\n)*)\n*(?P<ops>(?s:["%].*?\n\}\)).*\n)\n*(?P<resources>(?s:\{-#.*?\n#-\}))?')
_OP_NAME = re.compile(r'[^"]*"([^"]*)"')
_SYMBOL = re.compile(rf"\bsym_name = ({STRING})")
_USE = re.compile(rf"@{STRING}|[@#!][\w$.-]++|{STRING}")
_VALUE = re.compile(rf"{STRING}|%\w++")


@dataclass(frozen=True)
class Item:
    """An op directly inside a module."""

    text: str
    #: The modules around it.
    scope: tuple[str, ...]

    @cached_property
    def op(self) -> str:
        found = _OP_NAME.match(self.text)
        return found[1] if found else ""

    @cached_property
    def symbol(self) -> str:
        first, _, rest = self.text.rstrip().partition("\n")
        found = _SYMBOL.search(first) or _SYMBOL.search(rest.rpartition("\n")[2])
        return found[1][1:-1] if found else ""

    @property
    def has_body(self) -> bool:
        return self.text.count("\n") > 2

    @property
    def private(self) -> bool:
        return 'sym_visibility = "private"' in self.text.partition("\n")[0]


class Dump:
    """A module, as it stood at one moment."""

    def __init__(self, text: str) -> None:
        found = _BODY.match(text)
        self.readable = found is not None
        self.parts: tuple[str, ...] = found.groups("") if found else ("", "", "")

    @cached_property
    def items(self) -> list[Item]:
        return list(_items(self.parts[1], ()))

    @cached_property
    def functions(self) -> dict[tuple[str, ...], Item]:
        return {(*item.scope, item.symbol): item for item in self.items if item.op == "func.func" and item.has_body}

    @cached_property
    def _aliases(self) -> dict[str, str]:
        return {line.partition(" ")[0]: line for line in self.parts[0].splitlines(keepends=True)}

    @cached_property
    def _symbols(self) -> dict[tuple[str, ...], Item]:
        return {(*item.scope, item.symbol): item for item in self.items}

    def cut(self, item: Item) -> str:
        """The item first, and all that it refers to, as a program. Values are renumbered, so like cuts are equal."""
        pieces, seen = [item.text], {f"@{item.symbol}"}
        for piece in pieces:
            for use in _USE.findall(piece):
                name = f"@{use[2:-1]}" if use.startswith('@"') else use
                if name[0] != '"' and name not in seen:
                    seen.add(name)
                    target = self._symbols.get((*item.scope, name[1:])) if name[0] == "@" else None
                    pieces += filter(None, [target.text if target else self._aliases.get(name)])
        aliases = "".join(line for name, line in self._aliases.items() if name in seen)
        ops = "".join(_renumbered(piece) for piece in pieces if piece[0] not in "#!")
        return aliases + ops + (self.parts[2] if "dense_resource<" in aliases + ops else "")


@dataclass(frozen=True)
class Step:
    """One run of one pass."""

    chunk: int
    pass_name: str
    #: The name of the function that it ran on, or None if it could touch any.
    function: str | None
    before: Dump
    #: None if the pass failed, or the tool died in it.
    after: Dump | None


def read_steps(lines: Iterable[str]) -> Iterator[Step]:
    """From the standard error of a tool that was given `DUMP_FLAGS`. A pass inside another comes first."""
    chunk = 0
    running: list[tuple[re.Match[str], Dump]] = []

    def finish(after: Dump | None) -> Step:
        header, before = running.pop()
        function = header["symbol"] if header["op"] == "func.func" else None
        return Step(chunk, header["flag"] or header["title"], function, before, after)

    for header, text in _sections(lines):
        if header is None:
            while running:
                yield finish(None)
            chunk += 1
        elif header["when"] == "Before":
            running.append((header, Dump(text)))
        elif running:
            yield finish(None if header["failed"] else Dump(text))


def readable(cut: str, name: str, arguments: list[str]) -> tuple[str, str, str]:
    """The name and type of a cut's function, and the cut in custom form, with the user's names for its arguments."""
    module = parse(cut, name)
    found = functions(module)
    symbol, function = next(iter(found.items()))
    for each in found.values():
        for number, argument in enumerate(each.regions[0].blocks[0].arguments):
            own = arguments[number][1:] if each is function and number < len(arguments) else f"arg{number}"
            argument.set_location(ir.Location.name(own, None, context()))
    custom = module.get_asm(use_name_loc_as_prefix=True)
    try:
        # What is checked must be what the pass gave, whatever a custom printer may leave out.
        faithful = parse(custom).get_asm(print_generic_op_form=True) == module.get_asm(print_generic_op_form=True)
    except InputError:
        faithful = False
    return symbol, str(function.attributes["function_type"]), custom if faithful else cut


def _sections(lines: Iterable[str]) -> Iterator[tuple[re.Match[str] | None, str]]:
    """Each header with the text under it, and None for the end of each chunk."""
    header, body = None, list[str]()
    for line in lines:
        following = _HEADER.search(line) if "// -----// IR Dump" in line else None
        if following or f"'{CHUNK_MARK}'" in line:
            if header:
                yield header, "".join(body)
            if not following:
                yield None, ""
            header, body = following, []
        elif header:
            body.append(line)
    if header:
        yield header, "".join(body)
    yield None, ""


def _items(text: str, scope: tuple[str, ...]) -> Iterator[Item]:
    modules = 0
    for piece in re.split(rf'^(?= {{{2 * len(scope)}}}["%])', text, flags=re.MULTILINE)[1:]:
        item = Item(piece, scope)
        yield item
        if item.op == "builtin.module":
            modules += not item.symbol
            inside = piece[piece.find("\n") + 1 : piece.rfind("\n", 0, -1) + 1]
            yield from _items(inside, (*scope, item.symbol or str(modules)))


def _renumbered(text: str) -> str:
    """Generic form numbers values through the whole module, so a change to one function shows in all."""
    names: dict[str, str] = {}
    return _VALUE.sub(lambda m: m[0] if m[0][0] == '"' else names.setdefault(m[0], f"%{len(names)}"), text)
