"""Times loops of calls on two threads that are pinned to one core behind the library's back. It needs Linux.

They should take at most 1.3 times as long as on one thread.
"""

import os
import time
from collections.abc import Callable

import numpy as np

import tensorcore as tc


def mean_seconds(call: Callable[[], object], threads: int) -> float:
    """The mean, since the cost lies in a few very slow calls."""
    with tc.options(threads=threads):
        start, calls = time.perf_counter(), 0
        while time.perf_counter() - start < 0.3:
            call()
            calls += 1
        return (time.perf_counter() - start) / calls


def main() -> None:
    x, m = np.ones(2_000_000, "f4"), np.ones((512, 512), "f4")
    calls = {
        "add of 200,000": lambda: tc.add(x[:200_000], x[:200_000]),
        "sum of 200,000": lambda: tc.sum(x[:200_000]),
        "add of 2,000,000": lambda: tc.add(x, x),
        "128 x 128 product": lambda: tc.matmul(m[:128, :128], m[:128, :128]),
        "512 x 512 product": lambda: tc.matmul(m, m),
    }
    mean_seconds(calls["512 x 512 product"], 2)
    core = min(os.sched_getaffinity(0))
    for thread in os.listdir("/proc/self/task"):
        os.sched_setaffinity(int(thread), {core})
    for name, call in calls.items():
        one, two = map(min, zip(*[[mean_seconds(call, n) for n in (1, 2)] for _ in range(3)], strict=True))
        print(f"{name:20}{one * 1e6:9.1f} µs on one thread, and {two / one:.2f} times that on two")


if __name__ == "__main__":
    main()
