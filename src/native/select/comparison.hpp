// The kernel for Hamming distances. A Counter says how the set counts bits.
#pragma once

#include "kernel_table.hpp"
#include "simd/lanes.hpp"

namespace tc::TC_ISA {

template <class Counter>
void compare_rows(const Comparison& job) {
  using L = Lanes<u32>;
  constexpr int kVectors = 4;
  const Comparison t = job;
  for (Index row = 0; row < t.row_count; row += kVectors * L::count) {
    Vec<u32> totals[kVectors] = {};
    for (Index first = 0; first < t.words; first += Counter::kMostWords) {
      Vec<u32> counts[kVectors] = {};
      for (Index word = first, end = lesser(t.words, first + Counter::kMostWords); word < end; ++word) {
        const Vec<u32> query = L::repeat(t.query + 4 * word);
        const char* words = t.rows + 4 * (word * t.row_count + row);
        TC_UNROLL for (int v = 0; v < kVectors; ++v) counts[v] +=
            Counter::count(query ^ L::read(words + v * kVectorBytes));
      }
      TC_UNROLL for (int v = 0; v < kVectors; ++v) totals[v] += Counter::total(counts[v]);
    }
    TC_UNROLL for (int v = 0; v < kVectors; ++v) L::write(t.counts + 4 * row + v * kVectorBytes, totals[v]);
  }
}

}  // namespace tc::TC_ISA
