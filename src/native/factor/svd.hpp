// The singular value decomposition, and least squares by way of it. Each gives NaN throughout if an element of `a` is
// not finite, and fails if one is NaN.
#pragma once

#include "factor/executor.hpp"

namespace tc::factor {

// a = u diag(values) vh. The shapes of `u` and `vh` say whether they are full, and their data may be null.
template <class T>
bool svd(const Executor& executor, Matrix<T> a, Matrix<T> u, Matrix<double> values, Matrix<T> vh);

template <class T>
struct LeastSquares {
  Matrix<T> x;
  Matrix<double> residuals;  // The squares of each column's, where the rank is full.
  Matrix<double> rank, values;
};

// The shortest x that brings a x nearest to b. Values up to `cutoff` times the greatest count as zero.
template <class T>
bool least_squares(const Executor& executor, Matrix<T> a, Matrix<T> b, double cutoff, const LeastSquares<T>& out);

}  // namespace tc::factor
