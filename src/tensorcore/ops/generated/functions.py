# Generated from src/tensorcore/spec/ by `make generate`; do not edit.
"""The public functions that have a row in a table. The binding runs them: each def only gives a signature."""

from __future__ import annotations

from typing import Any, SupportsIndex

from numpy.typing import DTypeLike

from tensorcore.backends.protocol import Axes, Backend
from tensorcore.ops.clipping import clip
from tensorcore.ops.elementwise import elementwise
from tensorcore.ops.reductions import reduction

__all__ = [
    "abs",
    "absolute",
    "add",
    "all",
    "any",
    "arccos",
    "arccosh",
    "arcsin",
    "arcsinh",
    "arctan",
    "arctan2",
    "arctanh",
    "argmax",
    "argmin",
    "bitwise_and",
    "bitwise_count",
    "bitwise_or",
    "bitwise_xor",
    "cbrt",
    "ceil",
    "clip",
    "conjugate",
    "copysign",
    "cos",
    "cosh",
    "divide",
    "equal",
    "erf",
    "exp",
    "exp2",
    "expm1",
    "floor",
    "floor_divide",
    "greater",
    "greater_equal",
    "hypot",
    "invert",
    "isfinite",
    "isinf",
    "isnan",
    "left_shift",
    "less",
    "less_equal",
    "log",
    "log1p",
    "log2",
    "log10",
    "logaddexp",
    "logical_and",
    "logical_not",
    "logical_or",
    "logical_xor",
    "max",
    "maximum",
    "mean",
    "min",
    "minimum",
    "multiply",
    "nanmax",
    "nanmean",
    "nanmin",
    "nanstd",
    "nansum",
    "nanvar",
    "negative",
    "not_equal",
    "power",
    "prod",
    "reciprocal",
    "remainder",
    "right_shift",
    "rint",
    "sign",
    "signbit",
    "sin",
    "sinh",
    "sqrt",
    "square",
    "std",
    "subtract",
    "sum",
    "tan",
    "tanh",
    "trunc",
    "var",
    "where",
]


