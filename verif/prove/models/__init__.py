"""A function as statements that read and write arrays. `polyhedra` turns these into integer sets."""
