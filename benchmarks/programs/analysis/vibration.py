"""Filters the signals of a machine's sensors with SciPy, and finds their spectra and shocks."""

import numpy as np
from scipy import signal, stats

rng = np.random.default_rng(14)
rate = 8000
t = np.arange(120 * rate) / rate
band = signal.butter(4, [80, 900], "bandpass", fs=rate, output="sos")
for sensor in range(10):
    raw = np.sin(2 * np.pi * (120 + 30 * sensor) * t) * (1 + 0.3 * np.cos(2 * np.pi * 3 * t)) + rng.normal(size=len(t))
    clean = signal.sosfiltfilt(band, signal.detrend(raw))
    envelope = np.abs(signal.hilbert(clean))
    frequencies, power = signal.welch(clean, rate, nperseg=4096)
    shocks, _ = signal.find_peaks(envelope, height=envelope.mean() + 2 * envelope.std(), distance=400)
    print(frequencies[power.argmax()], 10 * np.log10(power.max()), stats.kurtosis(clean), len(shocks))
