// The best few of many values. Equal ones go in the order of their indices, and NaN is the largest.
#pragma once

#include "runtime/context.hpp"

namespace tc {

// The largest or smallest values along the last axis of `x`, whose type is real and has at most 64 bits. `values` has
// that type, `indices` is int64, and the length of their last axis says how many are wanted.
void topk(const Context& context, const View& x, bool largest, const View& values, const View& indices);

enum Metric : int { kDotProduct, kSquaredDistance, kHammingDistance };

// For each row of the matrix `queries`, the nearest `rows`. `scores` is float32, float64 or int32, and is the type in
// which they are computed. It and `indices` are C-contiguous, and their width says how many rows are wanted.
void search(const Context& context, Metric metric, const View& queries, const View& rows, const View& scores,
            const View& indices);

}  // namespace tc
