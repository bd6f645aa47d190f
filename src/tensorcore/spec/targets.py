"""The rules for broadcasting, and for what may be given as `out`."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from tensorcore.spec.dtypes import DType, Shape, element_type, kind_of
from tensorcore.spec.promotion import check_cast
from tensorcore.spec.refusals import bad_value


def broadcasts_to(shape: Shape, whole: Shape) -> bool:
    return len(shape) <= len(whole) and all(n in (1, m) for n, m in zip(shape[::-1], whole[::-1], strict=False))


@functools.lru_cache
def common_shape(*shapes: Shape) -> Shape | None:
    """That to which they all broadcast, if there is one."""
    common: Shape = ()
    for shape in shapes:
        if shape and shape != common:
            longer, shorter = (shape, common) if len(shape) > len(common) else (common, shape)
            lead = len(longer) - len(shorter)
            common = (*longer[:lead], *[m if n == 1 else n for n, m in zip(longer[lead:], shorter, strict=True)])
            if not broadcasts_to(shorter, common):
                return None
    return common


@functools.lru_cache
def _check_result_cast(name: str, dtype: DType, stored: DType, is_natural: bool) -> None:
    if kind_of(element_type(name, stored)) != "u" or not is_natural:
        check_cast(name, "the result", dtype, stored)


def check_out(name: str, out: Any, dtype: DType, shape: Shape, *, is_natural: bool = False) -> None:
    """Raise unless `out`, an array here or on a device, is None or can take a result of this dtype and shape.

    A result that `is_natural` is never negative, so it suits an unsigned `out` too.
    """
    if out is None:
        return
    if not (out.flags.writeable if isinstance(out, np.ndarray) else out.writeable):
        raise bad_value(f"{name}: out is read-only")
    _check_result_cast(name, dtype, out.dtype, is_natural)
    if out.shape != shape:
        raise bad_value(f"{name}: out has shape {out.shape}, but the result has shape {shape}")
