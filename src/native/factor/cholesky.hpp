#pragma once

#include "factor/executor.hpp"

namespace tc::factor {

// The lower triangle `l` with l lᴴ = a, from the lower triangle of `a`. Says whether `a` is positive definite.
template <class T>
bool cholesky(const Executor& executor, Matrix<T> a, Matrix<T> l);

}  // namespace tc::factor
