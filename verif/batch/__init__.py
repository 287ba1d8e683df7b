"""Checking many pairs: finding them, worker processes, limits and the cache."""
