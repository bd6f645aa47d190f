"""Bootstraps the correlation of two measurements, and tests a difference of means by permutation."""

import numpy as np

rng = np.random.default_rng(9)
n = 20_000
x = rng.gamma(2.0, size=n)
y = 0.3 * x + rng.normal(size=n)
correlations = []
for _ in range(4000):
    picked = rng.integers(0, n, n)
    correlations.append(np.corrcoef(x[picked], y[picked])[0, 1])
print(*np.percentile(correlations, [2.5, 50, 97.5]))

treated = rng.random(n) < 0.4
differences = np.empty(2000)
for i in range(len(differences)):
    shuffled = rng.permutation(treated)
    differences[i] = y[shuffled].mean() - y[~shuffled].mean()
print(np.mean(np.abs(differences) >= abs(y[treated].mean() - y[~treated].mean())), differences.std())
