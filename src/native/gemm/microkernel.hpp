// The register tile. One template serves every format; a format says how cells multiply.
#pragma once

#include "kernel_table.hpp"
#include "simd/arithmetic.hpp"

namespace tc::TC_ISA {

// One accumulator for each vector of results. T is the type of a cell.
template <class T, VectorFor<T> (*MultiplyAdd)(VectorFor<T> sum, VectorFor<T> a, VectorFor<T> b)>
struct SingleChain {
  using L = Lanes<T>;
  using V = VectorFor<T>;
  using Sum = V;
  static constexpr int kRows = 6;
  static constexpr bool kByLane = false;

  static TC_INLINE Sum start(V from) { return from; }
  template <int N>
  static TC_INLINE void step(Sum (&sums)[N], const char* a, const V (&b)[N]) {
    const V spread = L::repeat(a);
    TC_UNROLL for (int v = 0; v < N; ++v) sums[v] = pinned(MultiplyAdd(sums[v], spread, b[v]));
  }
  static TC_INLINE V finish(Sum sum) { return sum; }
  static TC_INLINE V add(V a, V b) { return a + b; }
};

#ifdef TC_BY_LANE
// The same chain, for a `MultiplyAdd` that the set can also take with one lane of a vector.
template <class T, VectorFor<T> (*MultiplyAdd)(VectorFor<T>, VectorFor<T>, VectorFor<T>)>
struct LaneChain : SingleChain<T, MultiplyAdd> {
  using V = VectorFor<T>;
  static constexpr bool kByLane = true;

  // One step for each lane of the vectors that `read_row` gives. With the sums, they leave two registers for b.
  template <int Lane = 0, int Rows, int Vectors, class Read>
  static TC_INLINE void steps(V (&sums)[Rows][Vectors], V (&rows)[Rows], Read read_row, const char* b) {
    TC_UNROLL for (int v = 0; v < Vectors; v += 2) {
      const V pair[] = {load<V>(b + v * kVectorBytes), load<V>(b + (v + 1) * kVectorBytes)};
      TC_UNROLL for (int i = 0; i < Rows; ++i) {
        if (Lane == 0 && v == 0) rows[i] = read_row(i);
        TC_UNROLL for (int j = 0; j < 2; ++j) sums[i][v + j] = add_by_lane<Lane>(sums[i][v + j], rows[i], pair[j]);
      }
    }
    if constexpr (Lane + 1 < kCount<V>) steps<Lane + 1>(sums, rows, read_row, b + Vectors * kVectorBytes);
  }
};
#else
template <class T, VectorFor<T> (*MultiplyAdd)(VectorFor<T>, VectorFor<T>, VectorFor<T>)>
using LaneChain = SingleChain<T, MultiplyAdd>;
#endif

// Four real chains make a complex one: the real and the imaginary part of a, each times both parts of b.
template <class Real>
struct ComplexChains {
  using L = Lanes<Complex<Real>>;
  using V = Vec<Real>;
  struct Sum {
    V by_real, by_imaginary;
  };
  static constexpr int kRows = 3;
  static constexpr bool kByLane = false;

  static TC_INLINE Sum start(V from) { return {from, V{}}; }
  template <int N>
  static TC_INLINE void step(Sum (&sums)[N], const char* a, const V (&b)[N]) {
    const V re = Lanes<Real>::repeat(a);
    TC_UNROLL for (int v = 0; v < N; ++v) sums[v].by_real = pinned(fma(re, b[v], sums[v].by_real));
    const V im = Lanes<Real>::repeat(a + sizeof(Real));
    TC_UNROLL for (int v = 0; v < N; ++v) sums[v].by_imaginary = pinned(fma(im, b[v], sums[v].by_imaginary));
  }
  static TC_INLINE V finish(const Sum& sum) { return join_complex_product(sum.by_real, sum.by_imaginary); }
  static TC_INLINE V add(V a, V b) { return a + b; }
};

// A 64-bit product from 32-bit ones. The two cross terms matter only in their low 32 bits, so they are summed apart
// and shifted into place once.
struct Int64Chains {
  using L = Lanes<u64>;
  using V = Vec<u64>;
  struct Sum {
    V low;
    Vec<u32> cross;
  };
  static constexpr int kRows = 3;
  static constexpr bool kByLane = false;

