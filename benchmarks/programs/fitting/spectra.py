"""Fits three peaks and a baseline to each of many spectra, with SciPy's curve_fit."""

import numpy as np
from scipy.optimize import curve_fit


def model(x: np.ndarray, base: float, tilt: float, *peaks: float) -> np.ndarray:
    y = base + tilt * x
    for height, centre, width in zip(peaks[::3], peaks[1::3], peaks[2::3], strict=True):
        y = y + height * np.exp(-0.5 * ((x - centre) / width) ** 2)
    return y


rng = np.random.default_rng(15)
x = np.linspace(0, 100, 3000)
guess = np.array([1, 0.01, 5, 25, 3, 3, 50, 5, 4, 70, 2])
fits = []
for _ in range(400):
    measured = model(x, *(guess * rng.normal(1, 0.02, len(guess)))) + rng.normal(0, 0.2, len(x))
    fits.append(curve_fit(model, x, measured, guess)[0])
print(*np.std(fits, axis=0))
