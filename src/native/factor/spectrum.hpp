// The eigenvalues of a real symmetric tridiagonal matrix, or the singular values of a real upper bidiagonal one, by
// divide and conquer. The values have the same bits with and without the vectors.
#pragma once

#include "factor/executor.hpp"

namespace tc::factor {

// Of a singular value decomposition. Eigenvectors count as right ones.
enum Side { kLeft, kRight };

class Spectrum {
 public:
  enum Kind { kEigenvalues, kSingularValues };

  // The matrix comes from one that was normalised. Its two diagonals are `diagonal` and `beside`.
  Spectrum(const Executor& executor, Kind kind, Index n, const double* diagonal, const double* beside,
           bool with_vectors);

  // Eigenvalues ascend, and singular values descend.
  double value(Index i) const { return values_[order_[i]]; }

  // As columns, in the order of the values.
  template <class T>
  void write_vectors(const Executor& executor, Side side, Matrix<T> out) const {
    const Matrix<double> vectors = side == kLeft ? left_vectors_ : vectors_;
    const Index n = out.rows;
    executor.split(n, kSumLanes, n, 4 * pass_nanoseconds<T>(n, n), [&](const Executor&, Index first, Index count) {
      // Eight rows at a time suit either layout of `out`.
      for (Index top = first; top < first + count; top += kSumLanes) {
        const Matrix<T> band = out.some_rows(top, lesser(kSumLanes, first + count - top));
        for_each_element(band, [&](Index i, Index j) { band(i, j) = from_real<T>(vectors(top + i, order_[j])); });
      }
    });
  }

  // y = B⁺ y, or (Bᵀ)⁺ y, for the bidiagonal B with all but its `rank` greatest values taken for zero.
  void apply_pseudo_inverse(const Executor& executor, bool is_transposed, Index rank, Matrix<double> y) const;

 private:
  Buffer<double> values_;
  Buffer<Index> order_;
  Owned<double, kByRows> vectors_, left_vectors_;
};

}  // namespace tc::factor
