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
  TallQr(const Executor& executor, Matrix<T> a)
      : a_(a),
        bands_(bands_for(a.rows, a.cols)),
        taus_(bands_ * a.cols),
        triangles_(bands_ > 1 ? bands_ * a.cols : 0, a.cols) {
    const Index n = a.cols;
    executor.run(bands_, product_nanoseconds<T>(a.rows, n + kSumLanes, n), [&](const Executor& own, Index band) {
      factorise_qr(own, band_of(a, band), taus_.data() + band * n);
      if (bands_ > 1) copy_triangle(triangles_.some_rows(band * n, n), band_of(a, band));
    });
    if (bands_ > 1) of_triangles_ = std::make_unique<TallQr>(executor, triangles_);
  }

  void write_triangle(Matrix<T> r) const {
    if (of_triangles_) return of_triangles_->write_triangle(r);
    copy_triangle(r, a_);
  }

  // c = Q c, or c = Qᴴ c.
  void apply(const Executor& executor, Sense sense, Matrix<T> c) const {
    const Index n = a_.cols;
    const auto apply_bands = [&] {
      executor.run(bands_, 2 * product_nanoseconds<T>(c.rows, c.cols + kSumLanes, n),
                   [&](const Executor& own, Index band) {
                     apply_reflectors<T>(own, {band_of(a_, band), taus_.data() + band * n}, sense, band_of(c, band));
                   });
    };
    if (sense == kAdjoint) apply_bands();
    if (of_triangles_) {
      const Owned<T, kByColumns> tops(bands_ * n, c.cols);
      for (Index band = 0; band < bands_; ++band)
        copy(executor, tops.some_rows(band * n, n), band_of(c, band).some_rows(0, n));
      of_triangles_->apply(executor, sense, tops);
      for (Index band = 0; band < bands_; ++band)
        copy(executor, band_of(c, band).some_rows(0, n), tops.some_rows(band * n, n));
    }
    if (sense == kDirect) apply_bands();
  }

 private:
  // A band fills half of a typical second-level cache, or else is so tall that the triangles add little work. Part of
  // the result's definition.
  static Index bands_for(Index m, Index n) {
    constexpr Index kBandDoubles = 48 << 10, kLeastAspect = 10;
    return greater(1, m / greater(kBandDoubles / (n * kParts<T>), kLeastAspect * n));
  }

  static void copy_triangle(Matrix<T> r, Matrix<T> a) {
    for_each_element(r, [&](Index i, Index j) { r(i, j) = i <= j ? a(i, j) : T{}; });
  }

  Matrix<T> band_of(Matrix<T> x, Index band) const {
    const Index height = x.rows / bands_ / kSumLanes * kSumLanes, first = band * height;
    return x.some_rows(first, band + 1 < bands_ ? height : x.rows - first);
  }

  const Matrix<T> a_;
  const Index bands_;
  const Buffer<T> taus_;
  const Owned<T, kByColumns> triangles_;  // Empty if there is one band.
  std::unique_ptr<TallQr> of_triangles_;
};

}  // namespace tc::factor
