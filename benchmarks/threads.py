"""Times loops of calls on two threads beside one, first as they are and then pinned to one core. It needs Linux.

The library is not told of the pinning. Two threads should never take more than 1.15 times as long as one.
"""

import os
import statistics
import time
from collections.abc import Callable

import numpy as np

import tensorcore as tc

Loops = dict[str, Callable[[], object]]


def mean_seconds(call: Callable[[], object], threads: int) -> float:
    """The mean, since the cost may lie in a few very slow calls."""
    with tc.options(threads=threads):
        start, calls = time.perf_counter(), 0
        while time.perf_counter() - start < 0.1:
            call()
            calls += 1
        return (time.perf_counter() - start) / calls


def loops_of(side: int) -> Loops:
    a, b, c = (np.ones((side, side)) for _ in range(3))

    def stencil() -> None:
        across, down = tc.add(a[1:-1, :-2], a[1:-1, 2:]), tc.add(a[:-2, 1:-1], a[2:, 1:-1])
        a[1:-1, 1:-1] = tc.scale(tc.add(across, down), 0.25)

    loops: Loops = {
        "add": lambda: tc.add(a, b),
        "add, then copy": lambda: np.copyto(a, tc.add(a, b)),
        "fill, then sum": lambda: (c.fill(1), tc.sum(c)),
        "stencil": stencil,
        "product": lambda: tc.matmul(b, b),
    }
    return {f"{name}, {side} x {side}": loop for name, loop in loops.items()}


def main() -> None:
    loops = {name: loop for side in (150, 250, 450) for name, loop in loops_of(side).items()}
    ratios: dict[str, list[float]] = {name: [] for name in loops}
    everywhere = os.sched_getaffinity(0)
    for cpus in (everywhere, {min(everywhere)}):
        for thread in os.listdir("/proc/self/task"):
            os.sched_setaffinity(int(thread), cpus)
        for name, loop in loops.items():
            ratios[name].append(statistics.median(mean_seconds(loop, 2) / mean_seconds(loop, 1) for _ in range(3)))
    print(f"{'Time on two threads over that on one':36}{'free':>8}{'pinned':>8}")
    for name, (free, pinned) in ratios.items():
        print(f"{name:36}{free:8.2f}{pinned:8.2f}")


if __name__ == "__main__":
    main()