@elementwise
def add(
    a: Any,
    b: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """``a + b``.

    Parameters
    ----------
    a, b : array_like
        They broadcast and promote as in NumPy.
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.add([1, 2], 10)
    array([11, 12])
    """


@elementwise
def subtract(
    a: Any,
    b: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """``a - b``.

    Parameters
    ----------
    a, b : array_like
        They broadcast and promote as in NumPy.
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.subtract([5, 7], 2)
    array([3, 5])
    """


@elementwise
def multiply(
    a: Any,
    b: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """``a * b``.

    Parameters
    ----------
    a, b : array_like
        They broadcast and promote as in NumPy.
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.multiply([2, 3], [4, 5])
    array([ 8, 15])
    """


@elementwise
def divide(
    a: Any,
    b: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """``a / b``; integers give float64.

    Parameters
    ----------
    a, b : array_like
        They broadcast and promote as in NumPy.
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.divide([1, 3], 2)
    array([0.5, 1.5])
    """


@elementwise
def maximum(
    a: Any,
    b: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """The larger of each pair. NaN wins, and -0 is below +0.

    Parameters
    ----------
    a, b : array_like
        They broadcast and promote as in NumPy.
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.maximum([1.0, np.nan], 2.0)
    array([ 2., nan])
    """


@elementwise
def minimum(
    a: Any,
    b: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """The smaller of each pair. NaN wins, and -0 is below +0.

    Parameters
    ----------
    a, b : array_like
        They broadcast and promote as in NumPy.
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.minimum([1.0, 0.0], -0.0)
    array([-0., -0.])
    """


@elementwise
def negative(
    x: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """``-x``.

    Parameters
    ----------
    x : array_like
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.negative([1, -2])
    array([-1,  2])
    """


@elementwise
def absolute(
    x: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """``abs(x)``.

    Parameters
    ----------
    x : array_like
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.absolute([3, -4])
    array([3, 4])
    """


@elementwise
def floor_divide(
    a: Any,
    b: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """``a // b``. An integer over 0 gives 0.

    Parameters
    ----------
    a, b : array_like
        They broadcast and promote as in NumPy.
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.floor_divide([7, -7], 2)
    array([ 3, -4])
    """


@elementwise
def remainder(
    a: Any,
    b: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """``a % b``, which has the sign of `b`.

    Parameters
    ----------
    a, b : array_like
        They broadcast and promote as in NumPy.
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.remainder([7, -7], 3)
    array([1, 2])
    """


@elementwise
def where(
    condition: Any,
    x: Any,
    y: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """`x` where `condition` holds, and `y` elsewhere.

    Parameters
    ----------
    condition, x, y : array_like
        They broadcast and promote as in NumPy.
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.where([True, False], 1, [10, 20])
    array([ 1, 20])
    """


@elementwise
def power(
    a: Any,
    b: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """``a ** b``. It is within 3 ULP in float32 and 2 in float64.

    Parameters
    ----------
    a, b : array_like
        They broadcast and promote as in NumPy.
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.power([2, 3], 5)
    array([ 32, 243])
    """


@elementwise
def square(
    x: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """``x * x``.

    Parameters
    ----------
    x : array_like
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.square([2, -3])
    array([4, 9])
    """


@elementwise
def sqrt(
    x: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """The square root.

    Parameters
    ----------
    x : array_like
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.sqrt([4.0, 2.25])
    array([2. , 1.5])
    """


@elementwise
def reciprocal(
    x: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """``1 / x``, in the type of `x`. That of an integer is truncated, and is 0 for 0.

    Parameters
    ----------
    x : array_like
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.reciprocal([2.0, -4.0])
    array([ 0.5 , -0.25])
    """


@elementwise
def equal(
    a: Any,
    b: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """``a == b``. Integers compare by value, and complex numbers by their real parts first.

    Parameters
    ----------
    a, b : array_like
        They broadcast and promote as in NumPy.
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        Only bool.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.equal([1, 2, 3], 2)
    array([False,  True, False])
    """


@elementwise
def not_equal(
    a: Any,
    b: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """``a != b``. Integers compare by value, and complex numbers by their real parts first.

    Parameters
    ----------
    a, b : array_like
        They broadcast and promote as in NumPy.
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        Only bool.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.not_equal([1, 2, 3], 2)
    array([ True, False,  True])
    """


@elementwise
def less(
    a: Any,
    b: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """``a < b``. Integers compare by value, and complex numbers by their real parts first.

    Parameters
    ----------
    a, b : array_like
        They broadcast and promote as in NumPy.
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        Only bool.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.less([1, 2, 3], 2)
    array([ True, False, False])
    """


@elementwise
def less_equal(
    a: Any,
    b: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """``a <= b``. Integers compare by value, and complex numbers by their real parts first.

    Parameters
    ----------
    a, b : array_like
        They broadcast and promote as in NumPy.
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        Only bool.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.less_equal([1, 2, 3], 2)
    array([ True,  True, False])
    """


@elementwise
def greater(
    a: Any,
    b: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """``a > b``. Integers compare by value, and complex numbers by their real parts first.

    Parameters
    ----------
    a, b : array_like
        They broadcast and promote as in NumPy.
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        Only bool.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.greater([1, 2, 3], 2)
    array([False, False,  True])
    """


@elementwise
def greater_equal(
    a: Any,
    b: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """``a >= b``. Integers compare by value, and complex numbers by their real parts first.

    Parameters
    ----------
    a, b : array_like
        They broadcast and promote as in NumPy.
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        Only bool.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.greater_equal([1, 2, 3], 2)
    array([False,  True,  True])
    """


@elementwise
def bitwise_and(
    a: Any,
    b: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """``a & b``.

    Parameters
    ----------
    a, b : array_like
        They broadcast and promote as in NumPy.
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.bitwise_and([12, 5], 6)
    array([4, 4])
    """


@elementwise
def bitwise_or(
    a: Any,
    b: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """``a | b``.

    Parameters
    ----------
    a, b : array_like
        They broadcast and promote as in NumPy.
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.bitwise_or([1, 5], 6)
    array([7, 7])
    """


@elementwise
def bitwise_xor(
    a: Any,
    b: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """``a ^ b``.

    Parameters
    ----------
    a, b : array_like
        They broadcast and promote as in NumPy.
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.bitwise_xor([1, 5], 6)
    array([7, 3])
    """


@elementwise
def invert(
    x: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """``~x``.

    Parameters
    ----------
    x : array_like
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.invert([0, 5])
    array([-1, -6])
    """


@elementwise
def left_shift(
    a: Any,
    b: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """``a << b``. A count beyond the type's bits gives 0.

    Parameters
    ----------
    a, b : array_like
        They broadcast and promote as in NumPy.
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.left_shift([1, 2], 2)
    array([4, 8])
    """


@elementwise
def right_shift(
    a: Any,
    b: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """``a >> b``, which keeps the sign.

    Parameters
    ----------
    a, b : array_like
        They broadcast and promote as in NumPy.
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.right_shift([8, -8], 2)
    array([ 2, -2])
    """


@elementwise
def bitwise_count(
    x: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """How many bits of ``abs(x)`` are set.

    Parameters
    ----------
    x : array_like
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        Only uint8.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.bitwise_count([7, -8])
    array([3, 1], dtype=uint8)
    """


@elementwise
def logical_and(
    a: Any,
    b: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """Whether both are true. Any value but zero is true.

    Parameters
    ----------
    a, b : array_like
        They broadcast and promote as in NumPy.
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        Only bool.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.logical_and([0, 2], 0.5)
    array([False,  True])
    """


@elementwise
def logical_or(
    a: Any,
    b: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """Whether either is true. Any value but zero is true.

    Parameters
    ----------
    a, b : array_like
        They broadcast and promote as in NumPy.
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        Only bool.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.logical_or([0, 2], 0.5)
    array([ True,  True])
    """


@elementwise
def logical_xor(
    a: Any,
    b: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """Whether just one is true. Any value but zero is true.

    Parameters
    ----------
    a, b : array_like
        They broadcast and promote as in NumPy.
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        Only bool.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.logical_xor([0, 2], 0.5)
    array([ True, False])
    """


@elementwise
def logical_not(
    x: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """Whether it is false. Any value but zero is true.

    Parameters
    ----------
    x : array_like
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        Only bool.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.logical_not([0, 2])
    array([ True, False])
    """


@elementwise
def isnan(
    x: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """Whether it is NaN.

    Parameters
    ----------
    x : array_like
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        Only bool.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.isnan([1.0, np.inf, np.nan])
    array([False, False,  True])
    """


@elementwise
def isinf(
    x: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """Whether it is infinite.

    Parameters
    ----------
    x : array_like
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        Only bool.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.isinf([1.0, np.inf, np.nan])
    array([False,  True, False])
    """


@elementwise
def isfinite(
    x: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """Whether it is neither infinite nor NaN.

    Parameters
    ----------
    x : array_like
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        Only bool.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.isfinite([1.0, np.inf, np.nan])
    array([ True, False, False])
    """


@elementwise
def signbit(
    x: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """Whether the sign bit is set, as it is for -0.

    Parameters
    ----------
    x : array_like
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        Only bool.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.signbit([0.0, -0.0])
    array([False,  True])
    """


@elementwise
def sign(
    x: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """``x / abs(x)``, and 0 for 0.

    Parameters
    ----------
    x : array_like
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.sign([-3, 0, 2])
    array([-1,  0,  1])
    """


@elementwise
def copysign(
    a: Any,
    b: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """The magnitude of `a` with the sign of `b`.

    Parameters
    ----------
    a, b : array_like
        They broadcast and promote as in NumPy.
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.copysign([1.0, -2.0], -0.0)
    array([-1., -2.])
    """


@elementwise
def conjugate(
    x: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """The complex conjugate.

    Parameters
    ----------
    x : array_like
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.conjugate([1 + 2j])
    array([1.-2.j])
    """


@elementwise
def floor(
    x: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """The greatest whole number that is not above `x`.

    Parameters
    ----------
    x : array_like
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.floor([-1.5, 2.5])
    array([-2.,  2.])
    """


@elementwise
def ceil(
    x: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """The least whole number that is not below `x`.

    Parameters
    ----------
    x : array_like
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.ceil([-1.5, 2.5])
    array([-1.,  3.])
    """


@elementwise
def trunc(
    x: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """The nearest whole number towards zero.

    Parameters
    ----------
    x : array_like
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.trunc([-1.5, 2.5])
    array([-1.,  2.])
    """


@elementwise
def rint(
    x: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """The nearest whole number, and the even one of two.

    Parameters
    ----------
    x : array_like
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.rint([-1.5, 2.5])
    array([-2.,  2.])
    """


@elementwise
def exp(
    x: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """The exponential. It is within 3 ULP in float32 and 1 in float64.

    Parameters
    ----------
    x : array_like
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.exp([0.0, -np.inf])
    array([1., 0.])
    """


@elementwise
def exp2(
    x: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """``2 ** x``. It is within 3 ULP in float32 and 2 in float64.

    Parameters
    ----------
    x : array_like
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.exp2([3.0, -1.0])
    array([8. , 0.5])
    """


@elementwise
def expm1(
    x: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """``exp(x) - 1``, accurate for small `x` too. It is within 3 ULP in float32 and 2 in float64.

    Parameters
    ----------
    x : array_like
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.expm1(1e-20)
    np.float64(1e-20)
    """


@elementwise
def log(
    x: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """The natural logarithm. It is within 3 ULP in float32 and 1 in float64.

    Parameters
    ----------
    x : array_like
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.log([1.0, 0.0])
    array([  0., -inf])
    """


@elementwise
def log2(
    x: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """The logarithm to base 2. It is within 3 ULP in float32 and 2 in float64.

    Parameters
    ----------
    x : array_like
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.log2([8.0, 0.5])
    array([ 3., -1.])
    """


@elementwise
def log10(
    x: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """The logarithm to base 10. It is within 3 ULP in float32 and 2 in float64.

    Parameters
    ----------
    x : array_like
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.log10([1000.0, 0.1])
    array([ 3., -1.])
    """


@elementwise
def log1p(
    x: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """``log(1 + x)``, accurate for small `x` too. It is within 3 ULP in float32 and 2 in float64.

    Parameters
    ----------
    x : array_like
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.log1p(1e-20)
    np.float64(1e-20)
    """


@elementwise
def logaddexp(
    a: Any,
    b: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """``log(exp(a) + exp(b))``, without overflow. A result between -1 and 1 has the ULP of 1. It is within 3 ULP in
    float32 and 2 in float64.

    Parameters
    ----------
    a, b : array_like
        They broadcast and promote as in NumPy.
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.logaddexp([1000.0, 0.0], -np.inf)
    array([1000.,    0.])
    """


@elementwise
def cbrt(
    x: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """The cube root. It is within 3 ULP in float32 and 2 in float64.

    Parameters
    ----------
    x : array_like
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.cbrt([8.0, -27.0])
    array([ 2., -3.])
    """


@elementwise
def hypot(
    a: Any,
    b: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """``sqrt(a**2 + b**2)``, without overflow. It is within 3 ULP in float32 and 2 in float64.

    Parameters
    ----------
    a, b : array_like
        They broadcast and promote as in NumPy.
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.hypot([3.0, 7.5], 4)
    array([5. , 8.5])
    """


@elementwise
def erf(
    x: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """The error function. It is within 3 ULP in float32 and 2 in float64.

    Parameters
    ----------
    x : array_like
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.erf([0.5, -np.inf])
    array([ 0.52049988, -1.        ])
    """


@elementwise
def sin(
    x: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """The sine of an angle in radians. It is within 3 ULP in float32 and 1 in float64.

    Parameters
    ----------
    x : array_like
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.sin([0.0, np.pi / 2])
    array([0., 1.])
    """


@elementwise
def cos(
    x: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """The cosine. It is within 3 ULP in float32 and 1 in float64.

    Parameters
    ----------
    x : array_like
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.cos([0.0, np.pi])
    array([ 1., -1.])
    """


@elementwise
def tan(
    x: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """The tangent. It is within 3 ULP in float32 and 2 in float64.

    Parameters
    ----------
    x : array_like
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.tan([0.0, np.pi / 4])
    array([0., 1.])
    """


@elementwise
def arcsin(
    x: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """The inverse of `sin`. It is within 3 ULP in float32 and 2 in float64.

    Parameters
    ----------
    x : array_like
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.arcsin(1.0)
    np.float64(1.5707963267948966)
    """


@elementwise
def arccos(
    x: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """The inverse of `cos`. It is within 3 ULP in float32 and 2 in float64.

    Parameters
    ----------
    x : array_like
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.arccos(-1.0)
    np.float64(3.141592653589793)
    """


@elementwise
def arctan(
    x: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """The inverse of `tan`. It is within 3 ULP in float32 and 2 in float64.

    Parameters
    ----------
    x : array_like
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.arctan(1.0)
    np.float64(0.7853981633974483)
    """


@elementwise
def arctan2(
    y: Any,
    x: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """The angle of the point (x, y), from -pi to pi. It is within 3 ULP in float32 and 2 in float64.

    Parameters
    ----------
    y, x : array_like
        They broadcast and promote as in NumPy.
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.arctan2(0.0, -1.0)
    np.float64(3.141592653589793)
    """


@elementwise
def sinh(
    x: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """The hyperbolic sine. It is within 3 ULP in float32 and 2 in float64.

    Parameters
    ----------
    x : array_like
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.sinh([0.0, -np.inf])
    array([  0., -inf])
    """


@elementwise
def cosh(
    x: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """The hyperbolic cosine. It is within 3 ULP in float32 and 2 in float64.

    Parameters
    ----------
    x : array_like
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.cosh([0.0, -np.inf])
    array([ 1., inf])
    """


@elementwise
def tanh(
    x: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """The hyperbolic tangent. It is within 3 ULP in float32 and 2 in float64.

    Parameters
    ----------
    x : array_like
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.tanh([0.0, np.inf])
    array([0., 1.])
    """


@elementwise
def arcsinh(
    x: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """The inverse of `sinh`. It is within 3 ULP in float32 and 2 in float64.

    Parameters
    ----------
    x : array_like
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.arcsinh(0.75)
    np.float64(0.6931471805599453)
    """


@elementwise
def arccosh(
    x: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """The inverse of `cosh`. It is within 3 ULP in float32 and 2 in float64.

    Parameters
    ----------
    x : array_like
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.arccosh(1.25)
    np.float64(0.6931471805599453)
    """


@elementwise
def arctanh(
    x: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """The inverse of `tanh`. It is within 3 ULP in float32 and 2 in float64.

    Parameters
    ----------
    x : array_like
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    dtype : dtype, optional
        The type to compute in. The operands are cast to it block by block.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.arctanh([0.0, 1.0])
    array([ 0., inf])
    """


@reduction
def sum(
    x: Any,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
    *,
    backend: str | Backend | None = None,
) -> Any:
    """The sum, blocked and pairwise along every axis.

    Parameters
    ----------
    x : array_like
    axis : int or tuple of ints, optional
        The axes to reduce; all by default.
    dtype : dtype, optional
        The type to compute in and return. By default, NumPy's.
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    keepdims : bool
        Keep the reduced axes, with length one.
    initial : scalar, optional
        One more value, which joins each result last.
    where : array_like of bool, optional
        Which values count. It broadcasts to `x`.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.sum([[1, 2], [3, 4]], axis=0)
    array([4, 6])
    """


@reduction
def prod(
    x: Any,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
    *,
    backend: str | Backend | None = None,
) -> Any:
    """The product.

    Parameters
    ----------
    x : array_like
    axis : int or tuple of ints, optional
        The axes to reduce; all by default.
    dtype : dtype, optional
        The type to compute in and return. By default, NumPy's.
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    keepdims : bool
        Keep the reduced axes, with length one.
    initial : scalar, optional
        One more value, which joins each result last.
    where : array_like of bool, optional
        Which values count. It broadcasts to `x`.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.prod([2, 3, 4])
    np.int64(24)
    """


@reduction
def mean(
    x: Any,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
    *,
    where: Any = True,
    backend: str | Backend | None = None,
) -> Any:
    """The sum divided by the count; integers give float64, and no values give NaN.

    Parameters
    ----------
    x : array_like
    axis : int or tuple of ints, optional
        The axes to reduce; all by default.
    dtype : dtype, optional
        The type to compute in and return. By default, NumPy's.
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    keepdims : bool
        Keep the reduced axes, with length one.
    where : array_like of bool, optional
        Which values count. It broadcasts to `x`.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.mean([[1, 2], [3, 5]], axis=1)
    array([1.5, 4. ])
    """


@reduction
def max(
    x: Any,
    axis: Axes = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
    *,
    backend: str | Backend | None = None,
) -> Any:
    """The largest value. NaN wins, and -0 is below +0.

    Parameters
    ----------
    x : array_like
    axis : int or tuple of ints, optional
        The axes to reduce; all by default.
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    keepdims : bool
        Keep the reduced axes, with length one.
    initial : scalar, optional
        One more value, which joins each result last.
    where : array_like of bool, optional
        Which values count. It broadcasts to `x`.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.max([[1, 7], [3, 4]], axis=0)
    array([3, 7])
    """


@reduction
def min(
    x: Any,
    axis: Axes = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
    *,
    backend: str | Backend | None = None,
) -> Any:
    """The smallest value. NaN wins, and -0 is below +0.

    Parameters
    ----------
    x : array_like
    axis : int or tuple of ints, optional
        The axes to reduce; all by default.
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    keepdims : bool
        Keep the reduced axes, with length one.
    initial : scalar, optional
        One more value, which joins each result last.
    where : array_like of bool, optional
        Which values count. It broadcasts to `x`.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.min([1.0, np.nan])
    np.float64(nan)
    """


@reduction
def any(
    x: Any,
    axis: Axes = None,
    out: Any = None,
    keepdims: bool = False,
    *,
    where: Any = True,
    backend: str | Backend | None = None,
) -> Any:
    """Whether some value is not zero.

    Parameters
    ----------
    x : array_like
    axis : int or tuple of ints, optional
        The axes to reduce; all by default.
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    keepdims : bool
        Keep the reduced axes, with length one.
    where : array_like of bool, optional
        Which values count. It broadcasts to `x`.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.any([0.0, 0.5])
    np.True_
    """


@reduction
def all(
    x: Any,
    axis: Axes = None,
    out: Any = None,
    keepdims: bool = False,
    *,
    where: Any = True,
    backend: str | Backend | None = None,
) -> Any:
    """Whether no value is zero.

    Parameters
    ----------
    x : array_like
    axis : int or tuple of ints, optional
        The axes to reduce; all by default.
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    keepdims : bool
        Keep the reduced axes, with length one.
    where : array_like of bool, optional
        Which values count. It broadcasts to `x`.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.all([0.0, 0.5])
    np.False_
    """


@reduction
def argmax(
    x: Any,
    axis: SupportsIndex | None = None,
    out: Any = None,
    keepdims: bool = False,
    *,
    backend: str | Backend | None = None,
) -> Any:
    """The index of the first NaN, or else of the first largest value.

    Parameters
    ----------
    x : array_like
    axis : int, optional
        By default, the index is into the flattened array.
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    keepdims : bool
        Keep the reduced axes, with length one.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.argmax([1, 7, 7])
    np.int64(1)
    """


@reduction
def argmin(
    x: Any,
    axis: SupportsIndex | None = None,
    out: Any = None,
    keepdims: bool = False,
    *,
    backend: str | Backend | None = None,
) -> Any:
    """The index of the first NaN, or else of the first smallest value.

    Parameters
    ----------
    x : array_like
    axis : int, optional
        By default, the index is into the flattened array.
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    keepdims : bool
        Keep the reduced axes, with length one.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.argmin([[4, 2], [1, 3]], axis=1)
    array([1, 0])
    """


@reduction
def var(
    x: Any,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: Any = True,
    mean: Any = None,
    correction: float | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """The variance: the mean of ``abs(x - x.mean()) ** 2``.

    Parameters
    ----------
    x : array_like
    axis : int or tuple of ints, optional
        The axes to reduce; all by default.
    dtype : dtype, optional
        The type to compute in and return. By default, NumPy's.
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    ddof, correction : number, optional
        The divisor is the count less this.
    keepdims : bool
        Keep the reduced axes, with length one.
    where : array_like of bool, optional
        Which values count. It broadcasts to `x`.
    mean : array_like, optional
        The mean, if it is known. It broadcasts to `x`.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.var([[1, 2], [3, 8]], axis=0)
    array([1., 9.])
    """


@reduction
def std(
    x: Any,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: Any = True,
    mean: Any = None,
    correction: float | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """The standard deviation: the square root of the variance.

    Parameters
    ----------
    x : array_like
    axis : int or tuple of ints, optional
        The axes to reduce; all by default.
    dtype : dtype, optional
        The type to compute in and return. By default, NumPy's.
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    ddof, correction : number, optional
        The divisor is the count less this.
    keepdims : bool
        Keep the reduced axes, with length one.
    where : array_like of bool, optional
        Which values count. It broadcasts to `x`.
    mean : array_like, optional
        The mean, if it is known. It broadcasts to `x`.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.std([1, 3, 5], ddof=1)
    np.float64(2.0)
    """


@reduction
def nansum(
    x: Any,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
    *,
    backend: str | Backend | None = None,
) -> Any:
    """The sum, in which NaN counts as 0.

    Parameters
    ----------
    x : array_like
    axis : int or tuple of ints, optional
        The axes to reduce; all by default.
    dtype : dtype, optional
        The type to compute in and return. By default, NumPy's.
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    keepdims : bool
        Keep the reduced axes, with length one.
    initial : scalar, optional
        One more value, which joins each result last.
    where : array_like of bool, optional
        Which values count. It broadcasts to `x`.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.nansum([1.0, np.nan, 5.0])
    np.float64(6.0)
    """


@reduction
def nanmean(
    x: Any,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
    *,
    where: Any = True,
    backend: str | Backend | None = None,
) -> Any:
    """The mean of the values that are not NaN.

    Parameters
    ----------
    x : array_like
    axis : int or tuple of ints, optional
        The axes to reduce; all by default.
    dtype : dtype, optional
        The type to compute in and return. By default, NumPy's.
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    keepdims : bool
        Keep the reduced axes, with length one.
    where : array_like of bool, optional
        Which values count. It broadcasts to `x`.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.nanmean([1.0, np.nan, 5.0])
    np.float64(3.0)
    """


@reduction
def nanvar(
    x: Any,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: Any = True,
    mean: Any = None,
    correction: float | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """The variance of the values that are not NaN.

    Parameters
    ----------
    x : array_like
    axis : int or tuple of ints, optional
        The axes to reduce; all by default.
    dtype : dtype, optional
        The type to compute in and return. By default, NumPy's.
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    ddof, correction : number, optional
        The divisor is the count less this.
    keepdims : bool
        Keep the reduced axes, with length one.
    where : array_like of bool, optional
        Which values count. It broadcasts to `x`.
    mean : array_like, optional
        The mean, if it is known. It broadcasts to `x`.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.nanvar([1.0, np.nan, 5.0])
    np.float64(4.0)
    """


@reduction
def nanstd(
    x: Any,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: Any = True,
    mean: Any = None,
    correction: float | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """The standard deviation of the values that are not NaN.

    Parameters
    ----------
    x : array_like
    axis : int or tuple of ints, optional
        The axes to reduce; all by default.
    dtype : dtype, optional
        The type to compute in and return. By default, NumPy's.
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    ddof, correction : number, optional
        The divisor is the count less this.
    keepdims : bool
        Keep the reduced axes, with length one.
    where : array_like of bool, optional
        Which values count. It broadcasts to `x`.
    mean : array_like, optional
        The mean, if it is known. It broadcasts to `x`.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.nanstd([1.0, np.nan, 5.0])
    np.float64(2.0)
    """


@reduction
def nanmax(
    x: Any,
    axis: Axes = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
    *,
    backend: str | Backend | None = None,
) -> Any:
    """The largest value that is not NaN, or NaN if there is none.

    Parameters
    ----------
    x : array_like
    axis : int or tuple of ints, optional
        The axes to reduce; all by default.
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    keepdims : bool
        Keep the reduced axes, with length one.
    initial : scalar, optional
        One more value, which joins each result last.
    where : array_like of bool, optional
        Which values count. It broadcasts to `x`.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.nanmax([1.0, np.nan, 5.0])
    np.float64(5.0)
    """


@reduction
def nanmin(
    x: Any,
    axis: Axes = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
    *,
    backend: str | Backend | None = None,
) -> Any:
    """The smallest value that is not NaN, or NaN if there is none.

    Parameters
    ----------
    x : array_like
    axis : int or tuple of ints, optional
        The axes to reduce; all by default.
    out : array, optional
        Receives the result, cast by the ``same_kind`` rule. It may overlap the operands.
    keepdims : bool
        Keep the reduced axes, with length one.
    initial : scalar, optional
        One more value, which joins each result last.
    where : array_like of bool, optional
        Which values count. It broadcasts to `x`.
    backend : str or backend, optional

    Examples
    --------
    >>> tc.nanmin([1.0, np.nan, 5.0])
    np.float64(1.0)
    """


abs = absolute
