// A wide matrix is taken as its adjoint, with the two sides exchanged.
#include "factor/svd.hpp"

#include "factor/bidiagonal.hpp"

namespace tc::factor {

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
    const Spectrum spectrum = b.spectrum(executor, u.data);
    for (Index i = 0; i < n; ++i) values(i, 0) = spectrum.value(i) * b.unit();
    if (!u.data) return true;
    spectrum.write_vectors(executor, kLeft, left.block(0, 0, n, n));
    spectrum.write_vectors(executor, kRight, right);
  }
  fill(left.block(0, n, n, left.cols - n), T{});
  fill(left.block(n, 0, left.rows - n, n), T{});
  set_identity(left.from(n, n));
  b.apply(executor, kLeft, kDirect, left);
  b.apply(executor, kRight, kDirect, right);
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
  const Spectrum spectrum = b.spectrum(executor, false);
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
  b.apply(executor, is_wide ? kRight : kLeft, kAdjoint, given);
  if (is_wide) fill(rest, T{});
  for (Index j = 0; j < rhs.cols; ++j) {
    T squares;
    executor.columns<T>().dots(rest.some_cols(j, 1).columns(), rest.at(0, j), &squares);
    out.residuals(j, 0) = real(squares) * units[j] * units[j];
  }
  if (rank == n) {
    b.substitute(is_wide, top);
  } else {
    // B is real, so the two parts of a complex column are two real columns.
    const Owned<T, kByRows> rows(n, y.cols);
    const Matrix<double> parts = {reinterpret_cast<double*>(rows.data), n, y.cols * kParts<T>, rows.row * kParts<T>, 1};
    copy<T>(executor, rows, top);
    b.spectrum(executor, true).apply_pseudo_inverse(executor, is_wide, rank, parts);
    copy<T>(executor, top, rows);
  }
  b.apply(executor, is_wide ? kLeft : kRight, kDirect, y);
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
