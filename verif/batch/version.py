"""A fingerprint of all the code that a verdict depends on."""

import hashlib
from functools import cache
from importlib.util import find_spec
from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
#: Each module that takes part in a proof, and the distribution that it comes from.
_DEPENDENCIES = {"iree": "iree_base_compiler", "islpy": "islpy", "numpy": "numpy", "z3": "z3_solver"}


@cache
def code_version() -> str:
    """Covers our source, and not just its version number, so that a checkout never sees another commit's verdicts."""
    digest = hashlib.sha256()
    for path in sorted(_PACKAGE.rglob("*.py")):
        digest.update(path.read_bytes())
    # The names of the metadata folders hold the versions. `importlib.metadata` takes longer than a small proof.
    for module, distribution in _DEPENDENCIES.items():
        spec = find_spec(module)
        for folder in (spec and spec.submodule_search_locations) or ():
            for found in sorted(Path(folder).parent.glob(f"{distribution}-*-info")):
                digest.update(found.name.encode())
    return digest.hexdigest()
