// What each reduction's step does to two vectors. T is a loaded type (Lanes<>::Wide). Complex numbers stay interleaved
// here, and get the bits that their bodies in the IR give.
#pragma once

#include "simd/lanes.hpp"

namespace tc::TC_ISA {

template <int Part>
struct RepeatPart {
  static constexpr int source(int i, int) { return i / 2 * 2 + Part; }
};

struct Alternate {
  static constexpr int source(int i, int count) { return i + i % 2 * count; }
};

// For vectors of complex numbers: each number's real or imaginary part in both of its lanes.
template <class V>
TC_INLINE V reals(V v) {
  return shuffle<RepeatPart<0>>(v, v);
}

template <class V>
TC_INLINE V imaginaries(V v) {
  return shuffle<RepeatPart<1>>(v, v);
}

// The real parts of `re` with the imaginary parts of `im`.
template <class V>
TC_INLINE V make_complex(V re, V im) {
  return shuffle<Alternate>(re, im);
}

template <class V>
TC_INLINE V with_reals_negated(V v) {
  return V(Mask<V>(v) ^ Mask<V>(make_complex(-V{}, V{})));
}

// Completes (a + bi)(c + di) from (ac, ad) and (bc, bd).
template <class V>
TC_INLINE V join_complex_product(V by_real, V by_imaginary) {
  return by_real + with_reals_negated(exchange<1>(by_imaginary));
}

template <class T>
constexpr bool kIsFloating = std::is_floating_point_v<T> || kIsComplex<T>;

// The number `re`, or `re + im i`, in every lane.
template <class T, class Scalar>
TC_INLINE VectorFor<T> constant(Scalar re, Scalar im = 0) {
  using V = VectorFor<T>;
  if constexpr (sizeof(T) == 16) {
    return static_cast<T>(re);
  } else if constexpr (kIsComplex<T>) {
    return make_complex(splat<V>(static_cast<Element<V>>(re)), splat<V>(static_cast<Element<V>>(im)));
  } else {
    return splat<V>(static_cast<Element<V>>(re));
  }
}

struct Add {
  template <class T, class V>
  static TC_INLINE V apply(V a, V b) {
    if constexpr (std::is_same_v<T, Bool>) {
      return a | b;
    } else {
      return a + b;
    }
  }
  template <class T>
  static TC_INLINE VectorFor<T> identity() {
    return VectorFor<T>{};
  }
};

struct Multiply {
  template <class T, class V>
  static TC_INLINE V apply(V a, V b) {
    if constexpr (std::is_same_v<T, Bool>) {
      return a & b;
    } else if constexpr (kIsComplex<T>) {
      // Most of the shuffling falls on b, which in a dot product is a weight that many values share.
      return a * reals(b) + exchange<1>(a) * with_reals_negated(imaginaries(b));
    } else if constexpr (sizeof(T) == 1 && kVectorBytes > 16) {
      // x86 multiplies no bytes, and the compiler would widen them and shuffle them back.
      const Vec<u16> x = Vec<u16>(a), y = Vec<u16>(b);
      return V((x * y & 0xff) | (x >> 8) * (y & 0xff00));
    } else {
      return a * b;
    }
  }
};

// Multiplication as a reduction uses it. A complex factor of exactly 1 is skipped, because multiplying by it turns an
// infinity into NaN, and lanes that hold no value would then change the result.
struct Product {
  template <class T, class V>
  static TC_INLINE V apply(V a, V b) {
    const V product = Multiply::apply<T>(a, b);
    if constexpr (kIsComplex<T>) {
      const Mask<V> one = Mask<V>(identity<T>()), a_one = Mask<V>(a) == one, b_one = Mask<V>(b) == one;
      return (a_one & exchange<1>(a_one)) ? b : (b_one & exchange<1>(b_one)) ? a : product;
    } else {
      return product;
    }
  }
  template <class T>
  static TC_INLINE VectorFor<T> identity() {
    return constant<T>(1);
  }
};

// The maximum or minimum. NaN wins, and -0 is below +0, so the result does not depend on the operands' order.
template <bool Largest>
struct Extreme {
  template <class V>
  static TC_INLINE auto beats(V a, V b) {
    if constexpr (Largest) {
      return a > b;
    } else {
      return a < b;
    }
  }

  template <class T, class V>
  static TC_INLINE V apply(V a, V b) {
    if constexpr (kIsComplex<T>) {
      using M = Mask<V>;
      // Values decide first, real part before imaginary. Among equal numbers the signs of their zeros do.
      const M wins = beats(a, b), ties = a == b, tied = reals(ties) & imaginaries(ties);
      const M sign_wins = beats(M(a), M(b)), nan = (a != a) | (b != b);
      const M by_value = reals(wins) | (reals(ties) & imaginaries(wins));
      const M by_sign = reals(sign_wins) | (reals(M(a) == M(b)) & imaginaries(sign_wins));
      return V(M((by_value | (tied & by_sign)) ? a : b) | nan | exchange<1>(nan));
    } else if constexpr (kIsFloating<T>) {
      using M = Mask<V>;
      // The two picks differ only for zeros of both signs and for NaN.
      const M one = M(beats(a, b) ? a : b), other = M(beats(b, a) ? b : a);
      if constexpr (Largest) {
        const M sign = M(-V{});
        return V((one | other) ^ ((one ^ other) & sign));
      } else {
        return V(one | other);
      }
    } else {
      return beats(a, b) ? a : b;
    }
  }

  template <class T>
  static TC_INLINE VectorFor<T> identity() {
    if constexpr (kIsFloating<T>) {
      const double worst = Largest ? -__builtin_inf() : __builtin_inf();
      return constant<T>(worst, worst);
    } else if constexpr (std::is_same_v<T, Bool>) {
      return constant<T>(!Largest);
    } else {
      constexpr T lowest = T(-1) < T(0) ? static_cast<T>(u128{1} << (8 * sizeof(T) - 1)) : T(0);
      return constant<T>(Largest ? lowest : static_cast<T>(~lowest));
    }
  }
};

using Maximum = Extreme<true>;
using Minimum = Extreme<false>;

struct And {
  template <class T, class V>
  static TC_INLINE V apply(V a, V b) {
    return a & b;
  }
  template <class T>
  static TC_INLINE VectorFor<T> identity() {
    return constant<T>(std::is_same_v<T, Bool> ? 1 : -1);
  }
};

struct Or : Add {
  template <class T, class V>
  static TC_INLINE V apply(V a, V b) {
    return a | b;
  }
};

struct Xor : Add {
  template <class T, class V>
  static TC_INLINE V apply(V a, V b) {
    return a ^ b;
  }
};

// One term of a dot product. Real terms are fused; a complex term is rounded before it is added.
template <class T, class V>
TC_INLINE V add_product(V sum, V a, V b) {
  if constexpr (std::is_floating_point_v<T>) {
    return fma(a, b, sum);
  } else {
    return Add::apply<T>(sum, Multiply::apply<T>(a, b));
  }
}

}  // namespace tc::TC_ISA
