"""Runs core programs on concrete inputs with NumPy. It shares no reasoning with the prover, so it can check it."""
