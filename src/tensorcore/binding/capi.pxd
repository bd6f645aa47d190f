# The parts of Python's and NumPy's C interfaces that Cython does not declare.
cimport numpy as cnp
from cpython.object cimport PyObject, PyTypeObject


cdef extern from "Python.h":
    Py_ssize_t PyVectorcall_NARGS(size_t count_and_flag)
    object PyVectorcall_Call(object function, tuple args, dict kwargs)
    object PyObject_Vectorcall(object function, PyObject** args, size_t count_and_flag, PyObject* names)
    PyObject** PySequence_Fast_ITEMS(object)
    Py_ssize_t PyTuple_GET_SIZE(PyObject*)
    object PyMethod_New(object function, object instance)

cdef extern from "numpy/arrayobject.h":
    PyTypeObject PyArray_Type, PyGenericArrType_Type, PyFloatArrType_Type, PyDoubleArrType_Type
    PyObject* PyDataMem_DefaultHandler

    ctypedef struct PyDataMemAllocator:
        void* (*malloc)(void*, size_t) noexcept

    ctypedef struct PyDataMem_Handler:
        unsigned char version
        PyDataMemAllocator allocator

    object PyArray_NewFromDescr(PyTypeObject*, cnp.dtype, int, cnp.npy_intp*, cnp.npy_intp*, void*, int, void*)
    object PyArray_NewLikeArray(cnp.ndarray, cnp.NPY_ORDER, cnp.dtype, int)
    object PyArray_Scalar(void*, cnp.dtype, void*)
    object PyArray_FromScalar(object, void*)
    int PyArray_DescrConverter(object, cnp.PyArray_Descr**) except 0
    PyObject* PyDataType_METADATA(cnp.dtype)
    object PyDataMem_GetHandler()
    object PyDataMem_SetHandler(object)
