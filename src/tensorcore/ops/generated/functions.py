# Generated from src/tensorcore/spec/ by `make generate`; do not edit.
"""The public functions that have a row in a table."""

from __future__ import annotations

from typing import Any, SupportsIndex

from numpy.typing import DTypeLike

from tensorcore.backends.protocol import Axes, Backend
from tensorcore.ops import elementwise, reductions
from tensorcore.ops.clipping import clip
from tensorcore.spec.operations import OPERATIONS
from tensorcore.spec.reductions import REDUCTIONS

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


@elementwise.elementwise("add")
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
    return elementwise.apply("add", OPERATIONS["add"], [a, b], out, dtype, backend)


@elementwise.elementwise("subtract")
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
    return elementwise.apply("subtract", OPERATIONS["subtract"], [a, b], out, dtype, backend)


@elementwise.elementwise("multiply")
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
    return elementwise.apply("multiply", OPERATIONS["multiply"], [a, b], out, dtype, backend)


@elementwise.elementwise("divide")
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
    return elementwise.apply("divide", OPERATIONS["divide"], [a, b], out, dtype, backend)


@elementwise.elementwise("maximum")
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
    return elementwise.apply("maximum", OPERATIONS["maximum"], [a, b], out, dtype, backend)


@elementwise.elementwise("minimum")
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
    return elementwise.apply("minimum", OPERATIONS["minimum"], [a, b], out, dtype, backend)


@elementwise.elementwise("negative")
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
    return elementwise.apply("negative", OPERATIONS["negative"], [x], out, dtype, backend)


@elementwise.elementwise("absolute")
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
    return elementwise.apply("absolute", OPERATIONS["absolute"], [x], out, dtype, backend)


@elementwise.elementwise("floor_divide")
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
    return elementwise.apply("floor_divide", OPERATIONS["floor_divide"], [a, b], out, dtype, backend)


@elementwise.elementwise("remainder")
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
    return elementwise.apply("remainder", OPERATIONS["remainder"], [a, b], out, dtype, backend)


@elementwise.elementwise("where")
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
    return elementwise.apply("where", OPERATIONS["where"], [condition, x, y], out, dtype, backend)


