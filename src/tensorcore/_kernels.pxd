# What the binding lends to the accelerator's extension. binding/exports.pxi says what each does.
from cpython.object cimport PyObject

from tensorcore._native cimport Context, DType, Formula, PyDataMemAllocator, View


cdef const Formula* formula_of(code) except NULL
cdef Context reproducible_context() except *
cdef int map_views(const Context& context, const Formula& formula, const View* operands) except -1 nogil
cdef int cast_value(const View& x, DType dtype, char* result) except -1
cdef call_reproducibly(function, PyObject** args, size_t given, PyObject* names)
cdef const PyDataMemAllocator* restarted_result_cache() noexcept
