// The kernels' side of scaled_product.hpp: its partial results in vectors, and their multiplication.
#pragma once

#include "simd/arithmetic.hpp"

namespace tc::TC_ISA {

// A value of type T that is to be a factor, and a partial result of such values.
template <class T>
struct Factor {};
template <class T>
struct ScaledPartial {};

template <class T>
constexpr bool kIsFloating<ScaledPartial<T>> = true;

template <class T>
constexpr bool kIsFactor = false;
template <class T>
constexpr bool kIsFactor<Factor<T>> = true;

// Both lanes of a complex value hold its exponent.
template <class V>
struct ScaledVector {
  using Exponents = Vec<i64, kCount<V> * sizeof(i64)>;

  V plain, significand;
  Exponents exponent;
};

template <int Bits, class V>
TC_INLINE ScaledVector<V> exchange(const ScaledVector<V>& v) {
  i64 exponents[kCount<V>];
  for (int i = 0; i < kCount<V>; ++i) exponents[i] = v.exponent[i ^ Bits];
  ScaledVector<V> result = {exchange<Bits>(v.plain), exchange<Bits>(v.significand), {}};
  __builtin_memcpy(&result.exponent, exponents, sizeof exponents);
  return result;
}

// Scales each significand by the power of two that takes a normal one into [2, 4).
template <class T, class V>
TC_INLINE ScaledVector<V> normalised(ScaledVector<V> v) {
  using M = Mask<V>;
  constexpr int kFractionBits = sizeof(Element<V>) == 4 ? 23 : 52;
  constexpr int kBias = sizeof(Element<V>) == 4 ? 127 : 1023;
  M field = M(v.significand) >> kFractionBits & (2 * kBias + 1);
  if constexpr (kIsComplex<T>) field = field > exchange<1>(field) ? field : exchange<1>(field);
  field = field < 1 ? splat<M>(1) : field;
  field = field > 2 * kBias ? splat<M>(2 * kBias) : field;
  v.significand *= V((2 * kBias + 1 - field) << kFractionBits);
  v.exponent += __builtin_convertvector(field - (kBias + 1), typename ScaledVector<V>::Exponents);
  return v;
}

struct ScaledProduct {
  template <class Partial>
  static TC_INLINE VectorFor<Partial> apply(const VectorFor<Partial>& a, const VectorFor<Partial>& b) {
    using T = typename Lanes<Partial>::Value;
    return normalised<T>(VectorFor<Partial>{Product::apply<T>(a.plain, b.plain),
                                            Multiply::apply<T>(a.significand, b.significand), a.exponent + b.exponent});
  }

  template <class Partial>
  static TC_INLINE VectorFor<Partial> identity() {
    VectorFor<Partial> one = {};
    one.plain = constant<typename Lanes<Partial>::Value>(1);
    one.significand = one.plain;
    return one;
  }
};

// A value that is absent reads as 1.
template <class T>
struct Lanes<Factor<T>> {
  using Plain = Lanes<T>;
  using Value = typename Plain::Wide;
  using Wide = ScaledPartial<Value>;
  using V = ScaledVector<typename Plain::V>;
  static constexpr int parts = Plain::parts;
  static constexpr Index size = Plain::size, count = Plain::count;

  static TC_INLINE V scaled(typename Plain::V v) { return normalised<Value>(V{v, v, typename V::Exponents{}}); }
  static TC_INLINE V read(const char* p) { return scaled(Plain::read(p)); }
  static TC_INLINE V read(const char* p, Index n) {
    return scaled(first_lanes<typename Plain::V>(n * parts) ? Plain::read(p, n) : constant<Value>(1));
  }
};

template <class T>
struct Lanes<ScaledPartial<T>> {
  using Value = T;
  using Wide = ScaledPartial<T>;
  using V = ScaledVector<VectorFor<T>>;
  using Real = Element<VectorFor<T>>;
  static constexpr int parts = Lanes<T>::parts;
  static constexpr Index size = 2 * Lanes<T>::size + sizeof(i64), count = Lanes<T>::count;

  static TC_INLINE V read(const char* p, Index n = count) {
    // GCC takes a vector that is filled lane by lane for uninitialised.
    Real plain[count * parts] = {}, significands[count * parts] = {};
    i64 exponents[count * parts] = {};
    for (Index lane = 0; lane < n * parts; ++lane) {
      const char* partial = p + lane / parts * size;
      plain[lane] = load<Real>(partial + lane % parts * sizeof(Real));
      significands[lane] = load<Real>(partial + (parts + lane % parts) * sizeof(Real));
      exponents[lane] = load<i64>(partial + 2 * parts * sizeof(Real));
    }
    V v = {};
    __builtin_memcpy(&v.plain, plain, sizeof plain);
    __builtin_memcpy(&v.significand, significands, sizeof significands);
    __builtin_memcpy(&v.exponent, exponents, sizeof exponents);
    return v;
  }

  static TC_INLINE void write(char* p, const V& v, Index n = count) {
    for (Index lane = 0; lane < n * parts; ++lane) {
      char* partial = p + lane / parts * size;
      store<Real>(partial + lane % parts * sizeof(Real), v.plain[lane]);
      store<Real>(partial + (parts + lane % parts) * sizeof(Real), v.significand[lane]);
      store<i64>(partial + 2 * parts * sizeof(Real), v.exponent[lane]);
    }
  }
};

}  // namespace tc::TC_ISA
