"""Looks for miscompiles: makes programs, runs an `mlir-opt` on them, and checks what comes out."""
