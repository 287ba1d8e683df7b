"""Reading MLIR, and the meaning of each op in the core language."""
