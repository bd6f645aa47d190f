// The statistics, and both extremes at once.
#include <cmath>

#include "checker.hpp"
#include "orders.hpp"
#include "reduce/reduce.hpp"
#include "samples.hpp"

namespace tc::test {
namespace {

DType real_part_of(DType dtype) { return dtype == kComplex64 ? kFloat32 : dtype == kComplex128 ? kFloat64 : dtype; }

Number squared_size(const Number& x) {
  const DType real = real_part_of(x.dtype);
  return apply(kAdd, from_parts(real, x.re * x.re), from_parts(real, x.im * x.im));
}

Number statistic_of(const Reduction& reduction, Index count, const Line& x) {
  const DType working = accumulator_of(reduction.compute), real = real_part_of(working);
  const auto counts = [&](Index k) { return !reduction.skips_nan || !is_nan(x(k)); };
  double numbers = 0;
  for (Index k = 0; k < count; ++k) numbers += counts(k);
  const auto fold = [&](DType dtype, const Line& term) {
    const double identity = reduction.op == kSum ? 0 : reduction.op == kMax ? -INFINITY : INFINITY;
    return reduce_line(reduction.op, dtype, count,
                       [&](Index k) { return counts(k) ? term(k) : from_parts(dtype, identity); });
  };
  Number total = fold(working, x);
  if (reduction.op != kSum) return numbers ? total : from_parts(working, NAN);
  if (reduction.summand != kValueItself) {
    Number centre = from_parts(working, 0);
    if (reduction.summand == kSquaredDeviation) centre = from_parts(working, total.re / numbers, total.im / numbers);
    total = fold(real, [&](Index k) { return squared_size(apply(kSubtract, x(k), centre)); });
  }
  const double freedom = numbers - reduction.ddof;
  if (reduction.mean) total = from_parts(real, total.re / (freedom > 0 ? freedom : reduction.skips_nan ? NAN : 0));
  return reduction.root ? from_parts(real, std::sqrt(total.re)) : total;
}

Line line_of(const Array& x, int axis, Index result, DType dtype) {
  const Index width = x.shape()[1];
  return [=, &x](Index k) { return cast(x.get(axis ? result * width + k : k * width + result), dtype); };
}

Reduction any_statistic(DType dtype, int axis) {
  Reduction reduction = {kSum, dtype, std::uint64_t{1} << axis};
  reduction.skips_nan = !is_complex(dtype) && below(3);
  if (reduction.skips_nan && below(2)) {
    reduction.op = one_of({kSum, kSum, kMax, kMin});
    reduction.mean = reduction.op == kSum && below(2);
    return reduction;
  }
  reduction.mean = reduction.skips_nan || below(3);
  reduction.summand = reduction.mean ? kSquaredDeviation : kSquaredMagnitude;
  reduction.ddof = static_cast<double>(reduction.mean ? below(3) : 0);
  reduction.root = below(2);
  return reduction;
}

void check_statistic(Checker& checker, DType dtype, const Shape& shape, int axis, Layout layout) {
  const Reduction reduction = any_statistic(dtype, axis);
  const Index count = shape[axis];
  const Draw gap = [](DType type) { return from_parts(type, NAN); };
  const Draw usual = mixed(ordinary, special, 8 * count + 8);
  const Array x = sample(dtype, shape, layout, reduction.skips_nan ? mixed(usual, gap, 4) : usual);
  Array out(real_part_of(dtype), {shape[1 - axis]});
  const std::string name = std::string(reduction.skips_nan ? "NaN-skipping " : "") + kReductionNames[reduction.op] +
                           " of summand " + std::to_string(reduction.summand) + " of " + x.describe();
  checker.check(
      name, out, count, [&](const Context& context) { reduce(context, reduction, x.view(), out.view()); },
      [&](Index i) { return statistic_of(reduction, count, line_of(x, axis, i, accumulator_of(dtype))); });
}

// The maxima go to the first row of the result, and the minima to the second.
void check_extremes(Checker& checker, DType dtype, const Shape& shape, int axis, Layout layout) {
  const Index count = shape[axis], results = shape[1 - axis];
  const Array x = sample(dtype, shape, layout, mixed(ordinary, special, 2 * count));
  Array out(dtype, {2, results});
  const auto run = [&](const Context& context) {
    Reduction reduction = {kMax, dtype, std::uint64_t{1} << axis};
    reduction.opposite = out.address(results);
    const View both = out.view();
    reduce(context, reduction, x.view(), {both.data, dtype, false, 1, both.shape + 1, both.strides + 1});
  };
  checker.check("extremes of " + x.describe(), out, count, run, [&](Index i) {
    const DType working = accumulator_of(dtype);
    return reduce_line(i < results ? kMax : kMin, working, count, line_of(x, axis, i % results, working));
  });
}

}  // namespace

void test_statistics(Checker& checker) {
  for (DType dtype : {kFloat16, kFloat32, kFloat64, kComplex64, kComplex128}) {
    for (Index count = 0; count <= 70; ++count) {
      check_statistic(checker, dtype, {count % 3 ? 2 : 17, count + 1}, 1, count % 2 ? kUnaligned : kRowMajor);
      check_statistic(checker, dtype, {1 + below(9), count + 1}, 0, kRowMajor);
    }
    for (const Shape& shape : {Shape{2, 5000}, {2100, 3}, {150, 111}, {1100, 40}}) {
      for (int axis : {0, 1}) {
        check_statistic(checker, dtype, shape, axis, kRowMajor);
        check_statistic(checker, dtype, shape, axis, any_layout());
        check_extremes(checker, dtype, shape, axis, axis ? any_layout() : kRowMajor);
      }
    }
  }
  check_statistic(checker, kFloat64, {1, 100'001}, 1, kRowMajor);
  check_extremes(checker, kInt16, {1, 300'001}, 1, kRowMajor);
}

}  // namespace tc::test
