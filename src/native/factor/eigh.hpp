#pragma once

#include "factor/executor.hpp"

namespace tc::factor {

// The eigenvalues, ascending, of the Hermitian matrix whose lower triangle is that of `a`, and the vectors unless their
// data is null. They are all NaN if an element of that triangle is not finite.
template <class T>
void eigh(const Executor& executor, Matrix<T> a, Matrix<double> values, Matrix<T> vectors);

}  // namespace tc::factor
