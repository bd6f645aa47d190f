// The vector type. GCC and Clang give it arithmetic, comparisons and `mask ? a : b` on every instruction set, so a
// set's own header holds only what those cannot spell. That header defines kVectorBytes, then includes this file.
#pragma once

#include <type_traits>
#include <utility>

#include "view.hpp"

#define TC_INLINE inline __attribute__((always_inline))
#define TC_LAMBDA __attribute__((always_inline))
#define TC_UNROLL _Pragma("GCC unroll 32")

namespace tc::TC_ISA {

using i8 = std::int8_t;
using u8 = std::uint8_t;
using i16 = std::int16_t;
using u16 = std::uint16_t;
using i32 = std::int32_t;
using u32 = std::uint32_t;
using i64 = std::int64_t;
using u64 = std::uint64_t;
using i128 = __int128_t;
using u128 = __uint128_t;

template <class T, Index Bytes>
struct VectorOf {
  typedef T type __attribute__((vector_size(Bytes)));
};
template <class T, Index Bytes = kVectorBytes>
using Vec = typename VectorOf<T, Bytes>::type;

// As many values of T as a whole vector holds of the type twice its size.
template <class T>
using HalfVec = Vec<T, kVectorBytes / 2>;

template <class V>
using Element = std::decay_t<decltype(V{}[0])>;
template <class V>
using Mask = decltype(V{} == V{});
template <class V>
constexpr int kCount = sizeof(V) / sizeof(Element<V>);

// All access to users' memory goes through these two, which is why no operand has to be aligned.
template <class T>
TC_INLINE T load(const char* p) {
  T value;
  __builtin_memcpy(&value, p, sizeof value);
  return value;
}

template <class T>
TC_INLINE void store(char* p, T value) {
  __builtin_memcpy(p, &value, sizeof value);
}

// Makes the compiler produce `v` in a register at this point, where its own ordering would spill or merge badly.
template <class V>
TC_INLINE V pinned(V v) {
#if defined(__AVX2__) && !defined(TC_EMULATED)
  asm volatile("" : "+v"(v));
#endif
  return v;
}

template <class V, int... I>
TC_INLINE V splat(Element<V> value, std::integer_sequence<int, I...>) {
  return V{(static_cast<void>(I), value)...};
}

template <class V>
TC_INLINE V splat(Element<V> value) {
  return splat<V>(value, std::make_integer_sequence<int, kCount<V>>{});
}

template <class V, int... I>
TC_INLINE V lane_numbers(std::integer_sequence<int, I...>) {
  return V{I...};
}

// True in the first `count` lanes.
template <class V>
TC_INLINE Mask<V> first_lanes(Index count) {
  using M = Mask<V>;
  return lane_numbers<M>(std::make_integer_sequence<int, kCount<V>>{}) < splat<M>(static_cast<Element<M>>(count));
}

template <class Pattern, class V, int... I>
TC_INLINE V shuffle(V a, V b, std::integer_sequence<int, I...>) {
#ifdef __clang__
  return __builtin_shufflevector(a, b, Pattern::source(I, kCount<V>)...);
#else
  return __builtin_shuffle(a, b, Mask<V>{Pattern::source(I, kCount<V>)...});
#endif
}

// Lane i of the result is lane Pattern::source(i, count) of a followed by b.
template <class Pattern, class V>
TC_INLINE V shuffle(V a, V b) {
  return shuffle<Pattern>(a, b, std::make_integer_sequence<int, kCount<V>>{});
}

template <int Bits>
struct XorLanes {
  static constexpr int source(int i, int) { return i ^ Bits; }
};

// Exchanges lanes i and i ^ Bits.
template <int Bits, class V>
TC_INLINE V exchange(V v) {
  return shuffle<XorLanes<Bits>>(v, v);
}

// The first `bytes` of a 16-byte vector, then zeros. For sets that cannot mask a load at this granularity.
TC_INLINE Vec<u64, 16> load_short(const char* p, Index bytes) {
  const u64 low = bytes & 8 ? load<u64>(p) : 0;
  const char* end = p + bytes;
  u64 rest = 0;
  if (bytes & 1) rest = load<u8>(end -= 1);
  if (bytes & 2) rest = rest << 16 | load<u16>(end -= 2);
  if (bytes & 4) rest = rest << 32 | load<u32>(end - 4);
  if (bytes & 16) return load<Vec<u64, 16>>(p);
  return bytes & 8 ? Vec<u64, 16>{low, rest} : Vec<u64, 16>{rest, 0};
}

TC_INLINE void store_short(char* p, Vec<u64, 16> v, Index bytes) {
  if (bytes & 16) return store(p, v);
  u64 rest = v[0];
  if (bytes & 8) {
    store(p, rest);
    p += 8;
    rest = v[1];
  }
  if (bytes & 4) {
    store(p, static_cast<u32>(rest));
    p += 4;
    rest >>= 32;
  }
  if (bytes & 2) {
    store(p, static_cast<u16>(rest));
    p += 2;
    rest >>= 16;
  }
  if (bytes & 1) store(p, static_cast<u8>(rest));
}

}  // namespace tc::TC_ISA
