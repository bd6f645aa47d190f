#include "gemm/saturation.hpp"

#include <algorithm>

#include "gemm/matmul.hpp"
#include "reduce/reduce.hpp"

namespace tc {
namespace {

// If half of the values are true, one element in a hundred million is still false after this many.
constexpr Index kTrialDepth = 64;
// The first element of the result must have this many true terms for a trial to be made.
constexpr Index kLeastHits = kTrialDepth / 8;

}  // namespace

bool multiply_to_saturation(const Context& context, const View& a, const View& b, const View& out) {
  const int a_axis = a.ndim - 1, b_axis = b.ndim > 1 ? b.ndim - 2 : 0;
  if (a.dtype != kBool || b.dtype != kBool || out.dtype != kBool || a.shape[a_axis] < 2 * kTrialDepth) return false;
  if (std::count(out.shape, out.shape + out.ndim, 0)) return false;
  // The first element shows how dense the operands are, so that sparse ones pay next to nothing.
  Index hits = 0;
  for (Index k = 0; k < kTrialDepth; ++k) hits += a.data[k * a.strides[a_axis]] && b.data[k * b.strides[b_axis]];
  if (hits < (out.ndim ? kLeastHits : 1)) return false;

  Index shapes[2][kMaxDims];
  const auto start_of = [](View x, int axis, Index* shape) {
    std::copy_n(x.shape, x.ndim, shape);
    shape[axis] = kTrialDepth;
    x.shape = shape;
    return x;
  };
  matmul(context, kBool, start_of(a, a_axis, shapes[0]), start_of(b, b_axis, shapes[1]), out);
  char all = 1;
  if (out.ndim) reduce(context, {kMin, kBool, ~std::uint64_t{0}}, out, {&all, kBool, false, 0, nullptr, nullptr});
  return all;
}

}  // namespace tc
