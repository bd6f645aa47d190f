"""Look for cliffs: list the shapes and layouts where tensorcore is under 0.8 times as fast as NumPy.

Each library times every point in one pass, so that the other's threads are asleep. OMP_NUM_THREADS=1 gives one thread.
"""

import argparse
import itertools
import math
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from timing import SETTLE_SECONDS, seconds

import tensorcore as tc

FLOOR = 0.8
EXTENTS = (1, 2, 3, 5, 8, 13, 16, 31, 64, 100, 128, 255, 512, 1000, 2048, 4096)
MOST_MULTIPLICATIONS = 2**30

# A name, and a function that takes `tc` or `np` and gives the call to time.
Point = tuple[str, Callable[[Any], Callable[[], object]]]


def product_points(values: np.ndarray, count: int) -> Iterator[Point]:
    def matrix(rows: int, cols: int, transposed: bool, start: int) -> np.ndarray:
        flat = values[start : start + rows * cols]
        return flat.reshape(cols, rows).T if transposed else flat.reshape(rows, cols)

    shapes = [shape for shape in itertools.product(EXTENTS, repeat=3) if math.prod(shape) <= MOST_MULTIPLICATIONS]
    rng = np.random.default_rng(0)
    for m, k, n in sorted(rng.permutation(shapes)[:count].tolist()):
        left, right = rng.integers(2, size=2)
        a, b = matrix(m, k, left, 0), matrix(k, n, right, len(values) // 2)
        yield f"{m}x{k}{'.T' * left} @ {k}x{n}{'.T' * right}", lambda lib, a=a, b=b: lambda: lib.matmul(a, b)
    for m, k in itertools.product(EXTENTS[2::3], repeat=2):
        a, v = matrix(m, k, False, 0), values[-4096:]
        yield f"{m}x{k} @ {k}", lambda lib, a=a, v=v[:k]: lambda: lib.matmul(a, v)
        yield f"{m} @ {m}x{k}", lambda lib, a=a, v=v[:m]: lambda: lib.matmul(v, a)


def vector_points(values: np.ndarray) -> Iterator[Point]:
    for n in sorted({round(10 ** (power / 2)) for power in range(15)}):
        a, b = values[:n], values[-n:]
        yield f"dot {n}", lambda lib, a=a, b=b: lambda: lib.dot(a, b)
        yield f"add {n}", lambda lib, a=a, b=b: lambda: lib.add(a, b)
        yield f"sum {n}", lambda lib, a=a: lambda: lib.sum(a)
        yield f"scale {n}", lambda lib, a=a: lambda: lib.multiply(a, 2.5)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dtype", default="float32")
    parser.add_argument("--products", type=int, default=600, help="how many matrix products to sample")
    args = parser.parse_args()
    values = np.random.default_rng(0).random(2 * 4096**2).astype(args.dtype)
    points = [*product_points(values, args.products), *vector_points(values)]
    best = {lib: [math.inf] * len(points) for lib in (tc, np)}
    for lib in (tc, np, tc, np):
        time.sleep(SETTLE_SECONDS)
        best[lib] = [min(old, seconds(bind(lib), 0.004)) for old, (_, bind) in zip(best[lib], points, strict=True)]
    ratios = [theirs / ours for ours, theirs in zip(best[tc], best[np], strict=True)]
    for ratio, (name, _), ours in zip(ratios, points, best[tc], strict=True):
        if ratio < FLOOR:
            print(f"{ratio:5.2f}  {name:32}{ours * 1e6:12.2f} us")
    under = sum(ratio < FLOOR for ratio in ratios)
    print(f"{under} of {len(ratios)} points under {FLOOR}; median {np.median(ratios):.2f}, worst {min(ratios):.2f}")
    return int(under > 0)


if __name__ == "__main__":
    raise SystemExit(main())
