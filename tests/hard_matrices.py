"""Matrices of the types in LAPACK's testing notes, and the residuals by which those notes judge a factorisation.

Each residual is in units of n times epsilon. `module` is `tc.linalg` or `np.linalg`.
"""

import numpy as np

EPSILON = np.finfo(np.float64).eps


def gaussian(shape, dtype=np.float64, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.standard_normal(shape)
    return (x + 1j * rng.standard_normal(shape) if np.dtype(dtype).kind == "c" else x).astype(dtype)


def definite(shape, dtype=np.float64, seed=0):
    n = shape[-1]
    a = gaussian((*shape, n), dtype, seed)
    return a + adjoint(a) + (6 * n**0.5 + 12) * np.eye(n, dtype=dtype)


def adjoint(a):
    return a.conj().mT


def _spectra(n):
    steps, signs = np.linspace(0, 1, n), (-1.0) ** np.arange(n)
    return {
        "evenly spaced": signs * (1 - (1 - EPSILON) * steps),
        "geometric": signs * EPSILON**steps,
        "clustered at 1": np.append(1 + EPSILON * np.arange(n - 1), EPSILON),
        "clustered at epsilon": np.append(1, np.full(n - 1, EPSILON)),
        "half rank": np.where(steps < 0.5, 1 + steps, 0),
    }


def _band(diagonal, beside, is_hermitian):
    upper = np.diag(beside, 1)
    return np.diag(diagonal) + upper + (upper.T if is_hermitian else 0)


def kinds(m, n, dtype, is_hermitian=False):
    """By name."""
    k = min(m, n)
    left = np.linalg.qr(gaussian((m, k), dtype, 1)).Q
    right = left if is_hermitian else np.linalg.qr(gaussian((n, k), dtype, 2)).Q
    random = gaussian((m, n), dtype, 3)
    matrices = {name: (left * values) @ adjoint(right) for name, values in _spectra(k).items()}
    down, across = np.logspace(0, -40, m)[:, None], np.logspace(0, -40, n)
    matrices |= {
        "random": random,
        "graded down": down * random * across,
        "graded up": (down * random * across)[::-1, ::-1],
    }
    matrices |= {"zero": 0 * random, "identity": np.eye(m, n), "ones": np.ones((m, n))}
    matrices |= {"near overflow": random * 2.0**1010, "near underflow": random * 2.0**-1010}
    # Wilkinson's matrices of order 21 have values in close pairs, and copies that are glued weakly have clusters.
    position = np.arange(k)
    bands = {
        "glued": (abs(position % 21 - 10.0), np.where(position[1:] % 21, 1, EPSILON**0.5)),
        "Toeplitz": (np.full(k, 2.0), np.full(k - 1, -1.0)),
        "zero diagonal": (np.zeros(k), np.sqrt(position[1:] * (k - position[1:]))),
        "wild band": tuple(EPSILON ** (2 * np.random.default_rng(size).random(size)) for size in (k, k - 1)),
    }
    for name, (diagonal, beside) in bands.items():
        matrices[name] = np.zeros((m, n))
        matrices[name][:k, :k] = _band(diagonal, beside, is_hermitian)
    if is_hermitian:
        matrices = {name: a / 2 + adjoint(a) / 2 for name, a in matrices.items()}
    return {name: a.astype(dtype) for name, a in matrices.items()}


def _size(a):
    return abs(a).sum(-2).max()


def _unit(a):
    """A power of two that brings the matrix to a size at which residuals can be computed."""
    return 2.0 ** -int(np.frexp(abs(a).max())[1])


def _ratio(error, size, n):
    return _size(error) / max(size * n * EPSILON, np.finfo(np.float64).tiny)


def orthogonality(q):
    return _ratio(adjoint(q) @ q - np.eye(q.shape[1]), 1, len(q))


def qr_errors(module, a, mode="reduced"):
    q, r = module.qr(a, mode)
    unit = _unit(a)
    return _ratio(q @ (r * unit) - a * unit, _size(a * unit), max(a.shape)), orthogonality(q)


def eigh_errors(module, a):
    values, vectors = module.eigh(a)
    unit = _unit(a)
    rebuilt = (vectors * (values * unit)) @ adjoint(vectors)
    return _ratio(rebuilt - a * unit, _size(a * unit), len(a)), orthogonality(vectors)


def svd_errors(module, a, full_matrices=False):
    u, s, vh = module.svd(a, full_matrices)
    unit = _unit(a)
    rebuilt = (u[:, : len(s)] * (s * unit)) @ vh[: len(s)]
    return _ratio(rebuilt - a * unit, _size(a * unit), max(a.shape)), max(orthogonality(u), orthogonality(adjoint(vh)))


def nonsingular(a, is_definite=False):
    """`a`, moved only as far as it must be."""
    unit = _unit(a)
    scaled = a * unit
    if is_definite:
        scaled = scaled @ adjoint(scaled) / len(a)
    shift = 16 * len(a) * EPSILON * (_size(scaled) or 1)
    return (scaled + shift * np.eye(len(a))) / unit if is_definite or np.linalg.slogdet(scaled).sign == 0 else a


def cholesky_error(module, a):
    a = nonsingular(a, is_definite=True)
    lower, unit = module.cholesky(a), _unit(a)
    return _ratio((lower * unit) @ adjoint(lower) - a * unit, _size(a * unit), len(a))


def solve_error(module, a):
    unit = _unit(a)
    b = gaussian((len(a), 3), a.dtype, 4)
    x = module.solve(a, b / unit)
    return _ratio((a * unit) @ x - b, _size(a * unit) * _size(x), len(a))


def inverse_error(module, a):
    x, unit = module.inv(a), _unit(a)
    return _ratio(a @ x - np.eye(len(a)), _size(a * unit) * _size(x / unit), len(a))


def lstsq_error(module, a):
    """Of a system that has an exact solution."""
    unit = _unit(a)
    b = (a * unit) @ gaussian((a.shape[1], 2), a.dtype, 5) / 64
    x = module.lstsq(a, b / unit)[0]
    return _ratio((a * unit) @ x - b, _size(a * unit) * max(_size(x), a.shape[1] / 64), max(a.shape))
