#include "product.hpp"

#include <cmath>
#include <memory>

#include "gemm/matmul.hpp"
#include "orders.hpp"

namespace tc::test {
namespace {

Array sample_factor(const Factor& factor, DType compute, Index depth) {
  // With more trues, every product of bools would be true. With more NaN, every product of floats would be NaN.
  const Draw suitable = compute == kBool ? mixed(between(0, 0), between(1, 1), 1 + static_cast<Index>(std::sqrt(depth)))
                                         : mixed(ordinary, special, 20 * (depth + 1));
  return sample(factor.dtype, factor.shape, factor.layout, factor.draw ? factor.draw : suitable);
}

Shape stack_of(const Shape& shape) { return {shape.begin(), shape.end() - lesser(2, shape.size())}; }

}  // namespace

void check_product(Checker& checker, DType compute, const Factor& left, const Factor& right, int options) {
  const bool a_is_vector = left.shape.size() == 1, b_is_vector = right.shape.size() == 1;
  const Index k = left.shape.back(), m = a_is_vector ? 1 : left.shape.end()[-2],
              n = b_is_vector ? 1 : right.shape.back();
  const Array a = sample_factor(left, compute, k), b = sample_factor(right, compute, k);

  const Shape a_stack = stack_of(left.shape), b_stack = stack_of(right.shape);
  Shape stack = a_stack.empty() ? b_stack : a_stack;
  for (std::size_t i = 0; i < b_stack.size(); ++i) stack[i] = greater(stack[i], b_stack[i]);
  Shape shape = stack;
  if (!a_is_vector) shape.push_back(m);
  if (!b_is_vector) shape.push_back(n);

  const DType accumulator = accumulator_of(compute);
  const DType result = options & kAnyResult && !(options & kOntoItself) ? target_for(compute) : compute;
  const Layout layout = options & kAnyResult ? any_layout() : kRowMajor;
  Array out = options & kOntoItself ? sample(result, shape, layout) : Array(result, shape, layout);

  Shape addend_shape = options & kWithAddend ? shape : Shape{};
  for (Index& extent : addend_shape) extent = below(3) ? extent : 1;
  const DType addend_dtype = source_for(compute);
  const Array separate = sample(addend_dtype, addend_shape, any_layout());
  const Array& addend = options & kOntoItself ? out : separate;
  const Array scalars = sample(accumulator, {2}, kRowMajor);
  const View addend_view = addend.view();
  Epilogue epilogue;
  if (options & (kWithAddend | kOntoItself)) epilogue.addend = &addend_view;
  if (options & kScaled) epilogue.alpha = scalars.address(0);
  if (options & kScaled && epilogue.addend) epilogue.beta = scalars.address(1);

  const auto run = [&](const Context& context) {
    if (!(options & kPacked)) return matmul(context, compute, a.view(), b.view(), out.view(), epilogue);
    Panels panels(*context.kernels, right.dtype, k, n);
    const std::unique_ptr<char[]> memory(panels.data = new char[panels.bytes()]);
    pack(context, b.view(), panels);
    matmul(context, compute, a.view(), panels, out.view(), epilogue);
  };
  const auto oracle = [&](Index i) {
    const auto value = [&](const Array& x, Index element) { return cast(cast(x.get(element), compute), accumulator); };
    const Index a_first = (broadcast_source(a_stack, stack, i / n / m) * m + i / n % m) * k;
    const Index b_first = broadcast_source(b_stack, stack, i / n / m) * k * n + i % n;
    const Line row = [&](Index j) { return value(a, a_first + j); };
    const Line column = [&](Index j) { return value(b, b_first + j * n); };
    Number sum = (a_is_vector || b_is_vector ? dot_lines : multiply_lines)(accumulator, k, row, column);
    if (epilogue.alpha) sum = apply(kMultiply, sum, scalars.get(0));
    if (epilogue.addend) {
      const Number term = value(addend, broadcast_source(addend.shape(), shape, i));
      sum = apply(kAdd, sum, epilogue.beta ? apply(kMultiply, term, scalars.get(1)) : term);
    }
    return cast(sum, compute);
  };
  checker.check(
      a.describe() + " @ " + b.describe() + " in " + name_of(compute) + " with options " + std::to_string(options), out,
      k, run, oracle);
}

}  // namespace tc::test
