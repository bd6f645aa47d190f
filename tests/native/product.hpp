// One call of matmul, with matrices or vectors, and its oracle.
#pragma once

#include "checker.hpp"
#include "samples.hpp"

namespace tc::test {

struct Factor {
  DType dtype;
  Shape shape;
  Layout layout = kRowMajor;
  Draw draw = nullptr;  // By default, values that suit the length of the sums.
};

enum ProductOptions {
  kPacked = 1,
  kScaled = 2,
  kWithAddend = 4,
  kOntoItself = 8,  // The result is its own addend.
  kAnyResult = 16,  // The result has a random dtype and layout.
};

// If both factors are stacks, they have the same number of axes.
void check_product(Checker& checker, DType compute, const Factor& left, const Factor& right, int options = 0);

}  // namespace tc::test
