"""Runs Transform-dialect scripts."""
