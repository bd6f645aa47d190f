"""Converts between Python ints and arrays of `int128` or `uint128`."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from tensorcore.ops.meaning import check_meaning
from tensorcore.spec.dtypes import Array, DType, int128, is_storage_only, uint128


def to_wide(operation: str, values: Any, dtype: DType) -> Array:
    check_meaning(operation, values)
    if isinstance(values, np.ndarray | np.void) and is_storage_only(values.dtype):
        return np.array(values).astype(dtype)
    objects = np.array(values, dtype=object)
    try:
        words = b"".join((operator.index(value) % 2**128).to_bytes(16, "little") for value in objects.reshape(-1))
    except TypeError as error:
        raise TypeError(f"{operation}: values must be integers in a regular nest of lists ({error})") from None
    return np.frombuffer(bytearray(words), dtype).reshape(objects.shape)


def to_int128(values: Any) -> Array:
    """Build an `int128` array. Values wrap on overflow.

    Parameters
    ----------
    values : int, nested lists of ints, or integer array

    Examples
    --------
    >>> tc.sum(tc.to_int128([2**100, -1]))
    1267650600228229401496703205375
    """
    return to_wide("to_int128", values, int128)


def to_uint128(values: Any) -> Array:
    """Build a `uint128` array. Values wrap on overflow.

    Parameters
    ----------
    values : int, nested lists of ints, or integer array

    Examples
    --------
    >>> tc.to_pyint(tc.to_uint128(-1)) == 2**128 - 1
    True
    """
    return to_wide("to_uint128", values, uint128)


def to_pyint(array: Any) -> Any:
    """Read an integer array as Python ints.

    Parameters
    ----------
    array : array of `int128`, `uint128` or any other integer type

    Returns
    -------
    int or nested lists of ints

    Examples
    --------
    >>> tc.to_pyint(tc.to_int128([[1, -(2**70)]]))
    [[1, -1180591620717411303424]]
    """
    if isinstance(array, int):
        return array
    check_meaning("to_pyint", array)
    values = np.asarray(array)
    if values.dtype.kind in "iu":
        return values.tolist()
    if not is_storage_only(values.dtype):
        raise TypeError(f"to_pyint: dtype {values.dtype} is not an integer type")
    return np.asarray(values["high"].astype(object) * 2**64 + values["low"].astype(object), dtype=object).tolist()
