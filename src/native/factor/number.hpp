// Real and complex arithmetic under one spelling, so that each algorithm is written once. R is a double in a driver,
// and a vector of doubles in a kernel that has one matrix to a lane. Every product is rounded before it is added.
// As in view.hpp, the functions are static because kernels include this file.
#pragma once

#include "view.hpp"

namespace tc::factor {

template <class R>
struct ComplexOf {
  R re, im;
};
using Complex = ComplexOf<double>;

template <class N>
constexpr Index kParts = 1;
template <class R>
constexpr Index kParts<ComplexOf<R>> = 2;

// The distance from 1 to the next double.
constexpr double kEpsilon = 0x1p-52;

// Powers of two that have normal reciprocals.
constexpr double kLeastUnit = 0x1p-1022, kGreatestUnit = 0x1p1022;
constexpr std::int64_t kExponentBits = 0x7ff0000000000000;

// clang-format off
template <class R> static inline ComplexOf<R> operator-(ComplexOf<R> a) { return {-a.re, -a.im}; }
template <class R> static inline ComplexOf<R> operator*(ComplexOf<R> a, R b) { return {a.re * b, a.im * b}; }
template <class R> static inline ComplexOf<R> operator/(ComplexOf<R> a, R b) { return {a.re / b, a.im / b}; }

template <class R> static inline R real(R x) { return x; }
template <class R> static inline R real(ComplexOf<R> x) { return x.re; }
template <class R> static inline R imaginary(R) { return R{}; }
template <class R> static inline R imaginary(ComplexOf<R> x) { return x.im; }
template <class R> static inline R conjugate(R x) { return x; }
template <class R> static inline ComplexOf<R> conjugate(ComplexOf<R> x) { return {x.re, -x.im}; }
template <class R> static inline R squared_size(R x) { return x * x; }
template <class R> static inline R squared_size(ComplexOf<R> x) { return x.re * x.re + x.im * x.im; }

static inline double absolute(double x) { return __builtin_fabs(x); }
template <class R> static inline R absolute(R x) { return x < 0 ? -x : x; }
// clang-format on

static inline double modulus(double x) { return absolute(x); }
static inline double modulus(Complex x) { return __builtin_sqrt(squared_size(x)); }

template <class R>
static inline ComplexOf<R> operator+(ComplexOf<R> a, ComplexOf<R> b) {
  return {a.re + b.re, a.im + b.im};
}

template <class R>
static inline ComplexOf<R> operator-(ComplexOf<R> a, ComplexOf<R> b) {
  return {a.re - b.re, a.im - b.im};
}

template <class R>
static inline ComplexOf<R> operator*(ComplexOf<R> a, ComplexOf<R> b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

template <class N, class R>
static inline N from_real(R x) {
  if constexpr (kParts<N> == 2) {
    return {x, R{}};
  } else {
    return x;
  }
}

// NaN if either is.
template <class R>
static inline R larger(R a, R b) {
  return (a < b) | (b != b) ? b : a;
}

template <class N>
static inline auto largest_part(N x) {
  if constexpr (kParts<N> == 2) {
    return larger(absolute(x.re), absolute(x.im));
  } else {
    return absolute(x);
  }
}

// What pivots are compared by.
template <class N>
static inline auto sum_of_parts(N x) {
  if constexpr (kParts<N> == 2) {
    return absolute(x.re) + absolute(x.im);
  } else {
    return absolute(x);
  }
}

// A complex number to divide by, as 1 / (turn / size), so that no square of it can overflow or underflow.
template <class R>
struct ComplexDivisor {
  ComplexOf<R> turn;
  R size;
};

template <class N>
static inline auto as_divisor(N x) {
  if constexpr (kParts<N> == 2) {
    const auto size = largest_part(x);
    const N scaled = x / size;
    return ComplexDivisor<decltype(x.re)>{conjugate(scaled) / squared_size(scaled), size};
  } else {
    return x;
  }
}

template <class R>
static inline ComplexOf<R> operator/(ComplexOf<R> a, ComplexDivisor<R> b) {
  return a * b.turn / b.size;
}

// The power of two at or below a positive `size`, kept between kLeastUnit and kGreatestUnit. Scaling by it is exact.
static inline double unit_of(double size) {
  const double power = __builtin_bit_cast(double, __builtin_bit_cast(std::int64_t, size) & kExponentBits);
  return power < kLeastUnit ? kLeastUnit : power > kGreatestUnit ? kGreatestUnit : power;
}

}  // namespace tc::factor
