"""Operands for any row of the tables, and the answers that the rows promise."""

import math

import ml_dtypes
import numpy as np
from arrays import BFLOAT16, DTYPES, assert_same_bits, draw, widened

import tensorcore as tc
from tensorcore.spec.operations import OPERATIONS
from tensorcore.spec.reductions import REDUCTIONS

ELEMENTWISE = [name for name, row in OPERATIONS.items() if row.summary]
REDUCING = [name for name, row in REDUCTIONS.items() if row.summary]
LENGTH = 700
# NumPy lacks these.
ORACLES = {"erf": lambda x: np.array([math.erf(value) for value in x.astype("f8").tolist()], np.longdouble)}
# An error is measured in the last place of the result, or of this if it is larger.
LEAST_SCALE = {"logaddexp": 1}


def edges(dtype):
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        near = [0, 1, 2, 3, 7, limits.bits - 1, limits.bits, limits.max - 1, limits.max]
        return np.array(near + ([-1, -2, -7, limits.min + 1, limits.min] if limits.min else []), dtype)
    info = ml_dtypes.finfo(dtype)
    sizes = [0, float(info.smallest_subnormal), float(info.tiny), 0.5, 1, 2, 2.5, 3, float(info.max), math.inf]
    values = np.array([math.nan, *sizes, *(-float(size) for size in sizes)])
    if dtype.kind != "c":
        return values.astype(dtype)
    parts = np.array([0.0, -0.0, 1, -2.5, math.inf])
    return np.stack(np.meshgrid(parts[:-1], parts[:-1]), -1).reshape(-1).view("c16").astype(dtype)


def operands_for(name, dtype):
    """Every pair of edge values, and then random ones."""
    row = OPERATIONS[name]
    grids = [grid.ravel() for grid in np.meshgrid(*[edges(dtype)] * min(row.arity, 2))]
    operands = [
        np.concatenate([grids[k % 2], draw(dtype, LENGTH - len(grids[0]), k)], dtype=dtype) for k in range(row.arity)
    ]
    if row.exponents and dtype.kind == "i":
        operands[1] &= np.iinfo(dtype).max
    return operands


def is_supported(function, *operands):
    try:
        function(*(x[:1] for x in operands))
    except TypeError:
        return False
    return True


def calls_of(name, dtypes=DTYPES):
    """The operands, for each dtype that the operation takes."""
    found = [operands_for(name, np.dtype(dtype)) for dtype in dtypes]
    return [operands for operands in found if is_supported(getattr(tc, name), *operands)]


def worst_ulp(result, exact, least=0):
    """The largest error, after checking that NaNs, infinities and the signs of zeros are as they should be."""
    info = ml_dtypes.finfo(result.dtype)
    rounded = exact.astype("f8").astype(result.dtype)
    special = ~np.isfinite(rounded) | ((exact == 0) & (least == 0))
    assert_same_bits(result[special], rounded[special])
    result, exact = result[~special].astype("f8").astype(np.longdouble), exact[~special]
    assert least or (np.signbit(result) == np.signbit(exact)).all()
    exponents = np.frexp(np.maximum(abs(exact), least))[1]
    unit = np.ldexp(np.longdouble(1), np.maximum(exponents - 1, info.minexp) - info.nmant)
    return float(np.max(np.abs(result - exact) / unit, initial=0))


def exact_answer(name, operands):
    """In long double. Multiplying makes signalling NaNs quiet, which the C library treats differently."""
    function = ORACLES.get(name) or getattr(np, name)
    return function(*(x.astype("f8").astype(np.longdouble) * 1 for x in operands))


def numpys_answer(name, operands):
    """NumPy has no bfloat16, which is defined as float32, rounded once."""
    function, kind = getattr(np, name, np.exp), operands[0].dtype.kind
    if name == "reciprocal" and kind in "biu":  # NumPy casts an infinity for 0, which each CPU does its own way.
        return function(np.where(operands[0] == 0, 2, operands[0]).astype(function(operands[0]).dtype))
    if name in ("floor", "ceil", "trunc") and kind in "biu":  # NumPy 2.0 gave floats.
        return operands[0]
    if operands[-1].dtype != BFLOAT16:
        return function(*operands)
    result = function(*map(widened, operands))
    return result.astype(BFLOAT16) if result.dtype == "f4" else result
