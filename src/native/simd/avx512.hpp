// AVX-512 F, BW, DQ and VL, and VNNI where TC_BYTE_DOT is set. generic.hpp says what each function means.
#pragma once

#ifndef TC_EMULATED
// GCC 12 warns of the deliberately undefined vectors inside its own intrinsics.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <immintrin.h>
#pragma GCC diagnostic pop
#endif

#include "view.hpp"

namespace tc::TC_ISA {
constexpr Index kVectorBytes = 64;
constexpr int kTileVectors = 4;
constexpr bool kIsTuned = true;
}  // namespace tc::TC_ISA

#include "simd/vector.hpp"

namespace tc::TC_ISA {

TC_INLINE Vec<float> fma(Vec<float> a, Vec<float> b, Vec<float> c) { return _mm512_fmadd_ps(a, b, c); }
TC_INLINE Vec<double> fma(Vec<double> a, Vec<double> b, Vec<double> c) { return _mm512_fmadd_pd(a, b, c); }

TC_INLINE Vec<float> fma_anywhere(Vec<float> a, Vec<float> b, Vec<float> c) { return fma(a, b, c); }
TC_INLINE Vec<double> fma_anywhere(Vec<double> a, Vec<double> b, Vec<double> c) { return fma(a, b, c); }
TC_INLINE Vec<float> sqrt(Vec<float> v) { return _mm512_sqrt_ps(v); }
TC_INLINE Vec<double> sqrt(Vec<double> v) { return _mm512_sqrt_pd(v); }
TC_INLINE Vec<float> floor(Vec<float> v) { return _mm512_floor_ps(v); }
TC_INLINE Vec<double> floor(Vec<double> v) { return _mm512_floor_pd(v); }

TC_INLINE u64 first_bytes(Index bytes) { return bytes < 64 ? (u64{1} << bytes) - 1 : ~u64{0}; }

template <Index Size>
TC_INLINE Vec<u64> load_first(const char* p, Index count) {
  return Vec<u64>(_mm512_maskz_loadu_epi8(first_bytes(count * Size), p));
}

template <Index Size>
TC_INLINE void store_first(char* p, Vec<u64> v, Index count) {
  _mm512_mask_storeu_epi8(p, first_bytes(count * Size), __m512i(v));
}

TC_INLINE Vec<u64> load_parts(const char* p, Index stride) {
  __m512i v = _mm512_castsi128_si512(load<__m128i>(p));
  v = _mm512_inserti32x4(v, load<__m128i>(p + stride), 1);
  v = _mm512_inserti32x4(v, load<__m128i>(p + 2 * stride), 2);
  return Vec<u64>(_mm512_inserti32x4(v, load<__m128i>(p + 3 * stride), 3));
}

TC_INLINE void stream(char* p, Vec<u64> v) { _mm512_stream_si512(reinterpret_cast<__m512i*>(p), __m512i(v)); }
TC_INLINE void finish_streams() { _mm_sfence(); }

TC_INLINE HalfVec<u64> low_half(Vec<u64> v) { return HalfVec<u64>(_mm512_castsi512_si256(__m512i(v))); }
TC_INLINE HalfVec<u64> high_half(Vec<u64> v) { return HalfVec<u64>(_mm512_extracti64x4_epi64(__m512i(v), 1)); }

TC_INLINE Vec<u64> from_low_half(HalfVec<u64> v) {
  return Vec<u64>(_mm512_inserti64x4(_mm512_setzero_si512(), __m256i(v), 0));
}

TC_INLINE bool any(Vec<u64> v) { return _mm512_test_epi64_mask(__m512i(v), __m512i(v)) != 0; }

TC_INLINE Vec<i16> widen(HalfVec<i8> v) { return Vec<i16>(_mm512_cvtepi8_epi16(__m256i(v))); }
TC_INLINE Vec<i16> widen(HalfVec<u8> v) { return Vec<i16>(_mm512_cvtepu8_epi16(__m256i(v))); }
TC_INLINE Vec<u32> widen(HalfVec<u16> v) { return Vec<u32>(_mm512_cvtepu16_epi32(__m256i(v))); }
TC_INLINE HalfVec<u16> narrow(Vec<u32> v) { return HalfVec<u16>(_mm512_cvtepi32_epi16(__m512i(v))); }

TC_INLINE Vec<float> from_float16(HalfVec<u16> v) { return _mm512_cvtph_ps(__m256i(v)); }
TC_INLINE HalfVec<u16> to_float16(Vec<float> v) { return HalfVec<u16>(_mm512_cvtps_ph(v, _MM_FROUND_TO_NEAREST_INT)); }

TC_INLINE Vec<u64> multiply_low_words(Vec<u64> a, Vec<u64> b) {
  return Vec<u64>(_mm512_mul_epu32(__m512i(a), __m512i(b)));
}

#ifdef TC_BYTE_DOT
constexpr const char* kByteProducts = "AVX-512 VNNI";
constexpr DType kLeftBytes = kUInt8;

TC_INLINE Vec<u32> add_pair_products(Vec<u32> sum, Vec<u32> a, Vec<u32> b) {
  return Vec<u32>(_mm512_dpwssd_epi32(__m512i(sum), __m512i(a), __m512i(b)));
}

TC_INLINE Vec<u32> add_quad_products(Vec<u32> sum, Vec<u32> a, Vec<u32> b) {
  return Vec<u32>(_mm512_dpbusd_epi32(__m512i(sum), __m512i(a), __m512i(b)));
}
#else
constexpr const char* kByteProducts = "vpmaddwd";

TC_INLINE Vec<u32> add_pair_products(Vec<u32> sum, Vec<u32> a, Vec<u32> b) {
  return sum + Vec<u32>(_mm512_madd_epi16(__m512i(a), __m512i(b)));
}
#endif

}  // namespace tc::TC_ISA
