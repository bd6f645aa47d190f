#pragma once

#include <cmath>

#include "factor/table.hpp"
#include "map/formula.hpp"

namespace tc::factor {

// The product of some pivots, kept as mantissa * 2^exponent so that it can neither overflow nor underflow.
template <class T>
class Determinant {
 public:
  Determinant(const T* pivots, Index count) {
    mantissa_ = count ? split(pivots[0]) : from_real<T>(1.0);
    for (Index i = 1; i < count; ++i) mantissa_ = split(mantissa_ * split(pivots[i]));
    if (largest_part(mantissa_) == 0) mantissa_ = T{};
  }

  T value() const { return exponent_ ? times_power_of_two(mantissa_, exponent_) : mantissa_; }

  T sign() const {
    const double size = modulus(mantissa_);
    if (size == 0) return T{};
    if (kParts<T> == 1 && std::isinf(size)) return from_real<T>(real(mantissa_) < 0 ? -1.0 : 1.0);
    return mantissa_ / size;
  }

  double log_size(const KernelTable& kernels) const {
    constexpr double kLogOfTwo = 0x1.62e42fefa39efp-1;
    // Where the value itself is a safe number, its logarithm has no cancellation with the exponent's.
    const double size = modulus(mantissa_), whole = exponent_ ? times_power_of_two(size, exponent_) : size;
    const bool is_whole = std::isnormal(whole);
    const char* const argument = reinterpret_cast<const char*>(is_whole ? &whole : &size);
    double log;
    kernels.map[find_kernel(kLog, kFloat64)](reinterpret_cast<char*>(&log), &argument, 1, 0);
    return is_whole ? log : log + static_cast<double>(exponent_) * kLogOfTwo;
  }

 private:
  // frexp and ldexp are exact but for the one rounding of a subnormal, so every C library gives the same.
  static double times_power_of_two(double x, Index exponent) {
    constexpr Index kBeyondAnyDouble = 1 << 12;
    return std::ldexp(x, static_cast<int>(greater(-kBeyondAnyDouble, lesser(exponent, kBeyondAnyDouble))));
  }
  static Complex times_power_of_two(Complex x, Index exponent) {
    return {times_power_of_two(x.re, exponent), times_power_of_two(x.im, exponent)};
  }

  // Moves the exponent to `exponent_`, unless the number can be multiplied and squared as it is.
  T split(T x) {
    constexpr double kLeastSafe = 0x1p-250, kGreatestSafe = 0x1p250;
    const double size = largest_part(x);
    if ((size >= kLeastSafe && size <= kGreatestSafe) || !std::isfinite(size)) return x;
    int exponent;
    std::frexp(size, &exponent);
    exponent_ += exponent;
    return times_power_of_two(x, -exponent);
  }

  T mantissa_;
  Index exponent_ = 0;
};

}  // namespace tc::factor
