// Reads a matrix's columns into vectors.
#pragma once

#include "simd/lanes.hpp"

namespace tc::TC_ISA {

template <int First>
struct EverySecondLane {
  static constexpr int source(int i, int) { return 2 * i + First; }
};

// Interleaves the low or high halves of each 16-byte part, which is one cheap instruction on every set.
template <int PerPart, int High>
struct Interleave {
  static constexpr int source(int i, int count) {
    return i / PerPart * PerPart + High * PerPart / 2 + i % PerPart / 2 + i % 2 * count;
  }
};

// Transposes within each 16-byte part of the vectors.
template <class V, int Count>
TC_INLINE void transpose_parts(V (&vectors)[Count]) {
  constexpr int kPerPart = 16 / sizeof(Element<V>);
  TC_UNROLL for (int round = 1; round < Count; round *= 2) {
    V mixed[Count];
    TC_UNROLL for (int i = 0; i < Count / 2; ++i) {
      mixed[2 * i] = shuffle<Interleave<kPerPart, 0>>(vectors[i], vectors[i + Count / 2]);
      mixed[2 * i + 1] = shuffle<Interleave<kPerPart, 1>>(vectors[i], vectors[i + Count / 2]);
    }
    TC_UNROLL for (int i = 0; i < Count; ++i) vectors[i] = mixed[i];
  }
}

// Takes 16 bytes from each of as many rows as V has lanes. Lane i of columns[j] is value j of row i. With half as many
// vectors and rows, each 16-byte part of columns[j] holds value 2j of its rows and then value 2j + 1.
template <class V, int Columns>
TC_INLINE void load_columns(const char* p, Index row, V (&columns)[Columns]) {
  TC_UNROLL for (int i = 0; i < Columns; ++i) columns[i] = V(load_parts(p + i * row, Columns * row));
  transpose_parts(columns);
}

}  // namespace tc::TC_ISA
