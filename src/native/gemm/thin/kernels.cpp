// A few rows times a matrix whose columns are contiguous, as in `x @ weights.T`. Each chain must run in ascending K,
// so the columns are transposed in registers; packing them would take longer than the arithmetic. Compiled once per
// instruction set.
#include "kernel_table.hpp"
#include "order.hpp"
#include "simd/square.hpp"

namespace tc::TC_ISA {
namespace {

struct EvensThenOdds {
  static constexpr int source(int i, int count) { return 2 * i % count + 2 * i / count; }
};

// Each lane of `pairs` holds two neighbouring steps of one column.
[[maybe_unused]] TC_INLINE void split_pairs(BFloat16, Vec<u32> pairs, Vec<float>& even, Vec<float>& odd) {
  even = Vec<float>(pairs << 16);
  odd = Vec<float>(pairs & 0xffff0000);
}

[[maybe_unused]] TC_INLINE void split_pairs(Float16, Vec<u32> pairs, Vec<float>& even, Vec<float>& odd) {
  const Vec<u64> halves = Vec<u64>(shuffle<EvensThenOdds>(Vec<u16>(pairs), Vec<u16>(pairs)));
  even = from_float16(HalfVec<u16>(low_half(halves)));
  odd = from_float16(HalfVec<u16>(high_half(halves)));
}

// 16 bytes of each of a vector's worth of columns, as one vector for each step of K.
template <class T>
TC_INLINE void load_steps(const char* b, Index b_col, VectorFor<T> (&steps)[16 / Lanes<T>::size]) {
  if constexpr (std::is_same_v<T, BFloat16>) {
    Vec<u32> pairs[4];
    load_columns(b, b_col, pairs);
    TC_UNROLL for (int i = 0; i < 4; ++i) split_pairs(T{}, pairs[i], steps[2 * i], steps[2 * i + 1]);
  } else if constexpr (std::is_same_v<T, Float16>) {
    Vec<u16> pairs[4];
    load_columns(b, b_col, pairs);
    TC_UNROLL for (int i = 0; i < 4; ++i) {
      const HalfVec<u64> low = low_half(Vec<u64>(pairs[i])), high = high_half(Vec<u64>(pairs[i]));
      steps[2 * i] = from_float16(HalfVec<u16>(shuffle<EverySecondLane<0>>(low, high)));
      steps[2 * i + 1] = from_float16(HalfVec<u16>(shuffle<EverySecondLane<1>>(low, high)));
    }
  } else {
    load_columns(b, b_col, steps);
  }
}

// The chains of `Rows` rows with one vector of columns.
template <class T, int Rows>
struct ThinChains {
  using In = Lanes<T>;
  using Out = Lanes<typename In::Wide>;
  using V = typename In::V;
  // Where a step of float16 is one 16-byte part, converting it from memory is faster than moving it within a vector.
  static constexpr bool kViaMemory = std::is_same_v<T, Float16> && In::count == 8;
  // Where a vector is a whole cache line, each line is read at once: so many columns may not stay in the cache.
  static constexpr bool kBySquares = kVectorBytes == 64;
  static constexpr Index kPart = 16 / In::size, kSteps = kBySquares ? 64 / In::size : kViaMemory ? 2 * kPart : kPart;

  const Thin& t;
  const char* b;
  char* c;
  V sums[Rows] = {};

  TC_INLINE ThinChains(const Thin& t, Index col) : t(t), b(t.b + col * t.b_col), c(t.c + col * Out::size) {}

  TC_INLINE void add(Index k, V values) {
    TC_UNROLL for (int i = 0; i < Rows; ++i) {
      sums[i] = fma(Out::repeat(t.a + i * t.a_row + k * Out::size), values, sums[i]);
    }
  }

  TC_INLINE void add_part(Index k) {
    V steps[kPart];
    load_steps<T>(b + k * In::size, t.b_col, steps);
    TC_UNROLL for (Index s = 0; s < kPart; ++s) add(k + s, steps[s]);
  }

  // Long columns are more streams than the hardware follows, so the next group is fetched, as a few streams.
  TC_INLINE void fetch_next_group(Index k) const {
    constexpr Index kLongColumnBytes = 512, kColumns = In::count / kStreams;
    if (t.b_col != t.depth * In::size || t.b_col < kLongColumnBytes) return;
    TC_UNROLL for (Index i = 0; i < In::count; ++i) {
      const char* stream = b + (In::count + i % kStreams * kColumns) * t.b_col;
      __builtin_prefetch(stream + k * kColumns * In::size + i / kStreams * 64);
    }
  }

