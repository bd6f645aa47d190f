"""Times calls that share a process with another library's threads."""

import statistics
import time
import timeit
from collections.abc import Callable
from typing import Any

# OpenBLAS's idle threads spin for about this long after a call.
SETTLE_SECONDS = 0.15
# A longer call is timed only once in a round.
LONG_SECONDS = 0.3


def seconds(call: Callable[[], object], budget: float = 0.1) -> float:
    """The median time of one call, over five runs that take about `budget` seconds together."""
    timer = timeit.Timer(call)
    timer.timeit(1)
    once = timer.timeit(1)
    if once > LONG_SECONDS:
        return once
    calls = max(1, int(budget / 5 / once))
    return statistics.median(timer.repeat(5, calls)) / calls


def race(*calls: Callable[[], object], rounds: int = 3, budget: float = 0.1) -> list[float]:
    """Each call's best round. They take turns, with a pause for the last one's threads to fall asleep."""
    best = [float("inf")] * len(calls)
    for _ in range(rounds):
        for i, call in enumerate(calls):
            time.sleep(SETTLE_SECONDS)
            best[i] = min(best[i], seconds(call, budget))
    return best


def best_of(call: Callable[[], Any], budget: float = 1.0) -> tuple[float, Any]:
    """For a long call: its best time within `budget` seconds or one run, and its result."""
    time.sleep(SETTLE_SECONDS)
    times: list[float] = []
    while sum(times) < budget:
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return min(times), result
