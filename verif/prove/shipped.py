"""The folders that come with verif, and are not code of its own: `proofs` and `models`."""

from pathlib import Path


def shipped(folder: str) -> Path:
    """A wheel has them inside the package, and a checkout has them beside it."""
    package = Path(__file__).parents[1]
    return package / folder if (package / folder).is_dir() else package.parent / folder
