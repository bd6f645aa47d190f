// The functions that stand in for indexing an array. Most keys are integers or slices, which must get to NumPy at once.
#pragma once

#include <Python.h>
#include <numpy/ndarraytypes.h>

#include "accelerator/compiled/invocation.hpp"

namespace tc::accelerator {

// indexing.pyx sets these. The functions return NotImplemented to pass a call on.
static PyTypeObject* array_type;
static PyObject* (*on_read)(PyObject* x, PyObject* key);
static PyObject* (*on_write)(PyObject* x, PyObject* key, PyObject* value);
static void *numpys_read, *numpys_write;

inline PyObject* read_by_array(PyObject* x, PyObject* key) {
  PyObject* const result = on_read(x, key);
  if (result != Py_NotImplemented) return result;
  Py_DECREF(result);
  return reinterpret_cast<binaryfunc>(numpys_read)(x, key);
}

static PyObject* read_entry(PyObject* x, PyObject* key) {
  PyObject* const first = PyTuple_CheckExact(key) && PyTuple_GET_SIZE(key) ? PyTuple_GET_ITEM(key, 0) : key;
  if (__builtin_expect(Py_TYPE(first) == array_type, 0)) return read_by_array(x, key);
  return reinterpret_cast<binaryfunc>(numpys_read)(x, key);
}

// Whether a key may name more than one element.
inline bool names_many(PyObject* x, PyObject* key) {
  const int ndim = PyArray_NDIM(reinterpret_cast<PyArrayObject*>(x));
  if (!PyTuple_CheckExact(key))
    return PyLong_CheckExact(key) ? ndim > 1 : Py_TYPE(key) == array_type || PySlice_Check(key) || key == Py_Ellipsis;
  for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(key); ++i) {
    if (PySlice_Check(PyTuple_GET_ITEM(key, i))) return true;
  }
  return PyTuple_GET_SIZE(key) != ndim;
}

static int write_entry(PyObject* x, PyObject* key, PyObject* value) {
  if (value && names_many(x, key)) {
    PyObject* const result = on_write(x, key, value);
    if (!result) {
      hide_our_frames();
      return -1;
    }
    const bool is_done = result != Py_NotImplemented;
    Py_DECREF(result);
    if (is_done) return 0;
  }
  return reinterpret_cast<objobjargproc>(numpys_write)(x, key, value);
}

// The operator goes through the type's slot, and the method through its wrapper.
inline void find_places(PyObject* wrapper, bool writes, void** places[2]) {
  PyMappingMethods* const slots = array_type->tp_as_mapping;
  places[0] =
      writes ? reinterpret_cast<void**>(&slots->mp_ass_subscript) : reinterpret_cast<void**>(&slots->mp_subscript);
  places[1] = &reinterpret_cast<PyWrapperDescrObject*>(wrapper)->d_wrapped;
}

}  // namespace tc::accelerator
