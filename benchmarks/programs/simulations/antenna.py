"""Waves from a line source beside a glass block: Maxwell's equations on a Yee grid."""

import numpy as np


class Grid:
    def __init__(self, n: int) -> None:
        self.ez = np.zeros((n, n))
        self.hx = np.zeros((n, n - 1))
        self.hy = np.zeros((n - 1, n))
        self.eps = np.ones((n, n))
        self.eps[n // 2 :, n // 3 : 2 * n // 3] = 2.25
        self.courant = 0.5

    def step(self, t: int) -> None:
        self.hx -= self.courant * (self.ez[:, 1:] - self.ez[:, :-1])
        self.hy += self.courant * (self.ez[1:, :] - self.ez[:-1, :])
        curl = self.hy[1:, 1:-1] - self.hy[:-1, 1:-1] - self.hx[1:-1, 1:] + self.hx[1:-1, :-1]
        self.ez[1:-1, 1:-1] += self.courant / self.eps[1:-1, 1:-1] * curl
        self.ez[100, 200] += np.sin(0.15 * t) * (1 - np.exp(-t / 50))

    def energy(self) -> float:
        return 0.5 * ((self.eps * self.ez**2).sum() + (self.hx**2).sum() + (self.hy**2).sum())


grid = Grid(400)
for t in range(3000):
    grid.step(t)
    if t % 1000 == 999:
        print(grid.energy())
