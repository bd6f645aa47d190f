// The summation orders, one value at a time. tests/order_model.py is their specification, and the sizes here are
// written out again so that a change to the library's own cannot go unseen.
#pragma once

#include <functional>

#include "number.hpp"

namespace tc::test {

// The values along an axis, already in the accumulator's type.
using Line = std::function<Number(Index)>;

Number reduce_line(ReduceOp op, DType accumulator, Index count, const Line& x);

// The order of a product with a 1-D operand, and that of a product of matrices.
Number dot_lines(DType accumulator, Index count, const Line& x, const Line& weights);
Number multiply_lines(DType accumulator, Index count, const Line& row, const Line& column);

}  // namespace tc::test
