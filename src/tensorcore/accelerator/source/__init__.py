"""Compiles the program's own statements and loops. `docs/architecture.md` has the plan."""
