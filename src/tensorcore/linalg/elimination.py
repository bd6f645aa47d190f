"""The functions that rest on the Cholesky and LU factorisations."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorcore._kernels import Factoriser
from tensorcore.linalg.arrays import factorise, on_cpu

SlogdetResult = np.linalg._linalg.SlogdetResult

_CHOLESKY = {upper: Factoriser("cholesky", "cholesky", upper=upper) for upper in (False, True)}
_SOLVE = Factoriser("solve", "solve")
_INV = Factoriser("inv", "inverse")
_DET = Factoriser("det", "determinant")
_SLOGDET = Factoriser("slogdet", "log_determinant")
_SINGULAR = "Singular matrix; for a solution in the sense of least squares, use lstsq or pinv"


@on_cpu
def cholesky(a: Any, /, *, upper: bool = False) -> Any:
    """The lower triangular ``l`` with ``l @ l.conj().mT == a``.

    Parameters
    ----------
    a : (..., n, n) array_like
        Hermitian and positive definite. Only its lower triangle is read.
    upper : bool
        Read the upper triangle, and return ``l.conj().mT``.

    Raises
    ------
    numpy.linalg.LinAlgError
        If a matrix is not positive definite.

    Examples
    --------
    >>> tc.linalg.cholesky([[4, 2], [2, 10]])
    array([[2., 0.],
           [1., 3.]])
    """
    return factorise(_CHOLESKY[bool(upper)], "Matrix is not positive definite", a)[0]


@on_cpu
def solve(a: Any, b: Any) -> Any:
    """The ``x`` with ``a @ x == b``, by LU with partial pivoting.

    Parameters
    ----------
    a : (..., n, n) array_like
    b : (n,) or (..., n, k) array_like
        The two stacks broadcast.

    Raises
    ------
    numpy.linalg.LinAlgError
        If a pivot is exactly zero.

    Examples
    --------
    >>> tc.linalg.solve([[2, 1], [1, 3]], [4, 7])
    array([1., 2.])
    """
    return factorise(_SOLVE, _SINGULAR, a, b)[0]


@on_cpu
def inv(a: Any) -> Any:
    """The inverse of each matrix.

    Parameters
    ----------
    a : (..., n, n) array_like

    Raises
    ------
    numpy.linalg.LinAlgError
        If a pivot is exactly zero.

    Examples
    --------
    >>> tc.linalg.inv([[2, 1], [1, 1]])
    array([[ 1., -1.],
           [-1.,  2.]])
    """
    return factorise(_INV, _SINGULAR, a)[0]


@on_cpu
def det(a: Any) -> Any:
    """The determinant of each matrix. It overflows or underflows only if the value itself does.

    Parameters
    ----------
    a : (..., n, n) array_like

    Examples
    --------
    >>> tc.linalg.det([[1, 2], [3, 4]])
    np.float64(-2.0)
    """
    return factorise(_DET, "", a)[0]


@on_cpu
def slogdet(a: Any) -> Any:
    """The sign of each determinant, and the logarithm of its size.

    Parameters
    ----------
    a : (..., n, n) array_like

    Returns
    -------
    sign, logabsdet
        For a singular matrix, 0 and -inf. A complex sign has size 1.

    Examples
    --------
    >>> tc.linalg.slogdet([[0, 1], [1, 0]])
    SlogdetResult(sign=np.float64(-1.0), logabsdet=np.float64(0.0))
    """
    return SlogdetResult(*factorise(_SLOGDET, "", a))
