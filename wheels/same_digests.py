"""Checks that an installed tensorcore has OpenMP, and that `verify` prints the released digests on each of its sets."""

import os
import re
import subprocess
import sys
from pathlib import Path

from tensorcore import _kernels

RELEASED = Path(__file__).parents[1] / "tests" / "stored" / "digests.txt"


def digests_in(text: str) -> list[str]:
    return re.findall(r"\b[0-9a-f]{64}\b", text)


def main() -> None:
    if not _kernels.openmp_version():
        sys.exit("This build has no OpenMP.")
    names = _kernels.Engine.instruction_sets()
    # A name on the command line is a set that this CPU is known to have.
    if missing := set(sys.argv[1:]) - set(names):
        sys.exit(f"This build finds no {' or '.join(missing)} on this CPU.")
    for name in names:
        command = [sys.executable, "-m", "tensorcore", "verify"]
        done = subprocess.run(command, env=os.environ | {"TENSORCORE_ISA": name}, capture_output=True, text=True)
        if done.returncode or digests_in(done.stdout) != digests_in(RELEASED.read_text()):
            sys.exit(f"{done.stdout}{done.stderr}\nOn {name}, these are not the digests in {RELEASED}.")
        print(f"{name}: the released digests")


if __name__ == "__main__":
    main()
