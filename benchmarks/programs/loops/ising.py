"""The Ising model, by Metropolis's method, with a random draw in the inner loop."""

import numpy as np


def sweep(spins: np.ndarray, beta: float, rng: np.random.Generator) -> None:
    n = spins.shape[0]
    for i in range(n):
        for j in range(n):
            around = spins[(i + 1) % n, j] + spins[i - 1, j] + spins[i, (j + 1) % n] + spins[i, j - 1]
            cost = 2 * spins[i, j] * around
            if cost <= 0 or rng.random() < np.exp(-beta * cost):
                spins[i, j] *= -1


rng = np.random.default_rng(5)
for beta in (0.3, 0.44, 0.6):
    spins = rng.choice([-1, 1], (64, 64))
    magnetisations = []
    for _ in range(150):
        sweep(spins, beta, rng)
        magnetisations.append(abs(spins.mean()))
    print(np.mean(magnetisations[50:]))
