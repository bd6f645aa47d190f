// Reductions.
#include "checker.hpp"
#include "orders.hpp"
#include "reduce/reduce.hpp"
#include "samples.hpp"

namespace tc::test {
namespace {

constexpr std::initializer_list<ReduceOp> kOps = {kSum, kProd, kMax, kMin, kAnd, kOr, kXor, kArgMax, kArgMin};

bool is_position(ReduceOp op) { return op == kArgMax || op == kArgMin; }

bool is_defined(ReduceOp op, DType dtype) {
  if (op == kAnd || op == kOr || op == kXor) return is_exact(dtype);
  return !is_position(op) || (dtype != kInt128 && dtype != kUInt128);
}

// Values of which any one may decide the result.
Draw values_for(ReduceOp op, DType dtype, Index count) {
  const Index period = count + 1;
  const bool wants_all = op == kAnd || (dtype == kBool && (op == kProd || op == kMin || op == kArgMin));
  if (wants_all) return mixed(between(-1, -1), ordinary, period);
  if (op == kOr || (dtype == kBool && (op == kMax || op == kArgMax))) return mixed(between(0, 0), ordinary, period);
  const Draw usual = op == kProd ? factor : op == kSum || below(2) ? Draw(ordinary) : between(-2, 0);
  return mixed(usual, special, op == kSum || op == kProd ? 8 * period : period);
}

void check_reduce(Checker& checker, const Reduction& reduction, const Array& x, Layout out_layout = kRowMajor) {
  constexpr const char* kNames[] = {"sum", "prod", "max", "min", "and", "or", "xor", "argmax", "argmin"};
  const DType accumulator = accumulator_of(reduction.compute);
  const DType result = is_position(reduction.op) ? kInt64 : reduction.partial ? accumulator : reduction.compute;
  const int ndim = x.shape().size();
  Shape kept;
  Index count = 1;
  for (int axis = 0; axis < ndim; ++axis) {
    if (reduction.axes >> axis & 1) {
      count *= x.shape()[axis];
    } else {
      kept.push_back(x.shape()[axis]);
    }
  }
  const auto value = [&](Index of_result, Index along) {
    Index element = 0, step = 1;
    for (int axis = ndim - 1; axis >= 0; step *= x.shape()[axis--]) {
      Index& rest = reduction.axes >> axis & 1 ? along : of_result;
      element += rest % x.shape()[axis] * step;
      rest /= x.shape()[axis];
    }
    return cast(cast(x.get(element), reduction.compute), accumulator);
  };
  Array out(result, kept, out_layout);
  checker.check((reduction.mean ? "mean" : kNames[reduction.op]) + (" " + x.describe()) + " over axis mask " +
                    std::to_string(reduction.axes) + " in " + name_of(reduction.compute),
                out, count, [&](const Context& context) { reduce(context, reduction, x.view(), out.view()); },
                [&](Index i) {
                  const Number total =
                      reduce_line(reduction.op, accumulator, count, [&](Index k) { return value(i, k); });
                  return reduction.mean ? from_parts(accumulator, total.re / count, total.im / count) : total;
                });
}

void check_axis(Checker& checker, ReduceOp op, DType dtype, const Shape& shape, int axis, Layout layout) {
  const Draw draw = values_for(op, dtype, shape[axis]);
  check_reduce(checker, {op, dtype, std::uint64_t{1} << axis}, sample(dtype, shape, layout, draw));
}

void test_every_tail(Checker& checker, ReduceOp op, DType dtype) {
  const Index lanes = kWidestVector / size_of(dtype);
  const bool has_identity = op != kMax && op != kMin && !is_position(op);
  for (Index count = !has_identity; count <= greater(5 * lanes, 65); ++count) {
    check_axis(checker, op, dtype, {count}, 0, count % 2 ? kUnaligned : kRowMajor);
  }
  for (Index width = 1; width <= lanes + 1; ++width) {
    check_axis(checker, op, dtype, {1 + below(9), width + (width % 4 ? 0 : 4 * lanes)}, 0, kRowMajor);
  }
}

// Several chunks, by each way of walking a matrix: along rows, down wide and narrow columns, and over a short axis.
void test_long_axes(Checker& checker, ReduceOp op, DType dtype) {
  check_axis(checker, op, dtype, {2, 4096 + below(1500)}, 1, kRowMajor);
  check_axis(checker, op, dtype, {2048 + below(100), 3}, 0, kRowMajor);
  check_axis(checker, op, dtype, {65 + below(32), 128 / size_of(dtype) + 3}, 0, kRowMajor);
  check_axis(checker, op, dtype, {70, 2 + below(7)}, 1, kRowMajor);
}

// A vector's worth of short rows folds together, with other code for each number of vectors in a row.
void test_short_rows(Checker& checker, ReduceOp op, DType dtype) {
  const Index size = size_of(dtype), lanes = kWidestVector / size;
  for (Index count = 5; count <= (op == kSum ? 9 : 3) * lanes; count += 16 / size - 1) {
    check_axis(checker, op, dtype, {lanes + 1, count}, 1, count % 2 ? kUnaligned : kRowMajor);
  }
}

// Down the columns, the lanes advance together if a leaf is too large for the cache, and in turn if it is converted.
void test_lanes_of_columns(Checker& checker, ReduceOp op, DType dtype) {
  const Index width = 448 / size_of(dtype) - 1;
  check_axis(checker, op, dtype, {128 + below(32), width}, 0, kRowMajor);
  check_axis(checker, op, dtype, {97, 128 / size_of(dtype) + 1}, 0, kStrided);
}

void test_layouts_axes_and_casts(Checker& checker, ReduceOp op, DType compute) {
  const Shape shape = {one_of<Index>({1, 2, 5}), one_of<Index>({1, 3, 9, 37}), one_of<Index>({1, 2, 17, 70})};
  Reduction reduction = {op, compute, static_cast<std::uint64_t>(below(8))};
  reduction.mean = op == kSum && !is_exact(compute) && below(2);
  const bool has_other_partials = is_position(op) || (op == kProd && !is_exact(compute));
  reduction.partial = !reduction.mean && !has_other_partials && below(4) == 0;
  Index count = 1;
  for (int axis = 0; axis < 3; ++axis) count *= reduction.axes >> axis & 1 ? shape[axis] : 1;
  // Over several axes, a floating sum or product follows the order of the strides.
  const bool follows_strides =
      __builtin_popcountll(reduction.axes) > 1 && !is_exact(compute) && (op == kSum || op == kProd);
  const Layout layout = static_cast<Layout>(below(follows_strides ? kColumnMajor : kLayoutCount));
  const DType dtype = op == kSum || op == kProd ? source_for(compute) : compute;
  const Array x = sample(dtype, shape, layout, values_for(op, compute, count));
  check_reduce(checker, reduction, x, any_layout());
}

// The extreme values fill the narrow lanes in which these kernels keep their sums.
void test_widening_sums(Checker& checker, DType dtype) {
  for (Index count = 1; count <= 2 * kWidestVector; ++count) {
    check_reduce(checker, {kSum, kInt64, 2}, sample(dtype, {2, count}, kUnaligned));
  }
  const Index top = Index{1} << (8 * size_of(dtype) - 1);
  for (Index value : {Index{-1}, top - 1, top}) {
    check_reduce(checker, {kSum, kInt64, 1}, sample(dtype, {300 * kWidestVector}, kRowMajor, between(value, value)));
  }
}

// Threads split these, and read them as several streams.
void test_large_inputs(Checker& checker) {
  const Array x = sample(kComplex128, {9, 88'001}, kRowMajor);
  for (std::uint64_t axes : {1, 2, 3}) check_reduce(checker, {kSum, kComplex128, axes}, x);
  const Array y = sample(kFloat32, {10'007, 41}, kStrided);
  for (ReduceOp op : {kSum, kMin, kArgMax}) {
    for (std::uint64_t axes : {1, 3}) check_reduce(checker, {op, kFloat32, axes}, y);
  }
  check_reduce(checker, {kSum, kFloat64, 1}, sample(kFloat64, {300, 401}, kReversed));
  // Rows of this length are read lane by lane, here nine or ten to a lane.
  check_reduce(checker, {kSum, kFloat64, 1}, sample(kFloat64, {9 * 32 + 5, 1024 + 37}, kRowMajor));
  // Rows of this length are read in bands.
  check_reduce(checker, {kSum, kInt64, 1}, sample(kInt64, {2005, 41}, kRowMajor));
}

}  // namespace

void test_reduce(Checker& checker) {
  for (ReduceOp op : kOps) {
    for (int number = 0; number < kDTypeCount; ++number) {
      const DType dtype = static_cast<DType>(number);
      if (!is_defined(op, dtype)) continue;
      test_every_tail(checker, op, dtype);
      test_long_axes(checker, op, dtype);
      const bool is_real = dtype == kFloat32 || dtype == kFloat64;
      const bool is_word = is_integer(dtype) && (size_of(dtype) == 4 || size_of(dtype) == 8);
      if ((op == kSum && is_real) || ((op == kMax || op == kMin) && (is_real || is_word))) {
        test_short_rows(checker, op, dtype);
      }
      if ((op == kSum || op == kProd) && !is_exact(dtype)) test_lanes_of_columns(checker, op, dtype);
      for (int i = 0; i < 10; ++i) test_layouts_axes_and_casts(checker, op, dtype);
    }
  }
  for (DType dtype : {kBool, kInt8, kUInt8, kInt16, kUInt16, kInt32, kUInt32}) test_widening_sums(checker, dtype);
  // The last leaf of these columns leaves most lanes empty.
  check_axis(checker, kSum, kComplex128, {1024 + 5, 9}, 0, kRowMajor);
  // The inner kept axis is so short that blocks are cut from the outer one.
  check_axis(checker, kSum, kFloat64, {530, 2, 3}, 1, kRowMajor);
  test_large_inputs(checker);
}

}  // namespace tc::test
