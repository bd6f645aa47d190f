"""Fast arithmetic on NumPy arrays, with the same bits on any number of threads and any kind of CPU."""

from tensorcore import _openmp  # noqa: F401 - it must be the first to load the binding
from tensorcore.backends.registry import get_backend, list_backends
from tensorcore.backends.settings import get_num_threads, options, set_num_threads
from tensorcore.dtypes import int128, uint128
from tensorcore.errors import BackendUnavailableError
from tensorcore.ops.elementwise import add, divide, maximum, minimum, multiply, negative, scale, subtract
from tensorcore.ops.packing import PackedMatrix, pack
from tensorcore.ops.products import dot, gemm, matmul
from tensorcore.ops.reductions import argmax, argmin, max, mean, min, prod, reduce, sum
from tensorcore.wide_integers import to_int128, to_pyint, to_uint128

__version__ = "0.1.0"

__all__ = [
    "BackendUnavailableError",
    "PackedMatrix",
    "add",
    "argmax",
    "argmin",
    "divide",
    "dot",
    "gemm",
    "get_backend",
    "get_num_threads",
    "int128",
    "list_backends",
    "matmul",
    "max",
    "maximum",
    "mean",
    "min",
    "minimum",
    "multiply",
    "negative",
    "options",
    "pack",
    "prod",
    "reduce",
    "scale",
    "set_num_threads",
    "subtract",
    "sum",
    "to_int128",
    "to_pyint",
    "to_uint128",
    "uint128",
]

# Pickles name these by their public path, which leaves the modules behind it free to move.
for _name in __all__:
    if callable(globals()[_name]):
        globals()[_name].__module__ = __name__
