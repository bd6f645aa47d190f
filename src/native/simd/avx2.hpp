// AVX2 with FMA and F16C, and AVX-VNNI where TC_BYTE_DOT is set. generic.hpp says what each function means.
#pragma once

#ifndef TC_EMULATED
#include <immintrin.h>
#endif

#include "view.hpp"

namespace tc::TC_ISA {
constexpr Index kVectorBytes = 32;
constexpr int kTileVectors = 2;
constexpr bool kIsTuned = true;
}  // namespace tc::TC_ISA

#include "simd/vector.hpp"

namespace tc::TC_ISA {

#ifdef TC_EMULATED
TC_INLINE Vec<float> fma(Vec<float> a, Vec<float> b, Vec<float> c) { return _mm256_fmadd_ps(a, b, c); }
TC_INLINE Vec<double> fma(Vec<double> a, Vec<double> b, Vec<double> c) { return _mm256_fmadd_pd(a, b, c); }
#else
// With the intrinsic, GCC is free to leave the result in a factor's register. A microkernel's accumulators then wander
// through the 16 registers until one of them spills, which costs a tenth of the speed.
TC_INLINE Vec<float> fma(Vec<float> a, Vec<float> b, Vec<float> c) {
  asm("vfmadd231ps %2, %1, %0" : "+x"(c) : "x"(a), "x"(b));
  return c;
}

TC_INLINE Vec<double> fma(Vec<double> a, Vec<double> b, Vec<double> c) {
  asm("vfmadd231pd %2, %1, %0" : "+x"(c) : "x"(a), "x"(b));
  return c;
}
#endif

TC_INLINE Vec<float> fma_anywhere(Vec<float> a, Vec<float> b, Vec<float> c) { return _mm256_fmadd_ps(a, b, c); }
TC_INLINE Vec<double> fma_anywhere(Vec<double> a, Vec<double> b, Vec<double> c) { return _mm256_fmadd_pd(a, b, c); }
TC_INLINE Vec<float> sqrt(Vec<float> v) { return _mm256_sqrt_ps(v); }
TC_INLINE Vec<double> sqrt(Vec<double> v) { return _mm256_sqrt_pd(v); }
TC_INLINE Vec<float> floor(Vec<float> v) { return _mm256_floor_ps(v); }
TC_INLINE Vec<double> floor(Vec<double> v) { return _mm256_floor_pd(v); }

TC_INLINE HalfVec<u64> low_half(Vec<u64> v) { return HalfVec<u64>(_mm256_castsi256_si128(__m256i(v))); }
TC_INLINE HalfVec<u64> high_half(Vec<u64> v) { return HalfVec<u64>(_mm256_extracti128_si256(__m256i(v), 1)); }

TC_INLINE Vec<u64> join(HalfVec<u64> low, HalfVec<u64> high) {
  return Vec<u64>(_mm256_inserti128_si256(_mm256_castsi128_si256(__m128i(low)), __m128i(high), 1));
}

TC_INLINE Vec<u64> from_low_half(HalfVec<u64> v) { return join(v, HalfVec<u64>{}); }

template <Index Size>
TC_INLINE Vec<u64> load_first(const char* p, Index count) {
  const Index bytes = count * Size;
  if constexpr (Size >= 4) {
    return Vec<u64>(_mm256_maskload_ps(reinterpret_cast<const float*>(p), __m256i(first_lanes<Vec<u32>>(bytes / 4))));
  } else {
    return bytes > 16 ? join(load<HalfVec<u64>>(p), load_short(p + 16, bytes - 16))
                      : from_low_half(load_short(p, bytes));
  }
}

// In pieces, because a masked store takes tens of cycles on AMD's cores.
template <Index Size>
TC_INLINE void store_first(char* p, Vec<u64> v, Index count) {
  const Index bytes = count * Size;
  if (bytes <= 16) return store_short(p, low_half(v), bytes);
  store(p, low_half(v));
  store_short(p + 16, high_half(v), bytes - 16);
}

TC_INLINE Vec<u64> load_parts(const char* p, Index stride) {
  return join(load<HalfVec<u64>>(p), load<HalfVec<u64>>(p + stride));
}

TC_INLINE void stream(char* p, Vec<u64> v) { _mm256_stream_si256(reinterpret_cast<__m256i*>(p), __m256i(v)); }
TC_INLINE void finish_streams() { _mm_sfence(); }

TC_INLINE bool any(Vec<u64> v) { return !_mm256_testz_si256(__m256i(v), __m256i(v)); }

TC_INLINE Vec<i16> widen(HalfVec<i8> v) { return Vec<i16>(_mm256_cvtepi8_epi16(__m128i(v))); }
TC_INLINE Vec<i16> widen(HalfVec<u8> v) { return Vec<i16>(_mm256_cvtepu8_epi16(__m128i(v))); }
TC_INLINE Vec<u32> widen(HalfVec<u16> v) { return Vec<u32>(_mm256_cvtepu16_epi32(__m128i(v))); }

TC_INLINE HalfVec<u16> narrow(Vec<u32> v) {
  return HalfVec<u16>(_mm_packus_epi32(__m128i(low_half(Vec<u64>(v))), __m128i(high_half(Vec<u64>(v)))));
}

TC_INLINE Vec<float> from_float16(HalfVec<u16> v) { return _mm256_cvtph_ps(__m128i(v)); }
TC_INLINE HalfVec<u16> to_float16(Vec<float> v) { return HalfVec<u16>(_mm256_cvtps_ph(v, _MM_FROUND_TO_NEAREST_INT)); }

TC_INLINE Vec<u64> multiply_low_words(Vec<u64> a, Vec<u64> b) {
  return Vec<u64>(_mm256_mul_epu32(__m256i(a), __m256i(b)));
}

#ifdef TC_BYTE_DOT
constexpr const char* kByteProducts = "AVX-VNNI";
constexpr DType kLeftBytes = kUInt8;

TC_INLINE Vec<u32> add_pair_products(Vec<u32> sum, Vec<u32> a, Vec<u32> b) {
  return Vec<u32>(_mm256_dpwssd_avx_epi32(__m256i(sum), __m256i(a), __m256i(b)));
}

TC_INLINE Vec<u32> add_quad_products(Vec<u32> sum, Vec<u32> a, Vec<u32> b) {
  return Vec<u32>(_mm256_dpbusd_avx_epi32(__m256i(sum), __m256i(a), __m256i(b)));
}
#else
constexpr const char* kByteProducts = "vpmaddwd";

TC_INLINE Vec<u32> add_pair_products(Vec<u32> sum, Vec<u32> a, Vec<u32> b) {
  return sum + Vec<u32>(_mm256_madd_epi16(__m256i(a), __m256i(b)));
}
#endif

}  // namespace tc::TC_ISA
