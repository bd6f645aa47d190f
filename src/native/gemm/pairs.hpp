// The kernels for sums of products in which both operands change from one result to the next.
#pragma once

#include "kernel_table.hpp"

namespace tc {

// The same `lines` lines of `count` contiguous values in each of two matrices.
struct Pairs {
  char* sums;
  const char* a;
  Index a_line;
  const char* b;
  Index b_line;
  Index lines, count;
  bool conjugates = false;  // Of `a`.
  // For `across`: each line of sums takes so many lines, which lie these steps apart, and may continue what it holds.
  Index turns = 1, a_turn = 0, b_turn = 0;
  bool resume = false;
  bool is_chain = false;     // For `across`: a sum that underflows to -0 stays so, as in a product of matrices.
  bool from_memory = false;  // For `chains`: the values are unlikely to be in cache.
};
using PairsFn = void (*)(const Pairs&);

constexpr int kMostNarrowValues = 8;

// There are kernels for the floating accumulators, int32 and int64.
struct PairKernel {
  PairsFn along;   // A sum for each line of at most one chunk, in the order of a dot product.
  PairsFn across;  // A sum for each value. The lines of sums touch.
  PairsFn chains;  // For real types: a sum for each line of at most one block, in the order of a product of matrices.
  AlongFn narrow_rows;  // Where there is one, the faster kernel of `dot` for dense rows of at most kMostNarrowValues.
};

}  // namespace tc
