#include "reduce/scaled_product.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace tc {
namespace {

template <class Real, int Parts>
struct Partial {
  using Limits = std::numeric_limits<Real>;

  Real plain[Parts], significand[Parts];
  std::int64_t exponent;

  static bool is_finite(const Real* parts) { return std::isfinite(parts[0]) && std::isfinite(parts[Parts - 1]); }

  // The first step is exact for the larger part, so that is rounded once.
  Real scaled(int part) const {
    const auto first = std::clamp<std::int64_t>(exponent, Limits::min_exponent - 1, Limits::max_exponent - 3);
    const auto second = std::clamp<std::int64_t>(exponent - first, Limits::min_exponent - 1, Limits::max_exponent - 1);
    // The signs of a complex significand's zeros depend on how many absent factors a device has filled in.
    const Real value = Parts == 1 ? significand[part] : significand[part] + 0;
    return value * std::ldexp(Real{1}, static_cast<int>(first)) * std::ldexp(Real{1}, static_cast<int>(second));
  }

  // A subnormal plain product is rounded only once, and a complex one may keep a part that scaling has lost.
  bool is_plain_right() const {
    if (Parts == 2 && !is_finite(significand)) return true;
    const Real size = std::max(std::abs(plain[0]), std::abs(plain[Parts - 1]));
    const Real tolerance = std::max(size * Limits::epsilon(), std::min(size, Limits::denorm_min()));
    const auto is_close = [&](int part) { return std::abs(plain[part] - scaled(part)) <= tolerance; };
    return is_finite(plain) && is_close(0) && is_close(Parts - 1);
  }

  void finish(bool shifted) {
    if (shifted) {
      constexpr int kShift = Limits::max_exponent / 2 * 3, kMost = Limits::max_exponent - 4;
      exponent = std::clamp<std::int64_t>(exponent > 0 ? exponent - kShift : exponent + kShift, -kMost, kMost);
    } else if (is_plain_right()) {
      return;
    }
    for (int part = 0; part < Parts; ++part) plain[part] = scaled(part);
  }
};

template <class Real, int Parts>
void finish_each(char* partials, Index count, bool shifted) {
  Partial<Real, Parts> partial;
  for (Index i = 0; i < count; ++i, partials += sizeof partial) {
    std::memcpy(&partial, partials, sizeof partial);
    partial.finish(shifted);
    std::memcpy(partials, partial.plain, sizeof partial.plain);
  }
}

}  // namespace

void finish_scaled_products(DType accumulator, char* partials, Index count, bool shifted) {
  if (accumulator == kFloat32) return finish_each<float, 1>(partials, count, shifted);
  if (accumulator == kFloat64) return finish_each<double, 1>(partials, count, shifted);
  if (accumulator == kComplex64) return finish_each<float, 2>(partials, count, shifted);
  finish_each<double, 2>(partials, count, shifted);
}

}  // namespace tc
