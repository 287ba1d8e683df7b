"""One file for each dialect. Importing it registers the meaning of each of its ops."""

from verif.mlir.dialects import affine, floats, func, integers, linalg, memref, scf, tensor, vector

__all__ = ["affine", "floats", "func", "integers", "linalg", "memref", "scf", "tensor", "vector"]
