// An array in a heap block that ends with its last byte, so that AddressSanitizer sees any access beyond it.
#pragma once

#include <string>
#include <vector>

#include "number.hpp"

namespace tc::test {

using Shape = std::vector<Index>;

enum Layout {
  kRowMajor,
  kShifted,    // It starts one element into its block.
  kUnaligned,  // It starts one byte in, and has three bytes after each row.
  kStrided,    // Every other element.
  kReversed,
  kSwapped,
  kColumnMajor,
  kLayoutCount
};

class Array {
 public:
  Array(DType dtype, Shape shape, Layout layout = kRowMajor);

  DType dtype() const { return dtype_; }
  const Shape& shape() const { return shape_; }
  Index size() const { return size_; }
  View view() const;
  std::string describe() const;

  // Elements are numbered in row-major order, whatever the layout.
  char* address(Index element) const;
  Number get(Index element) const { return load(address(element), dtype_, is_swapped()); }
  void set(Index element, const Number& value) { store(address(element), value, is_swapped()); }

  // The whole block, with the gaps between the elements.
  const std::vector<char>& bytes() const { return bytes_; }

 private:
  bool is_swapped() const { return layout_ == kSwapped && size_of(dtype_) > 1; }

  DType dtype_;
  Shape shape_, strides_;
  Layout layout_;
  Index size_ = 1, origin_;
  std::vector<char> bytes_;
};

// The element of an array of shape `from` that broadcasting puts at `element` of the shape `to`.
Index broadcast_source(const Shape& from, const Shape& to, Index element);

}  // namespace tc::test
