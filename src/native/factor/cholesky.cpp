// Recursive Cholesky, in the result's own memory.
#include "factor/cholesky.hpp"

#include "factor/triangular.hpp"

namespace tc::factor {
namespace {

// Up to this size a block is factorised a column at a time. Part of the result's definition.
constexpr Index kLeafSize = 64;

template <class T>
bool factorise_leaf(const Executor& executor, Matrix<T> block) {
  const Index n = block.rows;
  const Owned<T, kByColumns> a(n, n);
  copy<T>(executor, a, block);
  for (Index j = 0; j < n; ++j) {
    T row[kLeafSize];
    for (Index k = 0; k < j; ++k) row[k] = -conjugate(a(j, k));
    executor.columns<T>().combine(a.block(j, 0, n - j, j).columns(), row, a.at(j, j));
    const double pivot = real(a(j, j));
    if (pivot <= 0) return false;
    const double root = __builtin_sqrt(pivot);
    executor.columns<double>().divide(reinterpret_cast<double*>(a.at(j + 1, j)), (n - j - 1) * kParts<T>, root);
    a(j, j) = from_real<T>(root);
  }
  copy<T>(executor, block, a);
  return true;
}

template <class T>
bool factorise(const Executor& executor, Matrix<T> a) {
  if (a.rows <= kLeafSize) return factorise_leaf(executor, a);
  // A first part of more than this would only move work from the product to the slower triangular solve.
  constexpr Index kWidestPanel = 256;
  const Index first = lesser(kWidestPanel, first_half(a.rows, kLeafSize / 2));
  const Matrix<T> corner = a.block(0, 0, first, first), below = a.block(first, 0, a.rows - first, first);
  if (!factorise(executor, corner)) return false;
  solve_in_strips(executor, below.transpose(), below.transpose(), [&](const Executor& own, Matrix<T> x) {
    solve_triangular(own, corner.conjugate(), kLower, kStoredDiagonal, x);
  });
  multiply(executor, a.from(first, first), kSubtract, below, below.adjoint(), kLower);
  return factorise(executor, a.from(first, first));
}

}  // namespace

template <class T>
bool cholesky(const Executor& executor, Matrix<T> a, Matrix<T> l) {
  const Index n = a.rows;
  const double nanoseconds = 2 * pass_nanoseconds<T>(n, n);
  executor.split(n, kLeafSize, kLeafSize, nanoseconds, [&](const Executor& own, Index first, Index count) {
    const Index end = first + count;
    copy(own, l.block(first, 0, count, end), a.block(first, 0, count, end));
    fill(l.block(first, end, count, n - end), T{});
  });
  if (!factorise(executor, l)) return false;
  // A product spoils no more than a tile's width beyond the diagonal, and the copy no more than a band's.
  for (Index i = 0; i + 1 < n; ++i) fill(l.block(i, i + 1, 1, lesser(kLeafSize, n - i - 1)), T{});
  return true;
}

template bool cholesky(const Executor&, Matrix<double>, Matrix<double>);
template bool cholesky(const Executor&, Matrix<Complex>, Matrix<Complex>);

}  // namespace tc::factor
