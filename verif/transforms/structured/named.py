"""The structured transforms that need no parameters, as named rewrites."""

from verif.transforms.registry import Rewrite

REWRITES: dict[str, Rewrite] = {}
