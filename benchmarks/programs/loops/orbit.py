"""A satellite's orbit with drag, by the classical Runge-Kutta method on a state of four values."""

import numpy as np


def slope(state: np.ndarray) -> np.ndarray:
    x, y, vx, vy = state
    r3 = (x**2 + y**2) ** 1.5
    return np.array([vx, vy, -x / r3 - 1e-4 * vx, -y / r3 - 1e-4 * vy])


def integrate(state: np.ndarray, dt: float, steps: int) -> np.ndarray:
    path = np.empty((steps, 4))
    for i in range(steps):
        k1 = slope(state)
        k2 = slope(state + 0.5 * dt * k1)
        k3 = slope(state + 0.5 * dt * k2)
        k4 = slope(state + dt * k3)
        state = state + dt / 6 * (k1 + 2 * k2 + 2 * k3 + k4)
        path[i] = state
    return path


path = integrate(np.array([1.0, 0.0, 0.0, 1.1]), 0.001, 200_000)
print(*path[-1], np.hypot(path[:, 0], path[:, 1]).min())
