"""Tries moving-average rules of several lengths on the prices of many shares."""

import numpy as np


def moving_average(x: np.ndarray, window: int) -> np.ndarray:
    sums = np.cumsum(x, axis=0)
    sums[window:] = sums[window:] - sums[:-window]
    return sums / window


rng = np.random.default_rng(11)
prices = 50 * np.cumprod(1 + rng.normal(0.0003, 0.015, (5000, 500)), axis=0)
returns = np.diff(prices, axis=0) / prices[:-1]
for fast in (5, 10, 20, 40):
    ratios, falls = [], []
    for slow in range(60, 260, 20):
        position = np.sign(moving_average(prices, fast) - moving_average(prices, slow))[slow:-1]
        costs = 0.0005 * np.abs(np.diff(position, axis=0, prepend=0))
        gains = position * returns[slow:] - costs
        wealth = np.cumprod(1 + gains, axis=0)
        falls.append((1 - wealth / np.maximum.accumulate(wealth, axis=0)).max(axis=0).mean())
        ratios.append(np.median(np.sqrt(252) * gains.mean(axis=0) / gains.std(axis=0)))
    print(max(ratios), min(falls))
