// Kernels along the contiguous columns or rows of one large matrix. A complex number takes two neighbouring lanes.
#pragma once

#include "factor/kernels/doubles.hpp"

namespace tc::TC_ISA::factoring {

constexpr int kSumVectors = kSumLanes / kLanes;

// How many columns a kernel takes together. In hermitian_product this is part of the result's definition.
template <class T>
constexpr int kGroup = 4 / kParts<T>;

// As for_each_vector, but visit(place, v) also learns which vector of a sum it is. A last, short step pads all of a
// sum's lanes with zeros, as the widest set must.
template <class Visit>
TC_INLINE void for_each_term(Index doubles, Visit visit) {
  Index at = 0;
  for (; at + kSumLanes <= doubles; at += kSumLanes) {
    TC_UNROLL for (int v = 0; v < kSumVectors; ++v) visit(Whole{at + v * kLanes}, v);
  }
  if (at == doubles) return;
  TC_UNROLL for (int v = 0; v < kSumVectors; ++v) {
    const Index start = lesser(at + v * kLanes, doubles);
    visit(Partial{start, lesser(kLanes, doubles - start)}, v);
  }
}

TC_INLINE V alternate_signs(bool negates_even, bool negates_odd) {
  return (lane_positions() & 1) == 0 ? all(negates_even ? -0.0 : 0.0) : all(negates_odd ? -0.0 : 0.0);
}

TC_INLINE V flip(V x, V signs) { return V(M(x) ^ M(signs)); }

// One number, ready to multiply vectors.
template <class T>
struct Multiplier {
  V re, im;

  TC_INLINE void set(T x) {
    re = all(real(x));
    if constexpr (kParts<T> == 2) im = flip(all(x.im), alternate_signs(true, false));
  }
  TC_INLINE V times(V x) const {
    if constexpr (kParts<T> == 2) return fma_anywhere(im, exchange<1>(x), re * x);
    return re * x;
  }
  TC_INLINE V add_product(V sum, V x) const {
    sum = fma_anywhere(re, x, sum);
    if constexpr (kParts<T> == 2) sum = fma_anywhere(im, exchange<1>(x), sum);
    return sum;
  }
};

// One number, ready to divide vectors.
template <class T>
struct Divisor {
  Multiplier<T> turn;
  V size;

  TC_INLINE void set(T x) {
    if constexpr (kParts<T> == 2) {
      const auto divisor = as_divisor(x);
      turn.set(divisor.turn);
      size = all(divisor.size);
    } else {
      size = all(x);
    }
  }
  TC_INLINE V quotient(V x) const { return (kParts<T> == 2 ? turn.times(x) : x) / size; }
};

// The sum of conjugate(a) * x.
template <class T>
struct Dot {
  V straight[kSumVectors] = {}, crossed[kSumVectors] = {};

  TC_INLINE void add(int v, V a, V x) {
    straight[v] = fma_anywhere(a, x, straight[v]);
    if constexpr (kParts<T> == 2) crossed[v] = fma_anywhere(a, exchange<1>(x), crossed[v]);
  }

  // Leaves the sums of the even and of the odd lanes in the first two.
  static TC_INLINE V fold(V (&sums)[kSumVectors]) {
    TC_UNROLL for (int half = kSumVectors / 2; half > 0; half /= 2) {
      TC_UNROLL for (int v = 0; v < half; ++v) sums[v] += sums[v + half];
    }
    V sum = sums[0];
    if constexpr (kLanes > 4) sum += exchange<4 % kLanes>(sum);
    if constexpr (kLanes > 2) sum += exchange<2 % kLanes>(sum);
    return sum;
  }

