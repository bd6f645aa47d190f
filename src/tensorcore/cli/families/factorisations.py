"""The functions of `tc.linalg` that factorise a matrix."""

from collections.abc import Iterator

import numpy as np

import tensorcore as tc
from tensorcore.cli.samples import draw
from tensorcore.spec.dtypes import Array

# Stacks that go one matrix to a lane, and single matrices of several panels that the threads share.
_SHAPES = [(11, 3, 3), (3, 6, 6), (3, 14, 14), (150, 150), (11, 7, 4), (300, 45), (40, 55)]
_MOST_ERROR = 2.0**-40  # Relative to the largest element.


def _is_near(got: Array, want: Array) -> bool:
    return bool(abs(got - want).max() <= _MOST_ERROR * abs(want).max())


def _of_any_shape(a: Array) -> Iterator[tuple[tuple[Array, ...], bool]]:
    q, r = tc.linalg.qr(a)
    yield (q, r), _is_near(q @ r, a)
    u, s, vh = tc.linalg.svd(a, full_matrices=False)
    yield (u, s, vh), _is_near(u * s[..., None, :] @ vh, a)
    if a.ndim == 2:
        b = a[:, :2]
        x = tc.linalg.lstsq(a, b)[0]
        yield (x,), _is_near(a @ x, b)


def _of_square(a: Array) -> Iterator[tuple[tuple[Array, ...], bool]]:
    identity = np.eye(a.shape[-1])
    inverse = tc.linalg.inv(a)
    yield (inverse,), _is_near(a @ inverse, identity)
    x = tc.linalg.solve(a, a.mT)
    yield (x,), _is_near(a @ x, a.mT)
    sign, log = tc.linalg.slogdet(a)
    determinant = tc.linalg.det(a)
    yield (sign, log, determinant), _is_near(sign * np.exp(log), determinant)
    hermitian = a + a.conj().mT + 3 * a.shape[-1] * identity
    lower = tc.linalg.cholesky(hermitian)
    yield (lower,), _is_near(lower @ lower.conj().mT, hermitian)
    values, vectors = tc.linalg.eigh(hermitian)
    yield (values, vectors), _is_near(vectors * values[..., None, :] @ vectors.conj().mT, hermitian)


def results() -> Iterator[tuple[Array, bool]]:
    for dtype in map(np.dtype, ("float64", "complex128")):
        for shape in _SHAPES:
            a = draw(dtype, shape, f"factorisations {dtype} {shape}")
            for arrays, is_right in (*_of_any_shape(a), *(_of_square(a) if shape[-1] == shape[-2] else ())):
                yield from ((np.asarray(x), is_right) for x in arrays)
