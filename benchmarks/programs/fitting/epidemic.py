"""Fits the rates of an epidemic model to counts of cases, with SciPy's integrator inside its least squares."""

import numpy as np
from scipy.integrate import solve_ivp
from scipy.optimize import least_squares

DAYS = np.arange(150.0)


def cases(rates: np.ndarray) -> np.ndarray:
    contact, onset, recovery = rates

    def change(t: float, state: np.ndarray) -> list[float]:
        s, e, i = state
        return [-contact * s * i, contact * s * i - onset * e, onset * e - recovery * i]

    return 1e5 * solve_ivp(change, (0, 150), [0.999, 0.0, 0.001], t_eval=DAYS, rtol=1e-8, atol=1e-10).y[2]


rng = np.random.default_rng(16)
for _ in range(4):
    counted = rng.poisson(cases(np.array([0.45, 0.2, 0.12])))
    fit = least_squares(lambda rates, y=counted: (cases(rates) - y) / np.sqrt(y + 1), [0.3, 0.3, 0.1], bounds=(0, 2))
    print(*fit.x, fit.cost)
