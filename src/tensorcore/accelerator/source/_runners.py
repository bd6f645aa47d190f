"""The interface of the compiled modules that run plans, which are in `accelerator/compiled/`."""

from tensorcore._kernels import load_modules

globals().update(load_modules("tensorcore.accelerator.compiled", "steps passes machine"))
