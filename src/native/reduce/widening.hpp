// Exact sums of narrow integers that never widen each value to the size of the result.
#pragma once

#include "kernel_table.hpp"
#include "simd/lanes.hpp"

namespace tc::TC_ISA {

// Adds each pair of neighbouring lanes into one lane of type Double.
template <class Double, class V>
TC_INLINE Vec<Double> add_neighbours(V v) {
  constexpr int bits = 4 * sizeof(Double);
  return (Vec<Double>(v) >> bits) + (Vec<Double>(v) & static_cast<Double>((u64{1} << bits) - 1));
}

template <class V>
TC_INLINE Vec<u64> add_to_64_bits(V v) {
  if constexpr (sizeof(Element<V>) == 2) {
    return add_neighbours<u64>(add_neighbours<u32>(v));
  } else if constexpr (sizeof(Element<V>) == 4) {
    return add_neighbours<u64>(v);
  } else {
    return v;
  }
}

template <class V>
TC_INLINE Element<V> add_lanes(V v) {
  Element<V> total = 0;
  TC_UNROLL for (int i = 0; i < kCount<V>; ++i) total += v[i];
  return total;
}

// Signed values are summed with their sign bit flipped, which adds a known amount to each.
template <class T, class Double>
void widening_sum(const Along& j) {
  using L = Lanes<T>;
  constexpr u64 bias = std::is_signed_v<T> ? u64{1} << (8 * L::size - 1) : 0;
  constexpr Index kBurst = 128 * L::count;  // 128 sums of two bytes fit 16 bits.
  const auto sums_of_two = [](typename L::V v) {
    return add_neighbours<Double>(v ^ static_cast<Element<typename L::V>>(bias));
  };
  const Index whole = j.count / L::count * L::count;
  for (Index row = 0; row < j.rows; ++row) {
    const char* x = j.x + row * j.x_row;
    Vec<u64> total = add_to_64_bits(sums_of_two(L::read(x + whole * L::size, j.count - whole)));
    for (Index first = 0; first < whole; first += kBurst) {
      Vec<Double> burst{};
      const Index end = lesser(whole, first + kBurst);
#pragma GCC unroll 4
      for (Index i = first; i < end; i += L::count) burst += sums_of_two(L::read(x + i * L::size));
      total += add_to_64_bits(burst);
    }
    store(j.out + row * 8, add_lanes(total) - bias * static_cast<u64>(whole + L::count));
  }
}

template <class X, class Weight>
void byte_dot(const Along& j) {
  constexpr Index kStep = kVectorBytes / 2;
  const auto step = [](Vec<u32> sum, HalfVec<u64> x, HalfVec<u64> weights) {
    return add_pair_products(sum, Vec<u32>(widen(HalfVec<X>(x))), Vec<u32>(widen(HalfVec<Weight>(weights))));
  };
  for (Index row = 0; row < j.rows; ++row) {
    const char *x = j.x + row * j.x_row, *weights = j.weights;
    Vec<u32> sums[2] = {};
    Index i = 0;
    for (; i + 2 * kStep <= j.count; i += 2 * kStep) {
      TC_UNROLL for (int v = 0; v < 2; ++v) {
        sums[v] = step(sums[v], load<HalfVec<u64>>(x + i + v * kStep), load<HalfVec<u64>>(weights + i + v * kStep));
      }
    }
    if (i < j.count) {
      const Vec<u64> values = load_first<1>(x + i, j.count - i), factors = load_first<1>(weights + i, j.count - i);
      sums[0] = step(step(sums[0], low_half(values), low_half(factors)), high_half(values), high_half(factors));
    }
    store(j.out + row * 4, add_lanes(sums[0] + sums[1]));
  }
}

inline void install_byte_dots(KernelTable& table) {
  table.byte_dot[0][0] = byte_dot<u8, u8>;
  table.byte_dot[0][1] = byte_dot<u8, i8>;
  table.byte_dot[1][0] = byte_dot<i8, u8>;
  table.byte_dot[1][1] = byte_dot<i8, i8>;
}

}  // namespace tc::TC_ISA
