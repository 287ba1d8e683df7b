"""Refinement: whether one core program may stand in for another, and an input that shows it if not."""
