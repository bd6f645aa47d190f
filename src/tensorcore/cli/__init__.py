"""The commands of ``python -m tensorcore``."""