  TC_INLINE void add_steps(Index k) {
    if constexpr (kViaMemory) {
      Vec<u16> steps[8];
      TC_UNROLL for (Index i = 0; i < 8; ++i) steps[i] = load<Vec<u16>>(b + k * In::size + i * t.b_col);
      transpose_parts(steps);
      // Memory would idle behind so much arithmetic, so the next group's columns are fetched, in the order they lie.
      const char* ahead = t.b_col == t.depth * In::size ? b + 16 * t.b_col + 8 * k * In::size : b;
      TC_UNROLL for (Index byte = 0; byte < 8 * kVectorBytes; byte += 64) __builtin_prefetch(ahead + byte, 0, 2);
      alignas(kVectorBytes) char stored[sizeof steps];
      TC_UNROLL for (Index i = 0; i < 8; ++i) store(stored + i * kVectorBytes, steps[i]);
      asm("" : "+m"(stored));
      TC_UNROLL for (Index s = 0; s < kSteps; ++s) add(k + s, In::read(stored + s % 8 * kVectorBytes + s / 8 * 16));
    } else if constexpr (kBySquares) {
      fetch_next_group(k);
      V square[In::count];
      load_square(b + k * In::size, t.b_col, square);
      TC_UNROLL for (Index s = 0; s < In::count; ++s) {
        if constexpr (In::size == 2) {
          V even, odd;
          split_pairs(T{}, Vec<u32>(square[s]), even, odd);
          add(k + 2 * s, even);
          add(k + 2 * s + 1, odd);
        } else {
          add(k + s, square[s]);
        }
      }
    } else {
      add_part(k);
    }
  }

  // Adds steps [k, end), and hands the sums over if that is the end of a block.
  TC_INLINE void run_to(Index k, Index end) {
    if (kBySquares && t.b_col % 64 == 0) {  // Whole vectors start at the next cache line.
      const auto parts = static_cast<Index>(-(reinterpret_cast<std::uintptr_t>(b + k * In::size) / 16) % 4);
      const Index stop = lesser(end, k + parts * kPart);
#pragma GCC unroll 1
      for (; k + kPart <= stop; k += kPart) add_part(k);
    }
#pragma GCC unroll 1
    for (; k + kSteps <= end; k += kSteps) add_steps(k);
#pragma GCC unroll 1
    for (; kSteps > kPart && k + kPart <= end; k += kPart) add_part(k);
    for (; k < end; ++k) {
      char values[In::count * In::size];
      TC_UNROLL for (Index i = 0; i < In::count; ++i) {
        __builtin_memcpy(values + i * In::size, b + k * In::size + i * t.b_col, In::size);
      }
      add(k, In::read(values));
    }
    if (end % kDepthBlock && end < t.depth) return;
    TC_UNROLL for (int i = 0; i < Rows; ++i) {
      Out::write(c + i * t.c_row, end <= kDepthBlock ? sums[i] : Out::read(c + i * t.c_row) + sums[i]);
      sums[i] = V{};
    }
  }
};

template <class T, int Rows>
void multiply_staggered(const Thin& job) {
  using Chains = ThinChains<T, Rows>;
  constexpr Index kWidth = Lanes<T>::count, kLag = 512 / Lanes<T>::size;
  static_assert(kThinVectors == 2 && kDepthBlock % kLag == 0);
  const Thin t = job;
  // One after the other, the two vectors of columns would leave each FMA waiting for the last. Side by side, long
  // columns that are a power of two apart would evict each other's half-read lines, so the second runs behind.
  const Index lag = t.depth >= 8 * kLag ? kLag : 0, stretch = lag ? lag : kDepthBlock;

  for (Index next = 0; next < t.cols; next += 2 * kWidth) {
    const Index col = lesser(next, t.cols - 2 * kWidth);  // The last group overlaps its neighbour.
    Chains leader(t, col), follower(t, col + kWidth);
    for (Index first = 0; first < t.depth + lag; first += stretch) {
      const Index end = lesser(t.depth, first + stretch);
      Index k = first;
      if (first >= lag) {
#pragma GCC unroll 1
        for (; k + Chains::kSteps <= end; k += Chains::kSteps) {
          leader.add_steps(k);
          follower.add_steps(k - lag);
        }
        follower.run_to(k - lag, lesser(t.depth, first + stretch - lag));
      }
      if (first < end) leader.run_to(k, end);
    }
  }
}

template <class T, int Rows>
void multiply_thin(const Thin& job) {
  using Chains = ThinChains<T, Rows>;
  if constexpr (Chains::kBySquares) {
    // The shuffles of a square take as long as its FMAs wait, so one vector of columns is enough.
    const Thin t = job;
    for (Index next = 0; next < t.cols; next += Lanes<T>::count) {
      Chains chains(t, lesser(next, t.cols - Lanes<T>::count));
      for (Index k = 0; k < t.depth; k += kDepthBlock) chains.run_to(k, lesser(t.depth, k + kDepthBlock));
    }
  } else {
    multiply_staggered<T, Rows>(job);
  }
}

}  // namespace

void install_thin(KernelTable& table) {
  for_each_real([&](auto typed) {
    using T = typename decltype(typed)::type;
    ThinFn* by_rows = table.thin[typed.dtype];
    by_rows[0] = multiply_thin<T, 1>;
    by_rows[1] = multiply_thin<T, 2>;
    by_rows[2] = multiply_thin<T, 3>;
    by_rows[3] = multiply_thin<T, 4>;
  });
}

}  // namespace tc::TC_ISA
