"""What workers run on their own pieces. None changes its arguments, and each returns a C-contiguous array."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from tensorcore._kernels import convert
from tensorcore.backends.cpu.program import codes_of
from tensorcore.backends.registry import REPRODUCIBLE
from tensorcore.formula.terms import Formula
from tensorcore.spec.dtypes import Array, DType, Shape

ENGINE = REPRODUCIBLE._engine


class Layout(NamedTuple):
    """Which elements of a C-contiguous array a view shows. The strides and the offset count bytes."""

    shape: Shape
    strides: Shape
    offset: int

    def apply(self, stored: Array) -> Array:
        return np.ndarray(self.shape, stored.dtype, stored.reshape(-1).view(np.uint8), self.offset, self.strides)


def cast(x: Array, dtype: DType) -> Array:
    """By NumPy's rules."""
    return np.asarray(convert(x, dtype), order="C")


def copied(x: Array, dtype: DType) -> Array:
    """As `cast`, but never a view, which would show a mapped file or keep a larger array alive."""
    return np.array(x, order="C") if x.dtype == dtype else cast(x, dtype)


def lent(x: Array) -> Array:
    """For code outside the pool, which must not change a value that tensors share."""
    view = cast(x, x.dtype).view()
    view.flags.writeable = False
    return view


def rounded(x: Array, dtype: DType) -> Array:
    """By our kernels' rules."""
    if x.dtype == dtype:
        return x
    result = np.empty(x.shape, dtype)
    ENGINE.assign(x, result)
    return result


def selected(x: Array, index: Any) -> Array:
    return cast(x[index], x.dtype)


def joined(shape: Shape, dtype: DType, axis: int, *parts: Array) -> Array:
    result = np.empty(shape, dtype)
    np.concatenate(parts, axis, out=result)
    return result


def with_items(stored: Array, layout: Layout, index: Any, values: Array) -> Array:
    result = stored.copy()
    layout.apply(result)[index] = convert(values, result.dtype)
    return result


def with_result(stored: Array, layout: Layout, values: Array) -> Array:
    result = stored.copy()
    ENGINE.assign(values, layout.apply(result))
    return result


def all_outputs(formula: Formula, shape: Shape, *operands: Array) -> list[Array]:
    results = [np.empty(shape, dtype) for dtype in formula.output_types]
    (code,) = codes_of([formula], ENGINE.instruction_set)
    ENGINE.map_into(code, (*operands, *results))
    return results


def only_output(formula: Formula, shape: Shape, *operands: Array) -> Array:
    return all_outputs(formula, shape, *operands)[0]


def product(
    alpha: Array | None, beta: Array | None, dtype: DType, shape: Shape, a: Array, b: Array, addend: Array | None = None
) -> Array:
    return ENGINE.matmul(dtype, (a, b, alpha, beta, addend), None, np.empty(shape, dtype))


def checked(x: Any, shape: Shape, dtype: DType, what: str) -> Array:
    """For values that code other than ours has made."""
    array = np.asarray(x)
    if array.shape != shape or array.dtype.newbyteorder("=") != dtype:
        raise ValueError(
            f"{what} was declared with shape {shape} and dtype {dtype}, but has {array.shape}, {array.dtype}"
        )
    return cast(array, dtype)
