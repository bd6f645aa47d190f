#include "call/call.hpp"

#include <algorithm>
#include <cstring>

#include "blas/cblas.hpp"
#include "call/overlap.hpp"
#include "call/result.hpp"
#include "contract/contraction.hpp"
#include "move/move.hpp"
#include "select/select.hpp"

namespace tc::call {
namespace {

// A multiply-add in a product takes a fraction of the time of an element of a map.
constexpr double kMultiplyAddsPerElement = 4;

double work_of(const Formula& formula, const View* operands) {
  constexpr double kElementsPerNanosecond = 4;
  return element_count(operands[formula.operands() - 1]) * std::max(1.0, kElementsPerNanosecond * formula.nanoseconds);
}

// By its bits, since a comparison takes a subnormal for zero in flush-to-zero mode. A zero's sign does not count.
bool equals(const View& x, bool number) {
  if (x.dtype == kBool) return (x.data[0] != 0) == number;
  Scalar wanted;
  store_number({reinterpret_cast<char*>(&number), kBool, false, 0, nullptr, nullptr}, x.dtype, wanted);
  const auto size = static_cast<std::size_t>(size_of(x.dtype) / (is_complex(x.dtype) ? 2 : 1));
  for (std::size_t part = 0; part < static_cast<std::size_t>(size_of(x.dtype)); part += size) {
    std::uint64_t bits = 0, wanted_bits = 0;
    std::memcpy(&bits, x.data + part, size);
    std::memcpy(&wanted_bits, reinterpret_cast<char*>(&wanted) + part, size);
    if (wanted_bits == 0 && is_inexact(x.dtype)) bits <<= 65 - 8 * size;
    if (bits != wanted_bits) return false;
  }
  return true;
}

bool find_product_shape(const View& a, const View& b, Shape& shape) {
  if (a.ndim == 0 || b.ndim == 0 || a.shape[a.ndim - 1] != b.shape[std::max(b.ndim - 2, 0)]) return false;
  shape.broadcast_with(std::max(a.ndim - 2, 0), a.shape);
  if (!shape.broadcast_with(std::max(b.ndim - 2, 0), b.shape)) return false;
  if (a.ndim > 1) shape.push(a.shape[a.ndim - 2]);
  if (b.ndim > 1) shape.push(b.shape[b.ndim - 1]);
  return true;
}

// Says whether the product's further operands suit it. `storage` has a place for each operand.
bool find_epilogue(const Call& call, Product& product, DType compute, const Shape& shape, Scalar* storage,
                   Epilogue& epilogue) {
  const bool has_vector = product.operands[Product::kA].ndim == 1 || product.operands[Product::kB].ndim == 1;
  const View* given[Product::kOperands] = {};
  for (const int k : {Product::kAlpha, Product::kBeta, Product::kAddend}) {
    if (!(product.present >> k & 1)) continue;
    View& x = product.operands[k];
    const DType dtype = k == Product::kAddend ? compute : accumulator_of(compute);
    if (!settle(call, x, product.weak >> k & 1, dtype, storage[k])) return false;
    if (!broadcasts_to(x, shape.ndim, shape.extents) || (k != Product::kAddend && x.ndim && has_vector)) return false;
    given[k] = &x;
  }
  const auto take_factor = [](const View* factor, const char*& scalar, const View*& array) {
    if (factor && factor->ndim) array = factor;
    if (factor && !factor->ndim && !equals(*factor, 1)) scalar = factor->data;
  };
  take_factor(given[Product::kAlpha], epilogue.alpha, epilogue.alphas);
  const View* beta = given[Product::kBeta];
  if (!given[Product::kAddend] || (beta && !beta->ndim && equals(*beta, 0))) return true;
  epilogue.addend = given[Product::kAddend];
  take_factor(beta, epilogue.beta, epilogue.betas);
  return true;
}

}  // namespace

bool settle(const Call& call, View& x, bool is_weak, DType dtype, Scalar& storage) {
  if (x.ndim > 0 || (x.dtype == dtype && !x.swapped)) return true;
  char* place = reinterpret_cast<char*>(&storage);
  if (!is_weak) {
    cast_scalar(*call.context.kernels, x, dtype, place);
  } else if (store_number(x, dtype, storage) != kFits) {
    return false;
  }
  x = {place, dtype, false, 0, nullptr, nullptr};
  return true;
}

void launch_map(Call& call, const Formula& formula, const View* operands) {
  const Unlocked unlocked(call, work_of(formula, operands));
  map(call.context, formula, operands);
}

void launch_reduce_formula(Call& call, const Formula& formula, const Reduction& reduction, const View* operands) {
  const Unlocked unlocked(call, work_of(formula, operands));
  reduce_formula(call.context, formula, reduction, operands);
}

void launch_topk(Call& call, const View& x, bool largest, const View& values, const View& indices) {
  const Unlocked unlocked(call, element_count(x));
  topk(call.context, x, largest, values, indices);
}

bool launch_factorisation(Call& call, const factor::Request& request) {
  const Unlocked unlocked(call, factor::nanoseconds_for(request) * 2);
  return factor::factorise(call.context, request);
}

bool elementwise(Call& call, const Formula& formula, View* operands, unsigned weak) {
  const int count = formula.inputs;
  Scalar storage[kMostMapInputs];
  Shape shape;
  for (int k = 0; k < count; ++k) {
    if (k < kMostMapInputs && !settle(call, operands[k], weak >> k & 1, formula.types[k], storage[k])) return false;
    if (!shape.broadcast_with(operands[k].ndim, operands[k].shape)) return false;
  }
  if (call.has_out && !(shape.broadcast_with(call.out.ndim, call.out.shape) && Result::fits(call, shape))) return false;
  if (call.where) {
    operands[count] = call.out;
    const bool is_safe = Result::is_safe(call.out, {operands, count, 0}) && !spans_meet(*call.where, call.out);
    return is_safe && map_where(call, formula, operands, *call.where);
  }
  Result result(call, formula.types[count], shape, {operands, count, 0, operands, count});
  operands[count] = result.view;
  launch_map(call, formula, operands);
  result.deliver();
  return true;
}

bool reduce(Call& call, const Reduction& reduction, const View& x, DType dtype, bool keepdims) {
  Shape shape;
  for (int i = 0; i < x.ndim; ++i) {
    const bool is_reduced = reduction.axes >> i & 1;
    if (!is_reduced || keepdims) shape.push(is_reduced ? 1 : x.shape[i]);
  }
  if (!Result::fits(call, shape)) return false;
  Result result(call, dtype, shape, {&x, 1, 1});
  {
    const Unlocked unlocked(call, element_count(x) + element_count(result.view));
    tc::reduce(call.context, reduction, x, result.view);
  }
  result.deliver();
  return true;
}

bool multiply(Call& call, Product& product, DType compute) {
  const View &a = product.operands[Product::kA], &b = product.operands[Product::kB];
  Shape shape;
  Scalar storage[Product::kOperands];
  Epilogue epilogue;
  if (!find_product_shape(a, b, shape) || !Result::fits(call, shape)) return false;
  if (product.present >> Product::kAlpha && !find_epilogue(call, product, compute, shape, storage, epilogue))
    return false;
  View inputs[Product::kOperands];
  int count = 0;
  for (int k = 0; call.has_out && k < Product::kAddend; ++k) {
    if (product.present >> k & 1) inputs[count++] = product.operands[k];
  }
  const int read_anywhere = count;
  if (epilogue.addend) inputs[count++] = *epilogue.addend;
  Result result(call, compute, shape, {inputs, count, read_anywhere});
  {
    const auto depth = static_cast<double>(greater(1, a.shape[a.ndim - 1]));
    const Unlocked unlocked(call, element_count(result.view) * depth / kMultiplyAddsPerElement);
    if (product.panels) {
      matmul(call.context, compute, a, *product.panels, result.view, epilogue);
    } else if (!(product.tries_blas && blas_matmul(call.context, compute, a, b, result.view, epilogue))) {
      matmul(call.context, compute, a, b, result.view, epilogue);
    }
  }
  result.deliver();
  return true;
}

bool correlate(Call& call, const View& a, const View& v, bool reverses, Index first, Index count, DType dtype) {
  Shape shape;
  shape.push(count);
  if (!Result::fits(call, shape)) return false;
  const Index backwards = -v.strides[0];
  View inputs[] = {a, v};
  if (reverses) {
    inputs[1].data += (v.shape[0] - 1) * v.strides[0];
    inputs[1].strides = &backwards;
  }
  Result result(call, dtype, shape, {inputs, 2, 2});
  {
    const auto taps = static_cast<double>(lesser(a.shape[0], v.shape[0]));
    const Unlocked unlocked(call, static_cast<double>(count) * taps / kMultiplyAddsPerElement);
    tc::correlate(call.context, dtype, a, inputs[1], first, !reverses, result.view);
  }
  result.deliver();
  return true;
}

}  // namespace tc::call
