"""The hooks, and the handlers that answer common calls without running Python. `_takeover` is their interface."""
