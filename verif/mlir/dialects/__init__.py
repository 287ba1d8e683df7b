"""One file for each dialect, or part of one. Importing it registers the meaning of each of its ops."""

from verif.mlir.dialects import (  # noqa: F401
    affine,
    bufferization,
    extents,
    floats,
    func,
    integers,
    linalg,
    memref,
    packing,
    reductions,
    scf,
    tensor,
    transfers,
    unranked,
    vector,
    views,
    whiles,
)
