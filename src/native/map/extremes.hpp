// The larger or the smaller of two floating-point numbers, by their bits. Kernels include this, so it is static.
#pragma once

#include <cstdint>

namespace tc {

// It ranks -0 below +0. NumPy's choice between those varies with the CPU.
template <class Bits>
static inline Bits extreme_of(Bits a, Bits b, bool largest, bool skips_nan) {
  constexpr auto kSize = static_cast<Bits>(INT64_MAX >> (64 - 8 * sizeof(Bits)));
  constexpr Bits kInfinity = kSize & ~(kSize >> (sizeof(Bits) == 2 ? 5 : sizeof(Bits) == 4 ? 8 : 11));
  const auto rank = [](Bits x) -> Bits { return x < 0 ? x ^ kSize : x; };
  bool keeps_a = (rank(a) > rank(b)) == largest;
  if ((b & kSize) > kInfinity) keeps_a = skips_nan;
  if ((a & kSize) > kInfinity) keeps_a = !skips_nan;
  return keeps_a ? a : b;
}

}  // namespace tc
