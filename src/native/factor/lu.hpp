// The matrix lies in rows, which makes exchanges cheap. A panel is factorised by recursion, and only its narrow leaves
// are turned into columns for the search for pivots.
//
// A panel's rows are never exchanged again once it is done: later exchanges are applied to a right-hand side between
// the panels instead. The inverse, which skips the identity's zeros, catches up on them first.
#pragma once

#include <utility>

#include "factor/panels.hpp"
#include "factor/triangular.hpp"

namespace tc::factor {

// The LU factorisation of a square matrix, with partial pivoting. Of equal candidates, the pivot is the first.
template <class T>
class Lu {
 public:
  Lu(const Executor& executor, Matrix<T> a)
      : lu_(a.rows, a.rows), exchanges_(a.rows), panel_width_(panel_width(a.rows)) {
    copy<T>(executor, lu_, a);
    sweep_panels<T>(
        executor, lu_, a.rows, panel_width_,
        [&](const Executor& own, Index first, Index count) { factorise_panel(own, first, count); },
        [&](const Executor& own, Index first, Index count, Index col, Index cols) {
          update(own, first, count, col, cols);
        });
  }

  // Whether a pivot is exactly zero.
  bool is_singular() const {
    for (Index i = 0; i < lu_.rows; ++i) {
      if (sum_of_parts(lu_(i, i)) == 0) return true;
    }
    return false;
  }

  // The pivots, with the sign of the permutation in the first.
  void write_pivots(T* out) const {
    for (Index i = 0; i < lu_.rows; ++i) {
      out[i] = lu_(i, i);
      if (exchanges_[i] != i) out[0] = -out[0];
    }
  }

  void solve(const Executor& executor, Matrix<T> b, Matrix<T> x) const {
    const Index n = lu_.rows;
    solve_in_strips(executor, b, x, [&](const Executor& own, Matrix<T> y) {
      for (Index first = 0; first < n; first += panel_width_) {
        const Index count = lesser(panel_width_, n - first), next = first + count;
        exchange_rows(y, first, next);
        solve_triangular(own, lu_.block(first, first, count, count), kLower, kUnitDiagonal, y.some_rows(first, count));
        multiply(own, y.from(next, 0), kSubtract, lu_.block(next, first, n - next, count), y.some_rows(first, count));
      }
      solve_triangular<T>(own, lu_, kUpper, kStoredDiagonal, y);
    });
  }

  // As LAPACK stores them, with rows counted from 1. This rearranges the factors, so that `solve` cannot follow it.
  void write_factors(const Executor& executor, Matrix<T> factors, int* exchanges) {
    catch_up(executor);
    copy<T>(executor, factors, lu_);
    for (Index i = 0; i < lu_.rows; ++i) exchanges[i] = static_cast<int>(exchanges_[i] + 1);
  }

  // The inverse is U⁻¹ L⁻¹ P, and a column of L⁻¹ starts on the diagonal. This rearranges the factors, so that `solve`
  // cannot follow it.
  void invert(const Executor& executor, Matrix<T> x) {
    const Index n = lu_.rows, strips = ceil_div(n, kInverseCols);
    const double pass = pass_nanoseconds<T>(n, n);
    catch_up(executor);
    executor.run(strips, product_nanoseconds<T>(n, n, n), [&](const Executor& own, Index task) {
      // Long and short strips alternate, so that any stretch of tasks is a fair share.
      const Index first = (task % 2 ? strips - 1 - task / 2 : task / 2) * kInverseCols;
      const Owned<T, kByRows> y(n, lesser(kInverseCols, n - first));
      fill(y.some_rows(0, first), T{});
      set_identity(y.from(first, 0));
      solve_triangular(own, lu_.from(first, first), kLower, kUnitDiagonal, y.from(first, 0));
      solve_triangular<T>(own, lu_, kUpper, kStoredDiagonal, y);
      copy<T>(own, x.some_cols(first, y.cols), y);
    });

    const Buffer<Index> places(n);
    bool moves = false;
    for (Index i = 0; i < n; ++i) places[i] = i;
    for (Index i = 0; i < n; ++i) {
      std::swap(places[i], places[exchanges_[i]]);
      moves |= exchanges_[i] != i;
    }
    if (!moves) return;
    executor.split(n, 1, n, 2 * pass, [&](const Executor&, Index first, Index count) {
      const Buffer<T> row(n);
      for (Index i = first; i < first + count; ++i) {
        for (Index j = 0; j < n; ++j) row[places[j]] = x(i, j);
        for (Index j = 0; j < n; ++j) x(i, j) = row[j];
      }
    });
  }

