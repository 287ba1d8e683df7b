"""Proves MLIR tensor rewrites for every size and value, and applies them only once proved."""

from importlib import import_module

# Loaded on first use, so that `verif --help` pays for neither MLIR nor the solvers.
_HOMES = {
    "Counterexample": "verif.core.verdict",
    "Handle": "verif.transforms.handles",
    "InputError": "verif.core.errors",
    "Refused": "verif.transforms.refused",
    "Schedule": "verif.transforms.schedule",
    "Transform": "verif.transforms.extension",
    "Verdict": "verif.core.verdict",
    "check": "verif.prove.check",
    "check_each": "verif.prove.check",
    "model": "verif.prove.models.reading",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'verif' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
