"""Run digits.py as several machines would, on plain NumPy and accelerated. The latter must all give one digest."""

import argparse
import os
import platform
import subprocess
import sys
from pathlib import Path

from tensorcore._kernels import Engine

PROGRAM = str(Path(__file__).with_name("digits.py"))
# These hold OpenBLAS to the kernels of an older CPU.
OLDER_BLAS = {"x86_64": "Sandybridge", "aarch64": "ARMV8"}


def outcome(label: str, launcher: list[str], **settings: str) -> str:
    line = subprocess.check_output([sys.executable, *launcher, PROGRAM], env=os.environ | settings, text=True).strip()
    print(f"  {label:26}{line}", flush=True)
    return line.split()[0]


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    print("Plain NumPy")
    plain = {outcome(f"{n} thread(s)", [], OMP_NUM_THREADS=n, OPENBLAS_NUM_THREADS=n) for n in "12"}
    if platform.machine() in OLDER_BLAS:
        plain.add(outcome("an older CPU's BLAS", [], OPENBLAS_CORETYPE=OLDER_BLAS[platform.machine()]))

    print("python -m tensorcore run")
    launcher = ["-m", "tensorcore", "run", "--strict"]
    ours = {outcome(f"{n} thread(s)", launcher, TENSORCORE_NUM_THREADS=n) for n in "12"}
    ours |= {outcome(f"{name} kernels", launcher, TENSORCORE_ISA=name) for name in Engine.instruction_sets()}
    print(f"Different digests: {len(plain)} on plain NumPy, {len(ours)} accelerated")
    if len(ours) > 1:
        sys.exit("The accelerated runs differ.")


if __name__ == "__main__":
    main()
