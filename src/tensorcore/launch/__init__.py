"""Starts an accelerated program. `run` waits for all that this package imports, so it keeps to Python's own modules."""
