cimport numpy as cnp

from tensorcore.binding.native cimport Index


cdef cnp.ndarray allocate(cnp.dtype dtype, int ndim, const Index* shape, const Index* strides)
