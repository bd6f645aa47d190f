#pragma once

#include <memory>

#include "factor/householder.hpp"

namespace tc::factor {

// The QR factorisation of a tall matrix, for callers who need only R and products with Q. Bands of rows that fit the
// cache are factorised independently, and then the stack of their triangles, in the same way (Demmel and others, 2012).
template <class T>
class TallQr {
 public:
  // Overwrites `a`, whose columns are contiguous, and goes on using it.
  TallQr(const Executor& executor, Matrix<T> a);

  void write_triangle(Matrix<T> r) const;

  // c = Q c, or c = Qᴴ c.
  void apply(const Executor& executor, Sense sense, Matrix<T> c) const;

 private:
  Matrix<T> band_of(Matrix<T> x, Index band) const;

  const Matrix<T> a_;
  const Index bands_;
  const Buffer<T> taus_;
  const Owned<T, kByColumns> triangles_;  // Empty if there is one band.
  std::unique_ptr<TallQr> of_triangles_;
};

}  // namespace tc::factor
