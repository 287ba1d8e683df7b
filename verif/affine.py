"""Builders for affine programs. They live with the other code that touches MLIR's bindings."""

from verif.transforms.affine import *  # noqa: F403
