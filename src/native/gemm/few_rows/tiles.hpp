// One template makes every FewRowKernel from a reader, which says how a panel's values become vectors of cells.
#pragma once

#include "gemm/few_rows.hpp"
#include "simd/arithmetic.hpp"

namespace tc::TC_ISA {

// A reader takes `kBytes` of a panel for each vector of columns, and makes `kSteps` vectors of cells from them.
template <class T>
struct RealReader {
  using Cell = typename Lanes<T>::Wide;
  using V = VectorFor<T>;
  static constexpr Index kWidth = Lanes<T>::size == 2 ? kNarrowPanelWidth : kTileVectors * Lanes<T>::count;
  static constexpr Index kGroup = 1, kBytes = Lanes<T>::count * Lanes<T>::size, kSteps = 1;

  static TC_INLINE V read(const char* p, int) { return Lanes<T>::read(p); }
  static TC_INLINE V add(V sum, V a, V b) { return fma(a, b, sum); }
};

template <class CellType, int Steps>
struct QuadReader {
  using Cell = CellType;
  using V = Vec<Cell>;
  static constexpr Index kWidth = kNarrowPanelWidth, kGroup = kQuad, kBytes = kVectorBytes, kSteps = Steps;
};

// Word is i32 for signed bytes and u32 for the others.
template <class Word>
struct BytesAsFloats : QuadReader<float, 4> {
  static TC_INLINE V read(const char* p, int step) {
    return __builtin_convertvector(Vec<i32>(Vec<Word>(load<Vec<u32>>(p) << (24 - 8 * step)) >> 24), V);
  }
  static TC_INLINE V add(V sum, V a, V b) { return fma(a, b, sum); }
};

// Each of two neighbouring bytes of a quad, twice.
template <int First>
struct DoubledBytes {
  static constexpr int source(int i, int) { return i / 4 * 4 + First + i % 4 / 2; }
};

template <class Half>
struct BytesAsPairs : QuadReader<u32, 2> {
  static TC_INLINE V read(const char* p, int step) {
    const Vec<u8> quads = load<Vec<u8>>(p);
    return V(Vec<Half>(step ? shuffle<DoubledBytes<2>>(quads, quads) : shuffle<DoubledBytes<0>>(quads, quads)) >> 8);
  }
  static TC_INLINE V add(V sum, V a, V b) { return add_pair_products(sum, a, b); }
};

// Sets with tiles of four vectors have 32 registers, and the others 16.
constexpr int kMostSums = 6 * kTileVectors, kMostRowsAtOnce = kTileVectors == 4 ? kMostFewRows : 6;

constexpr int vectors_for(int rows, int most) { return rows * most > kMostSums ? vectors_for(rows, most / 2) : most; }

template <class R, int Rows>
void multiply_rows(const RowsByPanel& job) {
  using L = Lanes<typename R::Cell>;
  using V = typename R::V;
  constexpr int kAll = R::kWidth / L::count, kVectors = vectors_for(Rows, lesser(kAll, Rows == 1 ? 8 : kTileVectors));
  constexpr Index kPassBytes = kVectors * R::kBytes;
  const RowsByPanel t = job;
  const Index ahead_step = kPassBytes / t.sharers;
  const char* ahead = t.ahead;
  for (int first = 0; first < kAll; first += kVectors) {
    V sums[Rows][kVectors] = {};
    const char *a = t.a, *b = t.b + first * R::kBytes;
    for (Index left = t.cells; left > 0; left -= R::kSteps, b += kAll * R::kBytes, ahead += ahead_step) {
      TC_UNROLL for (Index byte = 0; byte < kPassBytes; byte += 64) __builtin_prefetch(ahead + byte, 0, 2);
      TC_UNROLL for (int step = 0; step < R::kSteps; ++step, a += t.a_depth) {
        V columns[kVectors];
        TC_UNROLL for (int v = 0; v < kVectors; ++v) columns[v] = R::read(b + v * R::kBytes, step);
        TC_UNROLL for (int i = 0; i < Rows; ++i) {
          const V spread = L::repeat(a + i * L::size);
          TC_UNROLL for (int v = 0; v < kVectors; ++v) sums[i][v] = pinned(R::add(sums[i][v], spread, columns[v]));
        }
        // Keeping the quads for the next step would take the sums' registers.
        if constexpr (Rows * kVectors > kMostSums * 2 / 3) asm("" : "+r"(b));
      }
    }
    TC_UNROLL for (int i = 0; i < Rows; ++i) {
      TC_UNROLL for (int v = 0; v < kVectors; ++v) {
        char* c = t.c + i * t.c_row + (first + v) * kVectorBytes;
        L::write(c, t.accumulates ? L::read(c) + sums[i][v] : sums[i][v]);
      }
    }
  }
}

template <class R>
void widen_tile(char* cells, const char* panel, Index count) {
  constexpr Index kGroupBytes = R::kWidth / kCount<typename R::V> * R::kBytes;
  for (; count > 0; count -= R::kSteps, panel += kGroupBytes) {
    TC_UNROLL for (int step = 0; step < R::kSteps; ++step) {
      TC_UNROLL for (int v = 0; v < kTileVectors; ++v, cells += kVectorBytes) {
        store(cells, R::read(panel + v * R::kBytes, step));
      }
    }
  }
}

template <class R, int... Row>
constexpr FewRowKernel make_few_rows(std::integer_sequence<int, Row...>) {
  return {R::kWidth, R::kGroup, kMostRowsAtOnce, {multiply_rows<R, Row + 1>...}, widen_tile<R>};
}

template <class R>
constexpr FewRowKernel kFewRows = make_few_rows<R>(std::make_integer_sequence<int, kMostRowsAtOnce>{});

}  // namespace tc::TC_ISA
