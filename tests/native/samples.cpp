#include "samples.hpp"

#include <cmath>
#include <random>

namespace tc::test {
namespace {

// The standard fixes this engine's output.
std::mt19937_64 next_bits;

// In [-1, 1).
double fraction() { return static_cast<double>(static_cast<std::int64_t>(next_bits())) * 0x1p-63; }

int kind_of(DType dtype) { return dtype == kBool ? 0 : is_integer(dtype) ? 1 : is_complex(dtype) ? 3 : 2; }

double special_part(DType dtype) {
  const bool is_double = dtype == kFloat64 || dtype == kComplex128;
  const double least = dtype == kFloat16 ? 0x1p-24 : is_double ? 0x1p-1074 : 0x1p-133;
  const double large = dtype == kFloat16 ? 0x1.8p15 : is_double ? 0x1.8p1023 : 0x1.8p127;
  const double size = one_of<double>({0, 0, 1, least, 3 * least, large, INFINITY, NAN});
  return below(2) ? size : -size;
}

}  // namespace

Index below(Index limit) { return static_cast<Index>(next_bits() % limit); }

bool can_cast(DType from, DType to) {
  const auto is_wide = [](DType dtype) { return dtype == kInt128 || dtype == kUInt128; };
  return is_wide(from) ? is_wide(to) : kind_of(from) <= kind_of(to);
}

DType source_for(DType dtype) {
  const DType other = one_of(kArithmeticTypes);
  return below(2) && can_cast(other, dtype) ? other : dtype;
}

DType target_for(DType dtype) {
  const DType other = one_of(kArithmeticTypes);
  return below(2) && can_cast(dtype, other) ? other : dtype;
}

Number arbitrary(DType dtype) {
  const std::uint64_t bits[] = {dtype == kBool ? next_bits() % 2 : next_bits(), next_bits()};
  return load(reinterpret_cast<const char*>(bits), dtype, false);
}

Number ordinary(DType dtype) {
  if (is_exact(dtype)) return arbitrary(dtype);
  const double scale = one_of({0.125, 1.0, 4.0}), re = scale * fraction(), im = fraction();
  return from_parts(dtype, re, im);
}

Number special(DType dtype) {
  if (is_exact(dtype)) {
    const __uint128_t top = __uint128_t{1} << (8 * size_of(dtype) - 1);
    return from_integer(dtype, one_of<__uint128_t>({0, 1, ~__uint128_t{0}, top, top - 1}));
  }
  const double re = special_part(dtype), im = special_part(dtype);
  return from_parts(dtype, re, im);
}

Number factor(DType dtype) {
  if (is_exact(dtype)) return from_integer(dtype, arbitrary(dtype).integer | 1);
  const double re = 1 + fraction() / 32, im = fraction() / 32;
  return from_parts(dtype, below(2) ? re : -re, im);
}

Draw between(Index low, Index high) {
  return [=](DType dtype) { return from_integer(dtype, one_of({low, high, low + below(high - low + 1)})); };
}

Draw mixed(Draw usual, Draw rare, Index period) {
  return [=](DType dtype) { return below(period) ? usual(dtype) : rare(dtype); };
}

Array sample(DType dtype, const Shape& shape, Layout layout, const Draw& draw) {
  Array array(dtype, shape, layout);
  for (Index i = 0; i < array.size(); ++i) {
    const Number value = draw(dtype);
    array.set(i, value);
    if (dtype == kBool && value.integer) *array.address(i) = static_cast<char>(one_of({1, 1, 2, 128, 255}));
  }
  return array;
}

}  // namespace tc::test
