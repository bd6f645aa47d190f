#include <algorithm>

#include "call/shapes.hpp"
#include "move/move.hpp"

namespace tc::call {
namespace {

// Parts that share the lines of a result fill one band of it after another, while that is in the second-level cache.
constexpr Index kBandBytes = 128 << 10;
constexpr Index kLeastPartBytes = 1024;  // In a band, so that it repays its call.
constexpr double kBytesPerNanosecond = 20;

}  // namespace

void join(Call& call, const View* parts, Index count, int axis, const View& out) {
  int outermost = axis;
  for (int i = 0; i < out.ndim; ++i) {
    if (out.shape[i] > 1 && (out.shape[outermost] == 1 || out.strides[i] > out.strides[outermost])) outermost = i;
  }
  const auto fill = [&](const Context& context, Index first, Index lines) {
    Index shape[kMaxDims];
    std::copy_n(out.shape, out.ndim, shape);
    shape[outermost] = lines;
    View target = {out.data + first * out.strides[outermost], out.dtype, false, out.ndim, shape, out.strides};
    for (Index k = 0; k < count; ++k) {
      const View& x = parts[k];
      shape[axis] = x.shape[axis];
      tc::assign(context, {x.data + first * x.strides[outermost], x.dtype, false, x.ndim, shape, x.strides}, target);
      target.data += x.shape[axis] * out.strides[axis];
    }
  };
  const double elements = element_count(out);
  const Unlocked unlocked(call, elements);
  const Index height = out.shape[outermost], line = out.strides[outermost];
  const Index band = greater(kBandBytes, count * kLeastPartBytes) / line;
  if (outermost == axis || band == 0 || band >= height) return fill(call.context, 0, height);
  const Context alone = {call.context.kernels, 1, false, nullptr};
  Team team(call.context, elements * static_cast<double>(size_of(out.dtype)) / kBytesPerNanosecond);
  team.run(ceil_div(height, band), [&](Index i) { fill(alone, i * band, lesser(band, height - i * band)); });
}

}  // namespace tc::call
