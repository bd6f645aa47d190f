#pragma once

#include <optional>

#include "factor/tall_qr.hpp"

namespace tc::factor {

// a = unit Q B Pᴴ for a matrix that is no wider than tall, where B is real and upper bidiagonal.
template <class T>
class Bidiagonal {
 public:
  Bidiagonal(const Executor& executor, Matrix<T> a);

  // As `normalise` gives it. Unless it is finite, nothing else may be used.
  double unit() const { return unit_; }

  const double* diagonal() const { return diagonal_.data(); }
  const double* beside() const { return beside_.data(); }

  // c = Q c or Qᴴ c, and the same for P. Both are square.
  void apply_left(const Executor& executor, Sense sense, Matrix<T> c) const;
  void apply_right(const Executor& executor, Sense sense, Matrix<T> c) const;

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
