# Generated from src/tensorcore/spec/ by `make generate`; do not edit.
"""The public functions that have a row in a table. The binding runs them: each def only gives a signature."""

from __future__ import annotations

from typing import Any, SupportsIndex

from numpy.typing import DTypeLike

from tensorcore.backends.protocol import Axes, Backend
from tensorcore.ops.elementwise import elementwise
from tensorcore.ops.reductions import reduction

__all__ = [
    "abs",
    "absolute",
    "add",
    "all",
    "any",
    "argmax",
    "argmin",
    "bitwise_and",
    "bitwise_or",
    "bitwise_xor",
    "cbrt",
    "divide",
    "equal",
    "erf",
    "exp",
    "floor_divide",
    "greater",
    "greater_equal",
    "invert",
    "left_shift",
    "less",
    "less_equal",
    "log",
    "log1p",
    "max",
    "maximum",
    "mean",
    "min",
    "minimum",
    "multiply",
    "negative",
    "not_equal",
    "power",
    "prod",
    "remainder",
    "right_shift",
    "sqrt",
    "square",
    "subtract",
    "sum",
    "tanh",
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
    """``a ** b``. A complex `a` needs a whole Python number for `b`. It is within 3 ULP in float32 and 3 in float64.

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
    """The square root, correctly rounded.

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
def log(
    x: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """The natural logarithm. It is within 3 ULP in float32 and 2 in float64.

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
def cbrt(
    x: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """The cube root. It is within 1 ULP in float32 and 1 in float64.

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
def tanh(
    x: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """The hyperbolic tangent. It is within 3 ULP in float32 and 3 in float64.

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


@reduction
def sum(
    x: Any,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
    *,
    initial: Any = None,
    where: Any = True,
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
    *,
    initial: Any = None,
    where: Any = True,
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
    *,
    initial: Any = None,
    where: Any = True,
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
    *,
    initial: Any = None,
    where: Any = True,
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


abs = absolute
