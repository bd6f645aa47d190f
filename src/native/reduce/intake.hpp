// What the statistics take of each value. Most are element types of their own, which do their work as they are loaded.
// formula/statistics.py defines the same arithmetic for every device.
#pragma once

#include "simd/arithmetic.hpp"

namespace tc::TC_ISA {

// A value, or 0 in place of NaN.
template <class Real>
struct Number {};

template <class Real>
struct Lanes<Number<Real>> : PlainLanes<Real, Real, 1> {
  using V = Vec<Real>;

  static TC_INLINE V clean(V v) { return v == v ? v : V{}; }
  static TC_INLINE V read(const char* p) { return clean(Lanes<Real>::read(p)); }
  static TC_INLINE V read(const char* p, Index n) { return clean(Lanes<Real>::read(p, n)); }
};

// 1 for NaN and 0 for a number, as a double, whose sums are exact.
template <class Real>
struct Gap {};

template <class T>
constexpr bool kIsGap = false;
template <class Real>
constexpr bool kIsGap<Gap<Real>> = true;

template <class Real>
struct Lanes<Gap<Real>> {
  using Wide = double;
  using V = Vec<double>;
  static constexpr int parts = 1;
  static constexpr Index size = sizeof(Real), count = kCount<V>;
  using Stored = Vec<Real, count * size>;

  static TC_INLINE V mark(Stored stored) {
    const V v = __builtin_convertvector(stored, V);
    return v == v ? V{} : splat<V>(1);
  }
  static TC_INLINE V read(const char* p) { return mark(load<Stored>(p)); }
  static TC_INLINE V read(const char* p, Index n) {
    const Vec<u64> bits = load_first<size>(p, n);
    return mark(load<Stored>(reinterpret_cast<const char*>(&bits)));
  }
};

// A floating value as an integer of the same rank, with -0 below +0. NaN ranks last, and the last rank is stored as
// NaN.
template <class Real, bool Largest>
struct Rank {};

template <class Real, bool Largest>
struct Lanes<Rank<Real, Largest>> {
  using Wide = Rank<Real, Largest>;
  using Integer = std::conditional_t<sizeof(Real) == 4, i32, i64>;
  using V = Vec<Integer>;
  using Plain = Lanes<Real>;
  static constexpr int parts = 1;
  static constexpr Index size = Plain::size, count = Plain::count;

  static TC_INLINE V last() { return Extreme<Largest>::template identity<Integer>(); }
  // It is its own inverse.
  static TC_INLINE V reorder(V bits) { return bits < 0 ? bits ^ Minimum::identity<Integer>() : bits; }
  static TC_INLINE V rank(Vec<Real> v) { return v == v ? reorder(V(v)) : last(); }
  static TC_INLINE V read(const char* p) { return rank(Plain::read(p)); }
  static TC_INLINE V read(const char* p, Index n) { return rank(Plain::read(p, n)); }
  static TC_INLINE void write(char* p, V v) { Plain::write(p, Vec<Real>(reorder(v))); }
  static TC_INLINE void write(char* p, V v, Index n) { Plain::write(p, Vec<Real>(reorder(v)), n); }
};

template <bool Largest>
struct FirstRank : Extreme<Largest> {
  template <class T>
  static TC_INLINE VectorFor<T> identity() {
    return Lanes<T>::last();
  }
};

// |value - centre|^2, with each step rounded. For a complex value, both parts of the result hold it.
template <class T, bool SkipsNaN, class V>
TC_INLINE V squared_deviation(V value, V centre) {
  V deviation = value - centre;
  if constexpr (SkipsNaN) deviation = value == value ? deviation : V{};
  const V square = deviation * deviation;
  if constexpr (kIsComplex<T>) {
    return square + exchange<1>(square);
  } else {
    return square;
  }
}

}  // namespace tc::TC_ISA
