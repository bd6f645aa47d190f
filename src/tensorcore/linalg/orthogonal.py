"""The QR factorisation and least squares."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorcore._kernels import Factoriser
from tensorcore.linalg.arrays import on_cpu, operand, result_for, submit
from tensorcore.spec.dtypes import UnsupportedError
from tensorcore.spec.refusals import bad_matrix, bad_value

QRResult = np.linalg._linalg.QRResult

_REFLECTORS = Factoriser("qr", "reflectors")
_Q = {
    "reduced": Factoriser("qr", "orthogonal_factor"),
    "complete": Factoriser("qr", "orthogonal_factor", vectors="full"),
}
_LSTSQ = Factoriser("lstsq", "least_squares")
_EPSILON = 2.0**-52


@on_cpu
def qr(a: Any, mode: str = "reduced") -> Any:
    """``q`` with orthonormal columns and upper triangular ``r``, with ``q @ r == a``. The signs are LAPACK's.

    Parameters
    ----------
    a : (..., m, n) array_like
    mode : {"reduced", "complete", "r", "raw"}
        ``q`` has min(m, n) columns, or m if "complete". "r" returns only ``r``, and "raw" the Householder reflectors
        and their factors, as NumPy does.

    Examples
    --------
    >>> tc.linalg.qr([[3, 0], [4, 5]]).R
    array([[-5., -4.],
           [ 0.,  3.]])
    """
    if mode not in ("reduced", "complete", "r", "raw"):
        fault = UnsupportedError if mode in ("f", "full", "e", "economic") else bad_value  # NumPy has deprecated these.
        raise fault(f"qr: mode must be 'reduced', 'complete', 'r' or 'raw', not {mode!r}")
    a = operand("qr", a)
    _, (packed, taus) = submit(_REFLECTORS, a)
    if mode == "raw":
        return result_for(packed.mT, a), result_for(taus, a)
    r = result_for(np.triu(packed if mode == "complete" else packed[..., : taus.shape[-1], :]), a)
    if mode == "r":
        return r
    _, (q,) = submit(_Q[mode], packed, taus)
    return QRResult(result_for(q, a), r)


def cutoff_for(rcond: float) -> float:
    """As LAPACK reads it: a value outside (0, 1) stands for the unit of rounding."""
    return rcond if 0 < rcond < 1 else _EPSILON / 2


@on_cpu
def lstsq(a: Any, b: Any, rcond: float | None = None) -> Any:
    """The shortest ``x`` that makes ``a @ x - b`` as short as it can be.

    Parameters
    ----------
    a : (m, n) array_like
    b : (m,) or (m, k) array_like
    rcond : float, optional
        Singular values up to this share of the greatest count as zero. By default, max(m, n) times float64's epsilon.

    Returns
    -------
    x, residuals, rank, s
        `residuals` has the squared length of each column of ``a @ x - b``, but is empty unless ``m > n == rank``. `s`
        has the singular values of `a`.

    Raises
    ------
    numpy.linalg.LinAlgError
        If `a` has a NaN.

    Examples
    --------
    >>> tc.linalg.lstsq([[1, 0], [1, 1], [1, 2]], [1, 3, 5])[0].round(12)
    array([1., 2.])
    """
    a, b = operand("lstsq", a), operand("lstsq", b)
    if a.ndim != 2 or b.ndim not in (1, 2) or len(a) != len(b):
        raise bad_matrix(f"lstsq: needs shapes (m, n) and (m,) or (m, k), but has {a.shape} and {b.shape}")
    m, n = a.shape
    cutoff = cutoff_for(_EPSILON * max(m, n) if rcond is None else float(rcond))
    succeeded, (x, residuals, rank, s) = submit(_LSTSQ, a, b, cutoff)
    if not succeeded:
        raise bad_matrix("lstsq: SVD did not converge, because the matrix has a NaN")
    if not m > n == rank:
        residuals = np.empty(0)
    return result_for(x, a, b), result_for(residuals, a, b), np.intc(rank), result_for(s, a, b)
