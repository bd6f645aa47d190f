"""Time loops that alternate tensorcore with NumPy's BLAS, as a ratio to the same loop in NumPy alone.

The target is at most 1.2. Run it with OPENBLAS_THREAD_TIMEOUT=16 too, to see what OpenBLAS's spinning costs.
"""

from collections.abc import Callable

import numpy as np
from timing import race

import tensorcore as tc

SIZES = (64, 128, 256, 512, 1024, 2048)


def ratio(ours: Callable[..., object], theirs: Callable[..., object], n: int) -> float:
    a, b = np.random.default_rng(0).random((2, n, n), np.float32)
    mixed, alone = race(lambda: ours(np.matmul(a, b), b), lambda: theirs(np.matmul(a, b), b), budget=0.3)
    return mixed / alone


def main() -> None:
    print(f"| Alternating with `np.matmul`, float32 n x n | {' | '.join(map(str, SIZES))} |")
    print("|---" * (len(SIZES) + 1) + "|")
    for name in ("add", "matmul"):
        ratios = [ratio(getattr(tc, name), getattr(np, name), n) for n in SIZES]
        print(f"| `tc.{name}` | {' | '.join(f'{value:.2f}' for value in ratios)} |", flush=True)


if __name__ == "__main__":
    main()
