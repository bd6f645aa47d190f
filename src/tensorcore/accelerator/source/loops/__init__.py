"""Compiles loops to machine code. `control.py` is the way in, and each file uses only those listed before it:

`values`, `words`, `numbers`, `arrays`, `expressions`, `control`.
"""
