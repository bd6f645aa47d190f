// What the real and the complex functions of libm.hpp share.
#pragma once

#include <cmath>
#include <limits>

#include "abi/libm.hpp"
#include "abi/scalars.hpp"
#include "runtime/float_flags.hpp"
#include "runtime/float_mode.hpp"

namespace tc::abi {

inline ScalarTable scalars;

// It is passed and returned as C's complex type is.
template <class T>
struct Parts {
  T re, im;
};

template <class T>
T compute(MapOp op, T a, T b = 0) {
  if constexpr (sizeof(T) == sizeof(float)) {
    return scalars.float32[op](a, b);
  } else {
    return scalars.float64[op](a, b);
  }
}

// While it lives, arithmetic has the default mode. At its end, only the flags that it has been told of are new.
class Quiet {
 public:
  Quiet() : flags_(static_cast<int>(read_float_status() & kFloatFlags)) {}
  ~Quiet() { exchange_float_flags(flags_); }
  void raise(int flags) { flags_ |= flags; }

 private:
  DefaultFloatMode mode_;
  int flags_;
};

// The compiler knows nothing of modes and flags, and would move arithmetic out of a Quiet's life.
template <class T>
T pinned(T value) {
  asm volatile("" : "+m"(value) : : "memory");
  return value;
}

template <class Function>
imports::Replacement named(const char* name, Function* function) {
  return {name, reinterpret_cast<void*>(function)};
}

std::vector<imports::Replacement> complex_functions(const KernelTable& kernels);

}  // namespace tc::abi
