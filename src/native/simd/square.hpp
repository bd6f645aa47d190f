// Reads as many columns of a matrix as a vector has lanes.
#pragma once

#include "simd/transpose.hpp"

namespace tc::TC_ISA {

// Every second 16-byte part of two vectors of 64-bit lanes.
template <int First>
struct EverySecondPart {
  static constexpr int source(int i, int) { return (i / 2 * 2 + First) * 2 + i % 2; }
};

// read_row(i) gives one vector of each of `Count` rows. Lane i of columns[j] is value j of row i.
template <class ReadRow, class V, int Count>
TC_INLINE void load_square(ReadRow read_row, V (&columns)[Count]) {
  constexpr int kParts = kVectorBytes / 16, kPerPart = Count / kParts;
  V groups[kParts][kPerPart];
  TC_UNROLL for (int i = 0; i < kPerPart; ++i) {
    Vec<u64> vectors[kParts];
    TC_UNROLL for (int part = 0; part < kParts; ++part) vectors[part] = read_row(part * kPerPart + i);
    TC_UNROLL for (int round = 1; round < kParts; round *= 2) {
      Vec<u64> mixed[kParts];
      TC_UNROLL for (int v = 0; v < kParts / 2; ++v) {
        mixed[v] = shuffle<EverySecondPart<0>>(vectors[2 * v], vectors[2 * v + 1]);
        mixed[v + kParts / 2] = shuffle<EverySecondPart<1>>(vectors[2 * v], vectors[2 * v + 1]);
      }
      TC_UNROLL for (int v = 0; v < kParts; ++v) vectors[v] = mixed[v];
    }
    TC_UNROLL for (int part = 0; part < kParts; ++part) groups[part][i] = V(vectors[part]);
  }
  TC_UNROLL for (int part = 0; part < kParts; ++part) {
    transpose_parts(groups[part]);
    TC_UNROLL for (int i = 0; i < kPerPart; ++i) columns[part * kPerPart + i] = groups[part][i];
  }
}

}  // namespace tc::TC_ISA
