// Reflectors from the left and from the right take turns. As in eigh.cpp, the changes that a panel of them makes are
// kept aside, here as A - L Rᴴ.
//
// A step needs Aᴴ u, and then A v for a v that depends on it. But element j of v is known, up to a common factor, as
// soon as column j has met u. So both products are made in one pass, while each column is in cache (Howell and others,
// 2008).
#pragma once

#include <optional>

#include "factor/normalise.hpp"
#include "factor/spectrum.hpp"
#include "factor/tall_qr.hpp"

namespace tc::factor {

template <class T>
class Bidiagonaliser {
 public:
  Bidiagonaliser(const Executor& executor, Matrix<T> a)
      : executor_(executor),
        kernels_(executor.columns<T>()),
        a_(a),
        width_(panel_width(a.cols)),
        l_(a.rows, 2 * width_),
        r_(a.cols, 2 * width_),
        partials_(a.rows, strips_for(a.cols)),
        factors_(greater(2 * width_, kMostStrips)) {}

  void run(double* diagonal, double* beside, T* left_taus, T* right_taus) {
    const Index m = a_.rows, n = a_.cols;
    for (Index first = 0; first < n; first += width_) {
      const Index next = lesser(n, first + width_);
      for (Index i = first; i < next; ++i) {
        const Index done = 2 * (i - first);
        subtract_line(l_.block(i, 0, m - i, done), r_, i, a_.at(i, i));
        const Reflection<T> left = make_reflector(executor_, a_.at(i, i), m - i, kNormalised);
        diagonal[i] = left.beta;
        left_taus[i] = left.tau;
        if (i + 1 == n) return;
        const Reflection<T> right = extend_panel(i, done, left.tau);
        beside[i] = right.beta;
        right_taus[i] = right.tau;
      }
      multiply(executor_, a_.from(next, next), kSubtract, l_.from(next, 0), r_.from(next, 0).adjoint());
    }
  }

 private:
  // These sizes are part of the result's definition. They were tuned on an AMD Zen 4.
  static constexpr Index panel_width(Index n) { return n <= 256 ? 8 : n <= 1024 ? 16 : 32; }
  // A v is summed from strips of columns, each of which is a task.
  static constexpr Index kLeastStrip = 48, kMostStrips = 32;

  // The columns that stay in cache between the two products.
  static constexpr Index kGroupCols = 4;

  static Index strips_for(Index cols) { return greater(1, lesser(kMostStrips, cols / (2 * kLeastStrip) * 2)); }

  // y -= a times the conjugate of row i of b.
  void subtract_line(Matrix<T> a, Matrix<T> b, Index i, T* y) const {
    for (Index k = 0; k < a.cols; ++k) factors_[k] = -conjugate(b(i, k));
    kernels_.combine(a.columns(), factors_.data(), y);
  }

  // y -= a bᴴ x.
  void subtract_product(Matrix<T> a, Matrix<T> b, const T* x, T* y) const {
    kernels_.dots(b.columns(), x, factors_.data());
    for (Index k = 0; k < a.cols; ++k) factors_[k] = -factors_[k];
    kernels_.combine(a.columns(), factors_.data(), y);
  }

  // The left reflector changes A by u yᴴ, and the right one by x vᴴ. L gains u and x, and R gains y and v.
  Reflection<T> extend_panel(Index i, Index done, T left_tau) const {
    const Index m = a_.rows, n = a_.cols, next = i + 1;
    T* const u = l_.at(0, done);
    T* const x = l_.at(0, done + 1);
    T* const y = r_.at(0, done);
    T* const v = r_.at(0, done + 1);
    u[i] = from_real<T>(1.0);
    for (Index k = next; k < m; ++k) u[k] = a_(k, i);
    for (Index j = next; j < n; ++j) y[j] = T{};
    for (Index j = next; j < n; ++j) v[j] = T{};
    const Matrix<T> earlier = r_.block(next, 0, n - next, done);
    subtract_product(earlier, l_.block(i, 0, m - i, done), u + i, y + next);
    subtract_line(earlier, l_, i, v + next);

    const Index strips = multiply_both_ways(i, u, left_tau, y, v);
    const Reflection<T> right = make_reflector(executor_, v + next, n - next, kNormalised);
    v[next] = from_real<T>(1.0);
    for (Index j = next + 1; j < n; ++j) a_(i, j) = v[j];

    for (Index k = next; k < m; ++k) x[k] = a_(k, next);
    for (Index strip = 0; strip < strips; ++strip) factors_[strip] = right.factor;
    kernels_.combine(partials_.block(next, 0, m - next, strips).columns(), factors_.data(), x + next);
    subtract_product(l_.block(next, 0, m - next, done + 1), r_.block(next, 0, n - next, done + 1), v + next, x + next);
    kernels_.scale(x + next, m - next, right.tau);
    return right;
  }

