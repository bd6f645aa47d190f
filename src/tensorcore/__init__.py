"""Fast arithmetic on NumPy arrays, with the same bits on any number of threads and any kind of CPU."""

import importlib as _importlib
import typing as _typing

from tensorcore.backends.registry import _backend_named, get_backend, list_backends  # noqa: F401 - pickles name it
from tensorcore import _forks, _openmp  # noqa: F401 - `_openmp` must be the first to load the binding
from tensorcore.backends.settings import get_num_threads, options, set_num_threads
from tensorcore.dtypes import int128, uint128
from tensorcore.errors import BackendUnavailableError, IRError, WorkerLostError
from tensorcore.memref import MemRef
from tensorcore.ops.elementwise import add, divide, maximum, minimum, multiply, negative, scale, subtract
from tensorcore.ops.packing import PackedMatrix, pack
from tensorcore.ops.products import dot, gemm, matmul
from tensorcore.ops.reductions import argmax, argmin, max, mean, min, prod, reduce, sum
from tensorcore.tensor.creation import asarray, empty, from_dlpack, full, ones, zeros
from tensorcore.tensor.tensor import Tensor
from tensorcore.wide_integers import to_int128, to_pyint, to_uint128

__version__ = "0.1.0"

__all__ = [
    "BackendUnavailableError",
    "DaskPool",
    "IRError",
    "MemRef",
    "PackedMatrix",
    "ProcessPool",
    "ShardedTensor",
    "Tensor",
    "WorkerLostError",
    "add",
    "argmax",
    "argmin",
    "asarray",
    "divide",
    "dot",
    "empty",
    "erf",
    "from_dlpack",
    "full",
    "fuse",
    "gemm",
    "get_backend",
    "get_num_threads",
    "int128",
    "ir",
    "list_backends",
    "matmul",
    "max",
    "maximum",
    "mean",
    "min",
    "minimum",
    "mselect",
    "mstack",
    "multiply",
    "negative",
    "ones",
    "options",
    "pack",
    "prod",
    "reduce",
    "scale",
    "set_num_threads",
    "shard",
    "subtract",
    "sum",
    "to_int128",
    "to_pyint",
    "to_uint128",
    "uint128",
    "zeros",
]

# The compiler and the pools load on first use, since most programs need neither.
_DEFERRED = {
    "fusion": ("erf", "fuse"),
    "sharding": ("DaskPool", "ProcessPool", "ShardedTensor", "mselect", "mstack", "shard"),
}
if _typing.TYPE_CHECKING:
    from tensorcore import ir
    from tensorcore.fusion import erf, fuse
    from tensorcore.sharding import DaskPool, ProcessPool, ShardedTensor, mselect, mstack, shard
else:

    def __getattr__(name: str) -> object:
        if name in ("ir", *_DEFERRED["fusion"]):
            _forks.wait_for_import("tensorcore.ir" if name == "ir" else "tensorcore.fusion")
        if name == "ir":
            return _importlib.import_module("tensorcore.ir")
        for module, names in _DEFERRED.items():
            if name in names:
                globals()[name] = getattr(_importlib.import_module(f"tensorcore.{module}"), name)
                return globals()[name]
        raise AttributeError(f"module 'tensorcore' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*__all__, "__version__"})


# Pickles name these by their public path, which leaves the modules behind it free to move.
for _name in __all__:
    if callable(globals().get(_name)):
        globals()[_name].__module__ = __name__
