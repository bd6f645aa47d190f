"""Corrects, blurs and finds the edges of a few colour images."""

import numpy as np


def blur(image: np.ndarray) -> np.ndarray:
    p = np.pad(image, 1, mode="edge")
    rows = (p[:-2] + 2 * p[1:-1] + p[2:]) / 4
    return (rows[:, :-2] + 2 * rows[:, 1:-1] + rows[:, 2:]) / 4


rng = np.random.default_rng(13)
for _ in range(12):
    pixels = rng.integers(0, 256, (1500, 2000, 3), dtype=np.uint8)
    linear = (pixels.astype(np.float32) / 255) ** 2.2
    linear *= linear.mean(dtype=float) / linear.mean(axis=(0, 1), dtype=float)
    grey = 0.2126 * linear[..., 0] + 0.7152 * linear[..., 1] + 0.0722 * linear[..., 2]
    for _ in range(3):
        grey = blur(grey)
    down, across = np.gradient(grey)
    strength, angle = np.hypot(down, across), np.arctan2(down, across)
    edges = strength > np.percentile(strength, 90)
    shown = (np.clip(grey, 0, 1) ** (1 / 2.2) * 255).astype(np.uint8)
    print(np.abs(angle[edges]).mean(), strength.std(), shown.mean())
