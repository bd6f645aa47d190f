// The steps of a generated body that no operator spells. ir/cpp.py writes the calls. A body has as many lanes as one
// vector has of its widest type, so its narrower values are parts of a vector.
#pragma once

#include "simd/arithmetic.hpp"

namespace tc::TC_ISA {

// Complex numbers, as a vector of their real parts and one of their imaginary parts.
template <class V>
struct Parts {
  V re, im;
};

// Calls a function that the instruction set has for whole vectors only.
template <class V, class Function, class... More>
TC_INLINE V on_whole_vectors(Function function, V first, More... more) {
  if constexpr (sizeof(V) == kVectorBytes) {
    return function(first, more...);
  } else {
    using Whole = Vec<Element<V>>;
    const Whole result =
        function(Whole(from_low_half(HalfVec<u64>(first))), Whole(from_low_half(HalfVec<u64>(more)))...);
    return V(low_half(Vec<u64>(result)));
  }
}

template <class V>
TC_INLINE V fused(V a, V b, V c) {
  return on_whole_vectors([](auto... x) TC_LAMBDA { return fma_anywhere(x...); }, a, b, c);
}

template <class V>
TC_INLINE V root(V v) {
  return on_whole_vectors([](auto x) TC_LAMBDA { return sqrt(x); }, v);
}

template <class V>
TC_INLINE V rounded_down(V v) {
  return on_whole_vectors([](auto x) TC_LAMBDA { return floor(x); }, v);
}

template <class V>
TC_INLINE V times(V a, V b) {
  if constexpr (sizeof(V) == kVectorBytes) {
    return Multiply::apply<Element<V>>(a, b);
  } else {
    return a * b;
  }
}

template <class V>
TC_INLINE V least(V a, V b) {
  return Minimum::apply<Element<V>>(a, b);
}

template <class V>
TC_INLINE V greatest(V a, V b) {
  return Maximum::apply<Element<V>>(a, b);
}

template <class V>
TC_INLINE V absolute(V v) {
  if constexpr (std::is_floating_point_v<Element<V>>) {
    return V(Mask<V>(v) & ~Mask<V>(-V{}));
  } else {
    return v < 0 ? V(-Vec<Wrapping<Element<V>>, sizeof(V)>(v)) : v;
  }
}

// C's remainder, which is exact in any library. An integer divisor is neither 0 nor -1.
template <class V>
TC_INLINE V modulo(V a, V b) {
  if constexpr (std::is_floating_point_v<Element<V>>) {
    for (int i = 0; i < kCount<V>; ++i) a[i] = static_cast<Element<V>>(__builtin_fmod(a[i], b[i]));
    return a;
  } else {
    return a % b;
  }
}

// As in NumPy, a count that is negative or too large shifts every bit out.
template <class V>
TC_INLINE V shifted_left(V x, V count) {
  constexpr Element<V> last = 8 * sizeof(Element<V>) - 1;
  return count <= last ? x << (count & last) : V{};
}

template <class V>
TC_INLINE V shifted_right(V x, V count) {
  using Unsigned = Vec<Wrapping<Element<V>>, sizeof(V)>;
  constexpr Element<V> last = 8 * sizeof(Element<V>) - 1;
  const auto fits = Unsigned(count) <= static_cast<Element<Unsigned>>(last);
  const V shifted = x >> (fits ? count : splat<V>(last));
  return std::is_signed_v<Element<V>> ? shifted : fits ? shifted : V{};
}

template <Index Step>
struct EveryNth {
  static constexpr int source(int i, int count) { return i * Step % count; }
};

// The base of a body whose widest type has this size.
template <Index Widest>
struct Body {
  static constexpr Index kLanes = kVectorBytes / Widest;

  template <class T>
  using V = Vec<T, kLanes * sizeof(T)>;

  template <class T, class Number>
  static TC_INLINE V<T> all(Number number) {
    return splat<V<T>>(static_cast<T>(number));
  }

  template <class To, class From>
  static TC_INLINE V<To> convert(From v) {
    return __builtin_convertvector(v, V<To>);
  }

  // A float as an integer, whose range is from `low` up to `beyond`. NaN gives 0.
  template <class To, class From>
  static TC_INLINE V<To> saturate(From v, double low, double beyond) {
    using Real = Element<From>;
    using Sign = std::make_signed_t<To>;
    constexpr To most = static_cast<To>(Wrapping<To>(~Wrapping<To>{0}) >> std::is_signed_v<To>);
    const From bounded = v > static_cast<Real>(low) ? v : all<Real>(low);
    const V<To> inside = convert<To>((v == v) & (v < static_cast<Real>(beyond)) ? bounded : From{});
    return convert<Sign>(v >= static_cast<Real>(beyond)) ? all<To>(most) : inside;
  }

  // A mask as the bytes of bools.
  template <class M>
  static TC_INLINE V<u8> truth(M mask) {
    if constexpr (kVectorBytes == 64 || sizeof(Element<M>) == 1) {
      return convert<u8>(mask) & 1;
    } else {
      // Only AVX-512 narrows lanes in one step, and the compiler would take them one at a time.
      using Bytes = Vec<u8, sizeof(M)>;
      const Bytes packed = shuffle<EveryNth<sizeof(Element<M>)>>(Bytes(mask), Bytes(mask)) & 1;
      return load<V<u8>>(reinterpret_cast<const char*>(&packed));
    }
  }
};

}  // namespace tc::TC_ISA
