"""A drop falls into a periodic basin: the shallow-water equations, by Lax-Friedrichs."""

import numpy as np

G, DT, DX = 9.81, 0.02, 0.5


def ddx(f: np.ndarray) -> np.ndarray:
    return (np.roll(f, -1, axis=1) - np.roll(f, 1, axis=1)) / (2 * DX)


def ddy(f: np.ndarray) -> np.ndarray:
    return (np.roll(f, -1, axis=0) - np.roll(f, 1, axis=0)) / (2 * DX)


def smooth(f: np.ndarray) -> np.ndarray:
    return 0.25 * (np.roll(f, 1, axis=0) + np.roll(f, -1, axis=0) + np.roll(f, 1, axis=1) + np.roll(f, -1, axis=1))


x, y = np.meshgrid(np.linspace(-1, 1, 320), np.linspace(-1, 1, 320))
h = 1 + 0.4 * np.exp(-40 * (x**2 + y**2))
hu, hv = np.zeros_like(h), np.zeros_like(h)
for step in range(1200):
    pressure = 0.5 * G * h**2
    new_h = smooth(h) - DT * (ddx(hu) + ddy(hv))
    new_hu = smooth(hu) - DT * (ddx(hu**2 / h + pressure) + ddy(hu * hv / h))
    new_hv = smooth(hv) - DT * (ddx(hu * hv / h) + ddy(hv**2 / h + pressure))
    h, hu, hv = new_h, new_hu, new_hv
    if step % 400 == 399:
        print(h.max(), np.sum((hu**2 + hv**2) / h))
