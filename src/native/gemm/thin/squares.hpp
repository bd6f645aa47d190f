// The thin kernel where a vector is a whole cache line. It reads a line of each of a vector's worth of columns at once,
// since so many columns may not stay in the cache, and transposes that square in registers.
#pragma once

#include "kernel_table.hpp"
#include "order.hpp"
#include "simd/square.hpp"

namespace tc::TC_ISA {

struct EvensThenOdds {
  static constexpr int source(int i, int count) { return 2 * i % count + 2 * i / count; }
};

// Each lane of `pairs` holds two neighbouring steps of one column.
TC_INLINE void split_pairs(BFloat16, Vec<u32> pairs, Vec<float>& even, Vec<float>& odd) {
  even = Vec<float>(pairs << 16);
  odd = Vec<float>(pairs & 0xffff0000);
}

TC_INLINE void split_pairs(Float16, Vec<u32> pairs, Vec<float>& even, Vec<float>& odd) {
  const Vec<u64> halves = Vec<u64>(shuffle<EvensThenOdds>(Vec<u16>(pairs), Vec<u16>(pairs)));
  even = from_float16(HalfVec<u16>(low_half(halves)));
  odd = from_float16(HalfVec<u16>(high_half(halves)));
}

// The chains of `Rows` rows with one vector of columns. Each FMA waits for the last, but on a Zen 5 a second vector
// made large float32 products slower. An `Edge` has fewer columns than lanes.
template <class T, int Rows, bool Edge>
struct SquareChains {
  using In = Lanes<T>;
  using Out = Lanes<typename In::Wide>;
  using V = typename In::V;
  static constexpr Index kSteps = kVectorBytes / In::size;

  const Thin& t;
  const char* b;
  char* c;
  Index cols, block_end = kDepthBlock;
  V sums[Rows] = {};

  TC_INLINE SquareChains(const Thin& t, Index col)
      : t(t), b(t.b + col * t.b_col), c(t.c + col * Out::size), cols(Edge ? t.cols - col : In::count) {}

  // Spare lanes repeat the last column, so they raise no flag that it does not.
  TC_INLINE const char* column(Index i) const { return b + lesser(i, cols - 1) * t.b_col; }

  TC_INLINE void add(Index k, V values) {
    TC_UNROLL for (int i = 0; i < Rows; ++i) {
      sums[i] = fma(Out::repeat(t.a + i * t.a_row + k * Out::size), values, sums[i]);
    }
  }

  // Calls visit(s, values) for each step of the square that starts at step k. `read` loads a vector of a column.
  template <class Read, class Visit>
  TC_INLINE void visit_steps(Index k, Read read, Visit visit) const {
    V square[In::count];
    load_square([&](int i) TC_LAMBDA { return read(column(i) + k * In::size); }, square);
    TC_UNROLL for (Index s = 0; s < In::count; ++s) {
      if constexpr (In::size == 2) {
        V even, odd;
        split_pairs(T{}, Vec<u32>(square[s]), even, odd);
        visit(2 * s, even);
        visit(2 * s + 1, odd);
      } else {
        visit(s, square[s]);
      }
    }
  }

  // Long columns are more streams than the hardware follows, so the next group is fetched, as a few streams.
  TC_INLINE void fetch_next_group(Index k) const {
    constexpr Index kColumns = In::count / kStreams;
    TC_UNROLL for (Index i = 0; i < In::count; ++i) {
      const char* stream = b + (In::count + i % kStreams * kColumns) * t.b_col;
      __builtin_prefetch(stream + k * kColumns * In::size + i / kStreams * 64);
    }
  }

  TC_INLINE void end_block() {
    TC_UNROLL for (int i = 0; i < Rows; ++i) {
      char* row = c + i * t.c_row;
      const auto hand_over = [&](auto... lanes) TC_LAMBDA {
        Out::write(row, block_end == kDepthBlock ? sums[i] : Out::read(row, lanes...) + sums[i], lanes...);
      };
      if constexpr (Edge) {
        hand_over(cols);
      } else {
        hand_over();
      }
      sums[i] = V{};
    }
    block_end += kDepthBlock;
  }

  TC_INLINE void add_square(Index k) {
    const auto read = [](const char* p) TC_LAMBDA { return load<Vec<u64>>(p); };
    visit_steps(k, read, [&](Index s, V values) TC_LAMBDA { add(k + s, values); });
  }

  // For a part of a square, or one in which a block ends.
  TC_INLINE void add_one_by_one(Index k, Index count) {
    V steps[kSteps];
    const auto read = [&](const char* p) TC_LAMBDA { return load_first<In::size>(p, count); };
    visit_steps(k, read, [&](Index s, V values) TC_LAMBDA { steps[s] = values; });
#pragma GCC unroll 1
    for (Index s = 0; s < count; ++s) {
      if (k + s == block_end) end_block();
      add(k + s, steps[s]);
    }
  }

  // The steps before the columns' next cache line, if they are long and all reach one together.
  TC_INLINE Index head() const {
    const auto bytes = static_cast<Index>(-reinterpret_cast<std::uintptr_t>(b) % kVectorBytes);
    return t.b_col % kVectorBytes == 0 && t.depth >= kDepthBlock ? bytes / In::size : 0;
  }

  TC_INLINE void run() {
    constexpr Index kLongColumnBytes = 512;
    const bool fetches = t.is_far && t.b_col == t.depth * In::size && t.b_col >= kLongColumnBytes;
    for (Index k = 0, count = head(); k < t.depth; count = 0) {
      if (count == 0) {
        if (k == block_end) end_block();
        for (const Index end = lesser(t.depth, block_end); k + kSteps <= end; k += kSteps) {
          if (fetches) fetch_next_group(k);
          add_square(k);
        }
        if (k == block_end || k == t.depth) continue;
        if (fetches) fetch_next_group(k);
        count = lesser(kSteps, t.depth - k);
      }
      add_one_by_one(k, count);
      k += count;
    }
    end_block();
  }
};

template <class T, int Rows>
void multiply_by_squares(const Thin& job) {
  const Thin t = job;
  Index col = 0;
  for (; col + Lanes<T>::count <= t.cols; col += Lanes<T>::count) SquareChains<T, Rows, false>(t, col).run();
  if (col < t.cols) SquareChains<T, Rows, true>(t, col).run();
}

}  // namespace tc::TC_ISA
