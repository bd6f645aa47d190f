"""Fast, reproducible arithmetic on NumPy arrays."""
