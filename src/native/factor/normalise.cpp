#include "factor/normalise.hpp"

namespace tc::factor {
namespace {

constexpr Index kMostLinesPerTask = 256;

// Adding zero makes every zero +0.
template <class T>
void turn_columns(const Executor& executor, Matrix<T> a, const T* turns) {
  const double nanoseconds = 2 * pass_nanoseconds<T>(a.rows, a.cols);
  executor.split(a.rows, kSumLanes, a.rows, nanoseconds, [&](const Executor&, Index first, Index count) {
    const Matrix<T> band = a.some_rows(first, count);
    for_each_element(band, [&](Index i, Index j) { band(i, j) = band(i, j) * turns[j] + T{}; });
  });
}

}  // namespace

template <class T>
double normalise(const Executor& executor, Matrix<T> a) {
  const ColumnKernels<double>& kernels = executor.columns<double>();
  // Long columns go in pieces, so that a few of them can be shared too.
  constexpr Index kMostPieceRows = 16 << 10;
  const Index down = ceil_div(a.rows, kMostPieceRows), pieces = down * a.cols;
  const Buffer<double> sizes(pieces);
  const auto for_each_piece = [&](auto visit) {
    executor.split(pieces, 1, kMostLinesPerTask, pass_nanoseconds<T>(a.rows, a.cols),
                   [&](const Executor&, Index first, Index count) {
                     for (Index k = first; k < first + count; ++k) {
                       const Index row = k % down * kMostPieceRows;
                       visit(k, reinterpret_cast<double*>(a.at(row, k / down)),
                             lesser(kMostPieceRows, a.rows - row) * kParts<T>);
                     }
                   });
  };
  for_each_piece([&](Index k, double* x, Index length) { sizes[k] = absolute(x[kernels.largest(x, length)]); });
  const double largest = sizes[kernels.largest(sizes.data(), pieces)];
  if (!__builtin_isfinite(largest)) return largest;
  const double unit = unit_of(largest);
  if (unit != 1) for_each_piece([&](Index, double* x, Index length) { kernels.scale(x, length, 1 / unit); });
  return unit;
}

template <class T>
void orient_columns(const Executor& executor, Matrix<T> leader, Matrix<T> follower) {
  const Index n = leader.cols;
  const Buffer<double> sizes(n);
  const Buffer<Index> rows(n);
  const Buffer<T> turns(n);
  const double nanoseconds = 4 * pass_nanoseconds<T>(leader.rows, n);
  executor.split(n, kSumLanes, kMostLinesPerTask, nanoseconds, [&](const Executor&, Index first, Index count) {
    const Matrix<T> band = leader.some_cols(first, count);
    double best[kMostLinesPerTask];
    for (Index j = 0; j < count; ++j) {
      best[j] = 0;
      rows[first + j] = 0;
    }
    for_each_element(band, [&](Index i, Index j) {
      const double square = squared_size(band(i, j));
      if (square <= best[j]) return;
      best[j] = square;
      rows[first + j] = i;
    });
  });
  for (Index j = 0; j < n; ++j) {
    const T chosen = leader(rows[j], j);
    sizes[j] = modulus(chosen);
    turns[j] = conjugate(chosen) / sizes[j];
  }
  turn_columns(executor, leader, turns.data());
  turn_columns(executor, follower.some_cols(0, lesser(n, follower.cols)), turns.data());
  for (Index j = 0; j < n; ++j) leader(rows[j], j) = from_real<T>(sizes[j]);
}

template double normalise(const Executor&, Matrix<double>);
template double normalise(const Executor&, Matrix<Complex>);
template void orient_columns(const Executor&, Matrix<double>, Matrix<double>);
template void orient_columns(const Executor&, Matrix<Complex>, Matrix<Complex>);

}  // namespace tc::factor
