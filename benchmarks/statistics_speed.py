"""Time the statistics, which never use llvmlite, beside NumPy and the same formula fused by hand and compiled.

With --pool, measure the workers' private memory over a file of 2 GB instead. That needs Linux.
"""

import argparse
import re
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from timing import race

import tensorcore as tc

MIB = 1 << 20
WORKERS = 2


class Case(NamedTuple):
    name: str
    call: Callable[..., Any]  # Of the module, and then the inputs.
    inputs: Callable[[np.ndarray], tuple[np.ndarray, ...]] = lambda x: (x,)
    by_hand: Callable[..., Any] | None = None


def table(x: np.ndarray) -> tuple[np.ndarray]:
    return (x.reshape(-1, min(100, x.size // 5)),)


def with_gaps(x: np.ndarray) -> tuple[np.ndarray]:
    return (np.where(x > 1.6, np.nan, x),)


def nanstd_by_hand(x: Any) -> Any:
    count = (x == x).sum()
    mean = np.where(x == x, x, 0).sum() / count
    return np.sqrt((np.where(x == x, x - mean, 0) ** 2).sum() / count)


CASES = [
    Case("var", lambda m, x: m.var(x), by_hand=lambda x: ((x - x.mean()) ** 2).mean()),
    Case("nanstd", lambda m, x: m.nanstd(x), with_gaps, nanstd_by_hand),
    Case("norm by row", lambda m, x: m.linalg.norm(x, axis=1), table, lambda x: np.sqrt((x * x).sum(1))),
    Case(
        "sum with where=",
        lambda m, x, mask: m.sum(x, where=mask),
        lambda x: (x, x > 0),
        lambda x, mask: np.where(mask, x, 0).sum(),
    ),
    Case("var by column", lambda m, x: m.var(x, 0), table),
    Case("nanstd by column", lambda m, x: m.nanstd(x, 0), lambda x: table(*with_gaps(x))),
    Case("nanmax", lambda m, x: m.nanmax(x), with_gaps),
    Case("norm", lambda m, x: m.linalg.norm(x)),
    Case("cov", lambda m, x: m.cov(x, rowvar=False), table),
]


def print_speeds(sizes: list[int], budget: float) -> None:
    print(f"float64, {tc.get_num_threads()} threads; NumPy's time over ours\n")
    print("| Call | " + " | ".join(f"{size:,}" for size in sizes) + " | Fused by hand |")
    print("|---|" + "--:|" * (len(sizes) + 1))
    values = np.random.default_rng(0).standard_normal(max(sizes))
    for name, call, inputs, by_hand in CASES:
        cells = []
        for size in sizes:
            given = inputs(values[:size])
            calls = [lambda m=module, call=call, given=given: call(m, *given) for module in (np, tc)]
            if by_hand and size == sizes[-1]:
                calls.append(lambda fused=tc.fuse(by_hand), given=given: fused(*given))  # noqa: B008
            theirs, *ours = race(*calls, rounds=1 if size < sizes[-1] else 2, budget=budget)
            cells += [f"{theirs / time:.1f}" for time in ours]
        print(f"| {name} | {' | '.join(cells)} |{'' if by_hand else ' |'}", flush=True)


def private_bytes(pid: int) -> int:
    return int(re.search(r"RssAnon:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) << 10


def peak_during(call: Callable[[], Any], pids: list[int]) -> tuple[Any, int]:
    """The result, and the most private memory that any of the processes was seen to have."""
    done, peaks = threading.Event(), [0]

    def watch() -> None:
        while not done.wait(0.001):
            peaks[0] = max(peaks[0], *map(private_bytes, pids))

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        return call(), peaks[0]
    finally:
        done.set()
        watcher.join()


def print_memory(gigabytes: float) -> None:
    print("| File | Call | A worker's private memory | Local bits |\n|---|---|--:|---|")
    count = int(gigabytes * 1e9) // 800
    for shape, axis in (((count, 100), 0), ((100, count), 1)):
        with tempfile.TemporaryDirectory() as folder, tc.ProcessPool(WORKERS) as pool:
            x = np.lib.format.open_memmap(f"{folder}/x.npy", "w+", np.float64, shape)
            np.random.default_rng(0).random(out=x)
            s, pids = tc.shard(f"{folder}/x.npy", pool), [worker.process.pid for worker in pool._processes]
            for function, options in ((tc.var, {"axis": axis}), (tc.cov, {"rowvar": axis == 1})):
                result, peak = peak_during(lambda: function(s, **options).read(), pids)  # noqa: B023
                is_same = result.tobytes() == function(x, **options).tobytes()
                print(f"| {shape} | {function.__name__}, {options} | {peak / MIB:.0f} MiB | {is_same} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10, 1000, 100_000, 10_000_000])
    parser.add_argument("--budget", type=float, default=0.05, help="the seconds for each timing")
    parser.add_argument("--pool", type=float, nargs="?", const=2, metavar="GB")
    options = parser.parse_args()
    if options.pool:
        print_memory(options.pool)
    else:
        print_speeds(options.sizes, options.budget)


if __name__ == "__main__":
    main()
