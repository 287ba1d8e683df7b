"""Checks two programs: pairs their functions, and asks the prover about each pair."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from verif.core import clock
from verif.core.errors import InputError, Undecided
from verif.core.verdict import Options, Verdict
from verif.mlir.bindings import ir, plain_ops, where
from verif.mlir.source import Source, functions, name_of, read

_WORST_FIRST = ("refuted", "error", "unknown", "proved")


class FunctionPair(NamedTuple):
    name: str
    before: ir.Operation
    after: ir.Operation | None
    #: Why the two cannot be compared, with its location.
    mismatch: str = ""


def check(
    before: Source,
    after: Source | None = None,
    *,
    function: str | None = None,
    timeout: float = Options.timeout,
    reassociate: bool = False,
    assume: str | Iterable[str] = (),
) -> Verdict:
    """Whether `after` refines `before`: the worst verdict over their functions.

    Each side is MLIR text, a `Path`, or a module of the bindings. Without `after`, `@tgt` is checked against `@src`.
    Raises `InputError` on input that cannot be checked.
    """
    verdicts = check_each(before, after, function=function, timeout=timeout, reassociate=reassociate, assume=assume)
    worst = min(verdicts, key=lambda verdict: _WORST_FIRST.index(verdict.verdict))
    if worst.verdict == "error":
        raise InputError(worst.reason)
    if worst.proved:
        # The whole rests on what any of its parts rests on.
        return replace(worst, assumes=tuple(dict.fromkeys(item for each in verdicts for item in each.assumes)))
    return worst


def check_each(
    before: Source,
    after: Source | None = None,
    *,
    function: str | None = None,
    timeout: float = Options.timeout,
    reassociate: bool = False,
    assume: str | Iterable[str] = (),
) -> list[Verdict]:
    """Like `check`, with one verdict for each function. One that has no counterpart gets an `error` verdict."""
    conditions = (assume,) if isinstance(assume, str) else tuple(assume)
    options = Options(timeout=timeout, reassociate=reassociate, assume=conditions)
    first = name_of(before, "<input>" if after is None else "<before>")
    names = first, first if after is None else name_of(after, "<after>")
    with clock.turn:
        return list(check_pairs(pair_functions(before, after, names, function), names, options))


@plain_ops()
def pair_functions(
    before: Source, after: Source | None, names: tuple[str, str], only: str | None = None
) -> list[FunctionPair]:
    """The functions to compare, of which there is at least one."""
    modules = read(before, names[0])
    pairs = list(_pair_within(modules) if after is None else pair_by_name(modules, read(after, names[1]), names[1]))
    if only is not None:
        chosen = [pair for pair in pairs if only.removeprefix("@") in (pair.name, pair.name.partition("#")[0])]
        if pairs and not chosen:
            known = ", ".join(f"@{pair.name}" for pair in pairs)
            raise InputError(f"{names[0]}: has no function @{only.removeprefix('@')}, only {known}")
        pairs = chosen
    if not pairs:
        raise InputError(f"{names[0]}: nothing to check: it has no func.func with a body")
    return pairs


def pair_by_name(before: list[ir.Operation], after: list[ir.Operation], after_name: str) -> list[FunctionPair]:
    """Chunk by chunk where both sides have as many, so that a name may come again in each."""
    olds, news = ([found for found in map(functions, side) if found] for side in (before, after))
    if len(olds) != len(news):
        olds, news = [all_functions(before)], [all_functions(after)]
    pairs = []
    for old, new in zip(olds, news):
        # A private function may be inlined and dropped. Its callers answer for it.
        kept = [name for name in old if name in new or not _is_private(old[name])] or list(old)
        pairs += [_pair(name, old[name], new.get(name), f"@{name} is missing from {after_name}") for name in kept]
    return _with_unique_names(pairs)


def all_functions(modules: list[ir.Operation]) -> dict[str, ir.Operation]:
    """Those of every chunk, under the names that their verdicts have."""
    found = [entry for module in modules for entry in functions(module).items()]
    return dict(zip(_unique(name for name, _ in found), (function for _, function in found)))


def check_pairs(pairs: list[FunctionPair], names: tuple[str, str], options: Options) -> Iterator[Verdict]:
    """One verdict for each pair of functions. They share `options.timeout`, and a hard one leaves some to the rest."""
    deadline = time.monotonic() + options.timeout
    for pair in pairs:
        start = time.monotonic()
        share = 1.0 if pair is pairs[-1] else 0.75
        verdict = _check_pair(pair, replace(options, timeout=max(deadline - start, 0.0) * share))
        seconds = time.monotonic() - start
        yield replace(verdict, before=names[0], after=names[1], function=pair.name, seconds=seconds)


def _check_pair(pair: FunctionPair, options: Options) -> Verdict:
    if pair.mismatch:
        return Verdict("error", reason=pair.mismatch, location=where((pair.after or pair.before).location))
    from verif.prove.refinement import check_functions

    try:
        return check_functions(pair.before, pair.after, options)
    except InputError as error:
        return Verdict("error", reason=str(error))
    except Undecided as error:
        return Verdict("unknown", reason=str(error))
    except RecursionError:
        return Verdict("unknown", reason="the program is nested too deeply for the prover")


def _pair_within(modules: list[ir.Operation]) -> list[FunctionPair]:
    """`@src` with `@tgt`, and likewise `@src_1` with `@tgt_1`."""
    pairs = []
    for found in filter(None, map(functions, modules)):
        sources = [name for name in found if name.startswith("src")]
        for name in sources:
            target = "tgt" + name.removeprefix("src")
            pairs.append(_pair(name, found[name], found.get(target), f"@{name} has no @{target} to compare it with"))
        # A target that nothing is compared with would pass in silence.
        strays = [name for name in found if name.startswith("tgt") and f"src{name[3:]}" not in found]
        pairs += [
            _pair(name, found[name], None, f"@{name} has no @src{name[3:]} to compare it with") for name in strays
        ]
        if not sources and not strays:
            name, first = next(iter(found.items()))
            pairs.append(
                _pair(name, first, None, "a file on its own needs a @src and a @tgt; or give BEFORE and AFTER")
            )
    return _with_unique_names(pairs)


def _pair(name: str, before: ir.Operation, after: ir.Operation | None, missing: str) -> FunctionPair:
    if after is None:
        return FunctionPair(name, before, None, _located(before, missing))
    old, new = before.attributes["function_type"], after.attributes["function_type"]
    if old != new:
        return FunctionPair(name, before, after, _located(after, f"the signature of @{name} was {old}, and is {new}"))
    return FunctionPair(name, before, after)


def _located(op: ir.Operation, message: str) -> str:
    return ": ".join(filter(None, (where(op.location), message)))


def _is_private(function: ir.Operation) -> bool:
    return "sym_visibility" in function.attributes and function.attributes["sym_visibility"].value == "private"


def _unique(names: Iterable[str]) -> Iterator[str]:
    """The second `f` is `f#2`."""
    seen: Counter[str] = Counter()
    for name in names:
        seen[name] += 1
        yield name if seen[name] == 1 else f"{name}#{seen[name]}"


def _with_unique_names(pairs: list[FunctionPair]) -> list[FunctionPair]:
    return [pair._replace(name=name) for pair, name in zip(pairs, _unique(pair.name for pair in pairs))]
