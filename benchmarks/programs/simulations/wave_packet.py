"""A quantum wave packet meets a barrier, by the split-step Fourier method."""

import numpy as np

n, dt = 256, 0.01
axis = np.linspace(-20, 20, n, endpoint=False)
x, y = np.meshgrid(axis, axis)
k = 2 * np.pi * np.fft.fftfreq(n, axis[1] - axis[0])
kinetic = np.exp(-0.5j * dt * (k[:, None] ** 2 + k[None, :] ** 2))
barrier = 4 * np.exp(-(x**2))
psi = np.exp(-((x + 8) ** 2 + y**2) / 4 + 3j * x)
for _ in range(600):
    psi *= np.exp(-1j * dt * (barrier + 0.5 * np.abs(psi) ** 2))
    psi = np.fft.ifft2(kinetic * np.fft.fft2(psi))
density = np.abs(psi) ** 2
print(density[x > 0].sum() / density.sum(), (density * y**2).sum())
