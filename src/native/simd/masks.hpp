// Masks of bytes as bits, and the instructions that move lanes by such bits.
#pragma once

#include "simd/lanes.hpp"

namespace tc::TC_ISA {

// Bit i is set if byte i of 64 is not zero.
TC_INLINE u64 true_bytes(const char* p) {
#if defined(__AVX512BW__) && !defined(TC_EMULATED)
  return _mm512_test_epi8_mask(load<__m512i>(p), load<__m512i>(p));
#elif defined(__AVX2__) && !defined(TC_EMULATED)
  const auto half = [](const char* q) {
    return static_cast<u32>(_mm256_movemask_epi8(__m256i(load<Vec<u8> >(q) != 0)));
  };
  return half(p) | u64{half(p + 32)} << 32;
#else
  u64 bits = 0;
  TC_UNROLL for (int part = 0; part < 4; ++part) {
    using Pair = Vec<u64, 16>;
    const Pair marks = Pair(load<Vec<u8, 16> >(p + 16 * part) != 0) & 0x8040201008040201;
    // The multiplication adds up a word's bytes in its highest.
    TC_UNROLL for (int i = 0; i < 2; ++i) bits |= marks[i] * 0x0101010101010101 >> 56 << (16 * part + 8 * i);
  }
  return bits;
#endif
}

#if defined(__AVX512F__) && !defined(TC_EMULATED)
#define TC_LANE_MASKS

// The lanes of `Size` bytes whose bits are set come first.
template <Index Size>
TC_INLINE Vec<u64> compress(Vec<u64> v, u32 bits) {
  return Vec<u64>(Size == 4 ? _mm512_mask_compress_epi32(__m512i(v), static_cast<__mmask16>(bits), __m512i(v))
                            : _mm512_mask_compress_epi64(__m512i(v), static_cast<__mmask8>(bits), __m512i(v)));
}

// The first lanes go to those whose bits are set.
template <Index Size>
TC_INLINE Vec<u64> expand(Vec<u64> v, u32 bits) {
  return Vec<u64>(Size == 4 ? _mm512_mask_expand_epi32(__m512i(v), static_cast<__mmask16>(bits), __m512i(v))
                            : _mm512_mask_expand_epi64(__m512i(v), static_cast<__mmask8>(bits), __m512i(v)));
}

// The memory of the other lanes is not touched.
template <Index Size>
TC_INLINE void store_where(char* p, Vec<u64> v, u32 bits) {
  if (Size == 4) return _mm512_mask_storeu_epi32(p, static_cast<__mmask16>(bits), __m512i(v));
  _mm512_mask_storeu_epi64(p, static_cast<__mmask8>(bits), __m512i(v));
}
#endif

}  // namespace tc::TC_ISA
