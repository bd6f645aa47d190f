"""Molecular dynamics of a Lennard-Jones crystal, with all pairs at once."""

import numpy as np

SIDE, SPACING, DT = 7, 1.12, 0.002
BOX = SIDE * SPACING


def forces(positions: np.ndarray) -> tuple[np.ndarray, float]:
    d = positions[:, None, :] - positions[None, :, :]
    d -= BOX * np.round(d / BOX)
    r2 = np.sum(d**2, axis=-1)
    np.fill_diagonal(r2, np.inf)
    inv6 = 1.0 / r2**3
    strength = 24 * inv6 * (2 * inv6 - 1) / r2
    return np.sum(strength[:, :, None] * d, axis=1), 2 * np.sum(inv6 * (inv6 - 1))


rng = np.random.default_rng(1)
positions = SPACING * np.indices((SIDE,) * 3).reshape(3, -1).T.astype(float)
velocities = rng.normal(0, 0.3, positions.shape)
f, potential = forces(positions)
for step in range(500):
    velocities += 0.5 * DT * f
    positions = (positions + DT * velocities) % BOX
    f, potential = forces(positions)
    velocities += 0.5 * DT * f
    if step % 100 == 0:
        print(potential, 0.5 * np.sum(velocities**2))
