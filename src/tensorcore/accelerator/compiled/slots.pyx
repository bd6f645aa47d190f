"""Points the import slots of loaded libraries, and of the extension modules that come later, at our functions."""

import _imp
import os

from libcpp.string cimport string
from libcpp.vector cimport vector

from tensorcore.binding cimport native
from tensorcore.binding.settings cimport Kernels


cdef extern from *:
    """
    #include "imports/imports.hpp"

    using CreateDynamic = PyObject* (*)(PyObject*, PyObject* const*, Py_ssize_t);
    static CreateDynamic create_dynamic;

    // A module's own start may compute with its imports, so it is loaded and redirected before Python looks at it. Any
    // interpreter of the process may come here, so this keeps no object. It leaves faults for Python to meet.
    static PyObject* create_redirected(PyObject* self, PyObject* const* args, Py_ssize_t count) {
      PyObject* path = nullptr;
      PyObject* origin = count > 0 ? PyObject_GetAttrString(args[0], "origin") : nullptr;
      if (origin && PyUnicode_FSConverter(origin, &path)) {
        PyObject* ask = PySys_GetObject("getdlopenflags");
        PyObject* flags = ask ? PyObject_CallNoArgs(ask) : PyLong_FromLong(0);
        try {
          if (flags) tc::imports::load_redirected(PyBytes_AS_STRING(path), PyLong_AsLong(flags));
        } catch (const std::bad_alloc&) {
          PyErr_NoMemory();
        }
        Py_XDECREF(flags);
      }
      Py_XDECREF(origin);
      Py_XDECREF(path);
      if (PyErr_ExceptionMatches(PyExc_MemoryError)) return nullptr;
      PyErr_Clear();
      return create_dynamic(self, args, count);
    }

    static bool follow_imports(PyObject* function, bool is_wanted) {
      if (!PyCFunction_Check(function) || PyCFunction_GetFlags(function) != METH_FASTCALL) return false;
      auto* place = reinterpret_cast<CreateDynamic*>(&reinterpret_cast<PyCFunctionObject*>(function)->m_ml->ml_meth);
      if (*place != create_redirected) create_dynamic = *place;
      __atomic_store_n(place, is_wanted ? create_redirected : create_dynamic, __ATOMIC_RELEASE);
      return true;
    }
    """
    bint follow_imports(object function, bint is_wanted)
    bint has_refusals "tc::imports::has_refusals"()


cdef extern from "abi/blas_imports.hpp" namespace "tc::abi":
    void prepare_blas(const native.KernelTable&, const string&, void (*)(void (*)() noexcept) noexcept nogil) except +
    const char* native_blas_fault "tc::abi::blas_fault"() except +
    vector[string] native_users_of_wide_blas "tc::abi::users_of_wide_blas"() except +
    void* blas_replacement(const native.Slot&) noexcept


cdef object CREATE_DYNAMIC = _imp.create_dynamic


def libm_addresses(Kernels kernels not None):
    """Our functions, by the C library's names."""
    return {x.name.decode(): <size_t>x.function for x in native.libm_functions(kernels.table[0])}


cdef void with_gil(void (*work)() noexcept) noexcept nogil:
    with gil:
        work()


def redirect_slots(Kernels kernels not None, bundle):
    """Says whether this system lets us. `bundle` is the path of our OpenBLAS, or None."""
    cdef native.Chooser chooser = NULL
    if bundle is not None:
        prepare_blas(kernels.table[0], os.fsencode(bundle), with_gil)
        chooser = blas_replacement
    return follow_imports(CREATE_DYNAMIC, True) and native.redirect(native.libm_functions(kernels.table[0]), chooser)


def blas_fault(Kernels kernels not None, bundle):
    """Loads our OpenBLAS, and says why it cannot be used; or gives None."""
    prepare_blas(kernels.table[0], os.fsencode(bundle), with_gil)
    cdef const char* fault = native_blas_fault()
    return None if fault == NULL else fault.decode()


def users_of_wide_blas():
    return [os.fsdecode(<bytes>path) for path in native_users_of_wide_blas()]


def restore_slots():
    follow_imports(CREATE_DYNAMIC, False)
    native.restore()


def has_refused_libraries():
    return has_refusals()


def refused_libraries():
    return [os.fsdecode(<bytes>path) for path in native.refusals()]
