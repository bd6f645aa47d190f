"""Shortens a tour of cities by reversing its stretches, until none helps."""

import math

import numpy as np


def distance(cities: np.ndarray, a: int, b: int) -> float:
    return math.sqrt((cities[a, 0] - cities[b, 0]) ** 2 + (cities[a, 1] - cities[b, 1]) ** 2)


def improve(cities: np.ndarray, order: np.ndarray) -> bool:
    improved = False
    for i in range(1, len(order) - 2):
        for j in range(i + 1, len(order) - 1):
            before = distance(cities, order[i - 1], order[i]) + distance(cities, order[j], order[j + 1])
            after = distance(cities, order[i - 1], order[j]) + distance(cities, order[i], order[j + 1])
            if after < before - 1e-9:
                order[i : j + 1] = order[i : j + 1][::-1].copy()
                improved = True
    return improved


cities = np.random.default_rng(7).random((600, 2))
order = np.arange(len(cities))
while improve(cities, order):
    pass
print(np.linalg.norm(np.diff(cities[order], axis=0), axis=1).sum())
