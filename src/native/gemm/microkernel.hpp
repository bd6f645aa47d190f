// The register tile. One template serves every format; a format says how cells multiply.
#pragma once

#include "kernel_table.hpp"
#include "simd/arithmetic.hpp"

namespace tc::TC_ISA {

// One accumulator for each vector of results. T is the type of a cell.
template <class T, VectorFor<T> (*Step)(VectorFor<T> sum, VectorFor<T> a, VectorFor<T> b)>
struct SingleChain {
  using L = Lanes<T>;
  using V = VectorFor<T>;
  using Sum = V;
  static constexpr int kRows = 6;

  static TC_INLINE Sum start(V from) { return from; }
  template <int N>
  static TC_INLINE void step(Sum (&sums)[N], const char* a, const V (&b)[N]) {
    const V spread = L::repeat(a);
    TC_UNROLL for (int v = 0; v < N; ++v) sums[v] = pinned(Step(sums[v], spread, b[v]));
  }
  static TC_INLINE V finish(Sum sum) { return sum; }
  static TC_INLINE V add(V a, V b) { return a + b; }
};

// Four real chains make a complex one: the real and the imaginary part of a, each times both parts of b.
template <class Real>
struct ComplexChains {
  using L = Lanes<Complex<Real>>;
  using V = Vec<Real>;
  struct Sum {
    V by_real, by_imaginary;
  };
  static constexpr int kRows = 3;

  static TC_INLINE Sum start(V) { return {V{}, V{}}; }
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

template <class F, int Rows, int Vectors, bool Edge>
void multiply_tile(const Tile& t) {
  using L = typename F::L;
  using V = typename F::V;
  const Index a_row = t.a_row, a_depth = t.a_depth, b_depth = t.b_depth, c_row = t.c_row, last_cols = t.last_cols;
  const TileMode mode = t.mode;
  const bool stores_whole = last_cols == L::count || t.may_overrun;
  const auto read = [&](const char* p, int v) TC_LAMBDA {
    return Edge && v == Vectors - 1 ? L::read(p + v * kVectorBytes, last_cols) : L::read(p + v * kVectorBytes);
  };

  for (Index repeat = 0; repeat < t.repeats; ++repeat) {
    const char *a = t.a + repeat * t.a_step, *b = t.b + repeat * t.b_step;
    [[maybe_unused]] const char* a_lower = a + 3 * a_row;  // An x86 address reaches three rows from one pointer.
    char* c = t.c + repeat * t.c_step;
    typename F::Sum sums[Rows][Vectors];
    TC_UNROLL for (int i = 0; i < Rows; ++i) { TC_UNROLL for (int v = 0; v < Vectors; ++v) sums[i][v] = F::start(V{}); }
    if (mode == kResume) {
      TC_UNROLL for (int i = 0; i < Rows; ++i) {
        TC_UNROLL for (int v = 0; v < Vectors; ++v) sums[i][v] = F::start(read(c + i * c_row, v));
      }
    }
    const auto step = [&]() TC_LAMBDA {
      V columns[Vectors];
      TC_UNROLL for (int v = 0; v < Vectors; ++v) columns[v] = read(b, v);
      TC_UNROLL for (int i = 0; i < Rows; ++i) F::step(sums[i], (i < 3 ? a : a_lower) + i % 3 * a_row, columns);
      a += a_depth, b += b_depth;
      // Hiding the pointers keeps the compiler from giving each unrolled step addresses of its own, and spilling them.
      asm("" : "+r"(a), "+r"(b));
      if constexpr (Rows > 3) asm("" : "+r"(a_lower += a_depth));
    };

    Index left = t.depth;
    if constexpr (!Edge) {
      // The repeats of one strip take turns to fetch a row of the next strip.
      const char* ahead = t.ahead + lesser(repeat, Rows - 1) * t.ahead_row;
      const Index ahead_step = 4 * t.ahead_depth;
      // c is fetched at the start, from wherever it is, and again near the end, since b has pushed it out by then.
      while (left >= 16) {
        TC_UNROLL for (int i = 0; i < Rows; ++i) {
          TC_UNROLL for (Index byte = 0; byte < Vectors * kVectorBytes; byte += 64)
              __builtin_prefetch(c + i * c_row + byte + 63, 1);
          __builtin_prefetch(c + i * c_row, 1);
        }
        for (const Index stop = left > 128 ? 24 : 3; left > stop; left -= 4) {
          __builtin_prefetch(ahead, 0, 2), ahead += ahead_step;
          step(), step(), step(), step();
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
    if (mode == kAccumulate) {
      for_each_result([&](V& result, int i, int v) TC_LAMBDA { result = F::add(read(c + i * c_row, v), result); });
    }
    if (!Edge || stores_whole) {
      for_each_result([&](V result, int i, int v) TC_LAMBDA { L::write(c + i * c_row + v * kVectorBytes, result); });
    } else {
      for_each_result([&](V result, int i, int v) TC_LAMBDA {
        char* p = c + i * c_row + v * kVectorBytes;
        v == Vectors - 1 ? L::write(p, result, last_cols) : L::write(p, result);
      });
    }
  }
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

template <class F>
GemmKernel make_kernel(DType value, DType accumulator, Index cell_depth = 1, EncodeAlongFn along = nullptr,
                       EncodeAcrossFn across = nullptr) {
  constexpr Index lanes = F::L::count;
  GemmKernel kernel = {value, accumulator, F::L::size, cell_depth, F::kRows, kTileVectors * lanes,
                       lanes, {},          {},         along,      across,   value};
  install_tiles<F>(kernel);
  return kernel;
}

}  // namespace tc::TC_ISA
