"""Ripples on a pond, with leaves that slide down them, in plain NumPy.

This program does not know of tensorcore. `make demo` runs it with `python`, and with `python -m tensorcore run`.
"""

import hashlib
import time

import numpy as np

SIZE, LEAVES, STEPS = 250, 500, 3000


def ripple(now: np.ndarray, before: np.ndarray) -> None:
    """Puts the next heights in place of those before."""
    middle = now[1:-1, 1:-1]
    curvature = now[2:, 1:-1] + now[:-2, 1:-1] + now[1:-1, 2:] + now[1:-1, :-2] - 4 * middle
    before[1:-1, 1:-1] = middle + 0.999 * (middle - before[1:-1, 1:-1]) + 0.25 * curvature


def drift(places: np.ndarray, height: np.ndarray) -> None:
    for leaf in range(len(places)):
        i, j = int(places[leaf, 0]), int(places[leaf, 1])
        if 0 < i < SIZE - 1 and 0 < j < SIZE - 1:
            places[leaf, 0] -= height[i + 1, j] - height[i - 1, j]
            places[leaf, 1] -= height[i, j + 1] - height[i, j - 1]


def main() -> None:
    y, x = np.indices((SIZE, SIZE))
    now = 1 / (1 + ((x - 90) ** 2 + (y - 140) ** 2) / 30)
    before = now.copy()
    places = np.random.default_rng(0).random((LEAVES, 2)) * SIZE
    start = time.perf_counter()
    for _ in range(STEPS):
        ripple(now, before)
        now, before = before, now
        drift(places, now)
    seconds = time.perf_counter() - start
    digest = hashlib.sha256(now.tobytes() + places.tobytes()).hexdigest()[:16]
    print(f"{seconds * 1e3:.0f} ms for {STEPS} steps; the highest wave is {now.max():.10e}; digest {digest}")


if __name__ == "__main__":
    main()
