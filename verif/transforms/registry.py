"""The rewrites that `verif apply --rewrite` knows by name. Each is imported only when it is asked for."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

from verif.core.errors import InputError

if TYPE_CHECKING:
    from verif.transforms.schedule import Schedule

#: Modules with a dict `REWRITES` from name to `Rewrite`.
_TABLES = [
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


def rewrites() -> dict[str, Rewrite]:
    return {name: rewrite for table in reversed(list(_tables())) for name, rewrite in table.items()}


def lookup(names: Sequence[str]) -> list[Rewrite]:
    found = []
    for name in names:
        rewrite = next((table[name] for table in _tables() if name in table), None)
        if rewrite is None:
            raise InputError(f"there is no rewrite {name!r}; the rewrites are {', '.join(sorted(rewrites()))}")
        found.append(rewrite)
    return found
