// Factorisations. tests/linalg checks that they are right, and here each must have the same bits on every table.
#include "checker.hpp"
#include "factor/factorise.hpp"
#include "runtime/cpu.hpp"
#include "samples.hpp"

namespace tc::test {
namespace {

using factor::Factorisation;

// An operand without its stack.
struct Core {
  DType dtype;
  Shape shape;
};

// The inputs, then the results.
std::vector<Core> operands_of(Factorisation what, DType dtype, Index m, Index n) {
  const Index k = lesser(m, n), sides = 1 + m % 11;
  const Core a = {dtype, {m, n}}, values = {kFloat64, {k}};
  switch (what) {
    case factor::kSolve:
      return {a, {dtype, {m, sides}}, {dtype, {m, sides}}};
    case factor::kDeterminant:
      return {a, {dtype, {}}};
    case factor::kLogDeterminant:
      return {a, {dtype, {}}, {kFloat64, {}}};
    case factor::kReflectors:
      return {a, a, {dtype, {k}}};
    case factor::kOrthogonalFactor:
      return {a, {dtype, {k}}, {dtype, {m, k}}};
    case factor::kEigh:
      return {a, values, a};
    case factor::kSvd:
      return {a, {dtype, {m, k}}, values, {dtype, {k, n}}};
    case factor::kLeastSquares:
      return {a, {dtype, {m, sides}}, {dtype, {n, sides}}, {kFloat64, {sides}}, {kFloat64, {}}, values};
    default:
      return {a, a};
  }
}

void check_factorisation(Checker& checker, Factorisation what, DType dtype, Index stack, Index m, Index n) {
  const std::size_t inputs =
      what == factor::kSolve || what == factor::kOrthogonalFactor || what == factor::kLeastSquares ? 2 : 1;
  const std::vector<Core> cores = operands_of(what, dtype, m, n);
  std::vector<Array> arrays;
  Index size = 0;
  for (const Core& core : cores) {
    Shape shape = core.shape;
    shape.insert(shape.begin(), stack);
    const bool is_input = arrays.size() < inputs;
    const Layout layout = one_of({kRowMajor, kShifted, kStrided, kReversed, kColumnMajor});
    arrays.push_back(is_input ? sample(core.dtype, shape, layout, test::factor) : Array(core.dtype, shape));
    size += is_input ? 0 : arrays.back().size();
  }
  for (Index row = 0; what == factor::kCholesky && row < stack * n; ++row) {
    arrays[0].set(row * n + row % n, from_parts(dtype, 4.0 * static_cast<double>(n)));
  }

  factor::Request request = {what,  m % 2 && (what == factor::kCholesky || what == factor::kEigh), 1e-12, 0, {}, 1,
                             &stack};
  for (const Array& array : arrays) {
    request.operands[request.count] = {array.view(), static_cast<int>(cores[request.count].shape.size())};
    ++request.count;
  }
  Array out(dtype, {size});
  bool succeeded = true;
  const auto run = [&](const Context& context) {
    succeeded &= factor::factorise(context, request);
    for (std::size_t k = inputs, at = 0; k < arrays.size(); ++k) {
      for (Index i = 0; i < arrays[k].size(); ++i) out.set(at++, cast(arrays[k].get(i), dtype));
    }
  };
  run({&kernel_tables()[0], 1, false, nullptr});
  const Array first = out;
  const std::string name = "factorisation " + std::to_string(what) + " of " + arrays[0].describe();
  checker.check(name, out, n, run, [&](Index i) { return first.get(i); });
  if (!succeeded) checker.fail(name + " failed");
}

}  // namespace

void test_factor(Checker& checker) {
  for (DType dtype : {kFloat64, kComplex128}) {
    for (int number = factor::kCholesky; number <= factor::kLeastSquares; ++number) {
      const auto what = static_cast<Factorisation>(number);
      for (Index n : {1, 3, 8, 11, 19}) check_factorisation(checker, what, dtype, n < 8 ? 9 : 1, n, n);
      const Index blocked = dtype == kFloat64 ? 81 : 35;
      check_factorisation(checker, what, dtype, 1, blocked, blocked);
      if (what < factor::kReflectors || what == factor::kEigh) continue;
      check_factorisation(checker, what, dtype, 3, 3, 7);
      check_factorisation(checker, what, dtype, 1, 37, 13);
      check_factorisation(checker, what, dtype, 1, 17, 21);
    }
  }
}

}  // namespace tc::test
