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

}  // namespace tc::accelerator
