"""The facade: coerce the operands, check their shapes, promote, and hand a request to a backend."""
