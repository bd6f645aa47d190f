#include "array.hpp"

namespace tc::test {

Array::Array(DType dtype, Shape shape, Layout layout)
    : dtype_(dtype), shape_(std::move(shape)), strides_(shape_.size()), layout_(layout) {
  const Index item = size_of(dtype), ndim = shape_.size();
  Index stride = layout == kStrided ? 2 * item : item, last = 0;
  for (Index i = 0; i < ndim; ++i) {
    const Index axis = layout == kColumnMajor ? i : ndim - 1 - i, extent = greater(1, shape_[axis]);
    strides_[axis] = layout == kReversed ? -stride : stride;
    size_ *= shape_[axis];
    last += (extent - 1) * stride;
    stride = stride * extent + (layout == kUnaligned && i == 0 ? 3 : 0);
  }
  const Index lead = layout == kShifted ? item : layout == kUnaligned;
  origin_ = layout == kReversed ? last : lead;
  bytes_ = std::vector<char>(lead + last + item, 0x5a);
}

View Array::view() const {
  return {address(0), dtype_, is_swapped(), static_cast<int>(shape_.size()), shape_.data(), strides_.data()};
}

std::string Array::describe() const {
  constexpr const char* kNames[] = {"", " shifted", " unaligned", " strided", " reversed", " swapped", " column-major"};
  std::string extents;
  for (Index extent : shape_) extents += (extents.empty() ? "" : ",") + std::to_string(extent);
  return name_of(dtype_) + ("[" + extents + "]") + kNames[layout_];
}

char* Array::address(Index element) const {
  Index offset = origin_;
  for (Index axis = shape_.size(); element > 0; element /= shape_[axis]) {
    --axis;
    offset += element % shape_[axis] * strides_[axis];
  }
  return const_cast<char*>(bytes_.data()) + offset;
}

Index broadcast_source(const Shape& from, const Shape& to, Index element) {
  Index source = 0, step = 1;
  for (auto own = from.rbegin(), whole = to.rbegin(); own != from.rend(); ++own, ++whole) {
    source += element % *whole % *own * step;
    element /= *whole;
    step *= *own;
  }
  return source;
}

}  // namespace tc::test
