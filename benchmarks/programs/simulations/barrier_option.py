"""Prices an up-and-out call under stochastic volatility, by Monte Carlo."""

import numpy as np

rng = np.random.default_rng(2)
paths, steps, rate, rho = 200_000, 250, 0.03, -0.6
dt = 1 / steps
price, variance = np.full(paths, 100.0), np.full(paths, 0.04)
alive = np.ones(paths, dtype=bool)
for _ in range(steps):
    z1 = rng.standard_normal(paths)
    z2 = rho * z1 + np.sqrt(1 - rho**2) * rng.standard_normal(paths)
    v = np.maximum(variance, 0)
    price *= np.exp((rate - 0.5 * v) * dt + np.sqrt(v * dt) * z1)
    variance += 1.5 * (0.04 - v) * dt + 0.3 * np.sqrt(v * dt) * z2
    alive &= price < 130
payoff = np.exp(-rate) * np.where(alive, np.maximum(price - 100, 0), 0)
print(payoff.mean(), payoff.std() / np.sqrt(paths))
