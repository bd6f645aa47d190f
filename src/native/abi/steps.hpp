// The steps of a generated body for one value that no operator spells. tools/generate/scalars.py writes the calls.
#pragma once

#include <cstdint>

namespace tc::TC_ISA {

template <class To, class From>
To bit_cast(From value) {
  To result;
  __builtin_memcpy(&result, &value, sizeof result);
  return result;
}

// A float's bits in the first lane of a vector. Taking them to an integer register and back would take longer than
// the few steps on them do, and the caller waits for a function's whole chain.
using Bits32 [[gnu::vector_size(16)]] = std::uint32_t;
using Bits64 [[gnu::vector_size(16)]] = std::uint64_t;
using Floats [[gnu::vector_size(16)]] = float;
using Doubles [[gnu::vector_size(16)]] = double;

inline Bits32 in_lane(float x) { return Bits32(Floats{x, x, x, x}); }
inline Bits64 in_lane(double x) { return Bits64(Doubles{x, x}); }
inline float from_lane(Bits32 bits) { return Floats(bits)[0]; }
inline double from_lane(Bits64 bits) { return Doubles(bits)[0]; }

inline float absolute(float x) { return __builtin_fabsf(x); }
inline double absolute(double x) { return __builtin_fabs(x); }
inline float root(float x) { return __builtin_sqrtf(x); }
inline double root(double x) { return __builtin_sqrt(x); }
inline float rounded_down(float x) { return __builtin_floorf(x); }
inline double rounded_down(double x) { return __builtin_floor(x); }
inline float fused(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
inline double fused(double a, double b, double c) { return __builtin_fma(a, b, c); }

// A count that is too large shifts every bit out. The bodies shift signed values only by less.
template <class T>
T shifted_left(T x, T count) {
  return count < static_cast<T>(8 * sizeof(T)) ? x << count : 0;
}

template <class T>
T shifted_right(T x, T count) {
  return count < static_cast<T>(8 * sizeof(T)) ? x >> count : 0;
}

template <class T>
T choose(bool condition, T chosen, T other) {
  return condition ? chosen : other;
}

}  // namespace tc::TC_ISA
