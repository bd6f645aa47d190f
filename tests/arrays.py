"""Test inputs: values of every element type, and the layouts that users bring them in."""

import ctypes
import mmap
import sys

import ml_dtypes
import numpy as np

BFLOAT16 = np.dtype(ml_dtypes.bfloat16)
INTEGERS = [np.dtype(f"{kind}{size}") for size in (1, 2, 4, 8) for kind in "iu"]
EXACT = [np.dtype(bool), *INTEGERS]
REALS = [np.dtype("f2"), BFLOAT16, np.dtype("f4"), np.dtype("f8")]
INEXACT = [*REALS, np.dtype("c8"), np.dtype("c16")]
DTYPES = EXACT + INEXACT


def draw(dtype, shape, seed=0):
    """Integers span their whole range; floats lie around zero, so that every rounding shows in a sum."""
    dtype, rng = np.dtype(dtype), np.random.default_rng(seed)
    if dtype.kind == "b":
        return np.asarray(rng.random(shape) < 0.2)
    if dtype.kind in "iu":
        return np.asarray(rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True))
    values = rng.standard_normal(shape)
    return np.asarray(values + 1j * rng.standard_normal(shape) if dtype.kind == "c" else values).astype(dtype)


def widened(x):
    """In the accumulator's type."""
    return x.astype("f4") if x.dtype in REALS[:2] else x


def _filled(view, x):
    view[...] = x
    return view


def _sliced(x):
    return _filled(np.zeros([2 * n + 1 for n in x.shape], x.dtype)[(*[slice(1, None, 2)] * x.ndim, ...)], x)


def _padded(x):
    return _filled(np.zeros([n + 3 for n in x.shape], x.dtype)[(*[slice(1, -2)] * x.ndim, ...)], x)


def _reversed(x):
    return _filled(np.zeros(x.shape, x.dtype)[(*[slice(None, None, -1)] * x.ndim, ...)], x)


def _unaligned(x):
    return _filled(np.zeros(x.nbytes + 1, np.uint8)[1:].view(x.dtype).reshape(x.shape), x)


def _swapped(x):
    return x.copy() if x.dtype == BFLOAT16 else x.astype(x.dtype.newbyteorder())


def _field(x):
    return _filled(np.zeros(x.shape, [("tag", "u1"), ("value", x.dtype)])["value"], x)


def _rotated(x):
    return np.moveaxis(np.moveaxis(x, 0, -1).copy(), -1, 0) if x.ndim else x.copy()


# Each gives a new, writable array with the same values.
LAYOUTS = {
    "c": lambda x: x.copy(),
    "fortran": lambda x: x.copy(order="F"),
    "rotated": _rotated,
    "sliced": _sliced,
    "padded": _padded,
    "reversed": _reversed,
    "unaligned": _unaligned,
    "swapped": _swapped,
    "field": _field,
}


def guarded(x, at_end=True):
    """A copy of `x` between two pages that may not be touched, flush against one of them."""
    page = mmap.PAGESIZE
    room = -(-x.nbytes // page) * page
    memory = np.frombuffer(mmap.mmap(-1, room + 2 * page), np.uint8)
    for offset in (0, page + room):
        guard = ctypes.c_void_p(memory.ctypes.data + offset), ctypes.c_size_t(page)
        if sys.platform == "win32":
            assert ctypes.windll.kernel32.VirtualProtect(*guard, 1, ctypes.byref(ctypes.c_uint32()))  # PAGE_NOACCESS
        else:
            assert ctypes.CDLL(None).mprotect(*guard, 0) == 0
    start = page + room - x.nbytes if at_end else page
    return _filled(memory[start : start + x.nbytes].view(x.dtype).reshape(x.shape), x)


def _bytes_of(x):
    x = np.array(x, x.dtype.newbyteorder("="), order="C", ndmin=1)
    if x.dtype.kind == "c":
        x = x.view(x.real.dtype)
    if x.dtype in REALS:
        with np.errstate(invalid="ignore"):
            x[np.isnan(x)] = np.nan
    return x.tobytes()


def assert_same_bits(got, want):
    """NaN payloads and signs aside."""
    got, want = np.asarray(got), np.asarray(want)
    assert (got.shape, got.dtype.newbyteorder("=")) == (want.shape, want.dtype.newbyteorder("="))
    if _bytes_of(got) != _bytes_of(want):
        np.testing.assert_array_equal(widened(got), widened(want))
        raise AssertionError("the values are equal, but a zero has the other sign")
