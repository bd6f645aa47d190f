"""The best local alignment of two DNA sequences, by Smith and Waterman's method."""

import numpy as np


def best_score(a: np.ndarray, b: np.ndarray) -> int:
    table = np.zeros((len(a) + 1, len(b) + 1), dtype=np.int64)
    best = 0
    for i in range(1, len(a) + 1):
        for j in range(1, len(b) + 1):
            match = 2 if a[i - 1] == b[j - 1] else -1
            table[i, j] = max(0, table[i - 1, j - 1] + match, table[i - 1, j] - 2, table[i, j - 1] - 2)
            if table[i, j] > best:
                best = table[i, j]
    return best


rng = np.random.default_rng(4)
print(best_score(rng.integers(0, 4, 2000), rng.integers(0, 4, 2000)))