  TC_INLINE T total() {
    const V re = fold(straight);
    if constexpr (kParts<T> == 2) {
      const V im = fold(crossed);
      return {re[0] + re[1], im[0] - im[1]};
    } else {
      return re[0] + re[1];
    }
  }
};

// Calls visit(first, size) for groups that cover `count` columns. `size` is a constant.
template <int Size, class Visit>
TC_INLINE void for_each_group(Index count, Visit visit) {
  Index first = 0;
  for (; first + Size <= count; first += Size) visit(first, std::integral_constant<int, Size>{});
  for (; first < count; ++first) visit(first, std::integral_constant<int, 1>{});
}

template <int Size, class T>
TC_INLINE void dot_group(const T* a, Index stride, Index length, const T* x, T* out) {
  Dot<T> sums[Size];
  for_each_term(length * kParts<T>, [&](auto place, int v) TC_LAMBDA {
    const V values = place.read(x);
    TC_UNROLL for (int j = 0; j < Size; ++j) sums[j].add(v, place.read(a + j * stride), values);
  });
  TC_UNROLL for (int j = 0; j < Size; ++j) out[j] = sums[j].total();
}

template <class T>
void dots(const Columns<T>& columns, const T* x, T* out) {
  const Columns<T> a = columns;
  for_each_group<kGroup<T>>(a.count, [&](Index first, auto size) TC_LAMBDA {
    dot_group<size.value>(a.data + first * a.stride, a.stride, a.length, x, out + first);
  });
}

template <class T>
void combine(const Columns<T>& columns, const T* x, T* y) {
  const Columns<T> a = columns;
  for_each_group<4>(a.count, [&](Index first, auto size) TC_LAMBDA {
    constexpr int kSize = size.value;
    const T* group = a.data + first * a.stride;
    Multiplier<T> factors[kSize];
    TC_UNROLL for (int j = 0; j < kSize; ++j) factors[j].set(x[first + j]);
    for_each_vector(a.length * kParts<T>, [&](auto place) TC_LAMBDA {
      V sum = place.read(y);
      TC_UNROLL for (int j = 0; j < kSize; ++j) sum = factors[j].add_product(sum, place.read(group + j * a.stride));
      place.write(y, sum);
    });
  });
}

template <class T>
void reflect(const Columns<T>& columns, const T* tail, T tau) {
  const Columns<T> a = columns;
  for_each_group<kGroup<T>>(a.count, [&](Index first, auto size) TC_LAMBDA {
    constexpr int kSize = size.value;
    T* group = a.data + first * a.stride;
    T sums[kSize];
    dot_group<kSize>(group + 1, a.stride, a.length - 1, tail, sums);
    Multiplier<T> factors[kSize];
    TC_UNROLL for (int j = 0; j < kSize; ++j) {
      T& head = group[j * a.stride];
      const T change = -(tau * (head + conjugate(sums[j])));
      head = head + change;
      factors[j].set(change);
    }
    for_each_vector((a.length - 1) * kParts<T>, [&](auto place) TC_LAMBDA {
      const V v = place.read(tail);
      V changed[kSize];
      TC_UNROLL for (int j = 0; j < kSize; ++j) changed[j] =
          factors[j].add_product(place.read(group + j * a.stride + 1), v);
      TC_UNROLL for (int j = 0; j < kSize; ++j) place.write(group + j * a.stride + 1, changed[j]);
    });
  });
}

// Each element below the diagonal blocks is read once, and serves both its row and its column.
template <class T>
void hermitian_product(const Columns<T>& columns, const T* x, T* y) {
  constexpr int kSize = kGroup<T>;
  const Columns<T> a = columns;
  const Index end = a.length * kParts<T>;
  for (Index at = 0; at < end; at += kLanes) Whole{at}.write(y, V{});
  for (Index first = 0; first < a.count; first += kSize) {
    const T* group = a.data + first * a.stride;
    Multiplier<T> factors[kSize];
    TC_UNROLL for (int j = 0; j < kSize; ++j) factors[j].set(x[first + j]);
    Dot<T> sums[kSize];
    const auto step = [&](Whole place, int v, bool is_below) TC_LAMBDA {
      const V values = place.read(x);
      V sum = place.read(y);
      TC_UNROLL for (int j = 0; j < kSize; ++j) {
        const V column = pinned(place.read(group + j * a.stride));
        sum = factors[j].add_product(sum, column);
        if (is_below) sums[j].add(v, column, values);
      }
      place.write(y, sum);
    };
    Index at = first / kHermitianBlock * kHermitianBlock * kParts<T>;
    for (const Index below = at + kHermitianBlock * kParts<T>; at < below; at += kLanes) step(Whole{at}, 0, false);
    for (; at < end; at += kSumLanes) {
      TC_UNROLL for (int v = 0; v < kSumVectors; ++v) step(Whole{at + v * kLanes}, v, true);
    }
    TC_UNROLL for (int j = 0; j < kSize; ++j) y[first + j] = y[first + j] + sums[j].total();
  }
}

// Sizes are compared as integers, which puts NaN above infinity.
template <class T>
Index largest(const T* x, Index length) {
  const M any_nan = splat<M>(kExponentBits + 1);
  M best = {}, best_at = {};
  for_each_vector(length * kParts<T>, [&](auto place) TC_LAMBDA {
    V sizes = unsigned_part(place.read(x));
    if constexpr (kParts<T> == 2) sizes += exchange<1>(sizes);
    const M bits = sizes != sizes ? any_nan : M(sizes);
    best_at = bits > best ? splat<M>(place.at) : best_at;
    best = bits > best ? bits : best;
  });
  i64 top = 0;
  Index found = 0;
  for (Index lane = 0; lane < kLanes; lane += kParts<T>) {
    const Index at = best_at[lane] + lane;
    const bool wins = (best[lane] > top) | ((best[lane] == top) & (at < found));
    found = wins ? at : found;
    top = wins ? best[lane] : top;
  }
  return found / kParts<T>;
}

template <class T>
void scale(T* x, Index length, T factor) {
  Multiplier<T> by = {};
  by.set(factor);
  for_each_vector(length * kParts<T>, [&](auto place) TC_LAMBDA { place.write(x, by.times(place.read(x))); });
}

template <class T>
void divide(T* x, Index length, T divisor) {
  Divisor<T> by = {};
  by.set(divisor);
  for_each_vector(length * kParts<T>, [&](auto place) TC_LAMBDA { place.write(x, by.quotient(place.read(x))); });
}

// Solves for `Vectors` vectors of each row of b, from `place` on.
template <int Vectors, class T, class Place>
TC_INLINE void substitute_strip(const Substitution<T>& s, Place place) {
  constexpr Index kStep = kLanes / kParts<T>;
  const auto element = [&](Index i, Index k) TC_LAMBDA {
    const T value = s.triangle[i * s.triangle_row + k * s.triangle_col];
    return s.conjugated ? conjugate(value) : value;
  };
  for (Index i = 0; i < s.rows; ++i) {
    T* row = s.b + i * s.b_row;
    V sums[Vectors];
    TC_UNROLL for (int v = 0; v < Vectors; ++v) sums[v] = place.read(row + v * kStep);
    for (Index k = 0; k < i; ++k) {
      Multiplier<T> by;
      by.set(-element(i, k));
      TC_UNROLL for (int v = 0; v < Vectors; ++v) sums[v] =
          by.add_product(sums[v], place.read(s.b + k * s.b_row + v * kStep));
    }
    if (!s.unit_diagonal) {
      Divisor<T> by = {};
      by.set(element(i, i));
      TC_UNROLL for (int v = 0; v < Vectors; ++v) sums[v] = by.quotient(sums[v]);
    }
    TC_UNROLL for (int v = 0; v < Vectors; ++v) place.write(row + v * kStep, sums[v]);
  }
}

template <class T>
void substitute(const Substitution<T>& given) {
  const Substitution<T> s = given;
  const Index end = s.cols * kParts<T>;
  Index at = 0;
  for (; at + 4 * kLanes <= end; at += 4 * kLanes) substitute_strip<4>(s, Whole{at});
  for (; at + 2 * kLanes <= end; at += 2 * kLanes) substitute_strip<2>(s, Whole{at});
  for (; at < end; at += kLanes) substitute_strip<1>(s, Partial{at, lesser(kLanes, end - at)});
}

inline void signed_copy(const SignedCopy& given) {
  const SignedCopy c = given;
  const V signs = alternate_signs(c.negates_even, c.negates_odd);
  for (Index i = 0; i < c.rows; ++i) {
    for_each_vector(c.cols, [&](auto place) TC_LAMBDA {
      place.write(c.dst + i * c.dst_row, flip(place.read(c.src + i * c.src_row), signs));
    });
  }
}

}  // namespace tc::TC_ISA::factoring
