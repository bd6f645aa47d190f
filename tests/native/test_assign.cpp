// Casts, byte swaps and copies between layouts.
#include <cmath>
#include <cstring>

#include "checker.hpp"
#include "map/map.hpp"
#include "samples.hpp"

namespace tc::test {
namespace {

void check_assign(Checker& checker, const Array& x, Array out) {
  checker.check(
      "assign " + x.describe(), out, 1, [&](const Context& context) { assign(context, x.view(), out.view()); },
      [&](Index i) { return x.get(broadcast_source(x.shape(), out.shape(), i)); });
}

void test_every_cast(Checker& checker) {
  for (int from = 0; from < kDTypeCount; ++from) {
    for (int to = kInt8; to < kDTypeCount; ++to) {
      if (!can_cast(DType(from), DType(to))) continue;
      for (Index count : {Index{1}, 2 + below(62), 64 + below(64), 512 + below(64)}) {
        const Array x = sample(DType(from), {count}, any_layout(), mixed(arbitrary, special, 4));
        check_assign(checker, x, Array(DType(to), {count}, any_layout()));
      }
    }
  }
}

// Every 16-bit float, each point halfway to the next one, and that point's neighbours.
void test_halves_round_to_nearest_even(Checker& checker) {
  constexpr Index kCount = 8192;
  for (DType half : {kFloat16, kBFloat16}) {
    for (Index first = 0; first < 65536; first += kCount) {
      Array halves(half, {kCount + 1});
      for (Index i = 0; i <= kCount; ++i) {
        const Index bits = first + i;
        std::memcpy(halves.address(i), &bits, 2);
      }
      check_assign(checker, halves, Array(kFloat32, halves.shape()));
      for (DType wide : {kFloat32, kFloat64}) {
        const double nudge = wide == kFloat32 ? 0x1p-23 : 0x1p-52;
        Array x(wide, {kCount, 3});
        for (Index i = 0; i < kCount; ++i) {
          const double low = halves.get(i).re, high = halves.get(i + 1).re;
          const double gap = std::isinf(high) ? low - halves.get(i - 1).re : high - low;
          for (int j = 0; j < 3; ++j) x.set(3 * i + j, from_parts(wide, (low + gap / 2) * (1 + (j - 1) * nudge)));
        }
        check_assign(checker, x, Array(half, x.shape()));
      }
    }
  }
}

void test_copies_of_every_width(Checker& checker) {
  for (DType dtype : {kUInt8, kUInt16, kUInt32, kUInt64, kUInt128}) {
    for (Index cols = 1; cols <= 2 * kWidestVector / size_of(dtype) + 1; ++cols) {
      for (Index rows : {Index{2}, Index{3}, Index{4}, 5 + below(30)}) {
        check_assign(checker, sample(dtype, {rows, cols}, kColumnMajor), Array(dtype, {rows, cols}));
      }
      check_assign(checker, sample(dtype, {3, cols}, kRowMajor), Array(dtype, {3, cols}, kUnaligned));
      check_assign(checker, sample(dtype, {3, 1}, kRowMajor), Array(dtype, {3, cols}));
    }
  }
}

}  // namespace

void test_assign(Checker& checker) {
  test_every_cast(checker);
  test_halves_round_to_nearest_even(checker);
  test_copies_of_every_width(checker);
  check_assign(checker, sample(kFloat32, {500, 401}, kColumnMajor), Array(kComplex128, {500, 401}));
}

}  // namespace tc::test
