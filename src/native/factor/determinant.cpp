#include "factor/determinant.hpp"

#include <cmath>

#include "generated/operations.hpp"

namespace tc::factor {
namespace {

// Numbers of this range can be multiplied and squared as they are.
constexpr double kLeastSafe = 0x1p-250, kGreatestSafe = 0x1p250;
constexpr double kLogOfTwo = 0x1.62e42fefa39efp-1;

constexpr int log_kernel() {
  int position = 0;
  while (kSignatures[position].op != kLog || kSignatures[position].inputs[0] != kFloat64) ++position;
  return position;
}

// frexp and ldexp are exact but for the one rounding of a subnormal, so every C library gives the same.
template <class T>
T times_power_of_two(T x, Index exponent) {
  constexpr Index kBeyondAnyDouble = 1 << 12;
  const int bounded = static_cast<int>(greater(-kBeyondAnyDouble, lesser(exponent, kBeyondAnyDouble)));
  if constexpr (kParts<T> == 2) {
    return {std::ldexp(x.re, bounded), std::ldexp(x.im, bounded)};
  } else {
    return std::ldexp(x, bounded);
  }
}

template <class T>
double size_of_number(T x) {
  return kParts<T> == 2 ? __builtin_sqrt(squared_size(x)) : absolute(real(x));
}

}  // namespace

// Moves the exponent of a number that is not safe to `exponent_`.
template <class T>
T Determinant<T>::split(T x) {
  const double size = largest_part(x);
  if ((size >= kLeastSafe && size <= kGreatestSafe) || !std::isfinite(size)) return x;
  int exponent;
  std::frexp(size, &exponent);
  exponent_ += exponent;
  return times_power_of_two(x, -exponent);
}

template <class T>
Determinant<T>::Determinant(const T* pivots, Index count) {
  mantissa_ = count ? split(pivots[0]) : from_real<T>(1.0);
  for (Index i = 1; i < count; ++i) mantissa_ = split(mantissa_ * split(pivots[i]));
  if (largest_part(mantissa_) == 0) mantissa_ = T{};
}

template <class T>
T Determinant<T>::value() const {
  return exponent_ ? times_power_of_two(mantissa_, exponent_) : mantissa_;
}

template <class T>
T Determinant<T>::sign() const {
  const double size = size_of_number(mantissa_);
  if (size == 0) return T{};
  if (kParts<T> == 1 && std::isinf(size)) return from_real<T>(real(mantissa_) < 0 ? -1.0 : 1.0);
  return mantissa_ / size;
}

template <class T>
double Determinant<T>::log_size(const KernelTable& kernels) const {
  // Where the value itself is a safe number, its logarithm has no cancellation with the exponent's.
  const double size = size_of_number(mantissa_), whole = exponent_ ? times_power_of_two(size, exponent_) : size;
  const bool is_whole = std::isnormal(whole);
  const char* const argument = reinterpret_cast<const char*>(is_whole ? &whole : &size);
  constexpr int kernel = log_kernel();
  double log;
  kernels.map[kernel](reinterpret_cast<char*>(&log), &argument, 1, 0);
  return is_whole ? log : log + static_cast<double>(exponent_) * kLogOfTwo;
}

template class Determinant<double>;
template class Determinant<Complex>;

}  // namespace tc::factor
