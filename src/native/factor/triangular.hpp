#pragma once

#include "factor/product.hpp"

namespace tc::factor {

enum Diagonal { kStoredDiagonal, kUnitDiagonal };

// Where a recursion cuts `n` in two, so that the first part is made of whole `unit`s. `n` must be more than one.
inline Index first_half(Index n, Index unit) { return round_up(n / 2, unit); }

// Overwrites `b`, whose rows are contiguous, with the solution of t x = b, for the `part` of t that is a triangle.
// A column's solution does not depend on the other columns.
template <class T>
void solve_triangular(const Executor& executor, Matrix<T> t, Part part, Diagonal diagonal, Matrix<T> b);

// Calls solve(executor, x) with copies of some columns of `b` at a time that have contiguous rows, and puts each `x`
// in the same columns of `result`, which may be `b`.
template <class T, class Solve>
void solve_in_strips(const Executor& executor, Matrix<T> b, Matrix<T> result, const Solve& solve) {
  constexpr Index kUnitCols = 32 / kParts<T>, kMostCols = 6 * kUnitCols;
  const double nanoseconds = product_nanoseconds<T>(b.rows, b.rows, b.cols);
  executor.split(b.cols, kUnitCols, kMostCols, nanoseconds, [&](const Executor& own, Index first, Index count) {
    const Owned<T, kByRows> x(b.rows, count);
    copy<T>(own, x, b.some_cols(first, count));
    solve(own, x);
    copy<T>(own, result.some_cols(first, count), x);
  });
}

}  // namespace tc::factor
