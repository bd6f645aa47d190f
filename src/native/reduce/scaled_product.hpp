// A floating `prod` whose partial results cannot leave the range.
//
// The lanes of the order multiply apart, so one may overflow while another reaches 0, though the whole product is an
// ordinary number. A *scaled* partial result therefore holds three things in a row: the plain product, the same
// product as a significand, and its exponent as an int64. Scaling by powers of two is exact, so the two agree unless
// the plain one has left the range. That raises a flag, and only then does `reduce` take the slower, scaled way.
//
// docs/numerics.md defines the result, and backends/cuda/scaled_product.py computes the same on a GPU.
#pragma once

#include "kernel_table.hpp"

namespace tc {

// Leaves each result at the start of its partial result. If `shifted`, it is first multiplied or divided by 2 to the
// power of 1.5 * (the type's greatest exponent + 1), whichever takes it towards 1, and is kept finite and normal.
void finish_scaled_products(DType accumulator, char* partials, Index count, bool shifted);

}  // namespace tc
