"""Prints the speed and memory of sharded calls, each as a ratio within this run. Peak memory needs Linux."""

import argparse
import os
import re
import statistics
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import dask.array as da
import distributed
import numpy as np
from timing import SETTLE_SECONDS

import tensorcore as tc
from tensorcore.backends.pool import channel

WORKERS, SPAN, CHUNK, MIB = 2, 4096, 1024, 1 << 20
Row = tuple[str, str, str, float, str]


def race(*calls: Callable[[], object], rounds: int = 7) -> list[float]:
    """Each call's median time. They take turns, after one round that does not count."""
    times: list[list[float]] = [[] for _ in calls]
    for _ in range(rounds + 1):
        for call, found in zip(calls, times, strict=True):
            time.sleep(SETTLE_SECONDS)
            start = time.perf_counter()
            call()
            found.append(time.perf_counter() - start)
    return [statistics.median(found[1:]) for found in times]


def finish(s: tc.ShardedTensor) -> None:
    """Wait for a result without gathering it."""
    s.device._wait([piece.handle for piece in s._data.pieces if piece.size])


def speed(name: str, ours: float, theirs: float, target: float | None) -> Row:
    return name, f"{ours * 1e3:.0f} ms", f"{theirs * 1e3:.0f} ms", theirs / ours, f"≥ {target}" if target else ""


def size(name: str, ours: float, bound: float) -> Row:
    unit, suffix = (MIB, "MiB") if bound > 8 * MIB else (1 << 10, "KiB")
    return name, f"{ours / unit:.1f} {suffix}", f"{bound / unit:.1f} {suffix}", ours / bound, "≤ 1"


def process_speed(a: np.ndarray, b: np.ndarray) -> Iterator[Row]:
    with tc.ProcessPool(WORKERS, 1) as pool, tc.options(threads=WORKERS):
        s, w = tc.shard(a, pool), tc.pack(b)
        local, resident, sent, whole = race(
            lambda: tc.matmul(a, b), lambda: finish(s @ w), lambda: finish(s @ b), lambda: tc.matmul(a, b, backend=pool)
        )
    yield speed("Processes: matmul of resident operands, against the local call", resident, local, 0.9)
    yield speed("Processes: the same, sending the right operand each time", sent, local, None)
    yield speed("Processes: the same, with scatter and gather", whole, local, 0.8)


def persisted(client: Any, x: np.ndarray, chunks: int) -> list[Any]:
    """As two dask arrays: in that many blocks of rows, and in Dask's own choice. The faster one will count."""
    parts = np.array_split(x, chunks)
    futures = client.scatter(parts, hash=False, broadcast=chunks == 1)
    rows = da.concatenate([da.from_delayed(f, p.shape, p.dtype) for f, p in zip(futures, parts, strict=True)])
    arrays = client.persist([rows, rows.rechunk("auto")])
    distributed.wait(arrays)
    return arrays


def dask_matmul(pool: Any, client: Any, a: np.ndarray, b: np.ndarray) -> Row:
    s, w = tc.shard(a, pool), tc.pack(b)
    pairs = zip(persisted(client, a, WORKERS), persisted(client, b, 1), strict=True)
    theirs = [lambda x=x, y=y: distributed.wait((x @ y).persist()) for x, y in pairs]
    ours, *others = race(lambda: finish(s @ w), *theirs, rounds=5)
    return speed("Dask: matmul of persisted operands, against `dask.array`", ours, min(others), 1.2)


def dask_sum(pool: Any, client: Any, x: np.ndarray) -> Row:
    s = tc.shard(x, pool)
    theirs = [lambda y=y: y.sum().compute() for y in persisted(client, x, WORKERS)]
    ours, *others = race(lambda: s.sum().read(), *theirs, rounds=15)
    return speed(f"Dask: sum of {x.nbytes / MIB:.0f} MiB, persisted, against `dask.array`", ours, min(others), 1.2)


def memory_of(pid: int, field: str) -> int:
    return int(re.search(rf"{field}:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) << 10


def worker_memory(name: str, pool: Any, pids: list[int], a: np.ndarray, b: np.ndarray) -> Row:
    """How far the fullest worker grows beyond its idle size."""
    finish(tc.shard(a[:64, :64], pool) @ b[:64, :64])
    for pid in pids:
        Path(f"/proc/{pid}/clear_refs").write_text("5")  # The peak starts again from the present size.
    idle = [memory_of(pid, "VmRSS") for pid in pids]
    finish(tc.shard(a, pool) @ b)
    growth = max(memory_of(pid, "VmHWM") - before for pid, before in zip(pids, idle, strict=True))
    bound = 2 * -(-len(a) // WORKERS) * a[0].nbytes + b.nbytes + 64 * MIB
    return size(f"{name}: a worker's peak, against shard + right operand + result + 64 MiB", growth, bound)


def traffic(rows: int) -> Iterator[Row]:
    """Counts the arrays that one worker's calls fetch from another, all of which pass through this process."""
    moved, dump = [0], channel._Pickler.dump

    def counted(pickler: Any, message: Any) -> None:
        dump(pickler, message)
        moved[0] += sum(x.nbytes for x in pickler.arrays)

    x = np.ones((rows, 64), np.float32)
    with tc.ProcessPool(WORKERS, 1) as pool:
        s = tc.shard(x, pool)
        channel._Pickler.dump = counted
        for name, call, leaf, operands in [
            ("`s.sum(axis=0)`", lambda: s.sum(axis=0), CHUNK, 1),
            ("`s.T @ s`", lambda: s.T @ s, SPAN, 2),
        ]:
            moved[0] = 0
            result = call().read()
            bound = (WORKERS - 1) * (operands * leaf * x[0].nbytes + 2 * (rows // leaf).bit_length() * result.nbytes)
            yield size(f"Bytes that {name} moves, against a leaf of rows + 2 log₂ partial results", moved[0], bound)
        del channel._Pickler.dump


def measure(n: int) -> Iterator[Row]:
    a, b = np.random.default_rng(0).standard_normal((2, n, n), np.float32)
    yield from process_speed(a, b)
    with tc.ProcessPool(WORKERS, 1) as pool:
        peaks = [worker_memory("Processes", pool, [worker.process.pid for worker in pool._processes], a, b)]
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    options["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=WORKERS, threads_per_worker=1, **options) as cluster,
        distributed.Client(cluster) as client,
        tc.DaskPool(client) as pool,
    ):
        peaks.append(worker_memory("Dask", pool, list(client.run(os.getpid).values()), a, b))
        yield dask_matmul(pool, client, a, b)
        yield dask_sum(pool, client, a)
        yield dask_sum(pool, client, np.tile(a, (16, 1)))
    yield from peaks
    yield from traffic(n * 256 + 1001)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=4096, help="the side of the float32 matrices")
    n = parser.parse_args().size
    print(f"float32, {n} x {n}, {WORKERS} workers of 1 thread\n")
    print("| Case | Ours | Reference | Ratio | Target |\n|---|--:|--:|--:|--:|")
    for name, ours, reference, ratio, target in measure(n):
        print(f"| {name} | {ours} | {reference} | {ratio:.2f} | {target} |", flush=True)


if __name__ == "__main__":
    main()
