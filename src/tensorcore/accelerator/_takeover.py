"""The interface of the accelerator's compiled half, which is in `compiled/`. Loading it changes nothing in NumPy."""

from tensorcore._kernels import load_modules

globals().update(
    load_modules(
        "tensorcore.accelerator.compiled", "hooks float_errors copies indexing scans ufuncs forward stacks slots sorts"
    )
)
