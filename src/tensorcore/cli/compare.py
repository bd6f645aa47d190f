"""Run a program as this machine and as an older one on one thread, and say whether it printed the same."""

from __future__ import annotations

import argparse
import itertools
import os
import platform
import subprocess
import sys

from tensorcore._kernels import Engine
from tensorcore.accelerator.operands import CORE

_THREAD_COUNTS = ("TENSORCORE", "OMP", "OPENBLAS", "MKL", "NUMBA")
_OLDER_X86 = {
    "OPENBLAS_CORETYPE": "Nehalem",
    "MKL_ENABLE_INSTRUCTIONS": "SSE4_2",
    "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-FMA,-FMA4,-AVX2",
}


def older_machine() -> dict[str, str]:
    """The variables that hold each library to one thread, and to older instructions."""
    features = CORE._multiarray_umath
    sets = Engine.instruction_sets()
    return {
        **{f"{library}_NUM_THREADS": "1" for library in _THREAD_COUNTS},
        "LOKY_MAX_CPU_COUNT": "1",  # For joblib's n_jobs=-1.
        "PYTHON_CPU_COUNT": "1",
        "NPY_ENABLE_CPU_FEATURES": "",
        # Our generic kernels have the same bits, but would take very much longer.
        "TENSORCORE_ISA": sets[1] if sets[1:] else sets[0],
        "NPY_DISABLE_CPU_FEATURES": " ".join(x for x in features.__cpu_dispatch__ if features.__cpu_features__[x]),
        "ATEN_CPU_CAPABILITY": "default",
        "NUMBA_CPU_NAME": "generic",
        **(_OLDER_X86 if platform.machine() in ("x86_64", "AMD64") else {"OPENBLAS_CORETYPE": "ARMV8"}),
    }


def _shown(line: bytes | None) -> str:
    return "(no more lines)" if line is None else line.decode(errors="backslashreplace").rstrip("\r\n")


def run(arguments: list[str]) -> int:
    """Gives 0 for the same output, 1 for a difference, and 2 if a run has failed."""
    usage = "python -m tensorcore compare (script.py | -m module) [args]"
    parser = argparse.ArgumentParser("python -m tensorcore compare", usage, __doc__)
    if arguments[:1] in (["-h"], ["--help"]):
        parser.parse_args(arguments[:1])
    if arguments in ([], ["-m"]):
        parser.error("name a script, or a module after -m")
    outputs = []
    # The order of a set would differ between any two runs.
    common = {"PYTHONHASHSEED": "0", **os.environ}
    for machine, variables in (("this machine", {}), ("the older machine", older_machine())):
        command = [sys.executable, "-m", "tensorcore", "run", *arguments]
        done = subprocess.run(command, env=common | variables, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
        if done.returncode != 0:
            print(f"tensorcore: the run as {machine} ended with status {done.returncode}", file=sys.stderr)
            return 2
        outputs.append(done.stdout.splitlines(keepends=True))
    for number, (here, there) in enumerate(itertools.zip_longest(*outputs), 1):
        if here != there:
            print(f"Line {number} differs.\n  this machine:      {_shown(here)}\n  the older machine: {_shown(there)}")
            return 1
    if not outputs[0]:
        print("tensorcore: the program printed nothing, so there is nothing to compare", file=sys.stderr)
        return 2
    print(f"Both runs printed the same {len(outputs[0]):,} line{'s' * (len(outputs[0]) > 1)}.")
    return 0
