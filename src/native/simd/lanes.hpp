// How each element type sits in a vector. The build names the instruction set: TC_ISA is its namespace and
// TC_ISA_HEADER its header.
#pragma once

#include TC_ISA_HEADER

namespace tc::TC_ISA {

struct Bool {};
struct Float16 {};
struct BFloat16 {};
template <class Real>
struct Complex {};

template <class T>
constexpr bool kIsComplex = false;
template <class Real>
constexpr bool kIsComplex<Complex<Real>> = true;

// `Parts` neighbouring lanes of Scalar make one value.
template <class T, class Scalar, int Parts>
struct PlainLanes {
  using Wide = T;  // The type of the values once they are loaded.
  using V = Vec<Scalar>;
  static constexpr int parts = Parts;
  static constexpr Index size = sizeof(Scalar) * Parts, count = kVectorBytes / size;

  static TC_INLINE V read(const char* p) { return load<V>(p); }
  static TC_INLINE V read(const char* p, Index n) { return V(load_first<size>(p, n)); }
  static TC_INLINE V repeat(const char* p) {
    if constexpr (Parts == 1) {
      return splat<V>(load<Scalar>(p));
    } else if constexpr (size == 8) {
      return V(splat<Vec<u64>>(load<u64>(p)));
    } else {
      return V(load_parts(p, 0));
    }
  }
  static TC_INLINE void write(char* p, V v) { store(p, v); }
  static TC_INLINE void write(char* p, V v, Index n) { store_first<size>(p, Vec<u64>(v), n); }
};

template <class T>
struct Lanes : PlainLanes<T, T, 1> {};

template <class Real>
struct Lanes<Complex<Real>> : PlainLanes<Complex<Real>, Real, 2> {};

// A bool array that is a view of other bytes may hold any non-zero value for true.
template <>
struct Lanes<Bool> : PlainLanes<Bool, u8, 1> {
  static TC_INLINE V clean(V v) { return V(v != 0) & 1; }
  static TC_INLINE V read(const char* p) { return clean(PlainLanes::read(p)); }
  static TC_INLINE V read(const char* p, Index n) { return clean(PlainLanes::read(p, n)); }
  static TC_INLINE V repeat(const char* p) { return clean(PlainLanes::repeat(p)); }
};

TC_INLINE Vec<float> decode(Float16, HalfVec<u16> v) { return from_float16(v); }
TC_INLINE HalfVec<u16> encode(Float16, Vec<float> v) { return to_float16(v); }
TC_INLINE Vec<float> decode(BFloat16, HalfVec<u16> v) { return Vec<float>(widen(v) << 16); }

TC_INLINE HalfVec<u16> encode(BFloat16, Vec<float> v) {
  const Vec<u32> bits = Vec<u32>(v);
  return narrow((v != v ? bits | 0x400000 : bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

// The 16-bit floats are float32 while they are in a vector.
template <class T>
struct HalfLanes {
  using Wide = float;
  using V = Vec<float>;
  static constexpr int parts = 1;
  static constexpr Index size = 2, count = kVectorBytes / 4;

  static TC_INLINE V read(const char* p) { return decode(T{}, load<HalfVec<u16>>(p)); }
  static TC_INLINE V read(const char* p, Index n) { return decode(T{}, HalfVec<u16>(low_half(load_first<2>(p, n)))); }
  static TC_INLINE V repeat(const char* p) { return decode(T{}, splat<HalfVec<u16>>(load<u16>(p))); }
  static TC_INLINE void write(char* p, V v) { store(p, encode(T{}, v)); }
  static TC_INLINE void write(char* p, V v, Index n) {
    store_first<2>(p, from_low_half(HalfVec<u64>(encode(T{}, v))), n);
  }
};

template <>
struct Lanes<Float16> : HalfLanes<Float16> {};
template <>
struct Lanes<BFloat16> : HalfLanes<BFloat16> {};

// No CPU has lanes of 128 bits, so these "vectors" are single values.
template <class T>
struct SingleLane {
  using Wide = T;
  using V = T;
  static constexpr int parts = 1;
  static constexpr Index size = sizeof(T), count = 1;

  static TC_INLINE V read(const char* p, Index = 1) { return load<T>(p); }
  static TC_INLINE void write(char* p, V v, Index = 1) { store(p, v); }
};

template <>
struct Lanes<i128> : SingleLane<i128> {};
template <>
struct Lanes<u128> : SingleLane<u128> {};

template <class T>
using VectorFor = typename Lanes<T>::V;

// An element type together with its place in the kernel table.
template <class T, DType D>
struct Typed {
  using type = T;
  static constexpr DType dtype = D;
};

template <class Visit>
void for_each_real(Visit visit) {
  visit(Typed<Float16, kFloat16>{});
  visit(Typed<BFloat16, kBFloat16>{});
  visit(Typed<float, kFloat32>{});
  visit(Typed<double, kFloat64>{});
}

template <class Visit>
void for_each_inexact(Visit visit) {
  for_each_real(visit);
  visit(Typed<Complex<float>, kComplex64>{});
  visit(Typed<Complex<double>, kComplex128>{});
}

template <class Visit>
void for_each_integer(Visit visit) {
  visit(Typed<i8, kInt8>{});
  visit(Typed<u8, kUInt8>{});
  visit(Typed<i16, kInt16>{});
  visit(Typed<u16, kUInt16>{});
  visit(Typed<i32, kInt32>{});
  visit(Typed<u32, kUInt32>{});
  visit(Typed<i64, kInt64>{});
  visit(Typed<u64, kUInt64>{});
}

// The type in which arithmetic on T wraps. Signed and unsigned integers share kernels through it.
template <class T>
using Wrapping = std::make_unsigned_t<T>;

}  // namespace tc::TC_ISA
