"""What loops compute, and when two of them compute the same."""
