"""Loads the binding, and with it OpenMP, so that idle workers soon leave their cores to other libraries.

By default libgomp's workers spin for about 10 ms after each call, which makes a NumPy product that follows several
times slower. libgomp reads its setting once, as it loads, so the environment is put back straight away.
"""

import importlib
import os

_USER_CHOSE = "GOMP_SPINCOUNT" in os.environ or "OMP_WAIT_POLICY" in os.environ

if not _USER_CHOSE:
    os.environ["GOMP_SPINCOUNT"] = "3000"
try:
    importlib.import_module("tensorcore._kernels")
finally:
    if not _USER_CHOSE:
        del os.environ["GOMP_SPINCOUNT"]
