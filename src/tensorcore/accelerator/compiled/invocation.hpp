// What all the functions that stand in for NumPy's share.
#pragma once

#include <Python.h>

namespace tc::accelerator {

// The ways in which CPython passes arguments.
enum Convention : int { kVector, kFastWithNames, kFast, kTupleWithNames, kTuple, kConventions };

// A call as it arrived. It has either `args` and `names`, or `tuple` and `dict`.
struct Invocation {
  int hook;
  Convention convention;
  PyObject* self;
  PyObject* const* args;
  std::size_t count_and_flag;
  PyObject* names;
  PyObject* tuple;
  PyObject* dict;
};

// A thread that finds the new function in `place` must also find all that was stored for it.
inline void redirect(void** place, void* function) { __atomic_store_n(place, function, __ATOMIC_RELEASE); }

// A lost count could undo a probe's, and so fail the check of a hook.
inline void count_reached(Py_ssize_t* count) { __atomic_fetch_add(count, 1, __ATOMIC_RELAXED); }

// This one is on the path of every small call, which pays for an atomic addition only where there is no GIL.
inline void count_taken(Py_ssize_t* count) {
#ifdef Py_GIL_DISABLED
  __atomic_fetch_add(count, 1, __ATOMIC_RELAXED);
#else
  ++*count;
#endif
}

inline bool is_errstates_error() {
  return PyErr_ExceptionMatches(PyExc_FloatingPointError) || PyErr_ExceptionMatches(PyExc_Warning);
}

// An error that np.errstate asked for is NumPy's, so its traceback has none of our frames.
inline void hide_our_frames() {
  if (!is_errstates_error()) return;
  PyObject *type, *value, *traceback;
  PyErr_Fetch(&type, &value, &traceback);
  Py_XDECREF(traceback);
  PyErr_Restore(type, value, nullptr);
}

}  // namespace tc::accelerator
