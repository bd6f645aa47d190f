// A few rows times a matrix whose columns are contiguous, as in `x @ weights.T`. Each chain must run in ascending K,
// so the columns are transposed in registers; packing them would take longer than the arithmetic.
#pragma once

#include "kernel_table.hpp"
#include "order.hpp"
#include "simd/transpose.hpp"

namespace tc::TC_ISA {

template <int First>
struct EverySecond {
  static constexpr int source(int i, int) { return 2 * i + First; }
};

// 16 bytes of each of a vector's worth of columns, as one vector for each step of K.
template <class T>
TC_INLINE void load_steps(const char* b, Index b_col, VectorFor<T> (&steps)[16 / Lanes<T>::size]) {
  if constexpr (std::is_same_v<T, BFloat16>) {
    Vec<u32> pairs[4];
    load_columns(b, b_col, pairs);
    TC_UNROLL for (int i = 0; i < 4; ++i) {
      steps[2 * i] = Vec<float>(pairs[i] << 16), steps[2 * i + 1] = Vec<float>(pairs[i] & 0xffff0000);
    }
  } else if constexpr (std::is_same_v<T, Float16>) {
    Vec<u16> pairs[4];
    load_columns(b, b_col, pairs);
    TC_UNROLL for (int i = 0; i < 4; ++i) {
      const HalfVec<u64> low = low_half(Vec<u64>(pairs[i])), high = high_half(Vec<u64>(pairs[i]));
      steps[2 * i] = from_float16(HalfVec<u16>(shuffle<EverySecond<0>>(low, high)));
      steps[2 * i + 1] = from_float16(HalfVec<u16>(shuffle<EverySecond<1>>(low, high)));
    }
  } else {
    load_columns(b, b_col, steps);
  }
}

template <class T, int Rows>
void multiply_thin(const Thin& job) {
  using In = Lanes<T>;
  using Out = Lanes<typename In::Wide>;
  using V = typename In::V;
  constexpr Index kSteps = 16 / In::size, kLine = 64 / In::size, kCols = kThinVectors * In::count;
  static_assert(kThinVectors == 2);
  const Thin t = job;

  for (Index next = 0; next < t.cols; next += kCols) {
    const Index col = lesser(next, t.cols - kCols);  // The last group overlaps its neighbour.
    for (Index block = 0; block < t.depth; block += kDepthBlock) {
      V sums[kThinVectors][Rows] = {};
      const auto at = [&](int v, Index k) TC_LAMBDA { return t.b + (col + v * In::count) * t.b_col + k * In::size; };
      const auto add = [&](int v, Index k, V values) TC_LAMBDA {
        TC_UNROLL for (int i = 0; i < Rows; ++i) {
          sums[v][i] = fma(Out::repeat(t.a + i * t.a_row + k * Out::size), values, sums[v][i]);
        }
      };
      const auto add_steps = [&](int v, Index k) TC_LAMBDA {
        V steps[kSteps];
        load_steps<T>(at(v, k), t.b_col, steps);
        TC_UNROLL for (Index s = 0; s < kSteps; ++s) add(v, k + s, steps[s]);
      };

      const Index end = lesser(t.depth, block + kDepthBlock);
      Index k = block;
      // The second vector of columns runs a cache line behind the first. Side by side, columns that are a power of two
      // apart would evict each other's half-read lines; one after the other, each FMA would wait for the last.
      const Index whole = k + (end - k) / kSteps * kSteps;
#pragma GCC unroll 1
      for (; k < whole + kLine; k += kSteps) {
        if (k < whole) add_steps(0, k);
        if (k >= block + kLine) add_steps(1, k - kLine);
      }
      k = whole;
      for (; k < end; ++k) {
        TC_UNROLL for (int v = 0; v < kThinVectors; ++v) {
          char values[In::count * In::size];
          TC_UNROLL for (Index i = 0; i < In::count; ++i) {
            __builtin_memcpy(values + i * In::size, at(v, k) + i * t.b_col, In::size);
          }
          add(v, k, In::read(values));
        }
      }

      TC_UNROLL for (int v = 0; v < kThinVectors; ++v) {
        TC_UNROLL for (int i = 0; i < Rows; ++i) {
          char* c = t.c + i * t.c_row + (col + v * In::count) * Out::size;
          Out::write(c, block == 0 ? sums[v][i] : Out::read(c) + sums[v][i]);
        }
      }
    }
  }
}

}  // namespace tc::TC_ISA
