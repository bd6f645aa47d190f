// The three places where we come between Python and a code object. None adds a frame to the stack.
#pragma once

#include <cstring>

#include "accelerator/source/frames.hpp"

namespace tc::source {

// Gives the code to run in place of a module's, as a new reference; or null with an exception.
inline PyObject* (*substitute)(PyObject* code, PyObject* globals);
// The same for what a function's `__code__` shows.
inline PyObject* (*reveal)(PyObject* function, PyObject* code);

// ---- `exec` runs every imported module, that of `-m`, and IPython's cells.

using Exec = PyObject* (*)(PyObject*, PyObject* const*, Py_ssize_t, PyObject*);
inline Exec plain_exec;

inline PyObject* exec_substitute(PyObject* self, PyObject* const* args, Py_ssize_t count, PyObject* names) {
  const bool is_module = !names && (count == 2 || (count == 3 && args[2] == args[1])) && PyCode_Check(args[0]) &&
                         PyDict_CheckExact(args[1]);
  if (!is_module) return plain_exec(self, args, count, names);
  PyObject* const given[] = {substitute(args[0], args[1]), args[1]};
  if (!given[0]) return nullptr;
  PyObject* result = plain_exec(self, given, 2, nullptr);
  Py_DECREF(given[0]);
  return result;
}

inline void follow_exec(PyObject* exec, bool is_wanted) {
  if (!PyCFunction_Check(exec) || PyCFunction_GetFlags(exec) != (METH_FASTCALL | METH_KEYWORDS)) return;
  auto* place = reinterpret_cast<Exec*>(&reinterpret_cast<PyCFunctionObject*>(exec)->m_ml->ml_meth);
  if (*place != exec_substitute) plain_exec = *place;
  *place = is_wanted ? exec_substitute : plain_exec;
}

// ---- Python runs a script without `exec`, so we evaluate its frames until the script's comes.

#ifdef TC_KNOWS_FRAMES
inline PyObject* main_globals;  // Borrowed, since the program's files are closed only when it is freed.

inline PyObject* evaluate_substitute(PyThreadState* thread, Frame* frame, int is_throw) {
  const bool is_main = globals_of(frame) == main_globals;
  // With `-m`, the main module comes through `exec`.
  if (is_main) _PyInterpreterState_SetEvalFrameFunc(thread->interp, _PyEval_EvalFrameDefault);
  if (!is_main || is_throw || running_frame()) return _PyEval_EvalFrameDefault(thread, frame, is_throw);
  PyObject* code = substitute(code_of(frame), main_globals);
  if (!code || code == code_of(frame)) {
    Py_XDECREF(code);
    return _PyEval_EvalFrameDefault(thread, frame, !code);
  }
  // Only the interpreter knows how to dispose of a frame. It does so at once for one that starts with an exception.
  PyErr_SetNone(PyExc_GeneratorExit);
  _PyEval_EvalFrameDefault(thread, frame, 1);
  PyErr_Clear();
  PyObject* result = PyEval_EvalCode(code, main_globals, main_globals);
  Py_DECREF(code);
  return result;
}

inline void await_script(PyObject* globals) {
  PyInterpreterState* interpreter = PyInterpreterState_Get();
  if (_PyInterpreterState_GetEvalFrameFunc(interpreter) != _PyEval_EvalFrameDefault) return;
  main_globals = globals;
  _PyInterpreterState_SetEvalFrameFunc(interpreter, evaluate_substitute);
}
#else
inline void await_script(PyObject*) {}
#endif

// ---- `__code__`, which cloudpickle, Numba and `inspect` read.

inline getter plain_code;

inline PyObject* revealed_code(PyObject* function, void* closure) {
  PyObject* code = plain_code(function, closure);
  if (code) Py_SETREF(code, reveal(function, code));
  return code;
}

inline void hide_guards() {
  for (PyGetSetDef* attribute = PyFunction_Type.tp_getset; attribute->name && !plain_code; ++attribute) {
    if (std::strcmp(attribute->name, "__code__") != 0) continue;
    plain_code = attribute->get;
    attribute->get = revealed_code;
  }
}

}  // namespace tc::source
