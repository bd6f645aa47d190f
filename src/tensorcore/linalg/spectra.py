"""Eigenvalues, singular values, and the functions that rest on them."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorcore._kernels import Factoriser
from tensorcore.linalg.arrays import factorise, on_cpu, operand
from tensorcore.ops.generated.functions import divide, multiply
from tensorcore.ops.products import matmul
from tensorcore.spec.refusals import bad_value

EighResult = np.linalg._linalg.EighResult
SVDResult = np.linalg._linalg.SVDResult
_NOT_GIVEN: Any = np._NoValue

_EIGH = {side: Factoriser("eigh", "eigh", upper=side == "U") for side in "LU"}
_EIGVALSH = {side: Factoriser("eigvalsh", "eigh", upper=side == "U", vectors="none") for side in "LU"}
_SVD = {full: Factoriser("svd", "svd", vectors="full" if full else "reduced") for full in (False, True)}
_SVDVALS = Factoriser("svd", "svd", vectors="none")
_HAS_NAN = "SVD did not converge, because a matrix has a NaN"


def _triangle(name: str, uplo: str) -> str:
    if uplo not in ("L", "U", "l", "u"):
        raise bad_value(f"{name}: UPLO must be 'L' or 'U', not {uplo!r}")
    return uplo.upper()


@on_cpu
def eigh(a: Any, UPLO: str = "L") -> Any:
    """The eigenvalues of Hermitian matrices in ascending order, and their eigenvectors as columns.

    The largest element of each vector is real and positive. A matrix that is not finite gives NaN.

    Parameters
    ----------
    a : (..., n, n) array_like
    UPLO : {"L", "U"}
        Whether the lower or the upper triangle is read.

    Examples
    --------
    >>> values, vectors = tc.linalg.eigh([[34, 12], [12, 41]])
    >>> values
    array([25., 50.])
    >>> vectors
    array([[ 0.8,  0.6],
           [-0.6,  0.8]])
    """
    return EighResult(*factorise(_EIGH[_triangle("eigh", UPLO)], "", a))


@on_cpu
def eigvalsh(a: Any, UPLO: str = "L") -> Any:
    """The eigenvalues of `eigh`, bit for bit, without the work for the vectors.

    Parameters
    ----------
    a : (..., n, n) array_like
    UPLO : {"L", "U"}

    Examples
    --------
    >>> tc.linalg.eigvalsh([[2, 1], [1, 2]])
    array([1., 3.])
    """
    return factorise(_EIGVALSH[_triangle("eigvalsh", UPLO)], "", a)[0]


def _hermitian_svd(a: Any, compute_uv: bool) -> Any:
    if not compute_uv:
        return np.sort(abs(eigvalsh(a)))[..., ::-1]
    values, vectors = eigh(a)
    order = np.argsort(abs(values), stable=True)[..., ::-1]
    values = np.take_along_axis(values, order, -1)
    u = np.take_along_axis(vectors, order[..., None, :], -1)
    return SVDResult(u, abs(values), np.where(np.signbit(values)[..., None, :], -u, u).mT.conj())


@on_cpu
def svd(a: Any, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False) -> Any:
    """``u``, ``s`` and ``vh`` with ``u @ diag(s) @ vh == a``. The values ``s`` descend.

    The largest element of each row of ``vh`` is real and positive. A matrix with an infinity gives NaN.

    Parameters
    ----------
    a : (..., m, n) array_like
    full_matrices : bool
        Make ``u`` and ``vh`` square. Otherwise they have min(m, n) vectors.
    compute_uv : bool
        If false, return only ``s``, with the same bits.
    hermitian : bool
        Take `a` for Hermitian and use `eigh`, whose rule for signs then holds for ``u``.

    Raises
    ------
    numpy.linalg.LinAlgError
        If a matrix has a NaN.

    Examples
    --------
    >>> tc.linalg.svd([[0, 2], [-3, 0]]).U
    array([[ 0.,  1.],
           [-1.,  0.]])
    """
    if hermitian:
        return _hermitian_svd(a, compute_uv)
    if not compute_uv:
        return factorise(_SVDVALS, _HAS_NAN, a)[0]
    return SVDResult(*factorise(_SVD[bool(full_matrices)], _HAS_NAN, a))


@on_cpu
def svdvals(x: Any, /) -> Any:
    """The singular values of `svd`, bit for bit, without the work for the vectors.

    Parameters
    ----------
    x : (..., m, n) array_like

    Examples
    --------
    >>> tc.linalg.svdvals([[0, 2], [-3, 0]])
    array([3., 2.])
    """
    return factorise(_SVDVALS, _HAS_NAN, x)[0]


@on_cpu
def pinv(a: Any, rcond: Any = None, hermitian: bool = False, *, rtol: Any = _NOT_GIVEN) -> Any:
    """The pseudo-inverse of each matrix, from its singular values.

    Parameters
    ----------
    a : (..., m, n) array_like
    rcond : float or array_like, optional
        Singular values up to this share of the greatest count as zero. It broadcasts to the stack. By default, 1e-15.
    hermitian : bool
        As for `svd`.
    rtol : float or array_like, optional
        Another name for `rcond`, but None stands for max(m, n) times the dtype's epsilon.

    Examples
    --------
    >>> tc.linalg.pinv([[2, 0], [0, 0]])
    array([[0.5, 0. ],
           [0. , 0. ]])
    """
    if rcond is not None and rtol is not _NOT_GIVEN:
        raise bad_value("pinv: rtol and rcond are the same thing; pass only one")
    a = operand("pinv", a)
    u, s, vh = svd(a.conj() if a.dtype.kind == "c" else a, False, hermitian=hermitian)
    if rcond is None:
        rcond = 1e-15 if rtol is _NOT_GIVEN else max(a.shape[-2:]) * np.finfo(s.dtype).eps if rtol is None else rtol
    is_kept = s > multiply(s[..., :1], np.asarray(rcond)[..., None])
    return matmul(vh.mT, multiply(np.where(is_kept, divide(1, s), 0)[..., None], u.mT))


@on_cpu
def matrix_rank(A: Any, tol: Any = None, hermitian: bool = False, *, rtol: Any = None) -> Any:
    """How many singular values of each matrix are above a threshold.

    Parameters
    ----------
    A : (m,) or (..., m, n) array_like
    tol : float or array_like, optional
        The threshold. It broadcasts to the stack.
    hermitian : bool
        As for `svd`.
    rtol : float or array_like, optional
        The threshold as a share of the greatest value. By default, max(m, n) times the dtype's epsilon.

    Examples
    --------
    >>> print(tc.linalg.matrix_rank([[1, 2], [2, 4]]))
    1
    """
    if tol is not None and rtol is not None:
        raise bad_value("matrix_rank: pass tol or rtol, not both")
    a = operand("matrix_rank", A)
    if a.ndim < 2:
        return int(a.any())
    s = svd(a, compute_uv=False, hermitian=hermitian)
    if tol is not None:
        return np.count_nonzero(s > np.asarray(tol)[..., None], axis=-1)
    share = max(a.shape[-2:]) * np.finfo(s.dtype).eps if rtol is None else np.asarray(rtol)[..., None]
    return np.count_nonzero(s > multiply(s[..., :1], share), axis=-1)
