// Stands in for <immintrin.h>, so that the x86 kernels run on a CPU that lacks their instructions. The build includes
// it ahead of each emulated source. SIMDe supplies most intrinsics; those below it lacks or gets wrong.
#pragma once

#define TC_EMULATED
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>
#include <simde/x86/f16c.h>
#include <simde/x86/fma.h>

#include <cstdint>
#include <cstdlib>

// Each source has its own copies, as it does of the kernels. Calls keep the unrolled kernels quick to compile.
#define TC_EMULATION static __attribute__((noinline, unused))

// Only the size of a vector type matters to the templates below.
#pragma GCC diagnostic ignored "-Wignored-attributes"

namespace tc::emulation {

template <class T, int Bytes>
struct Lanes {
  typedef T type __attribute__((vector_size(Bytes)));
};
template <class T, class V>
using As = typename Lanes<T, sizeof(V)>::type;

// SIMDe's masked forms touch the bytes that are masked off, which is the very thing that the kernels must not do.
TC_EMULATION __m512i load_bytes(std::uint64_t mask, const char* p) {
  As<char, __m512i> v{};
  for (; mask; mask &= mask - 1) v[__builtin_ctzll(mask)] = p[__builtin_ctzll(mask)];
  return __m512i(v);
}

TC_EMULATION void store_bytes(char* p, std::uint64_t mask, __m512i v) {
  const auto bytes = As<char, __m512i>(v);
  for (; mask; mask &= mask - 1) p[__builtin_ctzll(mask)] = bytes[__builtin_ctzll(mask)];
}

TC_EMULATION __m256 load_floats(const void* p, __m256i mask) {
  char bytes[32] = {};
  for (int i = 0; i < 8; ++i) {
    if (As<std::int32_t, __m256i>(mask)[i] < 0) __builtin_memcpy(bytes + 4 * i, static_cast<const char*>(p) + 4 * i, 4);
  }
  __m256 v;
  __builtin_memcpy(&v, bytes, sizeof v);
  return v;
}

// The real instruction faults on an address that is not aligned.
template <class V>
TC_EMULATION void stream(void* p, V v) {
  if (reinterpret_cast<std::uintptr_t>(p) % sizeof v) std::abort();
  __builtin_memcpy(p, &v, sizeof v);
}

// Where the host has no instruction of this width, SIMDe may round the product.
template <class T, class V>
TC_EMULATION V fused(V a, V b, V c) {
  const auto x = As<T, V>(a), y = As<T, V>(b);
  auto sum = As<T, V>(c);
  for (unsigned i = 0; i < sizeof(V) / sizeof(T); ++i) {
    if constexpr (sizeof(T) == 4) {
      sum[i] = __builtin_fmaf(x[i], y[i], sum[i]);
    } else {
      sum[i] = __builtin_fma(x[i], y[i], sum[i]);
    }
  }
  return V(sum);
}

// Each 32-bit lane of `sum` gains the products of its parts of a and b, wrapping.
template <class A, class B, class V>
TC_EMULATION V add_products(V sum, V a, V b) {
  const auto x = As<A, V>(a);
  const auto y = As<B, V>(b);
  auto total = As<std::uint32_t, V>(sum);
  for (unsigned i = 0; i < sizeof(V) / sizeof(A); ++i) total[i * sizeof(A) / 4] += x[i] * y[i];
  return V(total);
}

// As Intel's manual has it: the odd element first, and with subnormal operands and results flushed to zero.
TC_EMULATION __m512 add_bfloat16_products(__m512 sum, __m512 a, __m512 b) {
  const auto flushed = [](float x) { return __builtin_fabsf(x) < 0x1p-126f ? x * 0.0f : x; };
  using Words = As<std::uint32_t, __m512>;
  using Floats = As<float, __m512>;
  auto total = Floats(sum);
  for (int shift = 0; shift <= 16; shift += 16) {
    const auto x = Floats(Words(a) << shift & 0xffff0000), y = Floats(Words(b) << shift & 0xffff0000);
    for (int i = 0; i < 16; ++i) total[i] = flushed(__builtin_fmaf(flushed(x[i]), flushed(y[i]), flushed(total[i])));
  }
  return __m512(total);
}

template <class From, class To, class Result, class V>
TC_EMULATION Result convert(V v) {
  using Converted = As<To, Result>;
  return Result(__builtin_convertvector((As<From, V>(v)), Converted));
}

template <class T, class V>
TC_EMULATION V floor(V v) {
  auto x = As<T, V>(v);
  for (unsigned i = 0; i < sizeof(V) / sizeof(T); ++i) x[i] = static_cast<T>(__builtin_floor(x[i]));
  return V(x);
}

TC_EMULATION __m512 from_float16(__m256i v) {
  const __m256 low = _mm256_cvtph_ps(_mm256_castsi256_si128(v)), high = _mm256_cvtph_ps(_mm256_extracti128_si256(v, 1));
  return __m512(_mm512_inserti64x4(_mm512_castsi256_si512(__m256i(low)), __m256i(high), 1));
}

template <int Rounding>
TC_EMULATION __m256i to_float16(__m512 v) {
  const __m256 low = __m256(_mm512_castsi512_si256(__m512i(v))),
               high = __m256(_mm512_extracti64x4_epi64(__m512i(v), 1));
  return _mm256_set_m128i(_mm256_cvtps_ph(high, Rounding), _mm256_cvtps_ph(low, Rounding));
}

}  // namespace tc::emulation

