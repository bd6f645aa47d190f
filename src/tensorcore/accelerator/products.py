"""Hooks for ``matmul`` and ``dot``, and so for all that NumPy builds on them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from tensorcore.accelerator import _takeover
from tensorcore.accelerator._takeover import CallHook, Delegate, Forward, Guarded, Hook, NoteVectors, StackLoop
from tensorcore.accelerator.operands import CORE, is_ours_and_inexact, like_the_foremost, product_operands
from tensorcore.accelerator.ufuncs import loops_of
from tensorcore.ops import products
from tensorcore.spec.dtypes import Array

DOT_IS_SILENT = np.lib.NumpyVersion(np.__version__) < "2.3.0"


def _matmul_loop(a: Array, b: Array, out: Array) -> None:
    if not out.size:
        return
    a_was_vector, b_was_vector = _takeover.were_vectors()
    if a_was_vector and a.shape[1] == 1 and (len(a) == 1 or a.strides[0] == 0):
        a, out = a[0, 0], out[:, 0]
    if b_was_vector and b.shape[2] == 1 and (len(b) == 1 or b.strides[0] == 0):
        b, out = b[0, :, 0], out[..., 0]
    if a.ndim == b.ndim == 1:
        out[...] = products.matmul(a, b)
    else:
        products.matmul(a, b, out)


def _matmul_of_stacks(a: Any, b: Any, /) -> Any:
    """As in NumPy, the axes of the result's stack lie in memory as the operands' do."""
    if type(a) is not np.ndarray or type(b) is not np.ndarray or min(a.ndim, b.ndim) < 2 or not a.size or not b.size:
        return NotImplemented
    if not is_ours_and_inexact(dtype := np.result_type(a, b)):
        return NotImplemented
    stack = np.nditer([a[..., 0, 0], b[..., 0, 0], None], op_dtypes=[None, None, bool]).operands[2]
    order = sorted(range(stack.ndim), key=lambda axis: -stack.strides[axis])
    out = np.empty((*(stack.shape[axis] for axis in order), a.shape[-2], b.shape[-1]), dtype)
    if order != sorted(order):
        out = out.transpose(*map(order.index, range(stack.ndim)), -2, -1)
    return products.matmul(a, b, out)


def plain_dot(x: Array, y: Array) -> Any:
    """Even with a scalar, NumPy gives a matrix to BLAS, whose result is in C order."""
    result = products.dot(x, y)
    return np.ascontiguousarray(result) if result.ndim == 2 else result


def _dot(a: Any, b: Any, out: Any = None) -> Any:
    """Any call that has got past ``__array_function__``."""
    if (operands := product_operands(a, b)) is None:
        return NotImplemented
    x, y = operands
    if out is None:
        return like_the_foremost(plain_dot(x, y), a, b)
    if not (isinstance(out, np.ndarray) and out.dtype == x.dtype and out.flags.carray):
        return NotImplemented
    if out.ndim != x.ndim + y.ndim - 2 if x.ndim and y.ndim else out.shape != x.shape + y.shape:
        return NotImplemented
    products.dot(x, y, np.asarray(out))
    return out if out.ndim else out[()]


def hooks() -> Iterator[Hook]:
    for dtypes in loops_of(np.matmul):
        if is_ours_and_inexact(dtypes[0]):
            yield StackLoop(np.matmul, dtypes, _matmul_loop)
    common = Forward(products.matmul, ("a", "b"), {"out": (None, (np.ndarray,))}, ordered_from=4, reports="matmul")
    stacks = Guarded(Delegate(_matmul_of_stacks, reports="matmul"), "fc")
    yield CallHook("matmul", np.matmul, [common, stacks, NoteVectors()])

    common = Forward(
        products.dot, ("a", "b"), {"out": (None, ())}, exact_out=True, reports="dot", is_silent=DOT_IS_SILENT
    )
    general = Guarded(Delegate(_dot, reports="dot", is_silent=DOT_IS_SILENT), "buifc")
    yield CallHook("dot", np.dot, [common])
    yield CallHook("dot", CORE._multiarray_umath.dot, [common, general])
    yield CallHook("dot", np.ndarray.dot, [common, general])
