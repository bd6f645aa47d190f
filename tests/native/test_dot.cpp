// Products with a 1-D operand.
#include "product.hpp"

namespace tc::test {
namespace {

void test_every_tail(Checker& checker, DType compute, DType a, DType b) {
  const Index lanes = kWidestVector / size_of(a);
  for (Index k = 0; k <= greater(5 * lanes, 65); ++k) {
    check_product(checker, compute, {a, {k}, k % 2 ? kUnaligned : kRowMajor}, {b, {k}});
  }
  for (Index n = 1; n <= lanes + 1; ++n) {
    const Index k = 1 + below(12);
    check_product(checker, compute, {a, {k}}, {b, {k, n + (n % 4 ? 0 : 4 * lanes)}});
  }
}

void test_long_axes(Checker& checker, DType compute, DType a, DType b) {
  const Index k = 3072 + below(100);
  check_product(checker, compute, {a, {3, k}}, {b, {k}});
  check_product(checker, compute, {a, {k}}, {b, {k, 9}});
}

void test_layouts_epilogues_and_casts(Checker& checker, DType compute) {
  const Index k = one_of({0, 1, 3, 8, 33, 130, 1030}), results = one_of({1, 2, 19});
  const Factor vector = {source_for(compute), {k}, any_layout()};
  const bool on_left = below(2);
  const Factor stack = {source_for(compute), on_left ? Shape{2, k, results} : Shape{2, results, k}, any_layout()};
  const int options = kAnyResult | one_of<int>({0, 0, kScaled, kWithAddend, kScaled | kWithAddend, kOntoItself});
  check_product(checker, compute, on_left ? vector : stack, on_left ? stack : vector, options);
}

}  // namespace

void test_dot(Checker& checker) {
  const auto test_kernel = [&](DType compute, DType a, DType b) {
    test_every_tail(checker, compute, a, b);
    test_long_axes(checker, compute, a, b);
  };
  for (DType dtype : kArithmeticTypes) {
    test_kernel(dtype, dtype, dtype);
    for (int i = 0; i < 20; ++i) test_layouts_epilogues_and_casts(checker, dtype);
  }
  for (DType half : {kFloat16, kBFloat16}) test_kernel(kFloat32, half, half);
  for (DType a : {kInt8, kUInt8, kBool}) {
    for (DType b : {kInt8, kUInt8, kBool}) test_kernel(kInt32, a, b);
  }
  // Threads split these, and read the first as several streams.
  check_product(checker, kFloat64, {kFloat64, {23, 69'001}}, {kFloat64, {69'001}});
  check_product(checker, kFloat32, {kFloat32, {400'009}, kReversed}, {kFloat32, {400'009}});
}

}  // namespace tc::test
