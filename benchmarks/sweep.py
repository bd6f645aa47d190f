"""Look for cliffs: shapes and layouts under 0.8 times NumPy's speed, and steps of ten in size that cost far more.

Each library times every point in one pass, so that the other's threads are asleep. A point that seems slow is timed
again, for longer.
"""

import argparse
import functools
import itertools
import math
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import threadpoolctl
from timing import SETTLE_SECONDS, seconds

import tensorcore as tc

FLOOR = 0.8
EXTENTS = (1, 2, 3, 5, 8, 13, 16, 31, 64, 100, 128, 255, 512, 1000, 2048, 4096)
MOST_MULTIPLICATIONS = 2**30
LONGEST_VECTOR = 10**8
MOST_GROWTH = 12  # Of the time, for ten times the work.


class Point(NamedTuple):
    name: str
    function: str
    operands: tuple[Any, ...]
    packs: bool = False  # Our right operand is packed first.

    def call(self, library: Any) -> Callable[[], object]:
        operands = (self.operands[0], tc.pack(self.operands[1])) if self.packs and library is tc else self.operands
        return functools.partial(getattr(library, self.function), *operands)


def matrix(values: np.ndarray, rows: int, cols: int, transposed: bool = False) -> np.ndarray:
    flat = values[: rows * cols]
    return flat.reshape(cols, rows).T if transposed else flat.reshape(rows, cols)


def product_points(left: np.ndarray, right: np.ndarray, count: int) -> Iterator[Point]:
    shapes = [shape for shape in itertools.product(EXTENTS, repeat=3) if math.prod(shape) <= MOST_MULTIPLICATIONS]
    rng = np.random.default_rng(0)
    for m, k, n in sorted(rng.permutation(shapes)[:count].tolist()):
        flips = rng.integers(2, size=2)
        a, b = matrix(left, m, k, flips[0]), matrix(right, k, n, flips[1])
        yield Point(f"{m}x{k}{'.T' * flips[0]} @ {k}x{n}{'.T' * flips[1]}", "matmul", (a, b))
    for m, k in itertools.product(EXTENTS[2::2], repeat=2):
        yield Point(f"{m}x{k} @ {k}", "matmul", (matrix(left, m, k), right[:k]))
        yield Point(f"{m} @ {m}x{k}", "matmul", (right[:m], matrix(left, m, k)))


def special_points(left: np.ndarray, right: np.ndarray) -> Iterator[Point]:
    """Stacks, packed operands, narrow rows, and a matrix times its own transpose."""
    for m, k, n in itertools.product((1, 3, 8, 33), (2, 16, 200), (1, 4, 40)):
        for count in (10, 1000):
            a, b = left[: count * m * k].reshape(count, m, k), right[: count * k * n].reshape(count, k, n)
            yield Point(f"{count} of {m}x{k} @ {k}x{n}", "matmul", (a, b))
    for m, k, n in itertools.product((1, 2, 6, 16, 33, 200), (16, 300, 2048), (10, 100, 1000, 4096)):
        yield Point(f"{m}x{k} @ packed {k}x{n}", "matmul", (matrix(left, m, k), matrix(right, k, n)), packs=True)
    for rows, width in itertools.product((1000, 100_000), (2, 3, 5, 8, 12, 20)):
        x = matrix(left, rows, width)
        yield Point(f"{rows}x{width} @ {width}", "matmul", (x, right[:width]))
        yield Point(f"{rows} @ {rows}x{width}", "matmul", (right[:rows], x))
        yield from (Point(f"{name} of {rows}x{width} by row", name, (x, 1)) for name in ("sum", "max"))
    for rows, width in itertools.product((8, 100, 1000, 20_000), (3, 30, 100, 500)):
        x = matrix(left, rows, width)
        yield Point(f"x.T @ x, {rows}x{width}", "matmul", (x.T, x))
        if rows <= 1000:
            yield Point(f"x @ x.T, {rows}x{width}", "matmul", (x, x.T))


