// NEON, and its dot product where TC_BYTE_DOT is set. generic.hpp says what each function means.
#pragma once

#include <arm_neon.h>

#include "view.hpp"

namespace tc::TC_ISA {
constexpr Index kVectorBytes = 16;
constexpr int kTileVectors = 4;
constexpr bool kIsTuned = true;
}  // namespace tc::TC_ISA

#include "simd/single_part.hpp"

namespace tc::TC_ISA {

TC_INLINE Vec<float> fma(Vec<float> a, Vec<float> b, Vec<float> c) { return vfmaq_f32(c, a, b); }
TC_INLINE Vec<double> fma(Vec<double> a, Vec<double> b, Vec<double> c) { return vfmaq_f64(c, a, b); }

// These multiply by one lane of `a`, which saves loading and spreading each value. With the intrinsics, GCC would
// reorder a microkernel until its accumulators spill.
#define TC_BY_LANE

template <int Lane>
TC_INLINE Vec<float> add_by_lane(Vec<float> sum, Vec<float> a, Vec<float> b) {
  asm volatile("fmla %0.4s, %2.4s, %1.s[%3]" : "+w"(sum) : "w"(a), "w"(b), "i"(Lane));
  return sum;
}

template <int Lane>
TC_INLINE Vec<double> add_by_lane(Vec<double> sum, Vec<double> a, Vec<double> b) {
  asm volatile("fmla %0.2d, %2.2d, %1.d[%3]" : "+w"(sum) : "w"(a), "w"(b), "i"(Lane));
  return sum;
}

TC_INLINE Vec<float> fma_anywhere(Vec<float> a, Vec<float> b, Vec<float> c) { return fma(a, b, c); }
TC_INLINE Vec<double> fma_anywhere(Vec<double> a, Vec<double> b, Vec<double> c) { return fma(a, b, c); }
TC_INLINE Vec<float> sqrt(Vec<float> v) { return vsqrtq_f32(v); }
TC_INLINE Vec<double> sqrt(Vec<double> v) { return vsqrtq_f64(v); }
TC_INLINE Vec<float> floor(Vec<float> v) { return vrndmq_f32(v); }
TC_INLINE Vec<double> floor(Vec<double> v) { return vrndmq_f64(v); }

TC_INLINE HalfVec<u64> low_half(Vec<u64> v) { return HalfVec<u64>(vget_low_u64(uint64x2_t(v))); }
TC_INLINE HalfVec<u64> high_half(Vec<u64> v) { return HalfVec<u64>(vget_high_u64(uint64x2_t(v))); }
TC_INLINE Vec<u64> from_low_half(HalfVec<u64> v) { return Vec<u64>(vcombine_u64(uint64x1_t(v), vdup_n_u64(0))); }

TC_INLINE bool any(Vec<u64> v) { return vmaxvq_u32(uint32x4_t(v)) != 0; }

TC_INLINE Vec<i16> widen(HalfVec<i8> v) { return Vec<i16>(vmovl_s8(int8x8_t(v))); }
TC_INLINE Vec<i16> widen(HalfVec<u8> v) { return Vec<i16>(vmovl_u8(uint8x8_t(v))); }
TC_INLINE Vec<u32> widen(HalfVec<u16> v) { return Vec<u32>(vmovl_u16(uint16x4_t(v))); }
TC_INLINE HalfVec<u16> narrow(Vec<u32> v) { return HalfVec<u16>(vmovn_u32(uint32x4_t(v))); }

TC_INLINE Vec<float> from_float16(HalfVec<u16> v) { return vcvt_f32_f16(float16x4_t(v)); }
TC_INLINE HalfVec<u16> to_float16(Vec<float> v) { return HalfVec<u16>(vcvt_f16_f32(v)); }

TC_INLINE Vec<u32> add_pair_products(Vec<u32> sum, Vec<u32> a, Vec<u32> b) {
  const int16x8_t x = int16x8_t(a), y = int16x8_t(b);
  return sum + vpaddq_u32(uint32x4_t(vmull_s16(vget_low_s16(x), vget_low_s16(y))), uint32x4_t(vmull_high_s16(x, y)));
}

TC_INLINE Vec<u64> multiply_low_words(Vec<u64> a, Vec<u64> b) {
  return Vec<u64>(vmull_u32(vmovn_u64(uint64x2_t(a)), vmovn_u64(uint64x2_t(b))));
}

#ifdef TC_BYTE_DOT
constexpr const char* kByteProducts = "NEON dotprod";
constexpr DType kLeftBytes = kInt8;

TC_INLINE Vec<u32> add_quad_products(Vec<u32> sum, Vec<u32> a, Vec<u32> b) {
  return Vec<u32>(vdotq_s32(int32x4_t(sum), int8x16_t(a), int8x16_t(b)));
}

template <int Lane>
TC_INLINE Vec<u32> add_by_lane(Vec<u32> sum, Vec<u32> quads, Vec<u32> b) {
  asm volatile("sdot %0.4s, %2.16b, %1.4b[%3]" : "+w"(sum) : "w"(quads), "w"(b), "i"(Lane));
  return sum;
}
#else
constexpr const char* kByteProducts = "smull";
#endif

}  // namespace tc::TC_ISA
