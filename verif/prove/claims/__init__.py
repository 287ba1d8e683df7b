"""Proving one condition from what may be assumed."""
