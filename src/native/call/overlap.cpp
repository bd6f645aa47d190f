#include "call/overlap.hpp"

#include <algorithm>
#include <numeric>

namespace tc::call {
namespace {

// The distances that some axes can add up to: any number of each stride, up to its `most`.
class Reaches {
 public:
  void add(const View& x) {
    for (int i = 0; i < x.ndim; ++i) {
      if (x.shape[i] > 1) axes_[count_++] = {magnitude(x.strides[i]), x.shape[i] - 1};
    }
    std::sort(axes_, axes_ + count_, [](const Axis& a, const Axis& b) { return a.stride < b.stride; });
  }

  // Whether each axis steps past all that the smaller ones reach.
  bool are_nested(Index element_size) const {
    Index reach = element_size;
    for (int i = 0; i < count_; ++i) {
      if (axes_[i].stride < reach) return false;
      reach += axes_[i].stride * axes_[i].most;
    }
    return true;
  }

  bool may_include_one_of(Index low, Index high) {
    int merged = 0;
    for (int i = 0; i < count_; ++i) {
      if (merged && axes_[merged - 1].stride == axes_[i].stride) {
        axes_[merged - 1].most += axes_[i].most;
      } else if (axes_[i].stride) {
        axes_[merged++] = axes_[i];
      }
    }
    return search(merged, low, high);
  }

 private:
  struct Axis {
    Index stride, most;
  };

  // With the first `count` axes. It tries each multiple of the largest stride that leaves the rest within reach.
  bool search(int count, Index low, Index high) {
    Index reach = 0, divisor = 0;
    for (int i = 0; i < count; ++i) {
      reach += axes_[i].stride * axes_[i].most;
      divisor = std::gcd(divisor, axes_[i].stride);
    }
    if (high < 0 || low > reach) return false;
    if (count == 0 || --effort_ < 0) return true;
    if (high / divisor * divisor < low) return false;
    const auto [stride, most] = axes_[count - 1];
    const Index least = ceil_div(greater(0, low - (reach - stride * most)), stride);
    for (Index times = least; times <= lesser(most, high / stride); ++times) {
      if (search(count - 1, low - times * stride, high - times * stride)) return true;
    }
    return false;
  }

  Axis axes_[2 * kMaxDims];
  int count_ = 0;
  int effort_ = 1000;  // The search can take exponential time.
};

}  // namespace

// An element of `a` lies some way above its lowest, and one of `b` some way below its highest. They share a byte if
// those two ways add up to about the distance between these ends.
bool may_overlap(const View& a, const View& b) {
  if (!spans_meet(a, b)) return false;
  Reaches reaches;
  reaches.add(a);
  reaches.add(b);
  const Index distance = span_of(b).high - 1 - span_of(a).low;
  return reaches.may_include_one_of(distance - (size_of(a.dtype) - 1) - (size_of(b.dtype) - 1), distance);
}

bool may_overlap_itself(const View& x) {
  // Most arrays have their axes in C order, which needs no sorting.
  Index reach = size_of(x.dtype);
  int axis = x.ndim - 1;
  for (; axis >= 0 && x.shape[axis] > 0 && x.strides[axis] >= reach; --axis)
    reach += (x.shape[axis] - 1) * x.strides[axis];
  if (axis < 0) return false;
  Reaches reaches;
  reaches.add(x);
  return !reaches.are_nested(size_of(x.dtype)) && span_of(x).high != 0;
}

bool are_same_elements(const View& a, const View& b) {
  if (a.data != b.data || a.dtype != b.dtype || a.swapped != b.swapped || a.ndim != b.ndim) return false;
  for (int i = 0; i < a.ndim; ++i) {
    if (a.shape[i] != b.shape[i] || (a.shape[i] != 1 && a.strides[i] != b.strides[i])) return false;
  }
  return true;
}

}  // namespace tc::call
