"""Tunes a Gaussian process by its marginal likelihood, with SciPy's Cholesky factors."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

rng = np.random.default_rng(17)
sites = rng.uniform(0, 10, (1200, 2))
heights = np.sin(sites[:, 0]) * np.cos(0.7 * sites[:, 1]) + rng.normal(0, 0.1, len(sites))
distances = cdist(sites, sites)


def cost(logs: np.ndarray) -> float:
    size, length, noise = np.exp(logs)
    r = np.sqrt(3) * distances / length
    factor = cho_factor(size * (1 + r) * np.exp(-r) + noise * np.eye(len(sites)), lower=True)
    return 0.5 * heights @ cho_solve(factor, heights) + np.log(np.diag(factor[0])).sum()


fit = minimize(cost, [0.0, 0.5, -3.0], method="Nelder-Mead", options={"maxfev": 90})
print(*np.exp(fit.x), fit.fun)
