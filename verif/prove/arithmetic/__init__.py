"""What follows from what, for conditions on integers."""
