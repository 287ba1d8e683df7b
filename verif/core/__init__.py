"""The small language that every op is translated to, and its evaluator."""
