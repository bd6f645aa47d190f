#include "fused/domain.hpp"

#include <algorithm>

namespace tc {
namespace {

// Positive if most operands would have the axis `outer` inside `inner`. The last operand, a result, breaks ties.
int votes_to_exchange(const View* operands, int count, int outer, int inner) {
  int votes = 0;
  for (int k = 0; k < count; ++k) {
    const Index a = magnitude(operands[k].strides[outer]), b = magnitude(operands[k].strides[inner]);
    if (a && b) votes += (a < b ? 1 : -1) * (k == count - 1 ? 3 : 2);
  }
  return votes;
}

}  // namespace

Domain::Domain(const View* operands, int count, std::uint64_t reduced, bool ordered) : count_(count) {
  const auto is_reduced = [&](int axis) { return (reduced >> axis & 1) != 0; };
  int order[kMaxDims], in_c_order[kMaxDims], axes = 0, reduced_axes = 0;
  for (int axis = 0; axis < operands[0].ndim; ++axis) {
    if (operands[0].shape[axis] == 1) continue;
    if (is_reduced(axis)) in_c_order[reduced_axes++] = axis;
    int place = axes;
    for (int i = axes - 1, votes = 0; i >= 0 && votes >= 0; --i) {
      votes = votes_to_exchange(operands, count, order[i], axis);
      if (votes > 0) place = i;
    }
    std::copy_backward(order + place, order + axes, order + axes + 1);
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
  const Index extent = operands[0].shape[axis];
  bool joins = depth_ > 0 && (reduced_ >> (depth_ - 1) & 1) == reduced;
  for (int k = 0; joins && k < count_; ++k) joins = stride(depth_ - 1, k) == operands[k].strides[axis] * extent;
  if (joins) {
    extents_[depth_ - 1] *= extent;
    strides_.resize(static_cast<std::size_t>((depth_ - 1) * count_));
  } else {
    reduced_ |= std::uint64_t{reduced} << depth_;
    extents_[depth_++] = extent;
  }
  for (int k = 0; k < count_; ++k) strides_.push_back(operands[k].strides[axis]);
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
