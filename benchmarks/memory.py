"""Measure the memory that operations use beside their operands and result. The limit is 16 MiB for each thread.

Each case runs in a new process, and the figure is the rise of its peak resident size during the call. Linux only.
"""

import multiprocessing
import re
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

import tensorcore as tc

LIMIT_MIB = 16
# The operands a, b and out as (shape, dtype), and the call.
CASES = [
    ([((6000, 6000), "f4")] * 3, "tc.matmul(a, b, out)"),
    ([((4000, 4000), "f8")] * 3, "tc.matmul(a.T, b[::-1, ::-1], out.T)"),
    ([((1500, 70_000), "f2"), ((70_000, 1500), "f2"), ((1500, 1500), "f2")], "tc.matmul(a, b, out)"),
    ([((8_000_000, 24), "f4")] * 2 + [((24, 24), "f4")], "tc.matmul(a.T, b, out)"),
    ([((20_000_000, 3), "f4"), ((3, 3), "f8"), ((20_000_000, 3), "f8")], "tc.matmul(a, b, out)"),
    ([((3, 3), "f4"), ((3, 20_000_000), ">f4"), ((3, 20_000_000), "f4")], "tc.gemm(a, b, out, alpha=2, out=out)"),
    ([((6000, 6000), "i1"), ((6000, 6000), "u1"), ((6000, 6000), "i4")], "tc.matmul(a, b, out, dtype='i4')"),
    ([((3000, 3000), "i8")] * 3, "tc.matmul(a, b, out)"),
    ([((10_000, 10_000), "?")] * 3, "tc.matmul(a, b, out)"),
    ([((10_000, 10_000), "u1"), ((10_000,), "f4"), ((10_000,), "f4")], "tc.matmul(b, a, out)"),
    ([((8000, 8000), "i2"), ((8000, 8000), ">f4"), ((8000, 8000), "f8")], "tc.add(a, b.T, out)"),
    ([((40, 4_000_000), "u1"), ((), "u1"), ((4_000_000,), "f8")], "tc.mean(a, 0, out=out)"),
    ([((10_000, 10_000), "f2"), ((), "u1"), ((), "i8")], "tc.argmax(a.T, out=out)"),
]


def peak_mib() -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def measure(index: int) -> float:
    operands, call = CASES[index]
    a, b, out = (np.ones(shape, dtype) for shape, dtype in operands)
    Path("/proc/self/clear_refs").write_text("5")  # This resets the peak.
    before = peak_mib()
    eval(call, {"tc": tc, "a": a, "b": b, "out": out})
    return (peak_mib() - before) / tc.get_num_threads()


def main() -> int:
    print("| Call | Operands | MiB per thread |\n|---|---|---|")
    worst = 0.0
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        for (operands, call), used in zip(CASES, pool.map(measure, range(len(CASES))), strict=True):
            described = ", ".join(f"{dtype} {'x'.join(map(str, shape))}" for shape, dtype in operands[:2] if shape)
            print(f"| `{call}` | {described} | {used:.1f} |", flush=True)
            worst = max(worst, used)
    return int(worst > LIMIT_MIB)


if __name__ == "__main__":
    sys.exit(main())
