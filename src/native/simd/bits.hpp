// Operations on the bits of a vector that the compilers cannot spell well by themselves.
#pragma once

#include "simd/lanes.hpp"

namespace tc::TC_ISA {

// Bit i is set if lane i of a comparison's result is.
template <class M>
TC_INLINE u32 lane_bits(M mask) {
  [[maybe_unused]] constexpr bool is_narrow = sizeof(Element<M>) == 4;
#if defined(__AVX512DQ__) && !defined(TC_EMULATED)
  return is_narrow ? _mm512_movepi32_mask(__m512i(mask)) : _mm512_movepi64_mask(__m512i(mask));
#elif defined(__AVX2__) && !defined(TC_EMULATED)
  return static_cast<u32>(is_narrow ? _mm256_movemask_ps(__m256(mask)) : _mm256_movemask_pd(__m256d(mask)));
#else
  u32 bits = 0;
  TC_UNROLL for (int i = 0; i < kCount<M>; ++i) bits |= static_cast<u32>(mask[i]) & u32{1} << i;
  return bits;
#endif
}

// How many bits of each byte are set.
TC_INLINE Vec<u8> bits_in_bytes(Vec<u8> v) {
#if defined(__AVX2__) && !defined(TC_EMULATED)
  const auto look_up = [](Vec<u8> nibbles) TC_LAMBDA {
    alignas(16) static constexpr char kCounts[] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
#ifdef __AVX512BW__
    return Vec<u8>(_mm512_shuffle_epi8(__m512i(load_parts(kCounts, 0)), __m512i(nibbles)));
#else
    return Vec<u8>(_mm256_shuffle_epi8(__m256i(load_parts(kCounts, 0)), __m256i(nibbles)));
#endif
  };
  return look_up(v & 15) + look_up(Vec<u8>(Vec<u32>(v) >> 4) & 15);
#elif defined(TC_BY_LANE)
  return Vec<u8>(vcntq_u8(uint8x16_t(v)));
#else
  Vec<u32> x = Vec<u32>(v);
  x -= x >> 1 & 0x55555555;
  x = (x & 0x33333333) + (x >> 2 & 0x33333333);
  return Vec<u8>((x + (x >> 4)) & 0x0f0f0f0f);
#endif
}

#ifdef __AVX512VPOPCNTDQ__
TC_INLINE Vec<u32> bits_in_words(Vec<u32> v) { return Vec<u32>(_mm512_popcnt_epi32(__m512i(v))); }
#endif

}  // namespace tc::TC_ISA