  static TC_INLINE Sum start(V from) { return {from, Vec<u32>{}}; }
  template <int N>
  static TC_INLINE void step(Sum (&sums)[N], const char* a, const V (&b)[N]) {
    const V spread = L::repeat(a);
    TC_UNROLL for (int v = 0; v < N; ++v) sums[v].low = pinned(sums[v].low + multiply_low_words(spread, b[v]));
    const Vec<u32> crossed = exchange<1>(Vec<u32>(spread));
    TC_UNROLL for (int v = 0; v < N; ++v) sums[v].cross = pinned(sums[v].cross + crossed * Vec<u32>(b[v]));
  }
  static TC_INLINE V finish(const Sum& sum) { return sum.low + ((V(sum.cross) + (V(sum.cross) >> 32)) << 32); }
  static TC_INLINE V add(V a, V b) { return a + b; }
};

template <class F, int Rows, int Vectors, bool Edge, bool Packed = false>
void multiply_tile(const Tile& t) {
  using L = typename F::L;
  using V = typename F::V;
  constexpr Index kPanelRow = Vectors * kVectorBytes;
  // Most of a large product's tiles have these strides. As constants, they save an eighth of the instructions.
  if constexpr (kIsTuned && !Edge && !Packed && Rows == F::kRows) {
    if (t.a_depth == L::size && t.b_depth == kPanelRow) return multiply_tile<F, Rows, Vectors, false, true>(t);
  }
  const Index a_row = t.a_row, c_row = t.c_row, last_cols = t.last_cols;
  const Index a_depth = Packed ? L::size : t.a_depth, b_depth = Packed ? kPanelRow : t.b_depth;
  const TileMode mode = t.mode;
  const auto read = [&](const char* p, int v) TC_LAMBDA {
    return Edge && v == Vectors - 1 ? L::read(p + v * kVectorBytes, last_cols) : L::read(p + v * kVectorBytes);
  };
  const auto write = [&](char* p, int v, V values) TC_LAMBDA {
    if (Edge && v == Vectors - 1) return L::write(p + v * kVectorBytes, values, last_cols);
    L::write(p + v * kVectorBytes, values);
  };

  for (Index repeat = 0; repeat < t.repeats; ++repeat) {
    const char *a = t.a + repeat * t.a_step, *b = t.b + repeat * t.b_step;
    [[maybe_unused]] const char* a_lower = a + 3 * a_row;  // An x86 address reaches three rows from one pointer.
    char* c = t.c + repeat * t.c_step;
    typename F::Sum sums[Rows][Vectors];
    TC_UNROLL for (int i = 0; i < Rows; ++i) { TC_UNROLL for (int v = 0; v < Vectors; ++v) sums[i][v] = F::start(V{}); }
    if (mode == kResume) {
      TC_UNROLL for (int i = 0; i < Rows; ++i) {
        TC_UNROLL for (int v = 0; v < Vectors; ++v) {
          sums[i][v] = F::start(read(c + i * c_row, v));
          if constexpr (L::parts == 2) sums[i][v].by_imaginary = read(c + i * c_row + t.more_state, v);
        }
      }
    }
    const auto move = [&](int steps) TC_LAMBDA {
      a += steps * a_depth;
      b += steps * b_depth;
      // Hiding the pointers keeps the compiler from giving each unrolled step addresses of its own, and spilling them.
      asm("" : "+r"(a), "+r"(b));
      if constexpr (Rows > 3) asm("" : "+r"(a_lower += steps * a_depth));
    };
    const auto step = [&](int ahead_by = 0, int moves_by = 1) TC_LAMBDA {
      V columns[Vectors];
      TC_UNROLL for (int v = 0; v < Vectors; ++v) columns[v] = read(b + ahead_by * b_depth, v);
      TC_UNROLL for (int i = 0; i < Rows; ++i) {
        F::step(sums[i], (i < 3 ? a : a_lower) + i % 3 * a_row + ahead_by * a_depth, columns);
      }
      if (moves_by) move(moves_by);
    };

    Index left = t.depth;
    if constexpr (kIsTuned && !Edge) {
      // The repeats of one strip take turns to fetch a row of the next strip.
      const char* ahead = t.ahead + lesser(repeat, Rows - 1) * t.ahead_row;
      const Index ahead_step = 4 * t.ahead_depth;
      [[maybe_unused]] Index offsets[] = {0, a_row, 2 * a_row};
      if constexpr (F::kByLane) asm("" : "+r"(offsets[2]));  // Or it would be added up again in each step.
      // c is fetched at the start, from wherever it is, and again near the end, since b has pushed it out by then.
      while (left >= 16) {
        const char* row = c;
        TC_UNROLL for (int i = 0; i < Rows; ++i) {
          TC_UNROLL for (Index byte = 0; byte < kPanelRow; byte += 64) __builtin_prefetch(row + byte + 63, 1);
          __builtin_prefetch(row, 1);
          asm("" : "+r"(row += c_row));
        }
        for (const Index stop = left > 128 ? 24 : 3; left > stop; left -= 4) {
          __builtin_prefetch(ahead, 0, 2);
          ahead += ahead_step;
          if constexpr (Packed && F::kByLane) {
            TC_UNROLL for (Index k = 0; k < 4; k += L::count) {
              V rows[Rows];
              F::steps(sums, rows, [&](int i) TC_LAMBDA { return L::read((i < 3 ? a : a_lower) + offsets[i % 3]); }, b);
              move(L::count);
            }
          } else if constexpr (Packed) {
            step(0, 0);
            step(1, 0);
            step(2, 0);
            step(3, 4);
          } else {
            step();
            step();
            step();
            step();
          }
        }
      }
    }
    for (; left > 0; --left) step();

    V results[Rows][Vectors];
    const auto for_each_result = [&](auto visit) TC_LAMBDA {
      TC_UNROLL for (int i = 0; i < Rows; ++i) {
        TC_UNROLL for (int v = 0; v < Vectors; ++v) visit(results[i][v], i, v);
      }
    };
    for_each_result([&](V& result, int i, int v) TC_LAMBDA { result = F::finish(sums[i][v]); });
    if constexpr (L::parts == 2) {
      if (t.suspends) {
        for_each_result([&](V& result, int i, int v) TC_LAMBDA {
          write(c + i * c_row + t.more_state, v, sums[i][v].by_imaginary);
          result = sums[i][v].by_real;
        });
      }
    }
    if (mode == kAccumulate) {
      for_each_result([&](V& result, int i, int v) TC_LAMBDA { result = F::add(read(c + i * c_row, v), result); });
    }
    if (!Edge || last_cols == L::count) {
      for_each_result([&](V result, int i, int v) TC_LAMBDA { L::write(c + i * c_row + v * kVectorBytes, result); });
    } else {
      for_each_result([&](V result, int i, int v) TC_LAMBDA { write(c + i * c_row, v, result); });
    }
  }
}

// Many short rows times one small matrix, as when points are rotated. The matrix stays in registers.
template <class F, int Depth>
void multiply_shallow(const Tile& tile) {
  using L = typename F::L;
  using V = typename F::V;
  const Tile t = tile;
  V b[Depth][1];
  TC_UNROLL for (int k = 0; k < Depth; ++k) b[k][0] = L::read(t.b + k * t.b_depth, t.last_cols);
  const char* a = t.a;
  char* c = t.c;
  const auto for_rows = [&](Index count, auto write) TC_LAMBDA {
#pragma GCC unroll 2
    for (; count > 0; --count, a += t.a_step, c += t.c_step) {
      typename F::Sum sum[1] = {F::start(V{})};
      TC_UNROLL for (int k = 0; k < Depth; ++k) F::step(sum, a + k * t.a_depth, b[k]);
      write(F::finish(sum[0]));
    }
  };
  // Where the rows of c touch, a store may spill into those that follow.
  const Index bytes = t.last_cols * L::size;
  const Index spilling = t.c_step == bytes ? greater(0, t.repeats - L::count) : 0;
  if (2 * bytes <= kVectorBytes) {
    for_rows(spilling, [&](V row) TC_LAMBDA { store(c, low_half(Vec<u64>(row))); });
  } else {
    for_rows(spilling, [&](V row) TC_LAMBDA { L::write(c, row); });
  }
  for_rows(t.repeats - spilling, [&](V row) TC_LAMBDA { L::write(c, row, t.last_cols); });
}

template <class F, int Depth = kMostShallowDepth>
void install_shallow(GemmKernel& kernel) {
  kernel.shallow[Depth - 1] = multiply_shallow<F, Depth>;
  if constexpr (Depth > 1) install_shallow<F, Depth - 1>(kernel);
}

template <class F, int Rows = F::kRows, int Vectors = kTileVectors>
void install_tiles(GemmKernel& kernel) {
  kernel.edge[Rows - 1][Vectors - 1] = multiply_tile<F, Rows, Vectors, true>;
  if constexpr (Vectors > 1) {
    install_tiles<F, Rows, Vectors - 1>(kernel);
  } else {
    kernel.full[Rows - 1] = multiply_tile<F, Rows, kTileVectors, false>;
    if constexpr (Rows > 1) install_tiles<F, Rows - 1>(kernel);
  }
}

template <class F, int Vectors>
void install_single_row(GemmKernel& kernel) {
  kernel.single_row[Vectors - 1] = multiply_tile<F, 1, Vectors, true>;
  if constexpr (Vectors > 1) install_single_row<F, Vectors - 1>(kernel);
}

template <class F>
GemmKernel make_kernel(DType value, DType accumulator, Index cell_depth = 1, EncodeAlongFn along = nullptr,
                       EncodeAcrossFn across = nullptr) {
  constexpr Index lanes = F::L::count;
  GemmKernel kernel = {};
  kernel.value = value;
  kernel.left_bytes = value;
  kernel.accumulator = accumulator;
  kernel.cell_size = F::L::size;
  kernel.cell_depth = cell_depth;
  kernel.tile_rows = F::kRows;
  kernel.tile_cols = kTileVectors * lanes;
  kernel.lanes = lanes;
  kernel.encode_along = along;
  kernel.encode_across = across;
  install_tiles<F>(kernel);
  install_shallow<F>(kernel);
  install_single_row<F, F::kRows>(kernel);
  return kernel;
}

}  // namespace tc::TC_ISA
