// The steps of a generated body that no operator spells. tools/generate/cpp.py writes the calls. A body has as many
// lanes as one vector has of its widest type, so its narrower values are parts of a vector.
#pragma once

#include "simd/arithmetic.hpp"

namespace tc::TC_ISA {

// Complex numbers, as a vector of their real parts and one of their imaginary parts.
template <class V>
struct Parts {
  V re, im;
};

// A long chain of steps leaves the CPU waiting, so a body may take each step for several vectors, its *ways*, before
// the next. AVX2 has the registers for two.
constexpr int kWays = kVectorBytes == 64 ? 4 : 2;

template <class V>
struct Ways {
  V vectors[kWays];

  TC_INLINE V operator[](int way) const { return vectors[way]; }
};

// Defines `name` by an expression in `way`. A lambda for each step would take far longer to compile.
#define TC_STEP(name, ...)                           \
  [[maybe_unused]] Ways<decltype(__VA_ARGS__)> name; \
  TC_UNROLL for (int way = 0; way < kWays; ++way) name.vectors[way] = __VA_ARGS__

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

// x86's own minimum and maximum, which give their second operand if either is NaN.
template <class V>
TC_INLINE V lower_or_second(V a, V b) {
  return a < b ? a : b;
}

template <class V>
TC_INLINE V higher_or_second(V a, V b) {
  return b < a ? a : b;
}

// GCC finds those two instructions only if it knows neither operand.
template <class V>
TC_INLINE V opaque(V v) {
#if defined(__AVX2__) && !defined(TC_EMULATED)
  asm("" : "+v"(v));
#endif
  return v;
}

template <class V>
TC_INLINE V absolute(V v) {
  if constexpr (std::is_floating_point_v<Element<V>>) {
    return V(Mask<V>(v) & ~Mask<V>(-V{}));
  } else {
    return v < 0 ? V(-Vec<Wrapping<Element<V>>, sizeof(V)>(v)) : v;
  }
}

// C's remainder of floats, which is exact in any library.
template <class V>
TC_INLINE V modulo(V a, V b) {
  for (int i = 0; i < kCount<V>; ++i) a[i] = static_cast<Element<V>>(__builtin_fmod(a[i], b[i]));
  return a;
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

// A body out of line, on vectors that may have more or fewer lanes than its own.
template <class Subroutine, class V, class... More>
__attribute__((noinline)) V call(V first, More... more) {
  using Own = typename Subroutine::template V<Element<V>>;
  if constexpr (sizeof(Own) == sizeof(V)) {
    return Subroutine::apply(first, more...);
  } else {
    constexpr Index kBytes = lesser(sizeof(V), sizeof(Own));
    V result;
    _Pragma("GCC unroll 1") for (Index start = 0; start < Index{sizeof(V)}; start += kBytes) {
      const auto piece = [start](const V& whole) TC_LAMBDA {
        Own part{};
        __builtin_memcpy(&part, reinterpret_cast<const char*>(&whole) + start, kBytes);
        return part;
      };
      const Own answer = Subroutine::apply(piece(first), piece(more)...);
      __builtin_memcpy(reinterpret_cast<char*>(&result) + start, &answer, kBytes);
    }
    return result;
  }
}

template <class M>
TC_INLINE bool any_lane(M mask) {
  if constexpr (sizeof(M) == kVectorBytes) {
    return any(Vec<u64>(mask));
  } else {
    return any(from_low_half(HalfVec<u64>(mask)));
  }
}

template <class MaskOf>
TC_INLINE bool any_way(MaskOf mask_of) {
  auto mask = mask_of(0);
  TC_UNROLL for (int way = 1; way < kWays; ++way) mask |= mask_of(way);
  return any_lane(mask);
}

// Where `mask` holds, which is seldom, the subroutine's result takes the place of the ordinary one.
template <class Subroutine, class M, class V, class... Operands>
TC_INLINE V rarely(bool is_needed, M mask, V ordinary, Operands... operands) {
  if (__builtin_expect(!is_needed, 1) || !any_lane(mask)) return ordinary;
  return mask ? call<Subroutine>(operands...) : ordinary;
}

template <Index Step>
struct EveryNth {
  static constexpr int source(int i, int count) { return i * Step % count; }
};

template <Index Size>
using Word =
    std::conditional_t<Size == 1, u8, std::conditional_t<Size == 2, u16, std::conditional_t<Size == 4, u32, u64>>>;

// The base of a body whose widest type has this size.
template <Index Widest>
struct Body {
  static constexpr Index kLanes = kVectorBytes / Widest;
  static constexpr int way = 0;  // TC_STEP finds its type by this.

  template <class T>
  using V = Vec<T, kLanes * sizeof(T)>;

  template <class T, class Number>
  static TC_INLINE V<T> all(Number number) {
    return splat<V<T>>(static_cast<T>(number));
  }

  // GCC's own conversion of a vector works on halves, or even on single lanes, so most cases are spelled out.
  template <class To, class From>
  static TC_INLINE V<To> convert(From v) {
    using Source = Element<From>;
    if constexpr (kVectorBytes > 16 &&
                  (sizeof(To) > sizeof(Source) || (kVectorBytes == 64 && sizeof(To) < sizeof(Source)))) {
      return lane_by_lane<To>(v, std::make_integer_sequence<int, kLanes>{});
    } else if constexpr (std::is_integral_v<To> && sizeof(Source) > 2 * sizeof(To)) {
      return convert<To>(convert<Word<sizeof(Source) / 2>>(v));
    } else if constexpr (std::is_same_v<Source, u64> && std::is_same_v<To, double> && kVectorBytes == 32) {
      // Each half becomes the fraction of a double. Only the last sum rounds.
      const V<double> high = V<double>(v >> 32 | V<u64>(all<double>(0x1p84)));
      const V<double> low = V<double>((v & 0xffffffff) | V<u64>(all<double>(0x1p52)));
      return (high - (0x1p84 + 0x1p52)) + low;
    } else {
      return __builtin_convertvector(v, V<To>);
    }
  }

  // The vectoriser makes one instruction of this.
  template <class To, class From, int... I>
  static TC_INLINE V<To> lane_by_lane(From v, std::integer_sequence<int, I...>) {
    return V<To>{static_cast<To>(v[I])...};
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
