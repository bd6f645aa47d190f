"""Searches a grid for the likeliest GARCH model of a series of returns."""

import math

import numpy as np


def log_likelihood(returns: np.ndarray, omega: float, alpha: float, beta: float) -> float:
    variance, total = returns.var(), 0.0
    for r in returns:
        total -= 0.5 * (math.log(2 * math.pi * variance) + r * r / variance)
        variance = omega + alpha * r * r + beta * variance
    return total


returns = 0.01 * np.random.default_rng(8).standard_t(5, 10_000)
fits = [
    (log_likelihood(returns, returns.var() * (1 - alpha - beta), alpha, beta), alpha, beta)
    for alpha in np.linspace(0.01, 0.15, 25)
    for beta in np.linspace(0.5, 0.84, 30)
]
print(*max(fits))
