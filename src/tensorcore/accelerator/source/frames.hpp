// The variables of the running Python frame. This is the only file that knows the interpreter's insides.
//
// Python's own ways to them will not do. Before 3.13 they copy every variable into a dictionary, and from 3.14 they
// keep each overwritten value until the function returns. On a Python that this file does not know, and on one without
// the GIL, kCanCompile is false and nothing here is called.
#pragma once

#include <Python.h>

#if PY_VERSION_HEX < 0x03100000 && !defined(Py_GIL_DISABLED)
#define TC_KNOWS_FRAMES 1
#ifndef Py_BUILD_CORE
#define Py_BUILD_CORE 1
#endif
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
#if PY_VERSION_HEX >= 0x030E0000
#include <internal/pycore_instruments.h>
#include <internal/pycore_interpframe_structs.h>
#else
#include <internal/pycore_frame.h>
#endif
#pragma GCC diagnostic pop
#endif

namespace tc::source {

#ifdef TC_KNOWS_FRAMES
constexpr bool kCanCompile = true;
using Frame = _PyInterpreterFrame;

#if PY_VERSION_HEX >= 0x030E0000
// The low bit says that the reference is not counted, as for an immortal object, or for none.
inline PyObject* object_in(_PyStackRef reference) {
  return reinterpret_cast<PyObject*>(reference.bits & ~uintptr_t{1});
}

inline PyObject* exchange(_PyStackRef& place, PyObject* value) {
  PyObject* former = place.bits & 1 ? nullptr : object_in(place);
  place.bits = reinterpret_cast<uintptr_t>(value) | (_Py_IsImmortal(value) ? 1 : 0);
  return former;
}
#else
template <class Object>
PyObject* object_in(Object* reference) {
  return reinterpret_cast<PyObject*>(reference);
}

inline PyObject* exchange(PyObject*& place, PyObject* value) {
  PyObject* former = place;
  place = value;
  return former;
}
#endif

#if PY_VERSION_HEX >= 0x030D0000
inline Frame* last_frame() { return PyThreadState_Get()->current_frame; }
inline PyObject* code_of(Frame* frame) { return object_in(frame->f_executable); }
#else
inline Frame* last_frame() { return PyThreadState_Get()->cframe->current_frame; }
inline PyObject* code_of(Frame* frame) { return object_in(frame->f_code); }
#endif

#if PY_VERSION_HEX >= 0x030C0000
inline PyObject* function_of(Frame* frame) { return object_in(frame->f_funcobj); }

// Whether a debugger, a profiler or a measurer of coverage is told of what the frame does.
inline bool is_observed(Frame* frame) {
  const auto* monitoring = reinterpret_cast<PyCodeObject*>(code_of(frame))->_co_monitoring;
  if (!monitoring) return false;
  // Python 3.12 leaves the places of the later events uninitialised.
  constexpr int kLocalEvents = 10;
  for (int event = 0; event < kLocalEvents; ++event) {
    if (monitoring->active_monitors.tools[event]) return true;
  }
  return false;
}
#else
inline PyObject* function_of(Frame* frame) { return object_in(frame->f_func); }
inline bool is_observed(Frame*) { return PyThreadState_Get()->c_tracefunc || PyThreadState_Get()->c_profilefunc; }
#endif

// Null where there is none, or only one that the interpreter has pushed for itself.
inline Frame* running_frame() {
  Frame* frame = last_frame();
  return frame && frame->owner <= FRAME_OWNED_BY_FRAME_OBJECT ? frame : nullptr;
}

inline PyObject* globals_of(Frame* frame) { return frame->f_globals; }
inline PyObject* builtins_of(Frame* frame) { return frame->f_builtins; }
inline bool is_generator(Frame* frame) { return frame->owner == FRAME_OWNED_BY_GENERATOR; }

// Null if it is unbound. For a variable that a closure shares, this is the cell.
inline PyObject* read_local(Frame* frame, int index) { return object_in(frame->localsplus[index]); }

inline void write_local(Frame* frame, int index, PyObject* value) {
  Py_XDECREF(exchange(frame->localsplus[index], Py_NewRef(value)));
}

// Whether the program has taken the frame's object, through which it can read the variables after the return.
inline bool is_kept(Frame* frame) { return frame->frame_obj && Py_REFCNT(frame->frame_obj) > 1; }

#else
constexpr bool kCanCompile = false;
struct Frame;

inline Frame* running_frame() { return nullptr; }
inline PyObject* code_of(Frame*) { return nullptr; }
inline PyObject* function_of(Frame*) { return nullptr; }
inline bool is_observed(Frame*) { return true; }
inline PyObject* globals_of(Frame*) { return nullptr; }
inline PyObject* builtins_of(Frame*) { return nullptr; }
inline PyObject* read_local(Frame*, int) { return nullptr; }
inline void write_local(Frame*, int, PyObject*) {}
inline bool is_kept(Frame*) { return true; }
inline bool is_generator(Frame*) { return false; }
#endif

}  // namespace tc::source
