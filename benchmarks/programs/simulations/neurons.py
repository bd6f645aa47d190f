"""A network of leaky integrate-and-fire neurons, in many steps on short arrays."""

import numpy as np

rng = np.random.default_rng(3)
n, dt = 800, 0.1
weights = rng.normal(0, 0.3, (n, n)) * (rng.random((n, n)) < 0.1)
drive = rng.uniform(14, 20, n)
v, current, resting = rng.uniform(-65, -50, n), np.zeros(n), np.zeros(n)
counts = np.zeros(n, dtype=int)
for _ in range(80_000):
    active = resting <= 0
    v[active] += dt / 20 * (-65 - v[active] + drive[active] + current[active])
    current *= np.exp(-dt / 5)
    resting -= dt
    fired = v > -50
    if fired.any():
        v[fired] = -65
        resting[fired] = 2
        counts += fired
        current += weights[fired].sum(axis=0)
print(counts.mean(), counts.std(), drive @ counts)
