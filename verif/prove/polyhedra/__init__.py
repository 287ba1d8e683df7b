"""The questions that go to isl."""