  // `y` and `row` come with the panel's share. They leave as y and as the conjugate of the reflected row i. The sum of
  // the columns of `partials_`, whose number is returned, is A times that row without its first element.
  Index multiply_both_ways(Index i, const T* u, T tau, T* y, T* row) const {
    const Index length = a_.rows - i, next = i + 1, cols = a_.cols - next, strips = strips_for(cols);
    executor_.run(strips, 1.5 * pass_nanoseconds<T>(length, cols), [&](const Executor&, Index strip) {
      T* const partial = partials_.at(i, strip);
      for (Index k = 0; k < length; ++k) partial[k] = T{};
      const Index end = next + cols * (strip + 1) / strips;
      for (Index first = next + cols * strip / strips; first < end; first += kGroupCols) {
        const Columns<T> group = a_.block(i, first, length, lesser(kGroupCols, end - first)).columns();
        T sums[kGroupCols];
        kernels_.dots(group, u + i, sums);
        for (Index k = 0, j = first; k < group.count; ++k, ++j) {
          y[j] = tau * (y[j] + sums[k]);
          row[j] = row[j] + conjugate(a_(i, j)) - y[j];
          sums[k] = j == next ? T{} : row[j];
        }
        kernels_.combine(group, sums, partial);
      }
    });
    return strips;
  }

  const Executor& executor_;
  const ColumnKernels<T>& kernels_;
  const Matrix<T> a_;
  const Index width_;
  const Owned<T, kByColumns> l_, r_, partials_;
  const Buffer<T> factors_;
};

// a = unit Q B Pᴴ for a matrix that is no wider than tall, where B is real and upper bidiagonal.
template <class T>
class Bidiagonal {
 public:
  Bidiagonal(const Executor& executor, Matrix<T> a)
      : work_(a.rows, a.cols), diagonal_(a.cols), beside_(a.cols), left_taus_(a.cols), right_taus_(a.cols) {
    const Index n = a.cols;
    copy<T>(executor, work_, a);
    unit_ = normalise<T>(executor, work_);
    if (!__builtin_isfinite(unit_)) return;
    if (2 * a.rows >= 3 * n) {  // This ratio is part of the result's definition.
      qr_.emplace(executor, work_);
      qr_->write_triangle(triangle_.emplace(n, n));
    }
    Bidiagonaliser<T>(executor, reduced()).run(diagonal_.data(), beside_.data(), left_taus_.data(), right_taus_.data());
  }

  // As `normalise` gives it. Unless it is finite, nothing else may be used.
  double unit() const { return unit_; }

  Spectrum spectrum(const Executor& executor, bool with_vectors) const {
    return Spectrum(executor, Spectrum::kSingularValues, work_.cols, diagonal_.data(), beside_.data(), with_vectors);
  }

  // c = Q c or Qᴴ c on the left, where Q is square. On the right it is P, which takes only the first rows of `c`.
  void apply(const Executor& executor, Side side, Sense sense, Matrix<T> c) const {
    if (side == kRight) {
      const Index count = work_.cols - 1;
      const Reflectors<T> p = {reduced().block(0, 1, count, count).transpose(), right_taus_.data()};
      return apply_reflectors(executor, p, sense, c.some_rows(1, count));
    }
    if (qr_ && sense == kAdjoint) qr_->apply(executor, sense, c);
    apply_reflectors<T>(executor, {reduced(), left_taus_.data()}, sense, c.some_rows(0, reduced().rows));
    if (qr_ && sense == kDirect) qr_->apply(executor, sense, c);
  }

  // Overwrites `y` with the solution of B x = y, or of Bᵀ x = y.
  void substitute(bool is_transposed, Matrix<T> y) const {
    for (Index step = 0; step < y.rows; ++step) {
      const Index i = is_transposed ? step : y.rows - 1 - step, before = is_transposed ? i - 1 : i + 1;
      for (Index j = 0; j < y.cols; ++j) {
        if (step) y(i, j) = y(i, j) - y(before, j) * beside_[lesser(i, before)];
        y(i, j) = y(i, j) / diagonal_[i];
      }
    }
  }

 private:
  Matrix<T> reduced() const { return triangle_ ? Matrix<T>(*triangle_) : Matrix<T>(work_); }

  Owned<T, kByColumns> work_;
  std::optional<TallQr<T>> qr_;
  std::optional<Owned<T, kByColumns>> triangle_;  // The R of a tall matrix, which is then reduced in its place.
  Buffer<double> diagonal_, beside_;
  Buffer<T> left_taus_, right_taus_;
  double unit_;
};

}  // namespace tc::factor
