// The flags by which the processor remembers floating-point exceptions. <cfenv> also saves and loads x87's whole
// state, which takes longer than a small call.
#pragma once

#include <cfenv>
#include <cstdint>

namespace tc {

#if defined(__x86_64__)
using FloatStatus = std::uint32_t;
enum FloatFlag : int { kInvalid = 1, kDivideByZero = 4, kOverflow = 8, kUnderflow = 16 };
inline FloatStatus read_float_status() {
  FloatStatus status;
  asm volatile("stmxcsr %0" : "=m"(status) : : "memory");
  return status;
}
inline void write_float_status(FloatStatus status) { asm volatile("ldmxcsr %0" : : "m"(status) : "memory"); }
#elif defined(__aarch64__)
using FloatStatus = std::uint64_t;
enum FloatFlag : int { kInvalid = 1, kDivideByZero = 2, kOverflow = 4, kUnderflow = 8 };
inline FloatStatus read_float_status() {
  FloatStatus status;
  asm volatile("mrs %0, fpsr" : "=r"(status) : : "memory");
  return status;
}
inline void write_float_status(FloatStatus status) { asm volatile("msr fpsr, %0" : : "r"(status) : "memory"); }
#else
using FloatStatus = int;
enum FloatFlag : int {
  kInvalid = FE_INVALID,
  kDivideByZero = FE_DIVBYZERO,
  kOverflow = FE_OVERFLOW,
  kUnderflow = FE_UNDERFLOW
};
inline FloatStatus read_float_status() { return std::fetestexcept(FE_ALL_EXCEPT); }
inline void write_float_status(FloatStatus status) {
  std::feclearexcept(FE_ALL_EXCEPT);
  std::feraiseexcept(status);
}
#endif

constexpr int kFloatFlags = kInvalid | kDivideByZero | kOverflow | kUnderflow;

// Leaves exactly `flags` raised on this thread, and returns those that were.
inline int exchange_float_flags(int flags) {
  const FloatStatus status = read_float_status();
  const int raised = static_cast<int>(status & kFloatFlags);
  if (raised != flags) write_float_status(status ^ static_cast<FloatStatus>(raised ^ flags));
  return raised;
}

inline void raise_float_flags(int flags) {
  if (flags) write_float_status(read_float_status() | static_cast<FloatStatus>(flags));
}

}  // namespace tc
