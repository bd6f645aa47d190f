// AVX-512 BF16.
#pragma once

#include "simd/lanes.hpp"

namespace tc::TC_ISA {

// Two FMAs in each lane: first of the two high halves of a and b, then of the low ones. Subnormals count as zero.
TC_INLINE Vec<float> add_bfloat16_products(Vec<float> sum, Vec<float> a, Vec<float> b) {
#if defined(__clang__) && defined(__AVX512BF16__)
  asm("vdpbf16ps %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));  // Clang 16 fails on the intrinsic's operand type.
  return sum;
#else
  return _mm512_dpbf16_ps(sum, __m512bh(a), __m512bh(b));
#endif
}

}  // namespace tc::TC_ISA
