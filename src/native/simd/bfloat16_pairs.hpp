// AVX-512 BF16.
#pragma once

#include "simd/lanes.hpp"

namespace tc::TC_ISA {

// Two FMAs in each lane: first of the two high halves of a and b, then of the low ones. Subnormals count as zero.
TC_INLINE Vec<float> add_bfloat16_products(Vec<float> sum, Vec<float> a, Vec<float> b) {
  return _mm512_dpbf16_ps(sum, __m512bh(a), __m512bh(b));
}

}  // namespace tc::TC_ISA
