#include "map/domain.hpp"

#include <algorithm>

#include "runtime/loops.hpp"

namespace tc {
namespace {

// Positive if most operands would have the axis `outer` inside `inner`. The last operand, a result, breaks ties.
int votes_to_exchange(const View* operands, int count, int outer, int inner) {
  const int ndim = operands[count - 1].ndim;
  int votes = 0;
  for (int k = 0; k < count; ++k) {
    const Index a = magnitude(broadcast_stride(operands[k], outer, ndim));
    const Index b = magnitude(broadcast_stride(operands[k], inner, ndim));
    if (a && b) votes += (a < b ? 1 : -1) * (k == count - 1 ? 3 : 2);
  }
  return votes;
}

}  // namespace

Domain::Domain(const View* operands, int count, std::uint64_t reduced, bool ordered) : count_(count) {
  const auto is_reduced = [&](int axis) { return (reduced >> axis & 1) != 0; };
  int order[kMaxDims], in_c_order[kMaxDims], axes = 0, reduced_axes = 0;
  const View& whole = operands[count - 1];
  for (int axis = 0; axis < whole.ndim; ++axis) {
    if (whole.shape[axis] == 1) continue;
    if (is_reduced(axis)) in_c_order[reduced_axes++] = axis;
    int place = axes;
    for (int i = axes - 1, votes = 0; i >= 0 && votes >= 0; --i) {
      votes = votes_to_exchange(operands, count, order[i], axis);
      if (votes > 0) place = i;
    }
    for (int i = axes; i > place; --i) order[i] = order[i - 1];
    order[place] = axis, ++axes;
  }
  strides_.reserve(static_cast<std::size_t>(axes * count));
  for (int i = 0, next = 0; i < axes; ++i) {
    const int axis = ordered && is_reduced(order[i]) ? in_c_order[next++] : order[i];
    crosswise_ |= axis != order[i];
    append(operands, axis, is_reduced(axis));
  }
}

void Domain::append(const View* operands, int axis, bool reduced) {
  const View& whole = operands[count_ - 1];
  const Index extent = whole.shape[axis];
  const auto step = [&](int k) { return broadcast_stride(operands[k], axis, whole.ndim); };
  bool joins = depth_ > 0 && (reduced_ >> (depth_ - 1) & 1) == reduced;
  for (int k = 0; joins && k < count_; ++k) joins = stride(depth_ - 1, k) == step(k) * extent;
  if (joins) {
    extents_[depth_ - 1] *= extent;
    strides_.resize(static_cast<std::size_t>((depth_ - 1) * count_));
  } else {
    reduced_ |= std::uint64_t{reduced} << depth_;
    extents_[depth_++] = extent;
  }
  for (int k = 0; k < count_; ++k) strides_.push_back(step(k));
}

Index Domain::size() const {
  Index product = 1;
  for (int axis = 0; axis < depth_; ++axis) product *= extents_[axis];
  return product;
}

int Domain::transposed_axis() const {
  for (int k = 0; k < count_; ++k) {
    for (int axis = depth_ - 2; axis >= 0; --axis) {
      const Index step = magnitude(stride(axis, k));
      if (step > 0 && step <= 32 && step < magnitude(stride(depth_ - 1, k))) return axis;
    }
  }
  return -1;
}

}  // namespace tc
