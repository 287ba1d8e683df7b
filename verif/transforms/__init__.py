"""The rewrites, one to a file, and the gate that they all pass."""