@elementwise.elementwise("power")
def power(
    a: Any,
    b: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """``a ** b``. It is within 3 ULP in float32 and 0.6 in float64.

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
    return elementwise.apply("power", OPERATIONS["power"], [a, b], out, dtype, backend)


@elementwise.elementwise("square")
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
    return elementwise.apply("square", OPERATIONS["square"], [x], out, dtype, backend)


@elementwise.elementwise("sqrt")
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
    return elementwise.apply("sqrt", OPERATIONS["sqrt"], [x], out, dtype, backend)


@elementwise.elementwise("reciprocal")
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
    return elementwise.apply("reciprocal", OPERATIONS["reciprocal"], [x], out, dtype, backend)


@elementwise.elementwise("equal")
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
    return elementwise.apply("equal", OPERATIONS["equal"], [a, b], out, dtype, backend)


@elementwise.elementwise("not_equal")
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
    return elementwise.apply("not_equal", OPERATIONS["not_equal"], [a, b], out, dtype, backend)


@elementwise.elementwise("less")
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
    return elementwise.apply("less", OPERATIONS["less"], [a, b], out, dtype, backend)


@elementwise.elementwise("less_equal")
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
    return elementwise.apply("less_equal", OPERATIONS["less_equal"], [a, b], out, dtype, backend)


@elementwise.elementwise("greater")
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
    return elementwise.apply("greater", OPERATIONS["greater"], [a, b], out, dtype, backend)


@elementwise.elementwise("greater_equal")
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
    return elementwise.apply("greater_equal", OPERATIONS["greater_equal"], [a, b], out, dtype, backend)


@elementwise.elementwise("bitwise_and")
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
    return elementwise.apply("bitwise_and", OPERATIONS["bitwise_and"], [a, b], out, dtype, backend)


@elementwise.elementwise("bitwise_or")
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
    return elementwise.apply("bitwise_or", OPERATIONS["bitwise_or"], [a, b], out, dtype, backend)


@elementwise.elementwise("bitwise_xor")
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
    return elementwise.apply("bitwise_xor", OPERATIONS["bitwise_xor"], [a, b], out, dtype, backend)


@elementwise.elementwise("invert")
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
    return elementwise.apply("invert", OPERATIONS["invert"], [x], out, dtype, backend)


@elementwise.elementwise("left_shift")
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
    return elementwise.apply("left_shift", OPERATIONS["left_shift"], [a, b], out, dtype, backend)


@elementwise.elementwise("right_shift")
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
    return elementwise.apply("right_shift", OPERATIONS["right_shift"], [a, b], out, dtype, backend)


@elementwise.elementwise("bitwise_count")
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
    return elementwise.apply("bitwise_count", OPERATIONS["bitwise_count"], [x], out, dtype, backend)


@elementwise.elementwise("logical_and")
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
    return elementwise.apply("logical_and", OPERATIONS["logical_and"], [a, b], out, dtype, backend)


@elementwise.elementwise("logical_or")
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
    return elementwise.apply("logical_or", OPERATIONS["logical_or"], [a, b], out, dtype, backend)


@elementwise.elementwise("logical_xor")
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
    return elementwise.apply("logical_xor", OPERATIONS["logical_xor"], [a, b], out, dtype, backend)


@elementwise.elementwise("logical_not")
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
    return elementwise.apply("logical_not", OPERATIONS["logical_not"], [x], out, dtype, backend)


@elementwise.elementwise("isnan")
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
    return elementwise.apply("isnan", OPERATIONS["isnan"], [x], out, dtype, backend)


@elementwise.elementwise("isinf")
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
    return elementwise.apply("isinf", OPERATIONS["isinf"], [x], out, dtype, backend)


@elementwise.elementwise("isfinite")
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
    return elementwise.apply("isfinite", OPERATIONS["isfinite"], [x], out, dtype, backend)


@elementwise.elementwise("signbit")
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
    return elementwise.apply("signbit", OPERATIONS["signbit"], [x], out, dtype, backend)


@elementwise.elementwise("sign")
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
    return elementwise.apply("sign", OPERATIONS["sign"], [x], out, dtype, backend)


@elementwise.elementwise("copysign")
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
    return elementwise.apply("copysign", OPERATIONS["copysign"], [a, b], out, dtype, backend)


@elementwise.elementwise("conjugate")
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
    return elementwise.apply("conjugate", OPERATIONS["conjugate"], [x], out, dtype, backend)


@elementwise.elementwise("floor")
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
    return elementwise.apply("floor", OPERATIONS["floor"], [x], out, dtype, backend)


@elementwise.elementwise("ceil")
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
    return elementwise.apply("ceil", OPERATIONS["ceil"], [x], out, dtype, backend)


@elementwise.elementwise("trunc")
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
    return elementwise.apply("trunc", OPERATIONS["trunc"], [x], out, dtype, backend)


@elementwise.elementwise("rint")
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
    return elementwise.apply("rint", OPERATIONS["rint"], [x], out, dtype, backend)


@elementwise.elementwise("exp")
def exp(
    x: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """The exponential. It is within 3 ULP in float32 and 0.6 in float64.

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
    return elementwise.apply("exp", OPERATIONS["exp"], [x], out, dtype, backend)


@elementwise.elementwise("exp2")
def exp2(
    x: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """``2 ** x``. It is within 3 ULP in float32 and 0.6 in float64.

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
    return elementwise.apply("exp2", OPERATIONS["exp2"], [x], out, dtype, backend)


@elementwise.elementwise("expm1")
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
    return elementwise.apply("expm1", OPERATIONS["expm1"], [x], out, dtype, backend)


@elementwise.elementwise("log")
def log(
    x: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """The natural logarithm. It is within 3 ULP in float32 and 0.6 in float64.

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
    return elementwise.apply("log", OPERATIONS["log"], [x], out, dtype, backend)


@elementwise.elementwise("log2")
def log2(
    x: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """The logarithm to base 2. It is within 3 ULP in float32 and 0.6 in float64.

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
    return elementwise.apply("log2", OPERATIONS["log2"], [x], out, dtype, backend)


@elementwise.elementwise("log10")
def log10(
    x: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """The logarithm to base 10. It is within 3 ULP in float32 and 0.6 in float64.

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
    return elementwise.apply("log10", OPERATIONS["log10"], [x], out, dtype, backend)


@elementwise.elementwise("log1p")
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
    return elementwise.apply("log1p", OPERATIONS["log1p"], [x], out, dtype, backend)


@elementwise.elementwise("logaddexp")
def logaddexp(
    a: Any,
    b: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """``log(exp(a) + exp(b))``, without overflow. Between -1 and 1, errors are in ULPs of 1.0. It is within 3 ULP in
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
    return elementwise.apply("logaddexp", OPERATIONS["logaddexp"], [a, b], out, dtype, backend)


@elementwise.elementwise("cbrt")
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
    return elementwise.apply("cbrt", OPERATIONS["cbrt"], [x], out, dtype, backend)


@elementwise.elementwise("hypot")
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
    return elementwise.apply("hypot", OPERATIONS["hypot"], [a, b], out, dtype, backend)


@elementwise.elementwise("erf")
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
    return elementwise.apply("erf", OPERATIONS["erf"], [x], out, dtype, backend)


@elementwise.elementwise("sin")
def sin(
    x: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """The sine of an angle in radians. It is within 3 ULP in float32 and 0.6 in float64.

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
    return elementwise.apply("sin", OPERATIONS["sin"], [x], out, dtype, backend)


@elementwise.elementwise("cos")
def cos(
    x: Any,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    backend: str | Backend | None = None,
) -> Any:
    """The cosine. It is within 3 ULP in float32 and 0.6 in float64.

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
    return elementwise.apply("cos", OPERATIONS["cos"], [x], out, dtype, backend)


@elementwise.elementwise("tan")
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
    return elementwise.apply("tan", OPERATIONS["tan"], [x], out, dtype, backend)


@elementwise.elementwise("arcsin")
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
    return elementwise.apply("arcsin", OPERATIONS["arcsin"], [x], out, dtype, backend)


@elementwise.elementwise("arccos")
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
    return elementwise.apply("arccos", OPERATIONS["arccos"], [x], out, dtype, backend)


@elementwise.elementwise("arctan")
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
    return elementwise.apply("arctan", OPERATIONS["arctan"], [x], out, dtype, backend)


@elementwise.elementwise("arctan2")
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
    return elementwise.apply("arctan2", OPERATIONS["arctan2"], [y, x], out, dtype, backend)


@elementwise.elementwise("sinh")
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
    return elementwise.apply("sinh", OPERATIONS["sinh"], [x], out, dtype, backend)


@elementwise.elementwise("cosh")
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
    return elementwise.apply("cosh", OPERATIONS["cosh"], [x], out, dtype, backend)


@elementwise.elementwise("tanh")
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
    return elementwise.apply("tanh", OPERATIONS["tanh"], [x], out, dtype, backend)


@elementwise.elementwise("arcsinh")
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
    return elementwise.apply("arcsinh", OPERATIONS["arcsinh"], [x], out, dtype, backend)


@elementwise.elementwise("arccosh")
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
    return elementwise.apply("arccosh", OPERATIONS["arccosh"], [x], out, dtype, backend)


@elementwise.elementwise("arctanh")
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
    return elementwise.apply("arctanh", OPERATIONS["arctanh"], [x], out, dtype, backend)


@reductions.reduction("sum")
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
    return reductions.apply(
        REDUCTIONS["sum"], x, axis, out, keepdims, backend,
        dtype=dtype, initial=initial, where=where
    )


@reductions.reduction("prod")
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
    return reductions.apply(
        REDUCTIONS["prod"], x, axis, out, keepdims, backend,
        dtype=dtype, initial=initial, where=where
    )


@reductions.reduction("mean")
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
    return reductions.apply(
        REDUCTIONS["mean"], x, axis, out, keepdims, backend,
        dtype=dtype, where=where
    )


@reductions.reduction("max")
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
    return reductions.apply(
        REDUCTIONS["max"], x, axis, out, keepdims, backend, initial=initial, where=where
    )


@reductions.reduction("min")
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
    return reductions.apply(
        REDUCTIONS["min"], x, axis, out, keepdims, backend, initial=initial, where=where
    )


@reductions.reduction("any")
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
    return reductions.apply(
        REDUCTIONS["any"], x, axis, out, keepdims, backend, where=where
    )


@reductions.reduction("all")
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
    return reductions.apply(
        REDUCTIONS["all"], x, axis, out, keepdims, backend, where=where
    )


@reductions.reduction("argmax")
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
    return reductions.apply(
        REDUCTIONS["argmax"], x, axis, out, keepdims, backend
    )


@reductions.reduction("argmin")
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
    return reductions.apply(
        REDUCTIONS["argmin"], x, axis, out, keepdims, backend
    )


@reductions.reduction("var")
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
    return reductions.apply(
        REDUCTIONS["var"], x, axis, out, keepdims, backend,
        dtype=dtype, ddof=ddof, where=where, mean=mean, correction=correction
    )


@reductions.reduction("std")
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
    return reductions.apply(
        REDUCTIONS["std"], x, axis, out, keepdims, backend,
        dtype=dtype, ddof=ddof, where=where, mean=mean, correction=correction
    )


@reductions.reduction("nansum")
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
    return reductions.apply(
        REDUCTIONS["nansum"], x, axis, out, keepdims, backend,
        dtype=dtype, initial=initial, where=where
    )


@reductions.reduction("nanmean")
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
    return reductions.apply(
        REDUCTIONS["nanmean"], x, axis, out, keepdims, backend,
        dtype=dtype, where=where
    )


@reductions.reduction("nanvar")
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
    return reductions.apply(
        REDUCTIONS["nanvar"], x, axis, out, keepdims, backend,
        dtype=dtype, ddof=ddof, where=where, mean=mean, correction=correction
    )


@reductions.reduction("nanstd")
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
    return reductions.apply(
        REDUCTIONS["nanstd"], x, axis, out, keepdims, backend,
        dtype=dtype, ddof=ddof, where=where, mean=mean, correction=correction
    )


@reductions.reduction("nanmax")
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
    return reductions.apply(
        REDUCTIONS["nanmax"], x, axis, out, keepdims, backend, initial=initial, where=where
    )


@reductions.reduction("nanmin")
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
    return reductions.apply(
        REDUCTIONS["nanmin"], x, axis, out, keepdims, backend, initial=initial, where=where
    )


abs = absolute
