"""Show the CPU's features, the chosen kernels, the threads and the backends."""

import platform

import numpy as np

import tensorcore as tc
from tensorcore import _kernels
from tensorcore.accelerator import libraries


def run() -> int:
    openmp = _kernels.openmp_version()
    threading = f"OpenMP {openmp}" if openmp else "built without OpenMP, so single-threaded"
    print(f"tensorcore {tc.__version__}, NumPy {np.__version__}, Python {platform.python_version()}")
    print(f"CPU:      {platform.machine()} with {' '.join(_kernels.cpu_features()) or 'none of our vector sets'}")
    print(f"kernels:  {_kernels.instruction_set()}")
    print(f"threads:  {tc.get_num_threads()} ({threading})")
    print(f"LAPACK:   {libraries.bundle_fault() or 'the bundled OpenBLAS, for other libraries while accelerated'}")
    print(f"backend:  {tc.get_backend().name}")
    for backend in tc.list_backends():
        print(f"  {backend.name:9}{'' if backend.available else 'unavailable: '}{backend.info}")
    return 0
