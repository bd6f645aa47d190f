// C functions to put in the place of NumPy's.
//
// None of the places that we hook has room for a closure, so each hook gets functions of its own, which only add its
// number to their arguments.
#pragma once

#include <Python.h>
#include <numpy/ndarraytypes.h>

#include <utility>

#include "accelerator/compiled/invocation.hpp"

namespace tc::accelerator {

constexpr int kMostCallHooks = 256, kMostLoopHooks = 256;

// hooks.pyx sets these two as it loads. The first returns NotImplemented to pass a call on. The second may leave an
// exception for NumPy's caller to see.
static PyObject* (*on_call)(const Invocation*);
static int (*on_loop)(int hook, char** operands, const npy_intp* extents, const npy_intp* steps, void* data);

// For each hook, the function whose place its entry has taken.
static void* originals[kMostCallHooks];

// These are methods that only make a view of an array in C order, which is so quick that our look would show.
static bool skips_dense[kMostCallHooks];

using FastWithNames = PyObject* (*)(PyObject*, PyObject* const*, Py_ssize_t, PyObject*);
using Fast = PyObject* (*)(PyObject*, PyObject* const*, Py_ssize_t);

inline PyObject* pass_on(const Invocation* call) {
  void* function = originals[call->hook];
  const auto count = static_cast<Py_ssize_t>(call->count_and_flag);
  switch (call->convention) {
    case kVector:
      return reinterpret_cast<vectorcallfunc>(function)(call->self, call->args, call->count_and_flag, call->names);
    case kFastWithNames:
      return reinterpret_cast<FastWithNames>(function)(call->self, call->args, count, call->names);
    case kFast:
      return reinterpret_cast<Fast>(function)(call->self, call->args, count);
    case kTupleWithNames:
      return reinterpret_cast<PyCFunctionWithKeywords>(function)(call->self, call->tuple, call->dict);
    default:
      return reinterpret_cast<PyCFunction>(function)(call->self, call->tuple);
  }
}

// In a finaliser at exit, nothing can be imported and our modules may have been cleared. NumPy then gets the call.
inline bool forgive_at_exit() {
  if (Py_IsInitialized() || is_errstates_error()) return false;
  PyErr_Clear();
  return true;
}

__attribute__((noinline)) static PyObject* answer(const Invocation& call) {
  if (skips_dense[call.hook] && PyArray_IS_C_CONTIGUOUS(reinterpret_cast<PyArrayObject*>(call.self)))
    return pass_on(&call);
  PyObject* result = on_call(&call);
  if (!result && forgive_at_exit()) result = Py_NewRef(Py_NotImplemented);
  if (!result) hide_our_frames();
  if (result != Py_NotImplemented) return result;
  Py_DECREF(result);
  result = pass_on(&call);
  // NumPy does not expect one of its loops to fail, and may return as if ours had not.
  if (result && PyErr_Occurred()) Py_CLEAR(result);
  return result;
}

template <int Hook>
struct Entries {
  static PyObject* vector(PyObject* self, PyObject* const* args, std::size_t count, PyObject* names) {
    const Invocation call = {Hook, kVector, self, args, count, names, nullptr, nullptr};
    return answer(call);
  }
  static PyObject* fast_with_names(PyObject* self, PyObject* const* args, Py_ssize_t count, PyObject* names) {
    const Invocation call = {Hook,  kFastWithNames, self,   args, static_cast<std::size_t>(count),
                             names, nullptr,        nullptr};
    return answer(call);
  }
  static PyObject* fast(PyObject* self, PyObject* const* args, Py_ssize_t count) {
    const Invocation call = {Hook, kFast, self, args, static_cast<std::size_t>(count), nullptr, nullptr, nullptr};
    return answer(call);
  }
  static PyObject* tuple_with_names(PyObject* self, PyObject* tuple, PyObject* dict) {
    const Invocation call = {Hook, kTupleWithNames, self, nullptr, 0, nullptr, tuple, dict};
    return answer(call);
  }
  static PyObject* tuple(PyObject* self, PyObject* tuple) {
    const Invocation call = {Hook, kTuple, self, nullptr, 0, nullptr, tuple, nullptr};
    return answer(call);
  }
  static void loop(char** operands, const npy_intp* extents, const npy_intp* steps, void* data) {
    on_loop(Hook, operands, extents, steps, data);
  }
};

template <class Function>
void* address_of(Function* function) {
  return reinterpret_cast<void*>(function);
}

template <int... Hook>
void* call_entry(int hook, Convention convention, std::integer_sequence<int, Hook...>) {
  static void* const entries[][kConventions] = {
      {address_of(Entries<Hook>::vector), address_of(Entries<Hook>::fast_with_names), address_of(Entries<Hook>::fast),
       address_of(Entries<Hook>::tuple_with_names), address_of(Entries<Hook>::tuple)}...};
  return entries[hook][convention];
}

template <int... Hook>
void* loop_entry(int hook, std::integer_sequence<int, Hook...>) {
  static void* const entries[] = {address_of(Entries<Hook>::loop)...};
  return entries[hook];
}

inline void* call_entry(int hook, Convention convention) {
  return call_entry(hook, convention, std::make_integer_sequence<int, kMostCallHooks>{});
}

inline void* loop_entry(int hook) { return loop_entry(hook, std::make_integer_sequence<int, kMostLoopHooks>{}); }

// The pointer through which `callable` is called, or null if it has none that we know.
inline void** place_of(PyObject* callable, Convention* convention) {
  PyMethodDef* definition = nullptr;
  if (PyCFunction_CheckExact(callable)) definition = reinterpret_cast<PyCFunctionObject*>(callable)->m_ml;
  if (Py_IS_TYPE(callable, &PyMethodDescr_Type))
    definition = reinterpret_cast<PyMethodDescrObject*>(callable)->d_method;
  if (!definition) {
    // The interpreter runs a Python function without looking at its pointer.
    if (PyFunction_Check(callable) || !PyVectorcall_Function(callable)) return nullptr;
    *convention = kVector;
    return reinterpret_cast<void**>(reinterpret_cast<char*>(callable) + Py_TYPE(callable)->tp_vectorcall_offset);
  }
  constexpr int kFlags[kConventions] = {-1, METH_FASTCALL | METH_KEYWORDS, METH_FASTCALL, METH_VARARGS | METH_KEYWORDS,
                                        METH_VARARGS};
  for (int known = 0; known < kConventions; ++known) {
    if (definition->ml_flags != kFlags[known]) continue;
    *convention = static_cast<Convention>(known);
    return reinterpret_cast<void**>(&definition->ml_meth);
  }
  return nullptr;
}

}  // namespace tc::accelerator
