// A few rows times a matrix whose columns are contiguous, as in `x @ weights.T`. Each chain must run in ascending K,
// so the columns are transposed in registers; packing them would take longer than the arithmetic. Compiled once per
// instruction set.
#include "gemm/thin/squares.hpp"

namespace tc::TC_ISA {
namespace {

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
  static constexpr Index kPart = 16 / In::size, kSteps = kViaMemory ? 2 * kPart : kPart;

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
    } else {
      add_part(k);
    }
  }

  // Adds steps [k, end), and hands the sums over if that is the end of a block.
  TC_INLINE void run_to(Index k, Index end) {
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
  static_assert(kDepthBlock % kLag == 0);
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

constexpr bool kBySquares = kVectorBytes == 64;

template <class T, int Rows>
void install_rows(ThinFn* by_rows) {
  if constexpr (kBySquares) {
    by_rows[Rows - 1] = multiply_by_squares<T, Rows>;
  } else {
    by_rows[Rows - 1] = multiply_staggered<T, Rows>;
  }
  if constexpr (Rows > 1) install_rows<T, Rows - 1>(by_rows);
}

}  // namespace

void install_thin(KernelTable& table) {
  table.thin_vectors = kBySquares ? 0 : 2;
  for_each_real([&](auto typed) {
    using T = typename decltype(typed)::type;
    install_rows<T, kBySquares && std::is_floating_point_v<T> ? kMostThinRows : 4>(table.thin[typed.dtype]);
  });
}

}  // namespace tc::TC_ISA
