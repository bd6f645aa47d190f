// A packed matrix: one copy of a right operand, in its own type, in the order in which products read it.
#pragma once

#include "runtime/context.hpp"

namespace tc {

// The matrix is cut into panels of `width` columns, which lie one after another. In a panel, rows follow each other,
// except that each `group` of rows is interleaved: its values of one column are neighbours. Zeros fill the last panel
// and the last group.
struct Panels {
  Panels() = default;
  // The layout that suits these kernels. `data` has yet to be set, to `bytes()` of memory aligned to a cache line.
  Panels(const KernelTable& kernels, DType dtype, Index rows, Index cols);

  // With one panel, it is an ordinary matrix in C order.
  bool is_plain() const { return group == 1 && width == shape[1]; }
  Index count() const { return width ? ceil_div(shape[1], width) : 0; }
  Index row_bytes() const { return strides[0]; }
  Index panel_bytes() const { return round_up(shape[0], group) * row_bytes(); }
  Index bytes() const { return count() * panel_bytes(); }

  // `row` is the first of a group.
  char* address(Index row, Index col) const {
    return data + col / width * panel_bytes() + row * row_bytes() + col % width * group * strides[1];
  }

  // The matrix's shape and type, with the strides of a panel whose rows are not interleaved.
  View outline() const { return {data, dtype, false, 2, shape, strides}; }

  // Copies whole groups of interleaved rows, from columns of one panel, to rows that lie `dst_row` apart.
  void separate(Index row, Index rows, Index col, Index cols, char* dst, Index dst_row) const;

  char* data = nullptr;
  DType dtype;
  Index shape[2], strides[2];
  Index width, group;
};

// Fills the panels from a matrix of their shape, which is cast to their type.
void pack(const Context& context, const View& b, const Panels& panels);

// The reverse. `out` has their shape and type.
void unpack(const Context& context, const Panels& panels, const View& out);

}  // namespace tc
