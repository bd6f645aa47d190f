// With single_part.hpp, the reference for what every instruction set's header provides, in plain C++.
#pragma once

#include "view.hpp"

namespace tc::TC_ISA {
constexpr Index kVectorBytes = 16;
constexpr int kTileVectors = 2;   // The width of a product's register tile.
constexpr bool kIsTuned = false;  // Whether special cases that only add speed are worth compiling.
constexpr const char* kByteProducts = "plain multiply-add";
}  // namespace tc::TC_ISA

#include "simd/single_part.hpp"

namespace tc::TC_ISA {

// Without an instruction, each lane is a call of the C library. Inlining those gains nothing and slows the build.
#ifdef __FP_FAST_FMA
#define TC_FMA TC_INLINE
#else
#define TC_FMA [[maybe_unused, gnu::noinline]] static
#endif

TC_FMA Vec<float> fma(Vec<float> a, Vec<float> b, Vec<float> c) {
  for (int i = 0; i < 4; ++i) c[i] = __builtin_fmaf(a[i], b[i], c[i]);
  return c;
}

TC_FMA Vec<double> fma(Vec<double> a, Vec<double> b, Vec<double> c) {
  for (int i = 0; i < 2; ++i) c[i] = __builtin_fma(a[i], b[i], c[i]);
  return c;
}

// As `fma`, but the compiler chooses the registers. That suits all code but a microkernel's.
template <class V>
TC_INLINE V fma_anywhere(V a, V b, V c) {
  return fma(a, b, c);
}

// A double has enough digits for the root of a float to round as if once.
template <class V>
TC_INLINE V sqrt(V v) {
  for (int i = 0; i < kCount<V>; ++i) v[i] = static_cast<Element<V>>(__builtin_sqrt(v[i]));
  return v;
}

template <class V>
TC_INLINE V floor(V v) {
  for (int i = 0; i < kCount<V>; ++i) v[i] = static_cast<Element<V>>(__builtin_floor(v[i]));
  return v;
}

TC_INLINE HalfVec<u64> low_half(Vec<u64> v) { return HalfVec<u64>{v[0]}; }
TC_INLINE HalfVec<u64> high_half(Vec<u64> v) { return HalfVec<u64>{v[1]}; }
TC_INLINE Vec<u64> from_low_half(HalfVec<u64> v) { return Vec<u64>{v[0], 0}; }

TC_INLINE bool any(Vec<u64> v) { return (v[0] | v[1]) != 0; }

TC_INLINE Vec<i16> widen(HalfVec<i8> v) { return __builtin_convertvector(v, Vec<i16>); }
TC_INLINE Vec<i16> widen(HalfVec<u8> v) { return __builtin_convertvector(v, Vec<i16>); }
TC_INLINE Vec<u32> widen(HalfVec<u16> v) { return __builtin_convertvector(v, Vec<u32>); }

// The values must fit.
TC_INLINE HalfVec<u16> narrow(Vec<u32> v) { return __builtin_convertvector(v, HalfVec<u16>); }

TC_INLINE Vec<float> from_float16(HalfVec<u16> halves) {
  const Vec<u32> bits = widen(halves), shifted = (bits & 0x7fff) << 13;
  // Moving the exponent's bias from 15 to 127 is a multiplication, which also normalises subnormals.
  const Vec<u32> finite = Vec<u32>(Vec<float>(shifted) * 0x1p112f);
  return Vec<float>((shifted >= 0x0f800000 ? shifted | 0x7f800000 : finite) | (bits & 0x8000) << 16);
}

TC_INLINE HalfVec<u16> to_float16(Vec<float> v) {
  const Vec<u32> bits = Vec<u32>(v), size = bits & 0x7fffffff;
  const Vec<u32> normal = (size - 0x38000000 + 0xfff + (size >> 13 & 1)) >> 13;
  // The spacing of float32 above 0.5 is that of subnormal float16, so this addition does the rounding.
  const Vec<u32> subnormal = Vec<u32>(Vec<float>(size) + 0.5f) - 0x3f000000;
  Vec<u32> result = size < 0x38800000 ? subnormal : normal;
  result = size >= 0x47800000 ? splat<Vec<u32>>(0x7c00) : result;
  result = size > 0x7f800000 ? splat<Vec<u32>>(0x7e00) : result;
  return narrow(result | (bits >> 16 & 0x8000));
}

// Each lane of `sum` gains the products of its two int16 in a and b, wrapping.
TC_INLINE Vec<u32> add_pair_products(Vec<u32> sum, Vec<u32> a, Vec<u32> b) {
  const auto high = [](Vec<u32> v) { return Vec<u32>(Vec<i32>(v) >> 16); };
  return sum + high(a) * high(b) + high(a << 16) * high(b << 16);
}

// The full products of the low 32 bits of each lane.
TC_INLINE Vec<u64> multiply_low_words(Vec<u64> a, Vec<u64> b) { return (a & 0xffffffff) * (b & 0xffffffff); }

}  // namespace tc::TC_ISA
