#pragma once

#include "factor/table.hpp"

namespace tc::factor {

// The product of some pivots, kept as mantissa * 2^exponent so that it can neither overflow nor underflow.
template <class T>
class Determinant {
 public:
  Determinant(const T* pivots, Index count);

  T value() const;
  T sign() const;
  double log_size(const KernelTable& kernels) const;

 private:
  T split(T x);

  T mantissa_;
  Index exponent_ = 0;
};

}  // namespace tc::factor
