"""Arguments in, exit code out: one small file for each command."""
