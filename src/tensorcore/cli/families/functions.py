"""The rounded elementwise functions."""

from collections.abc import Iterator

import numpy as np

import tensorcore as tc
from tensorcore.cli.samples import draw
from tensorcore.spec.dtypes import Array

_COUNT = 1001
# In epsilons of the result's size. NumPy is the reference, and in float64 its own error counts too.
_MOST_ERROR = 8
# A complex power's angle has an error in proportion to its size.
_MOST_COMPLEX_ERROR = 32

_UNARY = (
    "exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "cbrt", "sin", "cos", "tan", "arcsin", "arccos", "arctan",
    "sinh", "cosh", "tanh", "arcsinh", "arccosh", "arctanh",
)  # fmt: skip
_BINARY = ("power", "hypot", "arctan2", "logaddexp", "remainder")
_COMPLEX = ("absolute", "square", "reciprocal", "sqrt", "exp", "log", "power")


def _everywhere(dtype: np.dtype[np.floating], label: str) -> Array:
    """Values up to 1, 4 and 64, and then of every size."""
    limits = np.finfo(dtype)
    exponents = np.linspace(limits.minexp - limits.nmant, limits.maxexp - 1, _COUNT).astype(np.int32)
    fractions = draw(dtype, (4, _COUNT), label)
    return np.concatenate([fractions[0], 4 * fractions[1], 64 * fractions[2], np.ldexp(fractions[3], exponents)])


def _checked(name: str, operands: list[Array], most_error: float) -> tuple[Array, bool]:
    result = getattr(tc, name)(*operands)
    limits = np.finfo(result.dtype)
    with np.errstate(all="ignore"):
        wide = (x.astype(np.result_type(x, np.float64)) for x in operands)
        exact = getattr(np, name)(*wide).astype(result.dtype)
        tolerance = most_error * limits.eps
        least_size = 1 if name == "logaddexp" else limits.tiny
        is_right = np.allclose(result, exact, rtol=tolerance, atol=tolerance * least_size, equal_nan=True)
    return result[~np.isnan(result)], is_right


def results() -> Iterator[tuple[Array, bool]]:
    for dtype in map(np.dtype, ("float32", "float64")):
        x, y = _everywhere(dtype, "x"), _everywhere(dtype, "y")
        for name in _UNARY:
            yield _checked(name, [x], _MOST_ERROR)
        for name in _BINARY:
            yield _checked(name, [np.tile(x, 2), np.concatenate([y, y[::-1]])], _MOST_ERROR)
    for dtype in map(np.dtype, ("complex64", "complex128")):
        a, b = draw(dtype, (2, _COUNT), "complex") * 2
        for name in _COMPLEX:
            yield _checked(name, [a, b] if name == "power" else [a], _MOST_COMPLEX_ERROR)
