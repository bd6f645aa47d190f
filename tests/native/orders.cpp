#include "orders.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace tc::test {
namespace {

using Combine = Number (*)(const Number&, const Number&);

Number plus(const Number& a, const Number& b) { return apply(kAdd, a, b); }

Number times(const Number& a, const Number& b) {
  const auto is_one = [](const Number& x) { return x.re == 1 && x.im == 0 && !__builtin_signbit(x.im); };
  return is_one(a) ? b : is_one(b) ? a : apply(kMultiply, a, b);
}

// Cuts [first, end) into leaves. The left child takes the largest power of two that leaves something for the right.
Number tree(Index first, Index end, Index leaf_size, const std::function<Number(Index, Index)>& leaf, Combine combine) {
  if (end - first <= leaf_size) return leaf(first, end);
  Index left = leaf_size;
  while (2 * left < end - first) left *= 2;
  return combine(tree(first, first + left, leaf_size, leaf, combine),
                 tree(first + left, end, leaf_size, leaf, combine));
}

Number in_lanes(Index count, Number start, const std::function<Number(const Number&, Index)>& step, Combine combine) {
  const auto chunk = [&](Index first, Index end) {
    std::vector<Number> lanes(is_exact(start.dtype) ? 1 : 32, start);
    for (Index i = first; i < end; ++i) lanes[i % lanes.size()] = step(lanes[i % lanes.size()], i);
    for (std::size_t half = lanes.size() / 2; half > 0; half /= 2) {
      for (std::size_t i = 0; i < half; ++i) lanes[i] = combine(lanes[i], lanes[i + half]);
    }
    return lanes[0];
  };
  return tree(0, count, 1024, chunk, combine);
}

Number position(bool largest, Index count, const Line& x) {
  Index at = 0;
  Number best = x(0);
  for (Index i = 1; i < count && !is_nan(best); ++i) {
    const Number value = x(i);
    if (is_nan(value) || (largest ? is_less(best, value) : is_less(value, best))) {
      at = i;
      best = value;
    }
  }
  return from_integer(kInt64, at);
}

// A significand, whose exponent is in `integer`.
Number normalised(const Number& x, __int128_t exponent) {
  const int bias = x.dtype == kFloat32 || x.dtype == kComplex64 ? 127 : 1023;
  const int own = std::clamp(std::ilogb(std::max(std::abs(x.re), std::abs(x.im))), 1 - bias, bias) - 1;
  Number result = from_parts(x.dtype, std::ldexp(x.re, -own), std::ldexp(x.im, -own));
  result.integer = exponent + own;
  return result;
}

Number scaled_times(const Number& a, const Number& b) {
  return normalised(apply(kMultiply, a, b), a.integer + b.integer);
}

// The result of a floating prod, given the plain product.
Number kept_in_range(const Number& plain, Index count, const Line& x) {
  const auto step = [&](const Number& lane, Index i) { return scaled_times(lane, normalised(x(i), 0)); };
  const Number whole = in_lanes(count, normalised(from_integer(plain.dtype, 1), 0), step, scaled_times);
  const auto is_finite = [](const Number& z) { return std::isfinite(z.re) && std::isfinite(z.im); };
  if (is_complex(plain.dtype) && !is_finite(whole)) return plain;
  const int exponent = static_cast<int>(std::clamp<__int128_t>(whole.integer, -5000, 5000));
  const double re = is_complex(plain.dtype) ? whole.re + 0 : whole.re;
  const Number scaled = from_parts(plain.dtype, std::ldexp(re, exponent), std::ldexp(whole.im + 0, exponent));
  const bool is_single = plain.dtype == kFloat32 || plain.dtype == kComplex64;
  const double size = std::max(std::abs(plain.re), std::abs(plain.im));
  const double tolerance =
      std::max(size * (is_single ? 0x1p-23 : 0x1p-52), std::min(size, is_single ? 0x1p-149 : 0x1p-1074));
  const bool is_close = std::abs(plain.re - scaled.re) <= tolerance && std::abs(plain.im - scaled.im) <= tolerance;
  return is_finite(plain) && is_close ? plain : scaled;
}

// One chain, or the four real ones of a complex product.
Number block(DType dtype, Index first, Index end, const Line& row, const Line& column) {
  if (!is_complex(dtype)) {
    Number sum = from_integer(dtype, 0);
    for (Index k = first; k < end; ++k) sum = multiply_add(row(k), column(k), sum);
    return sum;
  }
  const DType real = dtype == kComplex64 ? kFloat32 : kFloat64;
  const auto part = [&](double value) { return Number{real, 0, value, 0}; };
  Number sums[4] = {part(0), part(0), part(0), part(0)};
  for (Index k = first; k < end; ++k) {
    const Number a = row(k), b = column(k);
    for (int i = 0; i < 4; ++i) sums[i] = multiply_add(part(i & 2 ? a.im : a.re), part(i & 1 ? b.im : b.re), sums[i]);
  }
  return from_parts(dtype, sums[0].re - sums[3].re, sums[1].re + sums[2].re);
}

}  // namespace

Number reduce_line(ReduceOp op, DType accumulator, Index count, const Line& x) {
  if (op == kArgMax || op == kArgMin) return position(op == kArgMax, count, x);
  if (op == kSum || op == kProd) {
    const Combine combine = op == kSum ? plus : times;
    const auto step = [&](const Number& lane, Index i) { return combine(lane, x(i)); };
    const Number plain = in_lanes(count, from_integer(accumulator, op == kProd), step, combine);
    return op == kProd && !is_exact(accumulator) ? kept_in_range(plain, count, x) : plain;
  }
  if (op == kMax || op == kMin) {
    Number best = x(0);
    for (Index i = 0; i < count; ++i) best = apply(op == kMax ? kMaximum : kMinimum, best, x(i));
    return best;
  }
  __int128_t bits = op == kAnd ? -1 : 0;
  for (Index i = 0; i < count; ++i) {
    const __int128_t value = x(i).integer;
    bits = op == kAnd ? bits & value : op == kOr ? bits | value : bits ^ value;
  }
  return from_integer(accumulator, bits);
}

Number dot_lines(DType accumulator, Index count, const Line& x, const Line& weights) {
  const Number zero = from_integer(accumulator, 0);
  const auto step = [&](const Number& lane, Index i) { return multiply_add(x(i), weights(i), lane); };
  return plus(in_lanes(count, zero, step, plus), zero);
}

Number multiply_lines(DType accumulator, Index count, const Line& row, const Line& column) {
  const auto span = [&](Index first, Index end) {
    Number sum = block(accumulator, first, lesser(end, first + 256), row, column);
    for (Index k = first + 256; k < end; k += 256) {
      sum = plus(sum, block(accumulator, k, lesser(end, k + 256), row, column));
    }
    return sum;
  };
  return tree(0, count, 4096, span, plus);
}

}  // namespace tc::test
