"""Writes the files that are made from the tables in src/tensorcore/spec/. Run ``make generate``."""
