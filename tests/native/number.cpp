#include "number.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <tuple>

namespace tc::test {
namespace {

using Unsigned = __uint128_t;

bool is_signed(DType dtype) { return kElementTypes[dtype].kind == 'i'; }
bool is_double(DType dtype) { return dtype == kFloat64 || dtype == kComplex128; }

double round_to(DType dtype, double x) {
  if (is_double(dtype) || !std::isfinite(x) || x == 0) return x;
  if (!is_half(dtype)) return static_cast<float>(x);
  const int fraction_bits = dtype == kFloat16 ? 10 : 7, top = dtype == kFloat16 ? 15 : 127;
  const int unit = std::max(std::ilogb(x), 1 - top) - fraction_bits;
  const double rounded = std::ldexp(std::nearbyint(std::ldexp(x, -unit)), unit);
  return std::abs(rounded) < std::ldexp(2, top) ? rounded : std::copysign(INFINITY, x);
}

template <class To, class From>
To reinterpret(From from) {
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

double decode(DType dtype, std::uint64_t bits) {
  if (is_double(dtype)) return reinterpret<double>(bits);
  if (dtype != kFloat16) return reinterpret<float>(static_cast<std::uint32_t>(dtype == kBFloat16 ? bits << 16 : bits));
  const int exponent = bits >> 10 & 31, fraction = bits & 1023;
  const double finite = exponent ? std::ldexp(1024 + fraction, exponent - 25) : std::ldexp(fraction, -24);
  return std::copysign(exponent < 31 ? finite : fraction ? NAN : INFINITY, bits & 0x8000 ? -1 : 1);
}

std::uint64_t encode(DType dtype, double x) {
  if (std::isnan(x)) x = NAN;
  if (is_double(dtype)) return reinterpret<std::uint64_t>(x);
  if (dtype != kFloat16) return reinterpret<std::uint32_t>(static_cast<float>(x)) >> (dtype == kBFloat16 ? 16 : 0);
  const int sign = std::signbit(x) << 15;
  if (!std::isfinite(x)) return sign | (std::isnan(x) ? 0x7e00 : 0x7c00);
  const int exponent = std::max(std::ilogb(x), -14);
  return sign | ((exponent + 14) * 1024 + static_cast<int>(std::ldexp(std::abs(x), 10 - exponent)));
}

// Complex numbers and 128-bit integers are pairs, and each half is swapped by itself.
void swap_bytes(char* p, DType dtype) {
  const Index size = size_of(dtype), part = is_complex(dtype) || size == 16 ? size / 2 : size;
  for (Index i = 0; i < size; i += part) std::reverse(p + i, p + i + part);
}

Number extreme(bool largest, const Number& a, const Number& b) {
  if (is_nan(a) || is_nan(b)) return from_parts(a.dtype, NAN, NAN);
  if (is_less(a, b) || is_less(b, a)) return is_less(a, b) == largest ? b : a;
  const auto signs = [](const Number& x) { return std::pair(!std::signbit(x.re), !std::signbit(x.im)); };
  return (signs(a) < signs(b)) == largest ? b : a;
}

// Smith's method, as NumPy has it.
template <class Real>
Number divide_complex(DType dtype, Real a, Real b, Real c, Real d) {
  if (c == 0 && d == 0) return from_parts(dtype, a / std::abs(c), b / std::abs(d));
  if (std::abs(c) >= std::abs(d)) {
    const Real ratio = d / c, scale = 1 / (c + d * ratio);
    return from_parts(dtype, (a + b * ratio) * scale, (b - a * ratio) * scale);
  }
  const Real ratio = c / d, scale = 1 / (d + c * ratio);
  return from_parts(dtype, (a * ratio + b) * scale, (b * ratio - a) * scale);
}

}  // namespace

const char* name_of(DType dtype) { return kElementTypes[dtype].name; }

Number from_integer(DType dtype, __int128_t value) {
  if (dtype == kBool) return {dtype, value != 0, 0, 0};
  if (dtype == kBFloat16) {
    // Each halving keeps a trace of the bit that it drops, so the double breaks ties as the integer would.
    int halvings = 0;
    for (; value >= __int128_t{1} << 52 || value < -(__int128_t{1} << 52); ++halvings) value = value >> 1 | (value & 1);
    return from_parts(dtype, std::ldexp(static_cast<double>(value), halvings));
  }
  if (!is_exact(dtype)) {
    return from_parts(dtype, is_double(dtype) ? static_cast<double>(value) : static_cast<float>(value));
  }
  const Index spare = 128 - 8 * size_of(dtype);
  const Unsigned top = static_cast<Unsigned>(value) << spare;
  return {dtype, is_signed(dtype) ? static_cast<__int128_t>(top) >> spare : static_cast<__int128_t>(top >> spare), 0,
          0};
}

Number from_parts(DType dtype, double re, double im) {
  return {dtype, 0, round_to(dtype, re), is_complex(dtype) ? round_to(dtype, im) : 0};
}

Number cast(const Number& x, DType dtype) {
  if (x.dtype == dtype) return x;
  return is_exact(x.dtype) ? from_integer(dtype, x.integer) : from_parts(dtype, x.re, x.im);
}

Number load(const char* p, DType dtype, bool swapped) {
  Unsigned bits = 0;
  std::memcpy(&bits, p, size_of(dtype));
  if (swapped) swap_bytes(reinterpret_cast<char*>(&bits), dtype);
  if (is_exact(dtype)) return from_integer(dtype, bits);
  return {dtype, 0, decode(dtype, bits), is_complex(dtype) ? decode(dtype, bits >> 4 * size_of(dtype)) : 0};
}

void store(char* p, const Number& x, bool swapped) {
  Unsigned bits = is_exact(x.dtype) ? static_cast<Unsigned>(x.integer) : encode(x.dtype, x.re);
  if (is_complex(x.dtype)) bits |= Unsigned{encode(x.dtype, x.im)} << 4 * size_of(x.dtype);
  std::memcpy(p, &bits, size_of(x.dtype));
  if (swapped) swap_bytes(p, x.dtype);
}

bool is_nan(const Number& x) { return std::isnan(x.re) || std::isnan(x.im); }

bool is_less(const Number& a, const Number& b) {
  if (a.dtype == kUInt128) return static_cast<Unsigned>(a.integer) < static_cast<Unsigned>(b.integer);
  return std::tie(a.integer, a.re, a.im) < std::tie(b.integer, b.re, b.im);
}

// A double is wide enough that rounding its result to a narrower float gives the nearest one.
Number apply(MapOp op, const Number& a, const Number& b) {
  const DType dtype = a.dtype;
  if (op == kMaximum || op == kMinimum) return extreme(op == kMaximum, a, b);
  if (is_exact(dtype)) {
    const Unsigned x = a.integer, y = b.integer;
    return from_integer(dtype, op == kAdd ? x + y : op == kSubtract ? x - y : op == kMultiply ? x * y : -x);
  }
  if (op == kAdd) return from_parts(dtype, a.re + b.re, a.im + b.im);
  if (op == kSubtract) return from_parts(dtype, a.re - b.re, a.im - b.im);
  if (op == kNegative) return from_parts(dtype, -a.re, -a.im);
  if (!is_complex(dtype)) return from_parts(dtype, op == kMultiply ? a.re * b.re : a.re / b.re);
  if (op == kDivide) {
    return is_double(dtype) ? divide_complex<double>(dtype, a.re, a.im, b.re, b.im)
                            : divide_complex<float>(dtype, a.re, a.im, b.re, b.im);
  }
  const auto times = [&](double x, double y) { return round_to(dtype, x * y); };
  return from_parts(dtype, times(a.re, b.re) - times(a.im, b.im), times(a.re, b.im) + times(a.im, b.re));
}

Number multiply_add(const Number& a, const Number& b, const Number& c) {
  if (c.dtype == kFloat32) return {kFloat32, 0, std::fmaf(a.re, b.re, c.re), 0};
  if (c.dtype == kFloat64) return {kFloat64, 0, std::fma(a.re, b.re, c.re), 0};
  return apply(kAdd, c, apply(kMultiply, a, b));
}

}  // namespace tc::test
