// A wide matrix is taken as its adjoint, with the two sides exchanged.
#include "factor/svd.hpp"

#include "factor/bidiagonal.hpp"
#include "factor/normalise.hpp"
#include "factor/spectrum.hpp"

namespace tc::factor {
namespace {

template <class T>
Spectrum spectrum_of(const Executor& executor, const Bidiagonal<T>& b, Index n, bool with_vectors) {
  return Spectrum(executor, Spectrum::kSingularValues, n, b.diagonal(), b.beside(), with_vectors);
}

// Overwrites `y` with the solution of B x = y, or of Bᵀ x = y.
template <class T>
void substitute(const Bidiagonal<T>& b, bool is_transposed, Matrix<T> y) {
  for (Index step = 0; step < y.rows; ++step) {
    const Index i = is_transposed ? step : y.rows - 1 - step, before = is_transposed ? i - 1 : i + 1;
    for (Index j = 0; j < y.cols; ++j) {
      if (step) y(i, j) = y(i, j) - y(before, j) * b.beside()[lesser(i, before)];
      y(i, j) = y(i, j) / b.diagonal()[i];
    }
  }
}

// The same for a B of lower rank, with its pseudo-inverse.
template <class T>
void apply_pseudo_inverse(const Executor& executor, const Bidiagonal<T>& b, bool is_transposed, Index rank,
                          Matrix<T> y) {
  // B is real, so the two parts of a complex column are two real columns.
  const Owned<T, kByRows> rows(y.rows, y.cols);
  const Matrix<double> parts = {reinterpret_cast<double*>(rows.data), y.rows, y.cols * kParts<T>, rows.row * kParts<T>,
                                1};
  copy<T>(executor, rows, y);
  spectrum_of(executor, b, y.rows, true).apply_pseudo_inverse(executor, is_transposed, rank, parts);
  copy<T>(executor, y, rows);
}

}  // namespace

template <class T>
bool svd(const Executor& executor, Matrix<T> a, Matrix<T> u, Matrix<double> values, Matrix<T> vh) {
  const bool is_wide = a.rows < a.cols;
  const Index n = lesser(a.rows, a.cols);
  const Bidiagonal<T> b(executor, is_wide ? a.adjoint() : a);
  if (!__builtin_isfinite(b.unit())) {
    fill_with_nan(u);
    fill_with_nan(values);
    fill_with_nan(vh);
    return !__builtin_isnan(b.unit());
  }
  // Until the end, the memory of `vh` holds the transpose of V.
  const Matrix<T> v = vh.transpose(), left = is_wide ? v : u, right = is_wide ? u : v;
  {
    const Spectrum spectrum = spectrum_of(executor, b, n, u.data);
    for (Index i = 0; i < n; ++i) values(i, 0) = spectrum.value(i) * b.unit();
    if (!u.data) return true;
    spectrum.write_left_vectors(executor, left.block(0, 0, n, n));
    spectrum.write_vectors(executor, right);
  }
  fill(left.block(0, n, n, left.cols - n), T{});
  fill(left.block(n, 0, left.rows - n, n), T{});
  set_identity(left.from(n, n));
  b.apply_left(executor, kDirect, left);
  b.apply_right(executor, kDirect, right);
  orient_columns(executor, v, u);
  if (kParts<T> == 2) copy(executor, vh, vh.conjugate());
  return true;
}

template <class T>
bool least_squares(const Executor& executor, Matrix<T> a, Matrix<T> rhs, double cutoff, const LeastSquares<T>& out) {
  const bool is_wide = a.rows < a.cols;
  const Index n = lesser(a.rows, a.cols), longer = greater(a.rows, a.cols);
  const Bidiagonal<T> b(executor, is_wide ? a.adjoint() : a);
  if (!__builtin_isfinite(b.unit())) {
    fill_with_nan(out.x);
    fill_with_nan(out.residuals);
    fill_with_nan(out.values);
    out.rank(0, 0) = 0;
    return !__builtin_isnan(b.unit());
  }
  const Spectrum spectrum = spectrum_of(executor, b, n, false);
  Index rank = 0;
  for (Index i = 0; i < n; ++i) {
    out.values(i, 0) = spectrum.value(i) * b.unit();
    rank += spectrum.value(i) > cutoff * spectrum.value(0);
  }
  out.rank(0, 0) = static_cast<double>(rank);

  // Each right-hand side is normalised by itself. One that is not finite stays as it is, and spoils only its own x.
  const Owned<T, kByColumns> y(longer, rhs.cols);
  const Matrix<T> given = y.some_rows(0, a.rows), top = y.some_rows(0, n), rest = y.from(n, 0);
  const Buffer<double> units(rhs.cols);
  copy(executor, given, rhs);
  for (Index j = 0; j < rhs.cols; ++j) units[j] = normalise(executor, given.some_cols(j, 1));
  if (is_wide) {
    b.apply_right(executor, kAdjoint, given);
  } else {
    b.apply_left(executor, kAdjoint, given);
  }
  if (is_wide) fill(rest, T{});
  for (Index j = 0; j < rhs.cols; ++j) {
    T squares;
    executor.columns<T>().dots(rest.some_cols(j, 1).columns(), rest.at(0, j), &squares);
    out.residuals(j, 0) = real(squares) * units[j] * units[j];
  }
  if (rank == n) {
    substitute(b, is_wide, top);
  } else {
    apply_pseudo_inverse(executor, b, is_wide, rank, top);
  }
  if (is_wide) {
    b.apply_left(executor, kDirect, y);
  } else {
    b.apply_right(executor, kDirect, top);
  }
  for_each_element(out.x, [&](Index i, Index j) {
    const double ratio = units[j] / b.unit();
    out.x(i, j) = __builtin_isnormal(ratio) ? y(i, j) * ratio : y(i, j) * units[j] / b.unit();
  });
  return true;
}

template bool svd(const Executor&, Matrix<double>, Matrix<double>, Matrix<double>, Matrix<double>);
template bool svd(const Executor&, Matrix<Complex>, Matrix<Complex>, Matrix<double>, Matrix<Complex>);
template bool least_squares(const Executor&, Matrix<double>, Matrix<double>, double, const LeastSquares<double>&);
template bool least_squares(const Executor&, Matrix<Complex>, Matrix<Complex>, double, const LeastSquares<Complex>&);

}  // namespace tc::factor
