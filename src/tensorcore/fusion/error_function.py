"""The one function that `fuse` adds to NumPy's."""

from __future__ import annotations

import functools
from typing import Any

from tensorcore.fusion.function import Fused, fuse
from tensorcore.fusion.tracer import Traced


def _trace_erf(x: Traced) -> Traced:
    return x._trace.call("erf", [x])


@functools.cache
def _compiled() -> Fused:
    return fuse(_trace_erf)


def erf(x: Any, out: Any = None) -> Any:
    """The error function, within 4 ULP. It works inside and outside a fused function, and needs the extra ``jit``.

    Parameters
    ----------
    x : array_like
        Real values. Integers give the float type that ``np.exp`` would.
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap `x`.

    Examples
    --------
    >>> tc.erf([0.0, 0.5, -np.inf])
    array([ 0.        ,  0.52049988, -1.        ])
    """
    return _compiled()(x) if out is None else _compiled()(x, out=out)
