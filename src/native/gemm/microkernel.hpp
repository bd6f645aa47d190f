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
  static TC_INLINE V spread(const char* a) { return L::repeat(a); }
  static TC_INLINE void step(Sum& sum, V a, V b) { sum = Step(sum, a, b); }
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
  static TC_INLINE Sum spread(const char* a) { return {Lanes<Real>::repeat(a), Lanes<Real>::repeat(a + sizeof(Real))}; }
  static TC_INLINE void step(Sum& sum, const Sum& a, V b) {
    sum.by_real = fma(a.by_real, b, sum.by_real), sum.by_imaginary = fma(a.by_imaginary, b, sum.by_imaginary);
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
  // The words of a in the other order. Its low word is all that `multiply_low_words` reads of the first member.
  static TC_INLINE Sum spread(const char* a) { return {V(Lanes<u32>::repeat(a)), exchange<1>(Vec<u32>(L::repeat(a)))}; }
  static TC_INLINE void step(Sum& sum, const Sum& a, V b) {
    sum.low += multiply_low_words(a.low, b), sum.cross += a.cross * Vec<u32>(b);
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
      TC_UNROLL for (int i = 0; i < Rows; ++i) {
        const auto spread = F::spread(a + i * a_row);
        TC_UNROLL for (int v = 0; v < Vectors; ++v) F::step(sums[i][v], spread, columns[v]);
      }
      a += a_depth, b += b_depth;
      // Hiding the pointers keeps the compiler from giving each unrolled step addresses of its own, and spilling them.
      asm("" : "+r"(a), "+r"(b));
    };

    Index left = t.depth;
    if constexpr (!Edge) {
      if (left >= 32) {
        TC_UNROLL for (int i = 0; i < Rows; ++i) {
          TC_UNROLL for (Index byte = 0; byte < Vectors * kVectorBytes; byte += 64) {
            __builtin_prefetch(c + i * c_row + byte + 63, 1);
          }
        }
        // The repeats of one strip take turns to fetch a row of the next strip.
        const Index ahead = (Rows + lesser(repeat, Rows - 1)) * a_row;
        for (; left >= 4; left -= 4) {
          __builtin_prefetch(a + ahead, 0, 2);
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
