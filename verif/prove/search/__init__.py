"""The search for an input that shows a fault. No proof rests on it."""
