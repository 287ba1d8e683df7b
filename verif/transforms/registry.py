"""The rewrites that `verif apply --rewrite` knows by name. Each is imported only when it is asked for."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

from verif.core.errors import InputError

if TYPE_CHECKING:
    from importlib.metadata import EntryPoints

    from verif.transforms.schedule import Schedule

#: Modules with a dict `REWRITES` from name to `Rewrite`.
_TABLES = [
    "verif.transforms.patterns.named",
    "verif.transforms.structured.named",
]


@dataclass(frozen=True)
class Rewrite:
    summary: str
    #: Applies the rewrite wherever it can be proved, and adds the other matches to `schedule.skipped`.
    run: Callable[["Schedule"], object]


def _tables() -> Iterator[dict[str, Rewrite]]:
    for module in _TABLES:
        yield import_module(module).REWRITES


def _entry_points() -> "EntryPoints":
    from importlib.metadata import entry_points

    return entry_points(group="verif.transforms")


def rewrites() -> dict[str, Rewrite]:
    """All of them, those of other packages included."""
    built_in = {name: rewrite for table in _tables() for name, rewrite in table.items()}
    return built_in | {name: lookup([name])[0] for name in sorted(_entry_points().names - built_in.keys())}


def lookup(names: Sequence[str]) -> list[Rewrite]:
    return [next((table[name] for table in _tables() if name in table), None) or _extension(name) for name in names]


def _extension(name: str) -> Rewrite:
    from verif.transforms.extension import load

    installed = _entry_points()
    if name not in installed.names:
        known = sorted({*installed.names, *(known for table in _tables() for known in table)})
        raise InputError(f"there is no rewrite {name!r}; the rewrites are {', '.join(known)}")
    return load(installed[name])
