// A multiplication of 64-bit lanes in one instruction, for the sets that have one.
#pragma once

#include "simd/lanes.hpp"

#ifdef __AVX512DQ__
#define TC_WIDE_MULTIPLY

namespace tc::TC_ISA {

// Some Intel cores make this instruction wait for the old value of its destination, unless that has just been cleared.
TC_INLINE Vec<u64> add_wide_product(Vec<u64> sum, Vec<u64> a, Vec<u64> b) {
  Vec<u64> product;
  asm("vpxord %0, %0, %0\n\tvpmullq %2, %1, %0" : "=&v"(product) : "v"(a), "v"(b));
  return sum + product;
}

}  // namespace tc::TC_ISA
#endif
