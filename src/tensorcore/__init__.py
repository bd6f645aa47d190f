"""Fast arithmetic on NumPy arrays, with the same bits on any number of threads and any kind of CPU."""

# ruff: noqa: E402
from tensorcore.launch.command import run_if_asked as _run_if_asked

_run_if_asked()

import importlib as _importlib
import sys as _sys
import typing as _typing

from tensorcore import _forks, _openmp  # noqa: F401 - `_openmp` must be the first to load the binding
from tensorcore.backends.registry import _backend_named, get_backend, list_backends  # noqa: F401 - pickles name it
from tensorcore.backends.settings import get_num_threads, options, set_num_threads
from tensorcore.errors import BackendUnavailableError, IRError, WorkerLostError
from tensorcore.ops.elementwise import scale
from tensorcore.ops.generated import functions as _functions
from tensorcore.ops.generated.functions import *  # noqa: F403 - those that have a row in a table
from tensorcore.ops.products import dot, gemm, matmul
from tensorcore.ops.reductions import reduce
from tensorcore.spec.dtypes import int128, uint128

__version__ = "0.3.0"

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
    "accelerate",
    "asarray",
    "convolve",
    "correlate",
    "cov",
    "dot",
    "einsum",
    "empty",
    "from_dlpack",
    "full",
    "fuse",
    "gemm",
    "get_backend",
    "get_num_threads",
    "inner",
    "int128",
    "ir",
    "linalg",
    "list_backends",
    "matmul",
    "mselect",
    "mstack",
    "ones",
    "options",
    "outer",
    "pack",
    "reduce",
    "scale",
    "search",
    "set_num_threads",
    "shard",
    "tensordot",
    "to_int128",
    "to_pyint",
    "to_uint128",
    "topk",
    "uint128",
    "vdot",
    "vecdot",
    "zeros",
]
# `import *` must leave these built-in functions as they are.
_BUILT_IN = ("abs", "all", "any")
__all__ += [name for name in _functions.__all__ if name not in _BUILT_IN]

# These load on first use, since a program seldom needs them all.
_DEFERRED = {
    "accelerator": ("accelerate",),
    "memref.descriptor": ("MemRef",),
    "ops.contractions": ("convolve", "correlate", "einsum", "inner", "outer", "tensordot", "vdot", "vecdot"),
    "ops.covariance": ("cov",),
    "ops.packing": ("PackedMatrix", "pack"),
    "ops.selection": ("search", "topk"),
    "ops.wide_integers": ("to_int128", "to_pyint", "to_uint128"),
    "tensor.creation": ("asarray", "empty", "from_dlpack", "full", "ones", "zeros"),
    "tensor.fusion": ("fuse",),
    "tensor.sharding": ("DaskPool", "ProcessPool", "ShardedTensor", "mselect", "mstack", "shard"),
    "tensor.tensor": ("Tensor",),
}
if _typing.TYPE_CHECKING:
    from tensorcore import ir, linalg
    from tensorcore.accelerator import accelerate
    from tensorcore.memref.descriptor import MemRef
    from tensorcore.ops.contractions import convolve, correlate, einsum, inner, outer, tensordot, vdot, vecdot
    from tensorcore.ops.covariance import cov
    from tensorcore.ops.packing import PackedMatrix, pack
    from tensorcore.ops.selection import search, topk
    from tensorcore.ops.wide_integers import to_int128, to_pyint, to_uint128
    from tensorcore.tensor.creation import asarray, empty, from_dlpack, full, ones, zeros
    from tensorcore.tensor.fusion import fuse
    from tensorcore.tensor.sharding import DaskPool, ProcessPool, ShardedTensor, mselect, mstack, shard
    from tensorcore.tensor.tensor import Tensor
else:

    def __getattr__(name: str) -> object:
        if name in ("ir", "linalg"):
            # Python binds a package here just after it has let other threads' imports of it go on.
            load = _importlib.import_module if f"tensorcore.{name}" in _sys.modules else _forks.load
            return load(f"tensorcore.{name}")
        for module, names in _DEFERRED.items():
            if name in names:
                found = getattr(_forks.load(f"tensorcore.{module}", uses_logging=module == "tensor.sharding"), name)
                if module != "tensor.sharding":
                    found.__module__ = __name__
                globals()[name] = found
                return found
        raise AttributeError(f"module 'tensorcore' has no attribute {name!r}")


def load_ipython_extension(shell: object) -> None:
    """``%load_ext tensorcore`` accelerates NumPy, until ``%unload_ext tensorcore``."""
    _forks.load("tensorcore.accelerator.switch").request(shell, None)


def unload_ipython_extension(shell: object) -> None:
    _forks.load("tensorcore.accelerator.switch").withdraw(shell)


def __dir__() -> list[str]:
    return sorted({*__all__, *_BUILT_IN, "__version__"})


# Pickles name these by their public path, which leaves the modules behind it free to move.
for _name in (*__all__, *_BUILT_IN):
    if callable(globals().get(_name)):
        globals()[_name].__module__ = __name__
