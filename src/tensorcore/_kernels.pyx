"""The interface of the binding, whose modules are in `binding/`. `_kernels.pyi` lists it.

They and the accelerator's compiled modules are all linked into this one library, with the native code that they call.
"""

import importlib.machinery
import importlib.util
import os
import sys

from tensorcore.binding cimport native


def load_modules(str package, str names):
    """Loads some of this library's other modules, each after those that it uses, and gives all that they define."""
    defined = {}
    for name in [f"{package}.{name}" for name in names.split()]:
        if name not in sys.modules:
            spec = importlib.util.spec_from_loader(name, importlib.machinery.ExtensionFileLoader(name, __file__))
            module = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(module)
            sys.modules[name] = module
        defined |= {key: value for key, value in vars(sys.modules[name]).items() if not key.startswith("_")}
    return defined


def openmp_version():
    return native.openmp_version()


def bound_cpus():
    return native.bound_cpus()


def cpu_features():
    return [feature.decode() for feature in native.cpu_features()]


def find_blas(path):
    """A description of the CBLAS that the loaded extension at `path` uses, or an empty string."""
    return native.find_blas(os.fsencode(path)).decode(errors="replace")


MODULES = """
    views memory settings casts code panels engine factorisation program guards dispatcher holder plans operation
    elementwise products reductions contractions
"""
globals().update(load_modules("tensorcore.binding", MODULES))
