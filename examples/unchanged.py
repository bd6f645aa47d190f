"""Standardise a table, find its principal components and weigh its rows, in plain NumPy.

This program does not know of tensorcore. `make demo` runs it with `python`, and with `python -m tensorcore run`.
"""

import hashlib
import time

import numpy as np


def analyse(table: np.ndarray) -> np.ndarray:
    scores = (table - table.mean(0)) / table.std(0)
    _, components = np.linalg.eigh(np.cov(scores, rowvar=False))
    distances = np.linalg.norm(scores @ components[:, -10:], axis=1)
    weights = np.exp(-(distances**2) / 20)
    return weights / weights.sum()


def main() -> None:
    table = np.random.default_rng(0).random((200_000, 60))
    times = []
    for _ in range(5):
        start = time.perf_counter()
        weights = analyse(table)
        times.append(time.perf_counter() - start)
    digest = hashlib.sha256(weights).hexdigest()[:16]
    print(f"{min(times) * 1e3:.0f} ms; the largest weight is {weights.max():.10e}; digest {digest}")


if __name__ == "__main__":
    main()
