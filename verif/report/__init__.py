"""Verdicts as text, JSON, JUnit, SARIF or HTML."""
