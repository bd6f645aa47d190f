// Elementwise operations.
#include "checker.hpp"
#include "map/map.hpp"
#include "runtime/cpu.hpp"
#include "samples.hpp"

namespace tc::test {
namespace {

// These have a scalar model of their own.
constexpr std::initializer_list<MapOp> kOps = {kAdd, kSubtract, kMultiply, kDivide, kMaximum, kMinimum, kNegative};

// `operands` are the kernel's inputs, then its output.
void run_kernel(const Context& context, int kernel, const std::vector<View>& operands) {
  const Signature& signature = kSignatures[kernel];
  std::vector<DType> types(signature.inputs, signature.inputs + signature.arity);
  types.push_back(signature.result);
  const Step step = {kernel, kBool, kBool, {0, 1, 2}, signature.arity};
  Formula formula = {0, signature.arity, 1, types.data(), 1.0};
  formula.steps = &step;
  formula.step_count = 1;
  map(context, formula, operands.data());
}

Array operand(DType dtype, const Shape& shape, Layout layout) {
  return sample(dtype, shape, layout, mixed(ordinary, special, 3));
}

void check_map(Checker& checker, MapOp op, DType compute, const Array& a, const Array& given, Array& out) {
  const Array& b = op == kNegative ? a : given;
  const auto value = [&](const Array& x, Index i) {
    return cast(x.get(broadcast_source(x.shape(), out.shape(), i)), compute);
  };
  const auto run = [&](const Context& context) {
    std::vector<View> operands = {a.view(), b.view(), out.view()};
    if (op == kNegative) operands.erase(operands.begin());
    run_kernel(context, find_kernel(op, compute), operands);
  };
  checker.check(kOperationNames[op] + (" " + a.describe()) + ", " + b.describe() + " in " + name_of(compute), out, 1,
                run, [&](Index i) { return apply(op, value(a, i), value(b, i)); });
}

void test_every_tail(Checker& checker, MapOp op, DType dtype) {
  for (Index count = 0; count <= 2 * kWidestVector / size_of(dtype) + 1; ++count) {
    const Array a = operand(dtype, {count}, count % 2 ? kUnaligned : kRowMajor), b = operand(dtype, {count}, kRowMajor);
    Array out(dtype, {count}, count % 3 ? kRowMajor : kUnaligned);
    check_map(checker, op, dtype, a, b, out);
  }
}

// These are long enough for the kernel to align its stores first.
void test_scalars_and_work_in_place(Checker& checker, MapOp op, DType dtype) {
  const Index count = 32 * kWidestVector / size_of(dtype) + below(kWidestVector);
  const Array scalar = operand(dtype, {}, kRowMajor), x = operand(dtype, {count}, kRowMajor);
  Array out = operand(dtype, {count}, kShifted);
  check_map(checker, op, dtype, out, x, out);
  check_map(checker, op, dtype, scalar, x, out);
  check_map(checker, op, dtype, x, scalar, out);
}

void test_layouts_broadcasts_and_casts(Checker& checker, MapOp op, DType compute) {
  const Shape shape = {one_of<Index>({1, 2, 3}), one_of<Index>({1, 5, 19}), one_of<Index>({1, 3, 17, 70})};
  const auto broadcast_operand = [&] {
    Shape own(shape.begin() + below(2), shape.end());
    for (Index& extent : own) extent = below(4) ? extent : 1;
    const DType dtype = source_for(compute);
    return operand(dtype, own, any_layout());
  };
  const Array a = broadcast_operand(), b = broadcast_operand();
  const DType result = target_for(compute);
  Array out(result, shape, any_layout());
  check_map(checker, op, compute, a, b, out);
}

void test_transposed_operand(Checker& checker, DType dtype, const Shape& shape) {
  const Array a = operand(dtype, shape, kRowMajor), b = operand(dtype, shape, kColumnMajor);
  Array out(dtype, shape);
  check_map(checker, kAdd, dtype, a, b, out);
}

// A result of 16 MiB bypasses the cache, and is shared between threads.
void test_large_result(Checker& checker, Layout layout) {
  const Array row = operand(kComplex128, {1031}, layout), column = operand(kComplex128, {1019, 1}, kRowMajor);
  Array out(kComplex128, {1019, 1031}, kShifted);
  check_map(checker, kAdd, kComplex128, row, column, out);
}

// Any kernel gives a whole run the bits that the generic one gives each element alone. The Python tests check those.
void test_kernel(Checker& checker, int kernel, Index count, int scalar_input) {
  const Signature& signature = kSignatures[kernel];
  std::vector<Array> inputs;
  for (int k = 0; k < signature.arity; ++k) {
    const Draw draw = mixed(mixed(ordinary, arbitrary, 3), special, 4);
    inputs.push_back(sample(signature.inputs[k], k == scalar_input ? Shape{} : Shape{count}, kUnaligned, draw));
  }
  Array out(signature.result, {count}, kShifted);
  const auto run = [&](const Context& context) {
    std::vector<View> operands;
    for (const Array& input : inputs) operands.push_back(input.view());
    operands.push_back(out.view());
    run_kernel(context, kernel, operands);
  };
  const auto alone = [&](Index i) {
    const char* addresses[kMostMapInputs];
    for (int k = 0; k < signature.arity; ++k) addresses[k] = inputs[k].address(k == scalar_input ? 0 : i);
    Array result(signature.result, {});
    kernel_tables()[0].map[kernel](result.address(0), addresses, 1, 0);
    return result.get(0);
  };
  checker.check(kOperationNames[signature.op] + (" " + inputs.back().describe()), out, 1, run, alone);
}

}  // namespace

void test_map(Checker& checker) {
  for (MapOp op : kOps) {
    for (DType dtype : kArithmeticTypes) {
      if (find_kernel(op, dtype) < 0) continue;
      test_every_tail(checker, op, dtype);
      test_scalars_and_work_in_place(checker, op, dtype);
      for (int i = 0; i < 8; ++i) test_layouts_broadcasts_and_casts(checker, op, dtype);
    }
  }
  for (DType dtype : {kFloat32, kComplex128}) test_transposed_operand(checker, dtype, {5, 4096 + 7});
  // Its bands are prefetched, and are longer than a tile and than the buffers. The last has a single row.
  test_transposed_operand(checker, kFloat64, {33, 8192 + 7});
  for (Layout layout : {kRowMajor, kStrided}) test_large_result(checker, layout);
  for (int kernel = 0; kernel < kSignatureCount; ++kernel) {
    test_kernel(checker, kernel, 1 + below(kWidestVector), -1);
    test_kernel(checker, kernel, 4 * kWidestVector + below(kWidestVector), -1);
    test_kernel(checker, kernel, kWidestVector + below(kWidestVector), kernel % kSignatures[kernel].arity);
  }
}

}  // namespace tc::test