#undef _mm256_dpbusd_avx_epi32
#undef _mm256_dpwssd_avx_epi32
#undef _mm256_fmadd_pd
#undef _mm256_fmadd_ps
#undef _mm256_maskload_ps
#undef _mm256_stream_si256
#undef _mm512_cvtepi32_epi16
#undef _mm512_cvtepu16_epi32
#undef _mm512_cvtepu8_epi16
#undef _mm512_cvtph_ps
#undef _mm512_cvtps_ph
#undef _mm512_dpbf16_ps
#undef _mm512_dpbusd_epi32
#undef _mm512_dpwssd_epi32
#undef _mm512_floor_pd
#undef _mm512_floor_ps
#undef _mm512_fmadd_pd
#undef _mm512_fmadd_ps
#undef _mm512_madd_epi16
#undef _mm512_mask_storeu_epi8
#undef _mm512_maskz_loadu_epi8
#undef _mm512_stream_si512

#define _mm256_dpbusd_avx_epi32 tc::emulation::add_products<std::uint8_t, std::int8_t>
#define _mm256_dpwssd_avx_epi32 tc::emulation::add_products<std::int16_t, std::int16_t>
#define _mm256_fmadd_pd tc::emulation::fused<double>
#define _mm256_fmadd_ps tc::emulation::fused<float>
#define _mm256_maskload_ps tc::emulation::load_floats
#define _mm256_stream_si256 tc::emulation::stream
#define _mm512_cvtepi32_epi16 tc::emulation::convert<std::uint32_t, std::uint16_t, __m256i>
#define _mm512_cvtepu16_epi32 tc::emulation::convert<std::uint16_t, std::uint32_t, __m512i>
#define _mm512_cvtepu8_epi16 tc::emulation::convert<std::uint8_t, std::uint16_t, __m512i>
#define _mm512_cvtph_ps tc::emulation::from_float16
#define _mm512_cvtps_ph(v, rounding) tc::emulation::to_float16<rounding>(v)
#define __m512bh __m512
#define _mm512_dpbf16_ps tc::emulation::add_bfloat16_products
#define _mm512_dpbusd_epi32 tc::emulation::add_products<std::uint8_t, std::int8_t>
#define _mm512_dpwssd_epi32 tc::emulation::add_products<std::int16_t, std::int16_t>
#define _mm512_floor_pd tc::emulation::floor<double>
#define _mm512_floor_ps tc::emulation::floor<float>
#define _mm512_fmadd_pd tc::emulation::fused<double>
#define _mm512_fmadd_ps tc::emulation::fused<float>
#define _mm512_madd_epi16(a, b) _mm512_dpwssd_epi32(__m512i{}, a, b)
#define _mm512_mask_storeu_epi8 tc::emulation::store_bytes
#define _mm512_maskz_loadu_epi8 tc::emulation::load_bytes
#define _mm512_stream_si512 tc::emulation::stream
