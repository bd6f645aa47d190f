// What eigh, svd and lstsq do first and last.
#pragma once

#include "factor/executor.hpp"

namespace tc::factor {

// Divides `a`, whose columns are contiguous, by the power of two that makes its largest element about 1, and returns
// that. If an element is NaN it returns NaN instead, or else if one is infinite, infinity.
template <class T>
double normalise(const Executor& executor, Matrix<T> a);

// A vector could have any sign or phase. This turns each column of `leader` so that its largest element, or the first
// of several, is real and positive. The columns of `follower`, which may have fewer, are multiplied by the same.
template <class T>
void orient_columns(const Executor& executor, Matrix<T> leader, Matrix<T> follower);

}  // namespace tc::factor
