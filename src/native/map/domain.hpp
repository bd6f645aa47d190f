#pragma once

#include <vector>

#include "view.hpp"

namespace tc {

// The axes of the last operand, to which the others broadcast, outermost first, in the order that suits their memory.
// Axes of length one are dropped, and neighbours that every operand walks as one are joined.
class Domain {
 public:
  // Bit i of `reduced` marks axis i, which then joins only its like. With `ordered`, those axes keep their C order.
  Domain(const View* operands, int count, std::uint64_t reduced = 0, bool ordered = false);

  int depth() const { return depth_; }
  const Index* extents() const { return extents_; }
  std::uint64_t reduced() const { return reduced_; }
  Index size() const;

  // Axis -1 stands for one that is absent.
  Index extent(int axis) const { return axis < 0 ? 1 : extents_[axis]; }
  Index stride(int axis, int operand) const { return axis < 0 ? 0 : strides_[axis * count_ + operand]; }

  // Whether keeping the C order went against the memory.
  bool is_crosswise() const { return crosswise_; }

  // An axis along which some operand is nearly contiguous though it is not along the innermost, or -1.
  int transposed_axis() const;

 private:
  void append(const View* operands, int axis, bool reduced);

  int count_, depth_ = 0;
  std::uint64_t reduced_ = 0;
  bool crosswise_ = false;
  Index extents_[kMaxDims];
  std::vector<Index> strides_;
};

}  // namespace tc
