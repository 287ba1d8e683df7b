"""Transforms of structured ops and loops, one to a file."""