def vector_points(left: np.ndarray, right: np.ndarray, n: int) -> Iterator[Point]:
    a, b = left[:n], right[:n]
    yield Point(f"dot {n}", "dot", (a, b))
    yield Point(f"add {n}", "add", (a, b))
    yield Point(f"sum {n}", "sum", (a,))
    yield Point(f"scale {n}", "multiply", (a, 3))


def measure(points: list[Point], budget: float) -> list[tuple[float, float]]:
    """Our time and NumPy's for each point: the better of two passes."""
    best = {library: [math.inf] * len(points) for library in (tc, np)}
    for library in (tc, np, tc, np):
        time.sleep(SETTLE_SECONDS)
        times = [seconds(point.call(library), budget) for point in points]
        best[library] = list(map(min, best[library], times))
    return list(zip(best[tc], best[np], strict=True))


def find_cliffs(points: list[Point]) -> int:
    times = measure(points, 0.004)
    suspects = [i for i, (ours, theirs) in enumerate(times) if theirs < FLOOR * ours]
    for i, again in zip(suspects, measure([points[i] for i in suspects], 0.03), strict=True):
        times[i] = again
    ratios = [theirs / ours for ours, theirs in times]
    for point, ratio, (ours, _) in zip(points, ratios, times, strict=True):
        if ratio < FLOOR:
            print(f"{ratio:5.2f}  {point.name:32}{ours * 1e6:12.2f} us")
    under = sum(ratio < FLOOR for ratio in ratios)
    print(f"{under} of {len(ratios)} points under {FLOOR}; median {np.median(ratios):.2f}, worst {min(ratios):.2f}")
    return under


def find_steep_growth(left: np.ndarray, right: np.ndarray) -> int:
    """The short vectors are the long ones' ten parts, taken in turn, so that no cache favours them."""

    def product(m: int, k: int, n: int) -> Point:
        return Point(f"{m}x{k} @ {k}x{n}", "matmul", (matrix(left, m, k), matrix(right, k, n)))

    def tenth(parts: list[Point]) -> float:
        calls = [part.call(tc) for part in parts]
        return seconds(lambda: all(call() is not None for call in calls)) / len(calls)

    parts = [vector_points(a, b, len(a)) for a, b in zip(np.split(left, 10), np.split(right, 10), strict=True)]
    groups = list(zip(vector_points(left, right, len(left)), *parts, strict=True))
    groups += [(product(*shape), product(400, 400, 400)) for shape in set(itertools.permutations((4000, 400, 400)))]
    time.sleep(SETTLE_SECONDS)
    growth = {large.name: seconds(large.call(tc)) / tenth(small) for large, *small in groups}
    print("time for ten times the work:", ", ".join(f"{name} {ratio:.1f}" for name, ratio in sorted(growth.items())))
    return sum(ratio > MOST_GROWTH for ratio in growth.values())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dtype", nargs="+", default=["float32", "float64"])
    parser.add_argument("--threads", nargs="+", type=int, default=sorted({1, tc.get_num_threads()}))
    parser.add_argument("--products", type=int, default=600, help="how many matrix products to sample")
    args = parser.parse_args()
    faults = 0
    for dtype in args.dtype:
        rng = np.random.default_rng(0)
        left, right = ((1 + 7 * rng.random(LONGEST_VECTOR, "float32")).astype(dtype) for _ in range(2))
        points = [*product_points(left, right, args.products), *special_points(left, right)]
        for power in range(2 * round(math.log10(LONGEST_VECTOR)) + 1):
            points += vector_points(left, right, round(10 ** (power / 2)))
        for threads in args.threads:
            print(f"\n{dtype}, threads: {threads}", flush=True)
            with threadpoolctl.threadpool_limits(threads, "blas"), tc.options(threads=threads):
                faults += find_cliffs(points) + find_steep_growth(left, right)
    return int(faults > 0)


if __name__ == "__main__":
    raise SystemExit(main())
