"""Whether the values of AFTER refine those of BEFORE."""
