"""Hooks for the statistics that NumPy writes in Python, with temporaries as large as their input.

A call that these do not take runs NumPy's own steps, each of which is accelerated.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from tensorcore import linalg
from tensorcore.accelerator._takeover import CallHook, Forward, Hook
from tensorcore.accelerator.operands import NO_VALUE
from tensorcore.accelerator.reductions import AXIS, DTYPE, NO_OUT, Option
from tensorcore.ops import covariance
from tensorcore.ops.generated import functions
from tensorcore.spec.dtypes import Array

_KEEPDIMS: Option = (NO_VALUE, (bool,))
_NO_DTYPE: Option = (None, ())
_SPREAD: dict[str, Option] = {"axis": AXIS, "dtype": DTYPE, "out": NO_OUT, "ddof": (0, (int, float))}
_SKIPPING_NAN: dict[str, dict[str, Option]] = {
    "nansum": {"axis": AXIS, "dtype": _NO_DTYPE, "out": NO_OUT},
    "nanmean": {"axis": AXIS, "dtype": _NO_DTYPE, "out": NO_OUT},
    "nanvar": _SPREAD | {"dtype": _NO_DTYPE},
    "nanstd": _SPREAD | {"dtype": _NO_DTYPE},
    "nanmin": {"axis": AXIS, "out": NO_OUT},
    "nanmax": {"axis": AXIS, "out": NO_OUT},
}


def _norm(x: Array, ord: float | str | None = None, **options: Any) -> Any:
    # With a negative order, NumPy warns of a division by zero that leaves no trace in the result.
    return NotImplemented if isinstance(ord, int | float) and -np.inf < ord < 0 else linalg.norm(x, ord, **options)


def _cov(m: Array, rowvar: bool = True, ddof: int | None = None, **options: Any) -> Any:
    observations = m.shape[-1 if rowvar else 0]
    if observations <= max(1, ddof or 0):  # NumPy may warn that no degree of freedom is left.
        return NotImplemented
    return np.asarray(covariance.cov(m, rowvar=rowvar, ddof=ddof, **options))


def hooks() -> Iterator[Hook]:
    for name in ("var", "std"):
        for owner, keepdims in ((np, _KEEPDIMS), (np.ndarray, (False, (bool,)))):
            options = _SPREAD | {"keepdims": keepdims}
            handler = Forward(getattr(functions, name), ("a",), options, ordered_from=3)
            yield CallHook(name, getattr(owner, name), [handler])
    for name, options in _SKIPPING_NAN.items():
        options = options | {"keepdims": _KEEPDIMS}
        handler = Forward(getattr(functions, name), ("a",), options, kinds="f", ordered_from=3, warns_of_nan=True)
        yield CallHook(name, getattr(np, name), [handler])

    options = {"ord": (None, ()), "axis": AXIS, "keepdims": (False, (bool,))}
    common = Forward(linalg.norm, ("x",), options, ordered_from=3)
    other = Forward(_norm, ("x",), options | {"ord": (None, (int, float, str))}, ordered_from=3)
    yield CallHook("norm", np.linalg.norm, [common, other])
    options = {"y": (None, (np.ndarray,)), "rowvar": (True, (bool,)), "bias": (False, (bool,)), "ddof": (None, (int,))}
    handler = Forward(
        _cov, ("m",), options | {"dtype": _NO_DTYPE}, positional=4, dimensions=range(1, 3), warns_of_nan=True
    )
    yield CallHook("cov", np.cov, [handler])