 private:
  // These sizes are part of the result's definition. They were tuned on an AMD Zen 4.
  static constexpr Index kLeafWidth = 16, kInverseCols = 64;
  static constexpr Index panel_width(Index n) { return n <= 512 ? 32 : n <= 1280 ? 64 : 128; }

  void catch_up(const Executor& executor) {
    const Index n = lu_.rows;
    executor.run(ceil_div(n, panel_width_) - 1, pass_nanoseconds<T>(n, n), [&](const Executor&, Index panel) {
      exchange_rows(lu_.some_cols(panel * panel_width_, panel_width_), (panel + 1) * panel_width_, n);
    });
  }

  // Each column takes the updates of all earlier ones when its turn comes, so that it is written only once.
  void factorise_leaf(const Executor& executor, Index first, Index count) const {
    const ColumnKernels<T>& kernels = executor.columns<T>();
    const Index m = lu_.rows - first;
    const Owned<T, kByColumns> a(m, count);
    copy<T>(executor, a, lu_.block(first, first, m, count));
    for (Index j = 0; j < count; ++j) {
      T factors[kLeafWidth];
      for (Index k = 0; k < j; ++k) {
        factors[k] = -a(k, j);
        for (Index i = k + 1; i < j; ++i) a(i, j) = a(i, j) + a(i, k) * factors[k];
      }
      kernels.combine(a.block(j, 0, m - j, j).columns(), factors, a.at(j, j));
      const Index pivot = j + kernels.largest(a.at(j, j), m - j);
      exchanges_[first + j] = first + pivot;
      for (Index k = 0; k < count; ++k) std::swap(a(j, k), a(pivot, k));
      if (sum_of_parts(a(j, j)) != 0) kernels.divide(a.at(j + 1, j), m - j - 1, a(j, j));
    }
    copy<T>(executor, lu_.block(first, first, m, count), a);
  }

  void factorise_panel(const Executor& executor, Index first, Index count) const {
    if (count <= kLeafWidth) return factorise_leaf(executor, first, count);
    const Index left = first_half(count, kLeafWidth), middle = first + left;
    factorise_panel(executor, first, left);
    update(executor, first, left, middle, count - left);
    factorise_panel(executor, middle, count - left);
    exchange_rows(lu_.some_cols(first, left), middle, first + count);
  }

  void update(const Executor& executor, Index first, Index count, Index col, Index cols) const {
    const Index next = first + count, below = lu_.rows - next;
    const Matrix<T> u = lu_.block(first, col, count, cols);
    exchange_rows(lu_.some_cols(col, cols), first, next);
    solve_triangular(executor, lu_.block(first, first, count, count), kLower, kUnitDiagonal, u);
    multiply(executor, lu_.block(next, col, below, cols), kSubtract, lu_.block(next, first, below, count), u);
  }

  void exchange_rows(Matrix<T> a, Index first, Index end) const {
    for (Index i = first; i < end; ++i) {
      if (exchanges_[i] == i) continue;
      T* __restrict upper = a.at(i, 0);
      T* __restrict lower = a.at(exchanges_[i], 0);
      for (Index j = 0; j < a.cols; ++j) std::swap(upper[j], lower[j]);
    }
  }

  Owned<T, kByRows> lu_;
  Buffer<Index> exchanges_;  // Step i exchanged row i with this one.
  Index panel_width_;
};

}  // namespace tc::factor
