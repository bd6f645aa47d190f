// Products and copies between parts of matrices.
#pragma once

#include "factor/executor.hpp"

namespace tc::factor {

enum Update { kAssign, kSubtract };

// Which elements of a square result are wanted. Some of the others near the diagonal are spoilt.
enum Part { kWhole, kLower, kUpper };

// c = a b, or c -= a b. Either the rows or the columns of `c` are contiguous. Each block of 256 along K is one chain of
// FMAs, as in `matmul`, and the blocks join `c` in turn.
template <class T>
void multiply(const Executor& executor, Matrix<T> c, Update update, Matrix<T> a, Matrix<T> b, Part part = kWhole);

// They must not overlap, unless they are the same.
template <class T>
void copy(const Executor& executor, Matrix<T> target, Matrix<T> source);

}  // namespace tc::factor
