"""Turns the processor's floating-point flags into the warnings and errors that `np.errstate` asks for."""

import numpy as np

cimport numpy as cnp

from tensorcore.binding cimport native

cnp.import_ufunc()


cdef extern from "<cfenv>" nogil:
    enum: FE_INVALID, FE_DIVBYZERO, FE_OVERFLOW, FE_UNDERFLOW

    int fetestexcept(int)
    int feclearexcept(int)


cdef extern from "numpy/ufuncobject.h":
    enum: NPY_FPE_INVALID, NPY_FPE_DIVIDEBYZERO, NPY_FPE_OVERFLOW, NPY_FPE_UNDERFLOW

    int PyUFunc_GiveFloatingpointErrors(const char*, int) except -1


cdef int take_all_flags() noexcept nogil:
    """Clears the flags and returns them, with those of x87, which the C library raises and our kernels never do."""
    cdef int raised = fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW | FE_UNDERFLOW)
    if not raised:
        return 0
    feclearexcept(raised)
    return (
        (native.kInvalid if raised & FE_INVALID else 0)
        | (native.kDivideByZero if raised & FE_DIVBYZERO else 0)
        | (native.kOverflow if raised & FE_OVERFLOW else 0)
        | (native.kUnderflow if raised & FE_UNDERFLOW else 0)
    )


cdef int report_flags(bytes name, int flags) except -1:
    return PyUFunc_GiveFloatingpointErrors(
        name,
        (NPY_FPE_INVALID if flags & native.kInvalid else 0)
        | (NPY_FPE_DIVIDEBYZERO if flags & native.kDivideByZero else 0)
        | (NPY_FPE_OVERFLOW if flags & native.kOverflow else 0)
        | (NPY_FPE_UNDERFLOW if flags & native.kUnderflow else 0),
    )


cdef int confirmed(int flags, result, bint underflow_shows) except -1:
    """Those flags of a sum or a product that its result bears out. A kernel's spare lanes may raise others.

    A term of a sum may underflow and leave no trace. A `prod` has not underflowed unless that shows in its result.
    """
    cdef int borne_out = 0
    if isinstance(result, tuple):
        for part in result:
            borne_out |= confirmed(flags, part, underflow_shows)
        return borne_out
    values = np.asarray(result)
    if values.dtype.kind not in "fc":
        return 0
    if flags & ~native.kUnderflow and np.isfinite(values).all():
        flags &= native.kUnderflow
    if flags & native.kInvalid and not np.isnan(values).any():
        flags &= ~native.kInvalid
    if flags & native.kUnderflow and underflow_shows and not (abs(values.real) < np.finfo(values.dtype).tiny).any():
        flags &= ~native.kUnderflow
    return flags
