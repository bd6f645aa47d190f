#pragma once

#include "factor/executor.hpp"

namespace tc::factor {

// The LU factorisation of a square matrix, with partial pivoting. Of equal candidates, the pivot is the first.
template <class T>
class Lu {
 public:
  Lu(const Executor& executor, Matrix<T> a);

  // Whether a pivot is exactly zero.
  bool is_singular() const;

  // The pivots, with the sign of the permutation in the first.
  void write_pivots(T* out) const;

  void solve(const Executor& executor, Matrix<T> b, Matrix<T> x) const;

  // It rearranges the factors, so that `solve` cannot follow it.
  void invert(const Executor& executor, Matrix<T> x);

 private:
  void factorise_leaf(const Executor& executor, Index first, Index count) const;
  void factorise_panel(const Executor& executor, Index first, Index count) const;
  void update(const Executor& executor, Index first, Index count, Index col, Index cols) const;
  void exchange_rows(Matrix<T> a, Index first, Index end) const;

  Owned<T, kByRows> lu_;
  Buffer<Index> exchanges_;  // Step i exchanged row i with this one.
  Index panel_width_;
};

}  // namespace tc::factor
